//! What each op on the store may cost.

use super::meter::{COLD_LOADS, ROWS, SWEEPS, VISITS};
use super::ops::AMPLE;
use super::{Answer, Op, StoreStep};
use crate::common::{BULK, in_memory};
use std::collections::HashMap;
use twincheck::Cost;
use twincheck_reference::store::BString;

/// SQLite's steps for a transaction, for a visit to a group, and for each row or piece of a value.
const STEPS_FOR_OP: u64 = 20;
const STEPS_FOR_VISIT: u64 = 60;
const STEPS_FOR_ROW: u64 = 20;
/// The most that the cache charges for a read or a row, with the longest key and without the value.
const BYTES_FOR_ROW: u64 = 700;

/// What the contract remembers of a case.
#[derive(Default)]
pub(super) struct Past {
    ages: HashMap<BString, Age>,
    /// The cache's budget, if the last reopening changed it.
    cache: Option<u32>,
    /// How many times in a row the last op was a read with nothing to repair.
    repeats: usize,
    /// At least the bytes that reads have put in the cache.
    read: u64,
}

/// How a molecule has been aged, and what it has been allowed for that.
#[derive(Default)]
struct Age {
    list_forgotten: bool,
    marker_spoiled: bool,
    repaired_at_this_header: bool,
}

pub(super) fn contract(past: &mut Past, step: &StoreStep<'_>) -> Cost {
    match step.op().meant() {
        Op::ReadCopy(_) => return Cost::linear(),
        Op::Reopen => return reopening(past, None),
        Op::ReopenWith(setup) => return reopening(past, Some(setup.cache)),
        _ => {}
    }
    let of_cache = caching(past, step);
    let cost = if may_sweep(&mut past.ages, step) && step.count(SWEEPS) > 0 { one_sweep(step) } else { anchored(step) };
    cost.and(of_cache).and(metering(step))
}

/// Closing frees the cache, and moves to the file what earlier ops have left in the write-ahead log.
fn reopening(past: &mut Past, cache: Option<u32>) -> Cost {
    (past.cache, past.repeats) = (cache, 0);
    let of_sqlite = Cost::flat().on("sqlite.rows").on("sqlite.steps").and(Cost::log().on("sqlite.pages"));
    of_sqlite.and(Cost::at_most(0).on(VISITS)).and(Cost::linear())
}

/// The rows of an answer, and the bytes of their values.
fn returned(answer: &Answer) -> (u64, u64) {
    let lengths: Vec<usize> = match answer {
        Answer::Record(fields) => {
            let conflicts = fields.iter().flat_map(|field| &field.conflicts).map(|(_, value)| value.len());
            conflicts.chain([fields.iter().map(|field| 4 + field.value.len()).sum()]).collect()
        }
        Answer::Page(rows) => rows.iter().map(|(_, fields)| fields.iter().map(|field| 4 + field.len()).sum()).collect(),
        Answer::Log(entries) => entries.iter().map(|entry| entry.len()).collect(),
        Answer::Rows(rows) => rows.iter().map(|(_, value)| value.len()).collect(),
        _ => Vec::new(),
    };
    (lengths.len() as u64, lengths.iter().sum::<usize>() as u64)
}

/// The meter must agree with the answer and with SQLite. One that lost visits or rows would pass every other bound.
fn metering(step: &StoreStep<'_>) -> Cost {
    let (rows, bytes) = returned(step.answer());
    let counted = Cost::at_least(rows).on(ROWS).and(Cost::at_least(rows.min(1)).on(VISITS));
    let cost = counted.and(Cost::at_most(step.count(VISITS)).on(COLD_LOADS));
    // The answer does not show the length of a value that is replaced, or that a repair reads.
    let is_shown = step.op().meant().is_read() && (step.count(SWEEPS) == 0 || matches!(step.op().meant(), Op::Scan(_)));
    if !is_shown {
        return cost;
    }
    // A long value also has a row for each piece. A read also sees the row that ends its range.
    let read = step.count(COLD_LOADS) + step.count(ROWS) + bytes / 200;
    let steps = STEPS_FOR_OP + STEPS_FOR_VISIT * step.count(VISITS) + STEPS_FOR_ROW * read;
    cost.and(Cost::at_most(read).on("sqlite.rows")).and(Cost::at_most(steps).on("sqlite.steps"))
}

