//! How a run is made: its seed, length, jobs and corpus.

use crate::corpus;
use crate::data::{Error, Fault, Result};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

/// A test has at most this many jobs, since other tests run beside it.
const MOST_JOBS: usize = 4;
const DEFAULT_CORPUS: &str = "corpus";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Length {
    Ops(u64),
    Rounds(u64),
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

/// An earlier revision, which `cargo twincheck` has built.
#[derive(Clone, Debug)]
pub(crate) struct Base {
    /// As the user has named it.
    pub name: String,
    /// This program, built against it.
    pub program: PathBuf,
    /// How many times as much an op may cost.
    pub threshold: Option<f64>,
    /// It must be able to open what the new build has stored.
    pub way_back: bool,
    /// The names of the acceptances that it has, if it is a revision.
    pub acceptances: Option<Vec<String>>,
    /// The run is to accept how the working tree differs from it.
    pub accepts: bool,
}

impl Base {
    pub fn has(&self, acceptance: &std::path::Path) -> bool {
        self.acceptances.iter().flatten().any(|name| acceptance.ends_with(name))
    }
}

/// The settings of a run. [`Builder::check`](crate::Builder::check) takes them from the `TWINCHECK_*` variables.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(crate) seed: u64,
    pub(crate) length: Option<Length>,
    /// How many suites share the usual time.
    pub(crate) suites: u32,
    pub(crate) jobs: usize,
    pub(crate) shard: Shard,
    pub(crate) corpus: PathBuf,
    /// It was typed, as a flag or a variable, and so may have been mistyped.
    pub(crate) corpus_must_exist: bool,
    pub(crate) in_ci: bool,
    pub(crate) seed_was_given: bool,
    pub(crate) candidates: Vec<String>,
    pub(crate) hang_limit: Option<Duration>,
    pub(crate) in_process: bool,
    pub(crate) save: bool,
    pub(crate) first: bool,
    pub(crate) deny_warnings: bool,
    /// The names of the suites that are known to share the corpus.
    pub(crate) other_suites: Vec<String>,
    pub(crate) whole_answers: bool,
    pub(crate) base: Option<Base>,
    /// In place of the suite's own.
    pub(crate) faults: Option<Vec<Fault>>,
    pub(crate) images: Option<PathBuf>,
}

/// Not from fastrand, which the test may have seeded.
fn fresh_seed() -> u64 {
    (RandomState::new().hash_one(()) as u32).into()
}

impl Default for Settings {
    /// A fresh seed, the suite's own length, a job for each core up to four, and the folder `corpus`.
    /// No variable is read.
    fn default() -> Settings {
        Settings {
            seed: fresh_seed(),
            length: None,
            suites: 1,
            jobs: std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_JOBS)),
            shard: Shard { index: 0, count: 1 },
            corpus: PathBuf::from(DEFAULT_CORPUS),
            corpus_must_exist: false,
            in_ci: false,
            seed_was_given: false,
            candidates: Vec::new(),
            hang_limit: None,
            in_process: false,
            save: true,
            first: false,
            deny_warnings: false,
            other_suites: Vec::new(),
            whole_answers: false,
            base: None,
            faults: None,
            images: None,
        }
    }
}

impl Settings {
    pub(crate) fn typed_corpus(self, corpus: PathBuf) -> Settings {
        Settings { corpus_must_exist: corpus != std::path::Path::new(DEFAULT_CORPUS), corpus, ..self }
    }

    /// In CI the seed is fixed, but a search by time would then be the same every night.
    pub(crate) fn for_a_night(self) -> Settings {
        if self.seed_was_given { self } else { Settings { seed: fresh_seed(), ..self } }
    }

    /// The regression cases of the suite that has had these names.
    pub(crate) fn cases_of(&self, names: &[&str]) -> Result<Vec<PathBuf>> {
        if corpus::exists(&self.corpus)? {
            corpus::entries(&self.corpus)?;
        } else if self.corpus_must_exist {
            return Err(Error::at(&self.corpus, "there is no such corpus; make the folder if it is to be a new one"));
        }
        let mut cases = Vec::new();
        for folder in names.iter().map(|name| self.corpus.join(name)) {
            if corpus::exists(&folder)? {
                cases.extend(corpus::cases_in(&folder)?);
            }
        }
        Ok(cases)
    }

    /// The seed that decides the whole run.
    pub fn seed(self, seed: u64) -> Settings {
        Settings { seed, seed_was_given: true, ..self }
    }

    /// Searches this many ops, however long that takes.
    pub fn ops(self, ops: u64) -> Settings {
        Settings { length: Some(Length::Ops(ops)), ..self }
    }

    /// Searches this many [rounds](crate::Builder::round_of), however long that takes.
    pub fn rounds(self, rounds: u64) -> Settings {
        Settings { length: Some(Length::Rounds(rounds)), ..self }
    }

    /// Runs for this long, shrinking included.
    pub fn time(self, time: Duration) -> Settings {
        Settings { length: Some(Length::Time(time)), ..self }
    }

    /// The number of worker processes. It does not change what a seed finds.
    pub fn jobs(self, jobs: usize) -> Settings {
        Settings { jobs, ..self }
    }

    /// The folder that holds a folder of cases for each suite. It is made when the first case is saved.
    pub fn corpus(self, corpus: impl Into<PathBuf>) -> Settings {
        Settings { corpus: corpus.into(), corpus_must_exist: false, ..self }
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

    /// Stops each candidate's run at its first finding, instead of going on to its end.
    pub fn first(self, first: bool) -> Settings {
        Settings { first, ..self }
    }

    /// Whether a run that has a warning is an error.
    pub fn deny_warnings(self, deny_warnings: bool) -> Settings {
        Settings { deny_warnings, ..self }
    }

    /// Injects these faults, instead of those that the suite [asks for](crate::Builder::faults).
    pub fn faults(self, faults: impl IntoIterator<Item = Fault>) -> Settings {
        Settings { faults: Some(faults.into_iter().collect()), ..self }
    }

    /// Keeps the files that each fault of a finding has left, in a new folder within this one.
    pub fn images(self, folder: impl Into<PathBuf>) -> Settings {
        Settings { images: Some(folder.into()), ..self }
    }

    /// Shows both answers of a mismatch whole, however long they are.
    pub fn whole_answers(self, whole_answers: bool) -> Settings {
        Settings { whole_answers, ..self }
    }

    /// Whether findings are saved in the corpus. If not, their case files are printed whole.
    pub fn save(self, save: bool) -> Settings {
        Settings { save, ..self }
    }
}
