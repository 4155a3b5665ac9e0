//! The command line's grammar.

use crate::api::variables;
use crate::data::{Faults, Result};
use crate::drive::{Budget, Settings, Shard};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

/// Same answers, less work: runs candidates against their reference, for results and for cost.
///
/// With no command, `run` is meant. Exit status: 0 nothing found, 1 a finding, 2 could not run.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    search: Search,
}

impl Arguments {
    pub fn command(self) -> Command {
        self.command.unwrap_or(Command::Run { suites: Vec::new(), search: self.search })
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// List suites with their candidates, axes, counters and workloads
    List {
        /// The form of the list
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
    /// Time two candidates on one stream, once their answers agree
    Compare(super::compare::Compare),
    /// Replay the corpus, then search
    Run {
        /// The suites to run [default: all]
        #[arg(value_name = "SUITE")]
        suites: Vec<String>,
        #[command(flatten)]
        search: Search,
    },
    /// Replay case files
    Replay {
        /// Files or folders [default: the whole corpus]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Shrink a failing case, and save the result in the corpus; the file is left as it is
    Shrink {
        file: PathBuf,
        #[command(flatten)]
        common: Common,
    },
    /// Print a case as a Rust test, with the reference's answers as assertions
    Export {
        file: PathBuf,
        #[command(flatten)]
        common: Common,
    },
    /// Fuzz on every core, then shrink and merge the findings; it needs cargo-fuzz
    Fuzz {
        /// The suites to fuzz, each with a fuzz target of its name [default: all]
        #[arg(value_name = "SUITE")]
        suites: Vec<String>,
        /// Fuzz for this long in all, such as 15m or 8h
        #[arg(long, value_parser = variables::duration)]
        time: Duration,
        /// The cargo-fuzz project
        #[arg(long, value_name = "DIR", default_value = "fuzz")]
        fuzz_dir: PathBuf,
        /// The seed of the fuzzers' seeds [default: a fresh one]
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
        #[command(flatten)]
        common: Common,
    },
    /// Print the growth class of every op; this needs no contract and no axis
    Survey {
        /// The suites to survey [default: all]
        #[arg(value_name = "SUITE")]
        suites: Vec<String>,
        /// Write the result to the suite's cost record, which later runs are held to
        #[arg(long)]
        accept: bool,
        /// Stop after this long for each suite, with the rows so far [default: 4m; none with --accept]
        #[arg(long, value_parser = variables::duration)]
        time: Option<Duration>,
        /// The seed that decides the survey [default: a fresh one; fixed when CI is set]
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub(super) struct Search {
    /// The seed that decides the whole run [default: a fresh one; fixed when CI is set, but for --time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Ops to search, for each suite and candidate [default: the suite's own budget]
    #[arg(long, value_name = "N", conflicts_with = "time")]
    ops: Option<NonZeroU64>,
    /// Search for this long in all, such as 90s or 8h
    #[arg(long, value_parser = variables::duration)]
    time: Option<Duration>,
    /// Search share I of N disjoint ones, counted from 1; give each the same seed
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub(super) struct Common {
    /// Run this candidate instead of the default ones; may be repeated
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    /// Worker processes [default: one for each core]
    #[arg(long, value_name = "N", value_parser = variables::jobs)]
    jobs: Option<usize>,
    /// Where cases are replayed from and findings saved [default: corpus]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// How long one op may take [default: the suite's own limit]
    #[arg(long, value_name = "TIME", value_parser = variables::duration)]
    hang_limit: Option<Duration>,
    /// Run subjects in this process, for a debugger; a crash or a hang then ends the run
    #[arg(long)]
    in_process: bool,
    /// Inject these faults: kill, power, names, errors, or none [default: the suite's own]
    #[arg(long, value_name = "LIST")]
    faults: Option<Faults>,
    /// Keep the files that each fault of a finding has left, in this folder
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Stop at the first finding
    #[arg(long)]
    first: bool,
    /// Fail a run that has a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Show both answers of a mismatch whole
    #[arg(long)]
    whole_answers: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub(super) struct Output {
    /// The form of the results on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write the results to this file, as one page with charts
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Whether text gets colour [default: as cargo does it]
    #[arg(long, value_name = "WHEN", value_parser = ["auto", "always", "never"])]
    pub color: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Markdown,
}

impl Common {
    /// Flags come before variables. Unlike a test, the command line saves findings in CI too.
    pub fn settings(&self) -> Result<Settings> {
        self.output.check()?;
        let mut settings = Settings::from_env()?;
        settings.save = settings.base.is_none();
        if !self.candidate.is_empty() {
            settings.candidates.clone_from(&self.candidate);
        }
        if std::env::var_os("TWINCHECK_JOBS").is_none() {
            settings.jobs = std::thread::available_parallelism().map_or(1, usize::from);
        }
        settings.jobs = self.jobs.unwrap_or(settings.jobs);
        settings = self.corpus.iter().cloned().fold(settings, Settings::typed_corpus);
        settings.hang_limit = self.hang_limit.or(settings.hang_limit);
        settings.in_process |= self.in_process;
        settings.faults = self.faults.clone().map(|faults| faults.0).or(settings.faults);
        settings.images = self.images.clone().or(settings.images);
        settings.first |= self.first;
        settings.deny_warnings |= self.deny_warnings;
        settings.whole_answers |= self.whole_answers;
        Ok(settings)
    }
}

impl Search {
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = self.seed.into_iter().fold(self.common.settings()?, Settings::seed);
        if self.time.is_some() {
            settings = settings.for_a_night();
        }
        settings.budget =
            self.ops.map(|ops| Budget::Ops(ops.get())).or(self.time.map(Budget::Time)).or(settings.budget);
        settings.shard = self.shard.unwrap_or(settings.shard);
        Ok(settings)
    }
}
