//! What a run found and covered.

mod base;
mod colour;
#[cfg(feature = "cli")]
pub(crate) mod comparison;
mod diff;
pub(crate) mod export;
mod finding;
#[cfg(feature = "cli")]
pub(crate) mod json;
mod long;
pub(crate) mod page;
mod recovery;
mod summary;
mod survey;
mod text;
mod work;

pub(crate) use colour::painted;
pub use finding::Finding;
pub(crate) use finding::{Again, Age, HeldTo, Kept, Known, Shrinking};
pub(crate) use work::{Work, work_lines};

pub use survey::Survey;

use crate::data::{Notes, Tally};
use crate::subject::Parts;
use serde::{Deserialize, Serialize};

/// The outcome of running one suite. `Display` gives the text that the command line prints.
#[derive(Clone, Serialize, Deserialize)]
#[must_use = "a report may hold findings"]
pub struct Report {
    pub(crate) suite: String,
    pub(crate) seed: u64,
    pub(crate) candidates: Vec<String>,
    pub(crate) searched: bool,
    pub(crate) replayed: u64,
    pub(crate) tally: Tally,
    pub(crate) findings: Vec<Finding>,
    pub(crate) known: Vec<Known>,
    /// Named by the suite, whether reached or not.
    pub(crate) situations: Vec<String>,
    pub(crate) notes: Notes,
    /// Artifacts of a fuzzer that do not fail when they are run again.
    pub(crate) unsettled: Vec<std::path::PathBuf>,
    pub(crate) unreached: Vec<crate::probe::coverage::Function>,
    /// The name of the base, if there is one. The rest is about that.
    pub(crate) base: Option<String>,
    pub(crate) old: Vec<Finding>,
    pub(crate) fixed: Vec<Finding>,
    pub(crate) work: Vec<Work>,
    /// The files of those that count against it.
    pub(crate) acceptances: Vec<std::path::PathBuf>,
    /// For each candidate, the seed of its trials and the ops that they showed to be dearer.
    pub(crate) to_accept: Vec<(String, u64, Vec<crate::cost::Accepted>)>,
}

impl Report {
    pub(crate) fn new(suite: &Parts, seed: u64) -> Report {
        Report {
            suite: suite.name.clone(),
            seed,
            candidates: Vec::new(),
            searched: false,
            replayed: 0,
            tally: Tally::default(),
            findings: Vec::new(),
            known: Vec::new(),
            notes: Notes::default(),
            unsettled: Vec::new(),
            unreached: Vec::new(),
            base: None,
            old: Vec::new(),
            fixed: Vec::new(),
            work: Vec::new(),
            acceptances: Vec::new(),
            to_accept: Vec::new(),
            situations: suite.situations.iter().map(|(name, _)| name.clone()).collect(),
        }
    }

    /// Whether nothing was found, but for what is marked as known.
    pub fn passed(&self) -> bool {
        self.findings.is_empty() && self.unsettled.is_empty()
    }

    /// Each distinct finding of each candidate, in the order in which they were found. A replay has one for each
    /// case that fails.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The ops that candidates took in cases without bystanders, up to a failure.
    pub fn ops(&self) -> u64 {
        self.tally.ops
    }

    /// The crash images on which candidates were opened and audited.
    pub fn images(&self) -> u64 {
        self.tally.injected.images
    }

    /// Each situation that the suite names, and how many ops reached it.
    pub fn situations(&self) -> impl Iterator<Item = (&str, u64)> {
        self.situations.iter().map(|name| (name.as_str(), self.tally.situations.get(name).copied().unwrap_or(0)))
    }
}

impl std::fmt::Debug for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
