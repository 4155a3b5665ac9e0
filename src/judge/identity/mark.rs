//! What a known mark covers. There is one rule: some of a failure's own ops must make the known case again.
//!
//! They are of the same kinds, hold the values that the known case needs, and fail in the same way when they are run.

use super::alike::fails_the_same;
use super::example::Example;
use super::lab::Lab;
use crate::data::{Bystanders, Case, Datum, Failure, Kind, Result};
use crate::generate::amounts::{self, Amount, Ceilings};
use crate::generate::key_of;
use std::collections::BTreeSet;

/// Of so many places in a case where the known state may end, so many are tried.
const MOST_ENDS: usize = 16;
const MOST_STATES: usize = 4;
/// No choice of so many ops would make a state again, and looking for one takes quadratic time.
const BIG_STATE: usize = 1000;

pub(crate) struct Mark {
    /// As it is saved.
    case: Case,
    failure: Failure,
    amounts: Vec<Amount>,
    ceilings: Ceilings,
}

impl Mark {
    pub fn new(case: &Case, failure: &Failure, ceilings: Ceilings) -> Mark {
        Mark { case: case.clone(), failure: failure.clone(), amounts: amounts::of(case), ceilings }
    }

    pub fn has_ceilings(&self) -> bool {
        !self.ceilings.is_empty()
    }

    /// Whether `case` has the values that are needed. With no reader, it is enough to have those that make the state.
    pub fn has_values(&self, case: &Case, with_reader: bool) -> bool {
        let theirs = amounts::of(case);
        let is_needed = |amount: &Amount| with_reader || amount.op.is_none() || amount.op != self.failure.step();
        let mut needed = self.amounts.iter().enumerate().filter(|(_, amount)| is_needed(amount));
        needed.all(|(index, amount)| amount.is_among(&theirs, self.ceilings.get(&index).copied()))
    }

    /// `known` is this mark's example. If `hit` needs all of its ops, `is_short` says so.
    pub fn covers(&self, lab: &Lab<'_>, known: &Example, hit: &Example, is_short: bool) -> Result<bool> {
        if !fails_the_same((&self.case, &self.failure), (&hit.case, &hit.failure)) {
            return Ok(false);
        }
        let by_other_writes = is_short.then(|| known.state_by_other_writes(&lab.suite.ops, hit)).flatten();
        for state in own_states(known, hit).into_iter().chain(by_other_writes) {
            let cases = self.cases(lab, known, hit, state);
            // A case that is left as it was has been run already.
            if cases.iter().any(|case| is_unchanged(case, &hit.case))
                || lab.any_fails_like(cases, &known.case, &known.failure)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The known case with this state of `hit`, in each form that has the values.
    fn cases(&self, lab: &Lab<'_>, known: &Example, hit: &Example, state: Vec<Datum>) -> Vec<Case> {
        let own = hit.case.with_ops(state.iter().chain(hit.last_op()).cloned().collect());
        if known.last_op().map(|op| op.kind) == hit.last_op().map(|op| op.kind) {
            return Vec::from_iter(self.has_values(&own, true).then_some(own));
        }
        // Lost data, or a panic in a helper, may show in another op. Then the known one must show it too.
        let with_reader = self.failure.recovery().is_none();
        if known.last_op().is_none() || hit.last_op().is_none() || !self.has_values(&own, with_reader) {
            return Vec::new();
        }
        let readers = known.readers_for(&lab.suite.ops, &state, hit);
        readers.into_iter().map(|reader| hit.with(state.clone(), reader)).collect()
    }

    /// The same for a trial, whose growth is that of all its ops of a kind.
    pub fn covers_growth(&self, lab: &Lab<'_>, case: &Case, failure: &Failure) -> Result<bool> {
        // The ops of a leak are its bystanders.
        if let Some(steady) = case.bystanders.as_ref().filter(|bystanders| bystanders.are_steady()) {
            let kinds = |along: &Bystanders| {
                Vec::from_iter(along.derived.iter().flat_map(|derived| lab.suite.kinds_in(derived)))
            };
            let known = self.case.bystanders.as_ref().map(kinds).unwrap_or_default();
            return Ok(!known.is_empty() && known.iter().all(|kind| kinds(steady).contains(kind)));
        }
        let only = |keeps: &dyn Fn(&str) -> bool| {
            case.with_ops(case.ops.iter().filter(|op| keeps(op.kind)).cloned().collect())
        };
        let own = only(&|kind| self.case.ops.iter().any(|known| known.kind == kind));
        let alone = only(&|kind| failure.op_kind.as_deref() == Some(kind));
        let grows = |part: Case| -> Result<bool> {
            Ok(is_unchanged(&part, case) || lab.any_fails_like(vec![part], &self.case, &self.failure)?)
        };
        let needs_other_ops = self.case.ops.iter().any(|op| failure.op_kind.as_deref() != Some(op.kind));
        Ok(grows(own)? && !(needs_other_ops && grows(alone)?))
    }
}

/// Ops of `hit` that are like those which make the known state, the likeliest first.
fn own_states(known: &Example, hit: &Example) -> Vec<Vec<Datum>> {
    let (ops, Some(last)) = (hit.state(), known.state().last()) else { return vec![Vec::new()] };
    if known.state().len() > BIG_STATE {
        let kinds = |example: &Example| Vec::from_iter(example.state().iter().map(|op| op.kind));
        let ours = kinds(known);
        let theirs = kinds(hit);
        // A line and a message say enough of a failure that also needs a big state of the same ops.
        let is_named = matches!(known.failure.cause.kind(), Kind::Panic | Kind::Invariant);
        let is_as_big = theirs.len() > BIG_STATE && BTreeSet::from_iter(&ours).is_subset(&theirs.iter().collect());
        return Vec::from_iter((ours == theirs || (is_named && is_as_big)).then(|| ops.to_vec()));
    }
    let key = hit.last_op().and_then(key_of);
    let ends = (0..ops.len()).rev().filter(|&end| ops[end].kind == last.kind).take(MOST_ENDS);
    let mut fitting = Vec::new();
    let mut others = Vec::new();
    for (indexes, fits) in ends.filter_map(|end| known.state_within(ops, end, key.as_ref())) {
        let list = if fits { &mut fitting } else { &mut others };
        if !list.contains(&indexes) {
            list.push(indexes);
        }
        if fitting.len() == MOST_STATES {
            break;
        }
    }
    let state = |indexes: Vec<usize>| indexes.into_iter().map(|index| ops[index].clone()).collect();
    let mut states = Vec::from_iter(fitting.into_iter().chain(others).take(MOST_STATES));
    let more = Vec::from_iter(known.states_in(hit).into_iter().filter(|indexes| !states.contains(indexes)));
    states.extend(more);
    states.into_iter().map(state).collect()
}

/// Whether `part` has every op of `whole`.
fn is_unchanged(part: &Case, whole: &Case) -> bool {
    part.ops.len() == whole.ops.len() && part.ops.iter().zip(&whole.ops).all(|(ours, theirs)| ours.is(theirs))
}