/// The cache is used when it can be, and not when it cannot.
fn caching(past: &mut Past, step: &StoreStep<'_>) -> Cost {
    let (cache, last) =
        (past.cache.unwrap_or(step.setup().cache), step.history().next_back().map(|(last, _)| last.meant()));
    let earlier = if last == Some(step.op().meant()) { past.repeats } else { 0 };
    let is_aged = past.ages.values().any(|age| age.list_forgotten || age.marker_spoiled);
    past.repeats = if is_aged && matches!(step.op().meant(), Op::Show(_) | Op::List { .. }) { 0 } else { earlier + 1 };
    if !step.op().meant().is_read() {
        return Cost::any();
    }
    let bytes = returned(step.answer()).1;
    past.read += bytes + BYTES_FOR_ROW * (step.count(COLD_LOADS) + step.count(ROWS));
    let is_empty = matches!(last, Some(Op::DropCache | Op::Reopen | Op::ReopenWith(_)));
    // Past its start, it keeps a read only once that has come again.
    let needed = if past.read < 1 << 20 { 1 } else { 2 };
    if is_empty || bytes > cache.into() {
        Cost::at_least(step.count(VISITS).min(1)).on(COLD_LOADS)
    } else if cache >= AMPLE && earlier >= needed {
        Cost::at_most(0).on(COLD_LOADS).on("sqlite.steps")
    } else {
        Cost::any()
    }
}

/// The cost of an op that may sweep. One that repairs also writes, and looks at all that the molecule has of its kind.
/// SQLite does more for a group that has a row, so its work rises until all have one, and only a budget can bound it.
fn one_sweep(step: &StoreStep<'_>) -> Cost {
    let repaired = match step.op().meant() {
        Op::Show(_) => "conflicts",
        Op::List { .. } => "records",
        _ => {
            let visits = Cost::at_most(step.setup().groups.get().into()).on(VISITS);
            let rows = Cost::at_most(returned(step.answer()).0).on(ROWS);
            return Cost::at_most(1).on(SWEEPS).and(visits).and(rows).and(Cost::linear());
        }
    };
    Cost::at_most(1).on(SWEEPS).and(log_but_along(repaired).on(ROWS).on(VISITS)).and(Cost::linear())
}

fn log_but_along(axis: &str) -> Cost {
    let others = super::AXES.into_iter().filter(|other| *other != axis);
    others.fold(Cost::log(), Cost::along)
}

/// Follows the ageing of each molecule. An allowance is used up by the first read that needs it.
fn may_sweep(ages: &mut HashMap<BString, Age>, step: &StoreStep<'_>) -> bool {
    let molecule = match step.op().meant() {
        _ if *step.answer() == Answer::Failed => None,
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
    match (step.op().meant(), step.answer()) {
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
    let (rows, _) = returned(step.answer());
    let visits = match step.op().meant() {
        Op::Show(_) => 2 + rows.max(1),
        Op::List { from, .. } if from.get().is_some_and(|(shelf, _)| shelf.partition.is_none()) => 4 + rows,
        Op::List { .. } | Op::Scan(_) => 1,
        Op::ReadLog { .. } => 1 + rows,
        Op::Put { .. } | Op::Delete(_) => 7,
        Op::PutMany { count, .. } => 5 + 2 * u64::from(*count),
        Op::SpoilMarker(_) => 6,
        Op::Append { .. } | Op::Raise { .. } => 3,
        Op::Resolve(_) => 2,
        // It removes a row for each of the molecule's conflicts.
        Op::ForgetConflictList(_) => return never_sweeps.and(in_memory(log_but_along("conflicts"))),
        // It frees what earlier reads have left.
        _ => return Cost::at_most(0).on(VISITS).on("sqlite.steps").and(Cost::linear()),
    };
    let classes = match step.op() {
        _ if visits.max(rows) > 2 * BULK => Cost::linear(),
        // It has the names of that axis, and the more of them it overwrites, the more it does.
        Op::PutMany { .. } => in_memory(log_but_along("records")),
        // Reads of the file start only once it outgrows SQLite's cache, and are bounded by the pages.
        _ => in_memory(Cost::log()),
    };
    let examined = match step.op().meant() {
        // The header and the marker, and each row with its entry in the index.
        Op::List { .. } if visits > 1 => Cost::at_most(2 + 2 * rows),
        Op::List { .. } | Op::Scan(_) => Cost::at_most(rows),
        Op::ReadLog { .. } => Cost::at_most(1 + rows),
        _ => Cost::flat(),
    };
    Cost::at_most(visits).on(VISITS).and(never_sweeps).and(examined.on(ROWS)).and(classes)
}
