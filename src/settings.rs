//! How a run is made: its seed, budget, jobs and corpus.

use crate::error::{Error, Result, bail, listed};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

/// The seed in CI, where a run should not turn red without a change.
const CI_SEED: u64 = 0;

const VARIABLES: [&str; 11] =
    ["SEED", "OPS", "TIME", "JOBS", "SHARD", "CORPUS", "CANDIDATE", "HANG_LIMIT", "IN_PROCESS", "REPLAY", "SURVEY"];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Budget {
    Ops(u64),
    Time(Duration),
}

/// One of several runs that search disjoint cases. `index` counts from zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    /// The numbers that belong to this shard.
    pub fn nth(self, n: u64) -> u64 {
        n * self.count + self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Shard, &'static str> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse::<u32>().ok().zip(count.parse::<u32>().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => {
                Ok(Shard { index: (index - 1).into(), count: count.into() })
            }
            _ => Err("expected I/N with I from 1 to N, such as 2/8"),
        }
    }
}

/// The settings of a run. [`Builder::check`](crate::Builder::check) takes them from the `TWINCHECK_*` variables.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(crate) seed: u64,
    pub(crate) budget: Option<Budget>,
    pub(crate) jobs: usize,
    pub(crate) shard: Shard,
    pub(crate) corpus: PathBuf,
    pub(crate) candidates: Vec<String>,
    pub(crate) hang_limit: Option<Duration>,
    pub(crate) in_process: bool,
    pub(crate) save: bool,
}

impl Default for Settings {
    /// A fresh seed, the suite's own budget, a job for each core up to four, and the folder `corpus`.
    /// No variable is read.
    fn default() -> Settings {
        Settings {
            seed: fastrand::u32(..).into(),
            budget: None,
            jobs: std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4)),
            shard: Shard { index: 0, count: 1 },
            corpus: PathBuf::from("corpus"),
            candidates: Vec::new(),
            hang_limit: None,
            in_process: false,
            save: true,
        }
    }
}

impl Settings {
    /// The defaults, changed by the `TWINCHECK_*` variables. With `CI` set, the seed is fixed unless
    /// one is given, and findings are printed instead of saved.
    pub(crate) fn from_env() -> Result<Settings> {
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            let known = |suffix: &str| VARIABLES.contains(&suffix) || suffix.starts_with('_');
            if name != crate::worker::VARIABLE && !name.strip_prefix("TWINCHECK_").is_none_or(known) {
                bail!(
                    "unknown variable {name}; the known ones: {}",
                    listed(VARIABLES.map(|known| format!("TWINCHECK_{known}")))
                );
            }
        }
        let mut settings = Settings::default();
        if std::env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.to_lowercase().as_str())) {
            settings = settings.seed(CI_SEED).save(false);
        }
        settings.seed = variable("SEED", u64::from_str)?.unwrap_or(settings.seed);
        settings.budget = match (variable("OPS", NonZeroU64::from_str)?, variable("TIME", duration)?) {
            (Some(_), Some(_)) => bail!("set TWINCHECK_OPS or TWINCHECK_TIME, not both"),
            (ops, time) => ops.map(|ops| Budget::Ops(ops.get())).or(time.map(Budget::Time)),
        };
        settings.jobs = variable("JOBS", jobs)?.unwrap_or(settings.jobs);
        settings.shard = variable("SHARD", Shard::from_str)?.unwrap_or(settings.shard);
        settings.corpus = variable("CORPUS", PathBuf::from_str)?.unwrap_or(settings.corpus);
        let names = variable("CANDIDATE", String::from_str)?;
        settings.candidates.extend(names.iter().flat_map(|names| names.split(',')).map(|name| name.trim().to_owned()));
        settings.hang_limit = variable("HANG_LIMIT", duration)?;
        settings.in_process = variable("IN_PROCESS", flag)?.unwrap_or(false);
        Ok(settings)
    }

    /// The seed that decides the whole run.
    pub fn seed(self, seed: u64) -> Settings {
        Settings { seed, ..self }
    }

    /// Searches this many ops, instead of the suite's own budget.
    pub fn ops(self, ops: u64) -> Settings {
        Settings { budget: Some(Budget::Ops(ops)), ..self }
    }

    /// Searches for this long, instead of for a number of ops.
    pub fn time(self, time: Duration) -> Settings {
        Settings { budget: Some(Budget::Time(time)), ..self }
    }

    /// The number of worker processes. It does not change what a seed finds.
    pub fn jobs(self, jobs: usize) -> Settings {
        Settings { jobs, ..self }
    }

    /// The folder that holds a folder of cases for each suite.
    pub fn corpus(self, corpus: impl Into<PathBuf>) -> Settings {
        Settings { corpus: corpus.into(), ..self }
    }

    /// Runs this candidate instead of the default ones. Call it again to add another.
    pub fn candidate(mut self, name: &str) -> Settings {
        self.candidates.push(name.to_owned());
        self
    }

    /// Runs subjects in this process, as a debugger needs. A crash or a hang then ends the run, and
    /// process-wide counters see other threads' work.
    pub fn in_process(self, in_process: bool) -> Settings {
        Settings { in_process, ..self }
    }

    /// Whether findings are saved in the corpus. If not, their case files are printed whole.
    pub fn save(self, save: bool) -> Settings {
        Settings { save, ..self }
    }
}

/// What a test does with its suite.
pub(crate) enum Mode {
    Run,
    Replay(PathBuf),
    Survey,
    Accept,
}

impl Mode {
    pub fn from_env() -> Result<Option<Mode>> {
        let survey = variable("SURVEY", |text| match text {
            "accept" => Ok(Some(Mode::Accept)),
            _ => flag(text).map(|on| on.then_some(Mode::Survey)).map_err(|_| "expected 1, 0 or accept"),
        })?;
        Ok(survey.flatten().or(variable("REPLAY", PathBuf::from_str)?.map(Mode::Replay)))
    }
}

/// The value of `TWINCHECK_<suffix>`. CI systems set an empty value where they mean none.
fn variable<T, E: std::fmt::Display>(
    suffix: &str,
    parse: impl Fn(&str) -> std::result::Result<T, E>,
) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(format!("TWINCHECK_{suffix}")).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let parsed =
        value.to_str().ok_or("not UTF-8".to_owned()).and_then(|text| parse(text).map_err(|cause| cause.to_string()));
    parsed.map(Some).map_err(|cause| Error::new(format_args!("TWINCHECK_{suffix}={value:?}: {cause}")))
}

pub(crate) fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    humantime::parse_duration(text)
        .ok()
        .filter(|time| !time.is_zero())
        .ok_or("expected a time with its unit, such as 90s, 15m or 8h")
}

pub(crate) fn jobs(text: &str) -> std::result::Result<usize, &'static str> {
    let jobs = text.parse().ok().map(NonZeroUsize::get);
    jobs.filter(|&jobs| jobs <= 1024).ok_or("expected a number from 1 to 1024")
}

fn flag(text: &str) -> std::result::Result<bool, &'static str> {
    match text {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err("expected 1 or 0"),
    }
}
