//! Judges a candidate after a fault. It may rightly be in any of several states, but must be in one of them.

use super::answers::Digest;
use crate::data::{Answer, Cause, Damage, Datum, Failure, History, Outage, Place, Recovery, Result, Script};
use crate::subject::{Parts, own_code};
use std::cell::OnceCell;

const NOT_THE_FAULT: &str =
    "It fails so after a clean reopen too. If that forgets something, say so with `.on_reopen(…)`.";

/// One that a candidate may be in, given by the ops that lead to it.
pub(crate) struct PossibleState {
    pub ops: Vec<Datum>,
    /// The first op of the script that it does not wholly have.
    pub lacks: Option<usize>,
    /// What it answers to the ops that come next.
    pub expected: OnceCell<History>,
}

impl PossibleState {
    pub fn new(ops: Vec<Datum>, lacks: Option<usize>) -> PossibleState {
        PossibleState { ops, lacks, expected: OnceCell::new() }
    }

    /// Whether it has every op before `durable`.
    fn keeps(&self, durable: usize) -> bool {
        self.lacks.is_none_or(|lacks| lacks >= durable)
    }

    /// The same, for a candidate that has not been closed.
    pub fn still_open(&self) -> PossibleState {
        PossibleState::new(self.ops[..self.ops.len() - 1].to_vec(), self.lacks)
    }
}

/// The states that a candidate may be in, and those in which it would have lost something.
#[derive(Default)]
pub(crate) struct States<'s> {
    pub allowed: Vec<&'s PossibleState>,
    pub lost: Vec<&'s PossibleState>,
}

/// Where a candidate's answers put it among the states.
pub(crate) enum Fit<'s> {
    In(Vec<&'s PossibleState>),
    /// It is in none that is allowed. It follows `closest` the longest, unless it has lost the op `gone`.
    Astray {
        closest: &'s PossibleState,
        gone: Option<usize>,
    },
}

impl<'s> States<'s> {
    /// No op before `durable` may be lost.
    pub fn split(all: impl IntoIterator<Item = &'s PossibleState>, durable: usize) -> States<'s> {
        let (allowed, lost) = all.into_iter().partition(|state| state.keeps(durable));
        States { allowed, lost }
    }

    /// `departs` gives the [`departure`] of the candidate from a state. That takes a run, so it is asked no more than it must be.
    pub fn fit(&self, one_will_do: bool, departs: impl Fn(&PossibleState) -> Result<Option<usize>>) -> Result<Fit<'s>> {
        let mut likely = Vec::new();
        let mut closest = None;
        for &state in &self.allowed {
            match departs(state)? {
                None if one_will_do => return Ok(Fit::In(vec![state])),
                None => likely.push(state),
                Some(at) => closest = closest.filter(|&(furthest, _)| furthest >= at).or(Some((at, state))),
            }
        }
        let Some((at, closest)) = closest.filter(|_| likely.is_empty()) else { return Ok(Fit::In(likely)) };
        for state in &self.lost {
            if departs(state)?.is_none_or(|other| other > at) {
                return Ok(Fit::Astray { closest, gone: state.lacks });
            }
        }
        Ok(Fit::Astray { closest, gone: None })
    }
}

/// What an op has made of an I/O error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reaction {
    /// It gave the right answer, so it must not be lost.
    Succeeded,
    Reported,
    /// It stopped, or gave an answer that is neither right nor an error.
    Other,
}

impl Reaction {
    /// `is_right` says that its answers so far are those of a likely state.
    pub fn of(suite: &Parts, answer: Option<&Answer>, has_stopped: bool, is_right: bool) -> Result<Reaction> {
        Ok(match answer.map_or(Ok(false), |answer| is_error(suite, answer))? {
            true => Reaction::Reported,
            false if is_right && !has_stopped => Reaction::Succeeded,
            false => Reaction::Other,
        })
    }

    /// Unless the suite says which answers are errors, any that is not the right one is taken for one.
    pub fn may_be_misreported(self, suite: &Parts) -> bool {
        self == Reaction::Other && suite.promises.is_error.is_some()
    }
}

/// The failure of a candidate that has gone astray in the ops from `start` on, as `shown`.
pub(crate) fn astray(
    script: &Script,
    start: usize,
    outage: Option<&Outage>,
    shown: Failure,
    gone: Option<usize>,
) -> Failure {
    let shown = Failure { later: Vec::new(), ..shown };
    match outage {
        Some(outage) => after(script, start - 1, outage, shown, gone),
        None if start > 0 => Failure { notes: vec![NOT_THE_FAULT.to_owned()], ..shown },
        None => shown,
    }
}

/// The first op at which the candidate leaves the history that one state would give: by its answer, or by stopping.
/// From where that history itself stops, nothing is judged.
pub(crate) fn departure(
    suite: &Parts,
    script: &Script,
    expected: &History,
    candidate: &History,
) -> Result<Option<usize>> {
    let differs = |index: &usize| match (expected.answer(*index), candidate.answer(*index)) {
        (Some(right), Some(given)) if !right.is_done() => suite.agree(script.op(*index), right, given).is_err(),
        _ => false,
    };
    let wrong = own_code("a comparison of answers", || (candidate.forgotten..candidate.len()).find(differs))?;
    let stop = candidate.stop.as_ref().map(|(place, _)| match place {
        Place::Close => candidate.len(),
        place => place.index(script.loaded).unwrap_or(0),
    });
    Ok(wrong.into_iter().chain(stop.filter(|at| expected.stop.is_none() || *at < expected.len())).min())
}

/// As the suite says, or else as a `Result` prints.
pub(crate) fn is_error(suite: &Parts, answer: &Answer) -> Result<bool> {
    own_code("`.is_error(…)`", || match &suite.promises.is_error {
        _ if answer.is_done() => false,
        Some(is_error) => is_error(answer),
        None => Digest::of(&answer.shown(suite.describe)).start().starts_with("Err("),
    })
}

/// The failure that `shown` is, since it came of the fault that op `index` stands for. `lost` is the first op that is gone.
pub(crate) fn after(script: &Script, index: usize, outage: &Outage, shown: Failure, lost: Option<usize>) -> Failure {
    let step = index - script.loaded;
    let damage = match (&shown.cause, lost) {
        (Cause::Mismatch(_), _) if shown.step().is_none_or(|shown| shown < step) => Damage::Misreported,
        (Cause::Mismatch(_), Some(lost)) => Damage::Lost(script.op(lost).text()),
        (Cause::Mismatch(_), None) => Damage::Torn,
        _ if shown.place == Place::Op(step) => Damage::Unopenable,
        _ => Damage::Stops,
    };
    let is_in_first_open = (0..index).all(|earlier| script.op(earlier).fault().is_some());

    let in_flight = index.checked_sub(1).map(|index| script.op(index)).filter(|op| op.fault().is_none());
    let place = if matches!(damage, Damage::Misreported) { Place::Op(step) } else { shown.place };
    let recovery = Recovery { outage: outage.clone(), step, is_in_first_open, damage, shown: shown.cause };
    let op_kind = in_flight.map(|op| op.kind.to_owned());
    Failure { cause: Cause::Recovery(recovery.into()), place, op_kind, later: Vec::new(), ..shown }
}
