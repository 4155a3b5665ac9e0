//! What a shrunk case must still show of an op that costs more than it did.

use super::failures::failure;
use crate::data::{Case, Cause, Class, Counter, Failure, Label, Measurement, Place};
use crate::subject::Parts;
use serde::{Deserialize, Serialize};

/// Op `step` costs the second of `costs`, and not the first.
pub(super) fn dearer(counter: &str, costs: [u64; 2], is_loaded: bool, measured: &Measurement, step: usize) -> Failure {
    let cause = Cause::Budget { counter: counter.to_owned(), allowed: costs[0], spent: costs[1] };
    Failure {
        size: is_loaded.then_some(measured.size),
        answers: measured.ops.iter().map(|op| op.answer_start.clone()).collect(),
        notes: measured.ops[step].notes.clone(),
        ..failure(cause, Place::Op(step), Some(measured.ops[step].label.kind))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sought {
    pub label: Label,
    pub counter: String,
    pub excess: Excess,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Excess {
    /// Growth past this class.
    Class(Class),
    /// An op that costs more than `most`, after so many of its kind.
    Cost { most: u64, warm_up: usize },
}

impl Sought {
    pub(super) fn class(&self, label: Label, counter: &Counter) -> Option<Class> {
        let Excess::Class(class) = self.excess else { return None };
        (counter.name == self.counter && label == self.label).then_some(class)
    }

    /// The first op that costs too much.
    pub fn find(&self, suite: &Parts, case: &Case, measured: &Measurement) -> Option<Failure> {
        let Excess::Cost { most, warm_up } = self.excess else { return None };
        let counter = suite.counter_index(&self.counter)?;
        let label = self.label;
        let mut own = measured.ops.iter().enumerate().filter(|(_, op)| op.label.kind == label.kind).skip(warm_up);
        let (step, op) = own.find(|(_, op)| op.label == label && op.counts[counter] > most)?;
        Some(dearer(&self.counter, [most, op.counts[counter]], case.bystanders.is_some(), measured, step))
    }
}
