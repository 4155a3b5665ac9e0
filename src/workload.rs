//! A fixed stream to time.

use crate::case::Case;
use crate::datum::{Data, Datum};

/// What `twincheck compare` runs: ops that load data, off the clock, and then ops that are timed.
#[must_use]
pub struct Workload<Op, Setup = ()> {
    setup: Setup,
    load: Vec<Op>,
    timed: Vec<Op>,
    rows: Option<u64>,
}

impl<Op: Data, Setup: Data> Workload<Op, Setup> {
    /// Runs `load` and then `timed` on a fresh subject with this setup.
    pub fn new(setup: Setup, load: impl IntoIterator<Item = Op>, timed: impl IntoIterator<Item = Op>) -> Self {
        Workload { setup, load: load.into_iter().collect(), timed: timed.into_iter().collect(), rows: None }
    }

    /// The rows that the timed ops handle in all, for CPU per row. Without it, each op is one row.
    pub fn rows(self, rows: u64) -> Self {
        Workload { rows: Some(rows), ..self }
    }

    pub(crate) fn erase(self) -> Script {
        let (loaded, rows) = (self.load.len(), self.rows.unwrap_or(self.timed.len() as u64));
        let ops = self.load.into_iter().chain(self.timed).map(Datum::new).collect();
        Script { case: Case { setup: Datum::new(self.setup), bystanders: None, ops }, loaded, rows }
    }
}

/// A workload with its types erased.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line compares"))]
pub(crate) struct Script {
    pub case: Case,
    /// How many of the ops are off the clock.
    pub loaded: usize,
    pub rows: u64,
}
