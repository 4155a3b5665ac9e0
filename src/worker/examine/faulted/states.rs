//! The states that a candidate may be in after a fault, each given by the ops that lead to it.

use crate::data::{Act, Datum, History, Result, Script};
use crate::execute::{Part, Who};
use crate::judge::recovery::PossibleState;
use crate::subject::{Scratch, own_code};
use crate::worker::Examiner;

use std::ops::Range;

/// To say what was lost, this many states from before the last durable op are tried, and the earliest.
const LOST_STATES: usize = 8;

/// The ops between two faults.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub examiner: Examiner<'a>,
    pub script: &'a Script,
    pub start: usize,
    pub end: usize,
}

impl Examiner<'_> {
    /// Who says what a state answers. With no reference, that is the candidate when it meets no fault.
    pub(super) fn unharmed(&self, script: &Script) -> Result<History> {
        let who = self.executor.reference().unwrap_or(Who::Candidate(self.candidate));
        let mut scratch: Scratch = self.executor.scratch();
        scratch.has_faults = true;
        self.executor.run_part(script, Part { who, scratch: &scratch, ops: 0..script.len() }, &|_| {})
    }
}

impl Stretch<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    fn ops(&self, range: Range<usize>) -> impl Iterator<Item = Datum> {
        range.map(|index| self.script.op(index).clone())
    }

    /// What its ops answer from `state`, at the indexes that they have in the script.
    pub fn run_from(&self, state: &PossibleState) -> Result<History> {
        let ops = state.ops.iter().cloned().chain(self.ops(self.range())).collect();
        let mut history = self.examiner.unharmed(&Script::settled(self.script.setup.clone(), ops))?;
        history.forget_before(state.ops.len());
        Ok(History { forgotten: self.start, ..history })
    }

    pub fn expected<'s>(&self, state: &'s PossibleState) -> Result<&'s History> {
        if let Some(history) = state.expected.get() {
            return Ok(history);
        }
        self.run_from(state).map(|history| state.expected.get_or_init(|| history))
    }

    /// The ops before this index must not be lost: while its last op is in flight, and once that has returned.
    pub fn durable(&self) -> Result<[usize; 2]> {
        let is_durable = |op: &Datum| match &self.examiner.suite.promises.is_durable {
            Some(is_durable) => op.act.is_none() && is_durable(op),
            None => true,
        };
        let before = |end: usize| {
            (self.start..end).rfind(|&index| is_durable(self.script.op(index))).map_or(self.start, |last| last + 1)
        };
        own_code("`.durable(…)`", || [self.end.saturating_sub(1), self.end].map(before))
    }

    /// The states that a fault at its end may leave, the newest first, and then some that it must not. It began in one
    /// of `allowed`, and its answers were those of `likely`.
    pub fn states_after(&self, allowed: &[&PossibleState], likely: &[&PossibleState]) -> Result<Vec<PossibleState>> {
        let mut states = Vec::new();
        let [durable, _] = self.durable()?;
        let earliest = durable.saturating_sub(LOST_STATES).max(self.start);
        for cut in (earliest..=self.end).rev().chain((earliest > self.start).then_some(self.start)) {
            let op = Some(cut).filter(|cut| (durable..self.end).contains(cut)).map(|cut| self.script.op(cut));
            let split = self.examiner.suite.promises.parts.as_ref().zip(op.filter(|op| op.act.is_none()));
            let parts = own_code("`.in_parts(…)`", || split.map(|(split, op)| split(op)).unwrap_or_default())?;
            for (done, from) in (0..parts.len().max(1)).flat_map(|done| {
                (if cut == self.start { allowed } else { likely }).iter().map(move |from| (done, from))
            }) {
                let ops =
                    from.ops.iter().cloned().chain(self.ops(self.start..cut)).chain(parts[..done].iter().cloned());
                states.push(PossibleState::new(
                    ops.chain([Act::Reopen.into()]).collect(),
                    (cut < self.end).then_some(cut),
                ));
            }
        }
        Ok(states)
    }
}
