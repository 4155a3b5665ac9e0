//! What each op on the store may cost.

use super::ops::AMPLE;
use super::probe::{COLD_LOADS, ROWS, SWEEPS, VISITS};
use super::{Answer, Op, StoreStep};
use std::collections::HashMap;
use twincheck::Cost;
use twincheck_reference::store::BString;

/// Group visits that a read may make whatever the number of groups, and likewise a write.
const READ: usize = 4;
const WRITE: usize = 8;

/// How a molecule has been aged, and what it has been allowed for that.
#[derive(Default)]
pub(super) struct Age {
    list_forgotten: bool,
    marker_spoiled: bool,
    repaired_at_this_header: bool,
}

pub(super) fn contract(ages: &mut HashMap<BString, Age>, step: &StoreStep<'_>) -> Cost {
    let cost = if may_sweep(ages, step) && step.count(SWEEPS) > 0 { one_sweep(step) } else { anchored(step) };
    cost.and(caching(step)).and(metering(step))
}

/// A meter that lost visits or rows would pass every other bound.
fn metering(step: &StoreStep<'_>) -> Cost {
    let returned = match step.answer() {
        Answer::Page(rows) => rows.len(),
        Answer::Log(entries) => entries.len(),
        Answer::Rows(rows) => rows.len(),
        _ => 0,
    };
    let counted = Cost::at_least(returned as u64).on(ROWS).and(Cost::at_least(returned.min(1) as u64).on(VISITS));
    // A visit tries to load its group, and reads a range if the group does not fit.
    Cost::at_most(2 * step.count(VISITS)).on(COLD_LOADS).and(counted)
}

/// The cache is used when it can be, and not when it cannot.
fn caching(step: &StoreStep<'_>) -> Cost {
    if !matches!(step.op(), Op::Show(_) | Op::List { .. } | Op::ReadLog { .. } | Op::Scan(_)) {
        return Cost::any();
    }
    let last = step.history().next_back().map(|(last, _)| last);
    let returned = match step.answer() {
        Answer::Rows(rows) => rows.iter().map(|(key, value)| key.len() + value.len()).sum(),
        _ => 0,
    };
    let must_be_cold = matches!(last, Some(Op::DropCache | Op::Reopen)) || returned > step.setup().cache as usize;
    if must_be_cold {
        Cost::at_least(step.count(VISITS).min(1)).on(COLD_LOADS)
    } else if step.setup().cache >= AMPLE && last == Some(step.op()) {
        Cost::at_most(0).on(COLD_LOADS)
    } else {
        Cost::any()
    }
}

/// The cost of an op that may sweep. One that repairs also writes.
fn one_sweep(step: &StoreStep<'_>) -> Cost {
    let visits = Cost::at_most(step.setup().groups.get().into()).on(VISITS);
    Cost::at_most(1).on(SWEEPS).and(if matches!(step.op(), Op::Scan(_)) { visits } else { Cost::any() })
}

/// Follows the ageing of each molecule. An allowance is used up by the first read that needs it.
fn may_sweep(ages: &mut HashMap<BString, Age>, step: &StoreStep<'_>) -> bool {
    let molecule = match step.op() {
        Op::Scan(prefix) => return !prefix.contains(&b'/'),
        Op::ForgetConflictList(molecule) | Op::SpoilMarker(molecule) => Some(molecule),
        Op::Put { record, .. } | Op::Delete(record) | Op::Show(record) => record.get().map(|record| &record.0.molecule),
        Op::PutMany { shelf, count: 1.., .. } => Some(&shelf.molecule),
        Op::List { from, .. } => {
            from.get().filter(|(shelf, _)| shelf.partition.is_none()).map(|(shelf, _)| &shelf.molecule)
        }
        _ => None,
    };
    let Some(age) = molecule.map(|molecule| ages.entry(molecule.clone()).or_default()) else { return false };
    match (step.op(), step.answer()) {
        (Op::ForgetConflictList(_), _) => age.list_forgotten = true,
        (Op::SpoilMarker(_), _) => age.marker_spoiled = true,
        (Op::Put { .. } | Op::PutMany { .. }, _) | (Op::Delete(_), Answer::Found(true)) => {
            age.repaired_at_this_header = false
        }
        (Op::Show(_), Answer::Record(_)) => return std::mem::take(&mut age.list_forgotten),
        (Op::List { .. }, _) => {
            let allowed = std::mem::take(&mut age.marker_spoiled) && !age.repaired_at_this_header;
            age.repaired_at_this_header |= step.count(SWEEPS) > 0;
            return allowed;
        }
        _ => {}
    }
    false
}

/// The cost of an op that may not sweep.
fn anchored(step: &StoreStep<'_>) -> Cost {
    let never_sweeps = Cost::at_most(0).on(SWEEPS);
    let visits = match (step.op(), step.answer()) {
        (_, Answer::Record(fields)) => READ + fields.iter().map(|field| field.conflicts.len()).sum::<usize>(),
        (Op::List { from, .. }, Answer::Page(rows))
            if from.get().is_some_and(|(shelf, _)| shelf.partition.is_none()) =>
        {
            READ + rows.len()
        }
        (_, Answer::Log(entries)) => READ + entries.len(),
        (Op::Show(_) | Op::List { .. } | Op::Scan(_), _) => READ,
        (Op::PutMany { count, .. }, _) => WRITE + 2 * *count as usize,
        // It removes a row for each of the molecule's conflicts.
        (Op::ForgetConflictList(_), _) => return never_sweeps,
        _ => WRITE,
    };
    Cost::at_most(visits as u64).on(VISITS).and(never_sweeps).and(Cost::flat().on(ROWS))
}
