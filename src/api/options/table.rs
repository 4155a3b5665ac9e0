//! Every setting, once. Its variable, its flag and its help all come from here.

use super::job::{Job, Verb};
use crate::data::Faults;
use crate::drive::{Length, Settings};
use std::ffi::{OsStr, OsString};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

const MOST_JOBS: usize = 1024;

/// What the variables and flags have said so far.
#[derive(Default)]
pub(crate) struct Options {
    pub settings: Settings,
    pub job: Option<Job>,
    pub against: Option<String>,
    pub threshold: Option<f64>,
    pub way_back: bool,
}

/// A setting that has a variable and a flag.
pub struct Setting {
    /// Without its dashes.
    pub flag: &'static str,
    pub(crate) form: FlagForm,
    pub(crate) help: &'static str,
    /// The commands of a suite's own command line that have the flag. `cargo twincheck` has them all.
    pub(crate) verbs: &'static [Verb],
    /// The command that shows a finding again must have it too.
    pub(crate) is_needed_again: bool,
    pub(super) set: fn(&mut Options, &OsStr) -> Result<(), String>,
}

/// What follows a flag, by its name in the help.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FlagForm {
    Switch,
    /// A switch that may have `=` and this word.
    SwitchOr(&'static str),
    Value(&'static str),
    /// The flag may be repeated, and the variable has commas.
    List(&'static str),
}

impl Setting {
    /// Such as `TWINCHECK_HANG_LIMIT`.
    pub fn variable(&self) -> String {
        format!("TWINCHECK_{}", self.flag.replace('-', "_").to_uppercase())
    }

    /// The value of its variable.
    pub fn value(&self) -> Option<OsString> {
        variable(&self.variable())
    }
}

/// CI systems set an empty value where they mean none.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

const ALL_THAT_RUN: &[Verb] =
    &[Verb::Run, Verb::Replay, Verb::Shrink, Verb::Export, Verb::Survey, Verb::Fuzz, Verb::Compare];
const SEEDED: &[Verb] = &[Verb::Run, Verb::Survey, Verb::Fuzz];

/// Of those that ask for a job or a length, a later one wins.
pub static SETTINGS: [&Setting; 23] = [
    &SEED,
    &ROUNDS,
    &OPS,
    &TIME,
    &SHARD,
    &JOBS,
    &CANDIDATE,
    &CORPUS,
    &HANG_LIMIT,
    &IN_PROCESS,
    &FAULTS,
    &IMAGES,
    &FIRST,
    &DENY_WARNINGS,
    &WHOLE_ANSWERS,
    &AGAINST,
    &THRESHOLD,
    &WAY_BACK,
    &REPORT,
    &REPLAY,
    &SURVEY,
    &EXPORT,
    &SHRINK,
];

static SEED: Setting = Setting {
    flag: "seed",
    form: FlagForm::Value("N"),
    help: "The seed that decides the whole run [default: a fresh one; fixed when CI is set, but for a search by time]",
    verbs: SEEDED,
    is_needed_again: false,
    set: |options, value| parsed(value).map(|seed| options.settings = options.settings.clone().seed(seed)),
};

pub(crate) static ROUNDS: Setting = Setting {
    flag: "rounds",
    form: FlagForm::Value("N"),
    help: "Take every kind of check to its usual depth N times, however long that takes",
    verbs: &[Verb::Run, Verb::Survey],
    is_needed_again: false,
    set: |options, value| {
        parsed(value).map(|rounds: NonZeroU64| options.settings.length = Some(Length::Rounds(rounds.get())))
    },
};

pub(crate) static OPS: Setting = Setting {
    flag: "ops",
    form: FlagForm::Value("N"),
    help: "Search N ops of each suite and candidate, however long that takes",
    verbs: &[Verb::Run],
    is_needed_again: false,
    set: |options, value| parsed(value).map(|ops: NonZeroU64| options.settings.length = Some(Length::Ops(ops.get()))),
};

pub(crate) static TIME: Setting = Setting {
    flag: "time",
    form: FlagForm::Value("TIME"),
    help: "Search or fuzz for this long in all, such as 90s or 8h; or survey each suite for no longer [default: 5s to a minute, or two against a base]",
    verbs: SEEDED,
    is_needed_again: false,
    set: |options, value| duration(value).map(|time| options.settings.length = Some(Length::Time(time))),
};

static SHARD: Setting = Setting {
    flag: "shard",
    form: FlagForm::Value("I/N"),
    help: "Search share I of N disjoint ones, counted from 1; give each the same seed",
    verbs: &[Verb::Run, Verb::Fuzz],
    is_needed_again: false,
    set: |options, value| parsed(value).map(|shard| options.settings.shard = shard),
};

/// The number of workers.
pub static JOBS: Setting = Setting {
    flag: "jobs",
    form: FlagForm::Value("N"),
    help: "Worker processes [default: one for each core; at most 4 in a test]",
    verbs: ALL_THAT_RUN,
    is_needed_again: false,
    set: |options, value| jobs(value).map(|jobs| options.settings.jobs = jobs),
};

static CANDIDATE: Setting = Setting {
    flag: "candidate",
    form: FlagForm::List("NAME"),
    help: "Run this candidate instead of the default ones; may be repeated",
    verbs: ALL_THAT_RUN,
    is_needed_again: true,
    set: |options, value| parsed(value).map(|name| options.settings.candidates.push(name)),
};

static CORPUS: Setting = Setting {
    flag: "corpus",
    form: FlagForm::Value("DIR"),
    help: "Where cases are replayed from and findings saved [default: corpus]",
    verbs: ALL_THAT_RUN,
    is_needed_again: true,
    set: |options, value| path(value).map(|folder| options.settings = options.settings.clone().typed_corpus(folder)),
};

static HANG_LIMIT: Setting = Setting {
    flag: "hang-limit",
    form: FlagForm::Value("TIME"),
    help: "How long one op may take [default: the suite's own limit]",
    verbs: ALL_THAT_RUN,
    is_needed_again: true,
    set: |options, value| duration(value).map(|limit| options.settings.hang_limit = Some(limit)),
};

static IN_PROCESS: Setting = Setting {
    flag: "in-process",
    form: FlagForm::Switch,
    help: "Run subjects in this process, for a debugger; a crash or a hang then ends the run",
    verbs: ALL_THAT_RUN,
    is_needed_again: true,
    set: |options, value| switch(value).map(|on| options.settings.in_process = on),
};

static FAULTS: Setting = Setting {
    flag: "faults",
    form: FlagForm::Value("LIST"),
    help: "Inject these faults: kill, power, names, errors, or none [default: the suite's own]",
    verbs: ALL_THAT_RUN,
    is_needed_again: true,
    set: |options, value| parsed(value).map(|Faults(faults)| options.settings.faults = Some(faults)),
};

static IMAGES: Setting = Setting {
    flag: "images",
    form: FlagForm::Value("DIR"),
    help: "Keep the files that each fault of a finding has left, in this folder",
    verbs: ALL_THAT_RUN,
    is_needed_again: false,
    set: |options, value| path(value).map(|folder| options.settings.images = Some(folder)),
};

static FIRST: Setting = Setting {
    flag: "first",
    form: FlagForm::Switch,
    help: "Stop at the first finding",
    verbs: ALL_THAT_RUN,
    is_needed_again: false,
    set: |options, value| switch(value).map(|on| options.settings.first = on),
};

static DENY_WARNINGS: Setting = Setting {
    flag: "deny-warnings",
    form: FlagForm::Switch,
    help: "Fail a run that has a warning",
    verbs: ALL_THAT_RUN,
    is_needed_again: false,
    set: |options, value| switch(value).map(|on| options.settings.deny_warnings = on),
};

static WHOLE_ANSWERS: Setting = Setting {
    flag: "whole-answers",
    form: FlagForm::Switch,
    help: "Show both answers of a mismatch whole",
    verbs: ALL_THAT_RUN,
    is_needed_again: false,
    set: |options, value| switch(value).map(|on| options.settings.whole_answers = on),
};

/// The base.
pub static AGAINST: Setting = Setting {
    flag: "against",
    form: FlagForm::Value("BASE"),
    help: "Judge the working tree against a git revision, or against CRATE@VERSION of a dependency",
    verbs: &[],
    is_needed_again: true,
    set: |options, value| parsed(value).map(|name| options.against = Some(name)),
};

static THRESHOLD: Setting = Setting {
    flag: "threshold",
    form: FlagForm::Value("N"),
    help: "An op may cost N times what it does in the base [default: 2]",
    verbs: &[],
    is_needed_again: true,
    set: |options, value| factor(value).map(|factor| options.threshold = Some(factor)),
};

static WAY_BACK: Setting = Setting {
    flag: "way-back",
    form: FlagForm::Switch,
    help: "The base must also open what the working tree has stored",
    verbs: &[],
    is_needed_again: true,
    set: |options, value| switch(value).map(|on| options.way_back = on),
};

/// The file of the report. It is read where a page is written, since a bad setting gets a page too.
pub static REPORT: Setting = Setting {
    flag: "report",
    form: FlagForm::Value("FILE"),
    help: "Write the results to this file as Markdown",
    verbs: &[],
    is_needed_again: false,
    set: |_, value| path(value).map(drop),
};

static REPLAY: Setting = Setting {
    flag: Verb::Replay.name(),
    form: FlagForm::Value("PATH"),
    help: Verb::Replay.help(),
    verbs: &[],
    is_needed_again: true,
    set: |options, value| path(value).map(|path| options.job = Some(Job::Replay(vec![path]))),
};

/// A survey, or a new record, in place of a search.
pub static SURVEY: Setting = Setting {
    flag: Verb::Survey.name(),
    form: FlagForm::SwitchOr("accept"),
    help: Verb::Survey.help(),
    verbs: &[],
    is_needed_again: false,
    set: |options, value| survey(value).map(|job| options.job = job.or(options.job.take())),
};

static SHRINK: Setting = Setting {
    flag: Verb::Shrink.name(),
    form: FlagForm::Value("FILE"),
    help: Verb::Shrink.help(),
    verbs: &[],
    is_needed_again: false,
    set: |options, value| path(value).map(|file| options.job = Some(Job::Shrink(file))),
};

static EXPORT: Setting = Setting {
    flag: Verb::Export.name(),
    form: FlagForm::Value("FILE"),
    help: Verb::Export.help(),
    verbs: &[],
    is_needed_again: false,
    set: |options, value| path(value).map(|file| options.job = Some(Job::Export(file))),
};

fn parsed<T: FromStr<Err: ToString>>(value: &OsStr) -> Result<T, String> {
    value.to_str().ok_or("not UTF-8")?.parse().map_err(|cause: T::Err| cause.to_string())
}

fn path(value: &OsStr) -> Result<PathBuf, String> {
    if value.is_empty() { Err("expected a path".to_owned()) } else { Ok(value.into()) }
}

fn duration(value: &OsStr) -> Result<Duration, String> {
    let time = parsed::<humantime::Duration>(value).ok().filter(|time| !time.is_zero());
    Ok(time.ok_or("expected a time with its unit, such as 90s, 15m or 8h")?.into())
}

fn jobs(value: &OsStr) -> Result<usize, String> {
    let jobs = parsed(value).ok().filter(|jobs| (1..=MOST_JOBS).contains(jobs));
    jobs.ok_or(format!("expected a number from 1 to {MOST_JOBS}"))
}

fn factor(value: &OsStr) -> Result<f64, String> {
    Ok(parsed(value).ok().filter(|factor| *factor >= 1.0).ok_or("expected a factor of at least 1, such as 1.5")?)
}

fn switch(value: &OsStr) -> Result<bool, String> {
    match value.to_str() {
        Some("1" | "true") => Ok(true),
        Some("0" | "false") => Ok(false),
        _ => Err("expected 1 or 0".to_owned()),
    }
}

fn survey(value: &OsStr) -> Result<Option<Job>, String> {
    if value == "accept" {
        return Ok(Some(Job::Accept));
    }
    Ok(switch(value).map_err(|_| "expected 1, 0 or accept")?.then_some(Job::Survey))
}
