//! The night run: fuzzes suites on every core, and then settles what was found.
//!
//! All of its state is in files that the fuzzer writes as it goes, so it can be stopped at any time.

mod artifacts;
mod inputs;

use super::cargo::{Workspace, cargo};
use super::findings::Findings;
use super::fuzz::{KEEP_GOING, WARNING};
use super::{Run, Target};
use crate::data::Weight;
use crate::data::text::{counted, grouped};
use crate::data::{Error, Result, bail};
use crate::report::Report;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A fuzzer runs no longer than this at a stretch, so none outlives a killed parent by more.
const STRETCH: Duration = Duration::from_secs(900);
/// An input may be a whole growth trial, so it gets the hang limit of this many ops.
const OPS_IN_AN_INPUT: u64 = 10;
/// Case files are wordy: libFuzzer's usual 4,096 bytes hold few ops.
const LONGEST_INPUT: &str = "-max_len=8192";

/// The cargo-fuzz target of one suite.
pub(crate) struct FuzzTarget {
    name: String,
    dir: PathBuf,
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
            .args(["fuzz", verb, "--sanitizer=none", "--fuzz-dir"])
            .arg(&self.dir)
            .arg(&self.name)
            .stdin(Stdio::null());
        command.args((!self.features.is_empty()).then(|| format!("--features={}", self.features)));
        command.envs(Some(("RUSTC_WRAPPER", self.dir.join("rustc-wrapper"))).filter(|(_, wrapper)| wrapper.exists()));
        command
    }

    fn folder(&self, kind: &str) -> PathBuf {
        self.dir.join(kind).join(&self.name)
    }

    fn start(&self, verb: &str, target: Target<'_>, job: usize, options: &[String]) -> Result<(Child, PathBuf)> {
        let log = self.folder("logs").join(format!("{verb}-{job}.log"));
        let start = || {
            std::fs::create_dir_all(self.folder("logs"))?;
            let mut command = self.command(verb);
            command.arg("--").arg(LONGEST_INPUT).args(options).env(KEEP_GOING, "1");
            command.env("TWINCHECK_CORPUS", &target.settings.corpus);
            let faults = Vec::from_iter(target.faults().iter().map(|fault| format!("{fault:?}").to_lowercase()));
            command.env("TWINCHECK_FAULTS", if faults.is_empty() { "none".to_owned() } else { faults.join(",") });
            let file = std::fs::File::create(&log)?;
            command.env("TWINCHECK_CANDIDATE", target.name()).stdout(file.try_clone()?).stderr(file).spawn()
        };
        start().map(|child| (child, log.clone())).map_err(|error| Error::at(&log, error))
    }

    /// Fuzzes for `time`, starting a job again when a crash ends it, and returns the executions.
    fn fuzz(&self, target: Target<'_>, time: Duration, warnings: &mut Vec<String>) -> Result<u64> {
        let started = Instant::now();
        let mut rng = crate::generate::rng_for(&[target.settings.seed, target.settings.shard.index]);
        let mut executions = 0;
        let mut jobs: Vec<Option<(Child, PathBuf)>> = (0..target.settings.jobs).map(|_| None).collect();
        loop {
            let left = time.saturating_sub(started.elapsed()).min(STRETCH).as_secs_f64().round() as u64;
            for (index, job) in jobs.iter_mut().enumerate() {
                if let Some((_, log)) = job.take_if(|(child, _)| !matches!(child.try_wait(), Ok(None))) {
                    executions += executed(&log, warnings)?;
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
                return Ok(executions);
            }
            target.progress("fuzzing", started.elapsed().div_duration_f64(time));
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// Fuzzes each candidate, shrinks and merges the artifacts, and trims the fuzzing corpus.
    pub fn night(&self, run: &Run<'_>, time: Duration) -> Result<Report> {
        let files = super::replay::saved(run)?;
        let targets = run.targets()?;
        for kind in ["corpus", "artifacts"] {
            inputs::follow_rename(run.suite, &self.dir.join(kind))?;
        }
        let unread = inputs::sort(run.suite, &self.dir.join("corpus"))?;
        // Now too, while there is still time to mend that.
        unread.iter().for_each(|unread| run.announce(unread));
        let mut report = run.report(&targets, |target, report| {
            let started = Instant::now();
            let mut warnings = Vec::new();
            let executions = self.fuzz(target, time / targets.len() as u32, &mut warnings)?;
            report.notes.add_all(Weight::Warning, warnings);
            if executions == 0 {
                bail!("the fuzzer of suite `{}` executed nothing; see {}", self.name, self.folder("logs").display());
            }
            let rate = grouped((executions as f64 / started.elapsed().as_secs_f64()) as u64);
            report.notes.remark(format!("fuzzed: {}, {rate} a second", counted(executions, "execution")));
            Findings::report(target, report, |findings, report| {
                findings.take_known(&files, report)?;
                artifacts::settle(findings, &self.folder("artifacts"), report)
            })
        });
        report.notes.add_all(Weight::Warning, unread);
        let mut report = run.conclude(report)?;
        run.progress("trimming", 1.0);
        let (mut trimming, log) = self.start("cmin", targets[targets.len() - 1], 0, &[])?;
        if !trimming.wait().is_ok_and(|status| status.success()) {
            report.notes.warn(format!("the fuzzing corpus was not trimmed; see {}", log.display()));
        }
        let folder = self.folder("corpus");
        let kept = std::fs::read_dir(self.folder("corpus")).map_or(0, Iterator::count);
        report.notes.remark(format!("fuzzing corpus: {} in {}", counted(kept as u64, "input"), folder.display()));
        Ok(report)
    }
}

/// The executions that a job's log ends on. A job that could not run at all is an error.
fn executed(log: &Path, warnings: &mut Vec<String>) -> Result<u64> {
    let text = String::from_utf8_lossy(&std::fs::read(log).map_err(|error| Error::at(log, error))?).into_owned();
    // A fuzzer repeats a warning as its figures grow, and each job has its own. The latest of a kind stands.
    let kind = |warning: &str| warning.replace(|c: char| c.is_ascii_digit() || c == ',', "");
    for warning in text.lines().filter_map(|line| line.strip_prefix(WARNING)) {
        warnings.retain(|earlier| kind(earlier) != kind(warning));
        warnings.push(warning.to_owned());
    }
    let count = |line: &str| {
        let rest = line.strip_prefix("stat::number_of_executed_units:").or(line.strip_prefix('#'))?;
        rest.split_whitespace().next()?.parse::<u64>().ok()
    };
    match (text.lines().find(|line| line.starts_with("twincheck could not run")), text.lines().filter_map(count).max())
    {
        (Some(why), _) => Err(Error::at(log, why)),
        (None, None) => Err(Error::at(log, "the fuzzer did not start")),
        (None, Some(executions)) => Ok(executions),
    }
}
