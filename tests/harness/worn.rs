//! Bystanders that have been deleted from or drained, and those with long values.

use crate::toy::{assert_says, finds, finds_first, passes, settings, the_finding, visit, visits};
use std::collections::{BTreeMap, BTreeSet};
use twincheck::{Cost, Kind, Suite, ops};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, arbitrary::Arbitrary)]
enum TableOp {
    Append(u32),
    Delete(u64),
    Find(u32),
    Count,
}

/// Rows in groups of eight, by their IDs. A group that has lost a row is searched by every `Find` if `stops_pruning`.
fn table(stops_pruning: bool, cost: fn() -> Cost) -> Suite {
    type Table = (Vec<u32>, BTreeSet<(u32, u64)>, BTreeSet<u64>);
    let apply = move |(rows, index, touched): &mut Table, op: &TableOp| match *op {
        TableOp::Append(value) => {
            rows.push(value);
            index.insert((value, rows.len() as u64 - 1)).into()
        }
        TableOp::Delete(id) => {
            let was_there = rows.get(id as usize).is_some_and(|&value| index.remove(&(value, id)));
            touched.extend(was_there.then_some(id / 8));
            was_there.into()
        }
        TableOp::Find(value) => {
            visit(1 + if stops_pruning { touched.len() as u64 } else { 0 });
            index.range((value, 0)..=(value, u64::MAX)).count().min(1)
        }
        TableOp::Count => index.len(),
    };
    let suite = twincheck::suite("table", ops::arbitrary()).candidate("groups", |_| Table::default(), apply);
    let suite = suite.axis("rows", |n| (0..n as u32).map(|row| TableOp::Append(1_000_000 + 3 * row)));
    suite.counter("visits", visits).contract(move |_| cost()).keeps_history().ops(8_000).build()
}

#[test]
fn a_scan_that_shows_only_after_deletes_is_found_and_replayed() {
    passes(table(false, Cost::log));
    let corpus = tempfile::tempdir().unwrap();
    let finding = the_finding(&table(true, Cost::log).run(&settings(corpus.path())).unwrap());
    assert_eq!((finding.kind(), finding.op_kind()), (Kind::Growth, Some("Find")));
    assert_says(&finding, "then on one in 8 of them: Delete(");
    let replay = |is_bad| table(is_bad, Cost::log).replay(finding.file().unwrap(), &settings(corpus.path())).unwrap();
    assert!(!replay(true).passed() && replay(false).passed());
    assert_says(&table(true, Cost::log).survey(&settings(corpus.path())).unwrap()[0], "`Find` is linear in `rows`");
}

#[test]
fn a_class_that_names_its_axis_promises_nothing_of_deletes() {
    passes(table(true, || Cost::log().along("rows")));
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, arbitrary::Arbitrary)]
enum SetOp {
    Insert(u32),
    Remove(u32),
    Has(u32),
    Clear,
}

/// `Clear` sweeps all the room that the set has ever needed, unless it is empty and `looks_first`.
fn set(looks_first: bool, of_an_empty_clear: fn() -> Cost) -> Suite {
    let apply = move |(keys, room): &mut (BTreeSet<u32>, usize), op: &SetOp| {
        *room = keys.len().max(*room);
        visit(if matches!(op, SetOp::Clear) && !(looks_first && keys.is_empty()) { 1 + *room as u64 } else { 1 });
        match op {
            SetOp::Insert(key) => keys.insert(*key),
            SetOp::Remove(key) => keys.remove(key),
            SetOp::Has(key) => keys.contains(key),
            SetOp::Clear => std::mem::take(keys).is_empty(),
        }
    };
    let suite = twincheck::suite("set", ops::arbitrary()).candidate("table", |_| <_>::default(), apply);
    let cost = move |op: &SetOp, was_empty| match op {
        SetOp::Clear if was_empty => of_an_empty_clear(),
        SetOp::Clear => Cost::any(),
        _ => Cost::log(),
    };
    suite.counter("visits", visits).contract(move |step| cost(step.op(), *step.answer())).ops(8_000).build()
}

#[test]
fn a_survey_shows_what_a_drained_state_costs_and_a_contract_can_forbid_it() {
    let survey = &set(false, Cost::any).survey(&settings("none".as_ref())).unwrap()[0];
    assert_says(survey, "`Clear` is linear in `Insert, drained`");
    let named = || Cost::log().along("Insert, drained");
    assert_eq!(finds(set(false, named)).axis(), Some("Insert, drained"));
    passes(set(true, named));
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, arbitrary::Arbitrary)]
enum BlobOp {
    Put(u32, Vec<u8>),
    Get(u32),
    Remove(u32),
}

type Blobs = BTreeMap<u32, Vec<u8>>;

fn on_blobs(blobs: &mut Blobs, op: &BlobOp) -> Option<Vec<u8>> {
    match op {
        BlobOp::Put(key, value) => blobs.insert(*key, value.clone()),
        BlobOp::Get(key) => blobs.get(key).cloned(),
        BlobOp::Remove(key) => blobs.remove(key),
    }
}

/// `also` gets what an op has answered, and a list to keep things in.
fn blobs(also: fn(&BlobOp, Option<&[u8]>, &mut Vec<u64>)) -> Suite {
    let apply = move |(blobs, kept): &mut (Blobs, Vec<u64>), op: &BlobOp| {
        visit(1);
        let answer = on_blobs(blobs, op);
        also(op, answer.as_deref(), kept);
        answer
    };
    let suite = twincheck::suite("blobs", ops::arbitrary()).reference(|_| Blobs::new(), on_blobs);
    let suite = suite.candidate("paged", |_| <_>::default(), apply).counter("visits", visits);
    suite.contract(|_| Cost::log()).ops(4_000).trials(1).build()
}

#[test]
fn a_leak_or_a_scan_of_values_longer_than_a_page_is_found() {
    passes(blobs(|_, _, _| {}));
    let leak = finds_first(blobs(|op, old, pages| {
        pages.extend((matches!(op, BlobOp::Remove(_)) && old.is_some_and(|old| old.len() > 4_096)).then_some(0));
    }));
    assert_eq!(leak.counter(), Some("held.memory_bytes"), "{leak}");
    assert_says(leak, "each with a long value");
    let scan = finds_first(blobs(|op, _, pages| match op {
        BlobOp::Put(key, value) if value.len() > 4_096 && pages.len() < 20_000 => pages.push((*key).into()),
        BlobOp::Get(_) => visit(pages.len() as u64),
        _ => {}
    }));
    assert_eq!((scan.op_kind(), scan.counter()), (Some("Get"), Some("visits")), "{scan}");
}
