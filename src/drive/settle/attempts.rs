//! What shrinking has taken, and how strictly an attempt is tested.

use crate::data::{Error, Failure, Kind};

use crate::judge::Screen;
use crate::subject::Parts;

/// Shrinking stops after this many attempts, or this many times the suite's budget in ops.
const MOST_ATTEMPTS: u64 = 5_000;
const MOST_BUDGETS: u64 = 40;
const LEAST_BUDGET: u64 = 1_000;
/// All findings of a run together get this many times as much.
const FINDINGS_IN_FULL: u64 = 5;
/// What shrinking has taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    pub attempts: u64,
    pub ops: u64,
}

impl Effort {
    pub fn reaches(self, suite: &Parts, findings: u64) -> bool {
        self.attempts >= findings * MOST_ATTEMPTS
            || self.ops >= (findings * MOST_BUDGETS).saturating_mul(suite.defaults.ops.max(LEAST_BUDGET))
    }

    /// Whether it is all that a run may take.
    pub fn is_spent(self, suite: &Parts) -> bool {
        self.reaches(suite, FINDINGS_IN_FULL)
    }
}

#[derive(Default)]
pub(super) struct Attempts {
    pub effort: Effort,
    /// Of the ops, those spent before the test was last made stricter. They count against the run only.
    pub wasted_ops: u64,
    /// If there is a number, an attempt fails if it does so twice in that many runs.
    pub tries: Option<usize>,
    pub hangs: u64,
    /// Set while growth is judged by the quick test.
    pub screen: Option<Screen>,
    /// How many more times an attempt must fail before it counts.
    pub repeats: usize,
    /// By how much an attempt must be over its budget.
    pub margin: u64,
    /// No more can be made.
    pub trouble: Option<Error>,
}

impl Attempts {
    pub fn allow_for_flakes(&mut self, tries: usize) {
        self.tries = Some(tries);
        self.repeats = 0;
        self.wasted_ops = self.effort.ops;
    }

    /// What a case that fails like `original` is saved as.
    pub fn kind(&self, original: &Failure) -> Kind {
        if self.tries.is_some() { Kind::Flaky } else { original.cause.kind() }
    }
}
