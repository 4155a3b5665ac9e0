//! Builds a cargo-fuzz target, and runs it on every core.

use super::logs::Told;
use crate::data::{Error, Result, bail};
use crate::drive::Target;
use crate::drive::cargo::{Workspace, cargo};
use crate::drive::fuzz::KEEP_GOING;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// An input may be a whole growth trial, so it gets the hang limit of this many ops.
const OPS_IN_AN_INPUT: u64 = 10;
/// Case files are wordy: libFuzzer's usual 4,096 bytes hold about 80 ops.
const LONGEST_INPUT: [&str; 2] = ["-max_len=65536", "-len_control=0"];
/// A fuzzer that is this far past its time and that limit is asked to end.
const GRACE: Duration = Duration::from_secs(2);

/// The cargo-fuzz target of one suite.
pub(crate) struct FuzzTarget {
    name: String,
    pub(super) dir: PathBuf,
    features: String,
}

impl FuzzTarget {
    /// Finds the target named like the suite in the cargo-fuzz project in `dir`, and builds it.
    pub fn build(dir: &Path, name: &str) -> Result<FuzzTarget> {
        let dir = std::path::absolute(dir).map_err(|error| Error::at(dir, error))?;
        let workspace = Workspace::of(&dir.join("Cargo.toml"));
        let packages =
            workspace.map_err(|error| Error::at(&dir, format_args!("not a cargo-fuzz project: {error}")))?.packages;
        let Some(target) = packages.iter().flat_map(|package| &package.targets).find(|target| target.name == name)
        else {
            bail!(
                "{} has no fuzz target `{name}`; make one with `cargo fuzz init` and `twincheck::fuzz_target!`",
                dir.display()
            );
        };
        let target = FuzzTarget { name: name.to_owned(), dir, features: target.required_features.join(",") };
        if !target.command("build").stdout(std::io::stderr()).status().is_ok_and(|status| status.success()) {
            bail!(
                "the fuzz target `{name}` did not build. If cargo has no `fuzz` command, run `cargo install --locked cargo-fuzz`"
            );
        }
        Ok(target)
    }

    fn command(&self, verb: &str) -> Command {
        let mut command = cargo();
        command
            .args(["fuzz", verb, "--sanitizer=none", "--no-trace-compares", "--fuzz-dir"])
            .arg(&self.dir)
            .arg(&self.name)
            .stdin(Stdio::null());
        command.args((!self.features.is_empty()).then(|| format!("--features={}", self.features)));
        command.envs(Some(("RUSTC_WRAPPER", self.dir.join("rustc-wrapper"))).filter(|(_, wrapper)| wrapper.exists()));
        command
    }

    pub(super) fn folder(&self, kind: &str) -> PathBuf {
        self.dir.join(kind).join(&self.name)
    }

    fn start(&self, verb: &str, target: Target<'_>, job: usize, options: &[String]) -> Result<(Child, PathBuf)> {
        let log = self.folder("logs").join(format!("{verb}-{job}.log"));
        let start = || {
            std::fs::create_dir_all(self.folder("logs"))?;
            let mut command = self.command(verb);
            command.arg("--").args(LONGEST_INPUT).args(options).env(KEEP_GOING, "1");
            command.env("TWINCHECK_CORPUS", &target.settings.corpus);
            let faults = Vec::from_iter(target.faults().iter().map(|fault| format!("{fault:?}").to_lowercase()));
            command.env("TWINCHECK_FAULTS", if faults.is_empty() { "none".to_owned() } else { faults.join(",") });
            let file = std::fs::File::create(&log)?;
            // The fuzzer is a child of cargo's, and both must hear a request to end.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            command.env("TWINCHECK_CANDIDATE", target.name()).stdout(file.try_clone()?).stderr(file).spawn()
        };
        start().map(|child| (child, log.clone())).map_err(|error| Error::at(&log, error))
    }

    /// Fuzzes for `time`, starting a job again when a crash ends it.
    pub(super) fn fuzz(&self, target: Target<'_>, (turn, time): (u64, Duration), told: &mut Told) -> Result<()> {
        let started = Instant::now();
        let mut rng = crate::generate::rng_for(&[target.settings.seed, target.settings.shard.index, turn]);

        let mut jobs: Vec<Option<(Child, PathBuf)>> = (0..target.settings.jobs).map(|_| None).collect();
        loop {
            let is_stopped = target.pace.is_past(None);
            let left = if is_stopped { 0 } else { time.saturating_sub(started.elapsed()).as_secs_f64().round() as u64 };
            if is_stopped || started.elapsed() > time + OPS_IN_AN_INPUT as u32 * target.terms.hang_limit + GRACE {
                jobs.iter().flatten().for_each(|(child, _)| ask_to_end(child));
            }
            for (index, job) in jobs.iter_mut().enumerate() {
                if let Some((_, log)) = job.take_if(|(child, _)| !matches!(child.try_wait(), Ok(None))) {
                    told.read(&log).or_else(|error| if is_stopped { Ok(()) } else { Err(error) })?;
                }
                if job.is_none() && left > 0 {
                    let options = [
                        format!("-max_total_time={left}"),
                        format!("-seed={}", rng.u32(1..)),
                        format!("-timeout={}", OPS_IN_AN_INPUT * target.terms.hang_limit.as_secs().max(1)),
                        format!("-rss_limit_mb={}", target.suite.defaults.memory_cap >> 20),
                        "-report_slow_units=1000000".to_owned(),
                        "-print_final_stats=1".to_owned(),
                    ];
                    *job = Some(self.start("run", target, index, &options)?);
                }
            }
            if jobs.iter().all(Option::is_none) {
                return Ok(());
            }
            target.pace.tick();
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Keeps only the inputs that it takes to reach all that they do. It gives a warning if that fails.
    pub(super) fn trim(&self, target: Target<'_>) -> Result<Option<String>> {
        // An input that fails here has failed before, or fails for lack of time.
        let artifacts = tempfile::tempdir().map_err(Error::new)?;
        let (mut trimming, log) =
            self.start("cmin", target, 0, &[format!("-artifact_prefix={}/", artifacts.path().display())])?;
        let is_trimmed = trimming.wait().is_ok_and(|status| status.success());
        Ok((!is_trimmed).then(|| format!("the fuzzing corpus was not trimmed; see {}", log.display())))
    }
}

fn ask_to_end(_group: &Child) {
    #[cfg(unix)]
    // SAFETY: it takes no pointer, and the child leads its group and has not been waited for.
    unsafe {
        libc::kill(-_group.id().cast_signed(), libc::SIGTERM);
    }
}
