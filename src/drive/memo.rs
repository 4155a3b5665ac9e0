//! What deriving axes has measured, since several checks of a run ask the same.

use crate::data::{Case, Label, Place};
use crate::worker::StepCost;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// The steps of a case, or the place at which it failed.
pub(super) type Steps = std::result::Result<Vec<StepCost>, Place>;

/// What is read of each step. Counts take far longer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Read {
    Answers,
    CountsToo,
}

/// Which keys derived axes may have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum AxisKeys {
    /// Those that the generator could make, or that the suite's check allows.
    Generated,
    Any,
}

/// For each candidate.
pub(super) type Memo = Rc<RefCell<HashMap<usize, Shown>>>;

#[derive(Default)]
pub(super) struct Shown {
    pub steps: HashMap<(Case<String>, Read), Steps>,
    pub unsteady: HashMap<AxisKeys, BTreeSet<Label>>,
}
