//! Inputs that broke other stores, which a run must reach.

use super::meter::SWEEPS;
use super::{Answer, Op, StoreStep};
use twincheck_reference::store::{Address, Fields, Name};

type Reached = fn(&StoreStep<'_>) -> bool;

pub(super) const SITUATIONS: [(&str, Reached); 16] = [
    ("a read made again after a write", |step| returns_something(step) && crate::common::has_changed(step)),
    ("a page of over 1,024", |step| page(step).len() > 1_024),
    ("a put that fails part of the way", |step| {
        matches!((step.op(), step.answer()), (Op::PutMany { count: 2.., .. }, Answer::Failed))
    }),
    (
        "a reopen with another number of groups",
        |step| matches!(step.op(), Op::ReopenWith(other) if other.groups != step.setup().groups),
    ),
    ("a read", |step| step.op().meant().is_read()),
    ("a read that returns something", returns_something),
    ("a prefix ending in 0xFF beside its successor", beside_successor),
    ("a prefix of only 0xFF", |step| scanned(step).is_some_and(|prefix| prefix == b"\xff")),
    ("the empty prefix", |step| scanned(step).is_some_and(|prefix| prefix.is_empty())),
    ("a key with the separator", |step| page(step).iter().any(|(name, _)| name.1.contains(&b'/'))),
    ("tied sort keys across a page edge", |step| {
        cursor(step).zip(page(step).first()).is_some_and(|(cursor, (first, _))| cursor.1.0 == first.0)
    }),
    ("a cursor deep in a large partition", |step| {
        let deep =
            |Address(shelf, Name(sort, key)): Address| shelf.partition.is_some() && sort > 30 && key.starts_with(b"n");
        cursor(step).is_some_and(deep)
    }),
    ("a cursor whose row was deleted", deleted_cursor),
    (
        "a show with conflicts",
        |step| matches!(step.answer(), Answer::Record(fields) if fields.iter().any(|field| !field.conflicts.is_empty())),
    ),
    ("a conflict list that heals", |step| matches!(step.op(), Op::Show(_)) && step.count(SWEEPS) > 0),
    ("a page index that is repaired", |step| matches!(step.op(), Op::List { .. }) && step.count(SWEEPS) > 0),
];

fn returns_something(step: &StoreStep<'_>) -> bool {
    match step.answer() {
        Answer::Record(_) => true,
        Answer::Log(entries) => !entries.is_empty(),
        _ => !page(step).is_empty() || scanned(step).is_some(),
    }
}

/// The prefix of a scan that found rows.
fn scanned<'a>(step: &StoreStep<'a>) -> Option<&'a [u8]> {
    match (step.op(), step.answer()) {
        (Op::Scan(prefix), Answer::Rows(rows)) if !rows.is_empty() => Some(prefix),
        _ => None,
    }
}

fn page<'a>(step: &StoreStep<'a>) -> &'a [(Name, Fields)] {
    if let Answer::Page(rows) = step.answer() { rows } else { &[] }
}

/// The cursor of a page that has rows.
fn cursor(step: &StoreStep<'_>) -> Option<Address> {
    let Op::List { from, .. } = step.op() else { return None };
    let (shelf, after) = from.get().filter(|_| !page(step).is_empty())?;
    Some(Address(shelf.clone(), after?.clone()))
}

fn beside_successor(step: &StoreStep<'_>) -> bool {
    let puts_successor =
        |op: &Op| matches!(op, Op::Put { record, .. } if record.get().is_some_and(|at| at.0.molecule == "b"));
    scanned(step).is_some_and(|prefix| prefix == b"a\xff") && step.history().any(|(op, _)| puts_successor(op))
}

fn deleted_cursor(step: &StoreStep<'_>) -> bool {
    let Some(cursor) = cursor(step) else { return false };
    let last_write = step.history().rev().find_map(|(op, answer)| match op {
        Op::Put { record, .. } | Op::Delete(record) if record.get() == Some(&cursor) => Some(answer),
        _ => None,
    });
    last_write == Some(&Answer::Found(true))
}
