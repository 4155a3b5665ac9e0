//! What a case was saved for, where a change to its suite could make it pass with the bug still in.

use crate::data::{Bystanders, Case, Cause, Class, Datum, Failure};
use crate::generate::Sampled;
use serde::{Deserialize, Serialize};

/// The units of an axis that stand for it. A glance at a trial loads about as few.
const UNITS: usize = 16;

/// The cost that the contract did not allow.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FoundCost {
    /// Counted from 1, as in a finding.
    pub op: usize,
    pub counter: String,
    pub was: Was,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Was {
    Growing(Class),
    TooMuch(u64),
    TooLittle(u64),
}

impl FoundCost {
    pub fn of(failure: &Failure) -> Option<FoundCost> {
        let was = match &failure.cause {
            Cause::Growth(growth) => Was::Growing(growth.found),
            Cause::Budget { spent, .. } => Was::TooMuch(*spent),
            Cause::Shortfall { spent, .. } => Was::TooLittle(*spent),
            _ => return None,
        };
        Some(FoundCost { op: failure.step()? + 1, counter: failure.cause.counter()?.to_owned(), was })
    }
}

/// What a declared axis loads for a few units. A derived one is in the file itself.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Loads {
    count: usize,
    /// The first op of each kind, and the last op.
    pub such_as: Vec<String>,
}

impl Loads {
    /// `None` if the case has no such axis, or that loads something else each time.
    pub fn of(suite: &Sampled, case: &Case) -> Option<Loads> {
        let bystanders = case.bystanders.as_ref().filter(|bystanders| bystanders.derived.is_none())?;
        Loads::once(suite, bystanders).filter(|loads| Loads::once(suite, bystanders).as_ref() == Some(loads))
    }

    fn once(suite: &Sampled, bystanders: &Bystanders) -> Option<Loads> {
        let ops = suite.load(&Bystanders { wear: None, ..bystanders.clone() }, UNITS).ok()?;
        let is_shown =
            |index: usize| index + 1 == ops.len() || ops[..index].iter().all(|earlier| earlier.kind != ops[index].kind);
        let such_as = (0..ops.len()).filter(|&index| is_shown(index)).map(|index| Datum::text(&ops[index])).collect();
        Some(Loads { count: ops.len(), such_as })
    }

    /// As it stands in a file.
    pub fn line(&self) -> String {
        format!("loads: {},", crate::data::one_line(self))
    }
}
