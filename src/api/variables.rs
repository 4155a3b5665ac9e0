//! The `TWINCHECK_*` variables.

use super::programs::{ACCEPTANCES, REFUSED, key};
use crate::data::text::listed;
use crate::data::{Error, Faults, Result, bail};
use crate::drive::{Base, Budget, Settings, Shard};
use crate::worker;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

/// The seed in CI, where a run should not turn red without a change.
const CI_SEED: u64 = 0;

const VARIABLES: [&str; 21] = [
    "SEED",
    "OPS",
    "TIME",
    "JOBS",
    "SHARD",
    "CORPUS",
    "CANDIDATE",
    "HANG_LIMIT",
    "IN_PROCESS",
    "REPLAY",
    "SURVEY",
    "FIRST",
    "DENY_WARNINGS",
    "WHOLE_ANSWERS",
    "EXPORT",
    "AGAINST",
    "THRESHOLD",
    "WAY_BACK",
    "REPORT",
    "FAULTS",
    "IMAGES",
];

impl Settings {
    /// The defaults, changed by the `TWINCHECK_*` variables. With `CI` set, the seed is fixed unless
    /// one is given or the search is by time, and findings are printed instead of saved.
    pub(crate) fn from_env() -> Result<Settings> {
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            let known = |suffix: &str| VARIABLES.contains(&suffix) || suffix.starts_with('_');
            if name != worker::VARIABLE && !name.strip_prefix("TWINCHECK_").is_none_or(known) {
                bail!(
                    "unknown variable {name}; the known ones: {}",
                    listed(VARIABLES.map(|known| format!("TWINCHECK_{known}")))
                );
            }
        }
        let mut settings = Settings::default();
        if std::env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.to_lowercase().as_str())) {
            settings = Settings { in_ci: true, seed: CI_SEED, ..settings.save(false) };
        }
        settings = variable("SEED", u64::from_str)?.into_iter().fold(settings, Settings::seed);
        settings.budget = match (variable("OPS", NonZeroU64::from_str)?, variable("TIME", duration)?) {
            (Some(_), Some(_)) => bail!("set TWINCHECK_OPS or TWINCHECK_TIME, not both"),
            (ops, time) => ops.map(|ops| Budget::Ops(ops.get())).or(time.map(Budget::Time)),
        };
        if let Some(Budget::Time(_)) = settings.budget {
            settings = settings.for_a_night();
        }
        settings.jobs = variable("JOBS", jobs)?.unwrap_or(settings.jobs);
        settings.shard = variable("SHARD", Shard::from_str)?.unwrap_or(settings.shard);
        settings = variable("CORPUS", PathBuf::from_str)?.into_iter().fold(settings, Settings::typed_corpus);
        let names = variable("CANDIDATE", String::from_str)?;
        settings.candidates.extend(names.iter().flat_map(|names| names.split(',')).map(|name| name.trim().to_owned()));
        settings.hang_limit = variable("HANG_LIMIT", duration)?;
        settings.in_process = variable("IN_PROCESS", flag)?.unwrap_or(false);
        settings.first = variable("FIRST", flag)?.unwrap_or(false);
        settings.deny_warnings = variable("DENY_WARNINGS", flag)?.unwrap_or(false);
        settings.whole_answers = variable("WHOLE_ANSWERS", flag)?.unwrap_or(false);
        settings.faults = variable("FAULTS", Faults::from_str)?.map(|faults| faults.0);
        settings.images = variable("IMAGES", PathBuf::from_str)?;
        settings.base = base()?;
        // The tree is left as it is.
        settings.save &= settings.base.is_none();
        Ok(settings)
    }
}

fn base() -> Result<Option<Base>> {
    let (threshold, way_back) = (variable("THRESHOLD", factor)?, variable("WAY_BACK", flag)?.unwrap_or(false));
    // A worker is told of its base by the run.
    let Some(name) = variable("AGAINST", String::from_str)?.filter(|_| !worker::is_worker()) else { return Ok(None) };
    if worker::is_doctest() {
        bail!("a doctest cannot be built against a base; move the suite to `tests`");
    }
    let Some(programs) = variable("_BASE", PathBuf::from_str)? else {
        bail!("TWINCHECK_AGAINST needs `cargo twincheck test` or `cargo twincheck run`, which build the base")
    };
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let this = std::env::current_exe().map_err(Error::new)?;
    let key = key(&package, &this, || root_source(&this).unwrap_or_default());
    if let Ok(reason) = std::fs::read_to_string(programs.join(format!("{key}{REFUSED}"))) {
        bail!("{reason}");
    }
    let program = programs.join(key);
    if !program.exists() {
        bail!(
            "this suite does not compile against the base `{name}`; the compiler's errors are above. Call only what \
             both revisions have, and put new calls in a suite of their own"
        );
    }
    let acceptances = std::fs::read_to_string(programs.join(ACCEPTANCES)).ok();
    let acceptances = acceptances.map(|names| names.lines().map(String::from).collect());
    let accepts = matches!(Mode::from_env()?, Some(Mode::Accept));
    Ok(Some(Base { name, program, threshold, way_back, acceptances, accepts }))
}

/// The file that a test was compiled from. The compiler names it first, in the makefile that it leaves beside the test.
fn root_source(program: &Path) -> Option<String> {
    let rules = std::fs::read_to_string(program.with_extension("d")).ok()?;
    let sources = rules.lines().next()?.split_once(".d: ")?.1.replace("\\ ", "\0");
    Some(sources.split(' ').next()?.replace('\0', " "))
}

fn factor(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|factor| *factor >= 1.0).ok_or("expected a factor of at least 1, such as 1.5")
}

/// What a test does with its suite.
pub(crate) enum Mode {
    Run,
    Replay(PathBuf),
    Survey,
    Accept,
    Export(PathBuf),
}

impl Mode {
    pub fn from_env() -> Result<Option<Mode>> {
        let survey = variable("SURVEY", |text| match text {
            "accept" => Ok(Some(Mode::Accept)),
            _ => flag(text).map(|on| on.then_some(Mode::Survey)).map_err(|_| "expected 1, 0 or accept"),
        })?;
        let export = variable("EXPORT", PathBuf::from_str)?.map(Mode::Export);
        Ok(export.or(survey.flatten()).or(variable("REPLAY", PathBuf::from_str)?.map(Mode::Replay)))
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

/// Whether results on standard output get colour: as cargo decides it, unless `choice` says.
pub(crate) fn has_colour(choice: Option<&str>) -> bool {
    match choice.map(str::to_owned).or_else(|| std::env::var("CARGO_TERM_COLOR").ok()).as_deref() {
        Some("always") => true,
        Some("never") => false,
        _ => anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never,
    }
}
