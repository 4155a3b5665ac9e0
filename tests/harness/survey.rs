//! Surveys, and axes derived from the generator.

use crate::toy::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use twincheck::probe::{self, CountedKey};
use twincheck::{Builder, Cost, Kind, Suite, ops};

/// The table, with single spaces.
pub fn survey(suite: &Suite) -> String {
    let surveys = suite.survey(&settings("no-such-corpus".as_ref())).unwrap();
    surveys[0].to_string().lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
enum Ranged {
    Insert(u64),
    Remove(u64),
    Range(u64, u64),
}

type Tree = BTreeMap<CountedKey<u64>, ()>;

/// `range` gives the keys from one to another.
fn ranges(range: fn(&Tree, u64, u64) -> Vec<u64>) -> Builder<Ranged, (), Tree, Vec<u64>> {
    let apply = move |tree: &mut Tree, op: &Ranged| match *op {
        Ranged::Insert(key) => Vec::from_iter(tree.insert(CountedKey(key), ()).map(|()| key)),
        Ranged::Remove(key) => Vec::from_iter(tree.remove(&CountedKey(key)).map(|()| key)),
        Ranged::Range(from, to) => range(tree, from.min(to), from.max(to)),
    };
    twincheck::suite("ranges", ops::arbitrary::<Ranged>())
        .reference(|_| Tree::new(), apply)
        .candidate("tree", |_| Tree::new(), apply)
        .probe(probe::keys())
        .ops(4_000)
}

fn seeks(tree: &Tree, from: u64, to: u64) -> Vec<u64> {
    tree.range(CountedKey(from)..=CountedKey(to)).map(|(key, ())| key.0).collect()
}

fn walks_up(tree: &Tree, from: u64, to: u64) -> Vec<u64> {
    tree.keys().skip_while(|key| **key < CountedKey(from)).map(|key| key.0).take_while(|key| *key <= to).collect()
}

fn walks_on(tree: &Tree, from: u64, to: u64) -> Vec<u64> {
    tree.range(CountedKey(from)..).filter(|(key, ())| **key <= CountedKey(to)).map(|(key, ())| key.0).collect()
}

#[test]
fn a_range_that_is_dear_at_either_end_is_found_with_no_axis() {
    for range in [walks_up, walks_on] {
        let table = survey(&ranges(range).build());
        assert_says(&table, "`Range` is linear in `Insert`");
        assert_says(&table, "Insert Insert keys.comparisons log");
        assert_says(&table, "These did not grow the state, so they are no axes: `Remove`, `Range`.");
    }
    let table = survey(&ranges(seeks).build());
    assert!(!table.contains(" is linear") && table.contains("Range Insert keys.comparisons log"), "{table}");
}

#[test]
fn a_growth_contract_with_no_axis_derives_them_and_its_case_replays() {
    passes(ranges(seeks).contract(|_| Cost::log()).build());
    let (corpus, suite) = (tempfile::tempdir().unwrap(), ranges(walks_on).contract(|_| Cost::log()).build());
    let finding = the_finding(&suite.run(&settings(corpus.path())).unwrap());
    assert_eq!((finding.kind(), finding.axis(), finding.ops().len()), (Kind::Growth, Some("Insert"), 1), "{finding}");
    assert!(!suite.replay(corpus.path(), &settings(corpus.path())).unwrap().passed());
}

#[test]
fn a_pair_of_ops_makes_the_history_that_one_cannot() {
    #[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
    enum Job {
        Add,
        Finish,
        Peek,
    }
    // Finished jobs stay at the front.
    let apply = |jobs: &mut VecDeque<bool>, job: &Job| match job {
        Job::Add => (jobs.push_back(true), None).1,
        Job::Finish => jobs.iter_mut().rev().take(1).find(|pending| **pending).map(std::mem::take),
        Job::Peek => jobs.iter().inspect(|_| visit(1)).find(|pending| **pending).copied(),
    };
    let suite = twincheck::suite("jobs", ops::arbitrary::<Job>()).reference(|_| VecDeque::new(), apply).candidate(
        "list",
        |_| VecDeque::new(),
        apply,
    );
    let table = survey(&suite.counter("visits", visits).build());
    assert_says(&table, "Add Add+Finish visits flat");
    assert_says(&table, "`Peek` is linear in `Add+Finish`");
}

#[test]
fn shapes_get_rows_of_their_own_and_an_answer_explains_its_cost() {
    let cost = |map: &Map, op: &Op| match op {
        Op::Get(key) if key % 2 == 1 => map.len() as u64,
        Op::Keys => map.len() as u64,
        _ => 1,
    };
    let table = survey(
        &costing(cost).shape(|op| if let Op::Get(key) = op { ["even", "odd"][*key as usize % 2] } else { "" }).build(),
    );
    assert_says(&table, "Get (even) keys visits flat");
    assert_says(&table, "`Get (odd)` is linear in `keys`: 1 `visits` for each unit.");
    assert_says(&table, "Keys keys visits linear, as its answer");
    assert!(!table.contains("Flat but huge"), "{table}");
}

#[test]
fn a_sweep_of_fixed_size_is_pointed_out() {
    let table = survey(&costing(|_, op| if let Op::Remove(_) = op { 1_024 } else { 2 }).build());
    assert_says(
        table,
        "Flat but huge: on an almost empty subject `Remove` costs up to 1,024 `visits`, and other ops about 2.",
    );
}

#[test]
fn a_probe_of_blocks_in_a_plain_build_says_how_to_get_them() {
    let suite = with_fault(|_, _| ()).probe(probe::blocks()).build();
    assert_says(suite.survey(&settings("no-such-corpus".as_ref())).unwrap_err(), "cargo twincheck test");
    let finding = finds(suite);
    assert_eq!(finding.kind(), Kind::BlindProbe);
    assert_says(finding, "not instrumented. Run it with `cargo twincheck test`");
}

#[test]
fn a_copy_of_everything_shows_in_bytes_allocated() {
    let copying = |copies: bool| {
        let fault = move |map: &mut Map, op: &Op| {
            drop((copies && matches!(op, Op::Get(_))).then(|| map.keys().copied().collect::<Vec<_>>()))
        };
        with_fault(fault)
            .probe(probe::allocations())
            .axis("keys", bystanders)
            .contract(|step| if let Op::Get(_) = step.op() { Cost::flat() } else { Cost::any() })
    };
    assert_eq!(finds(copying(true).build()).counter(), Some("alloc.bytes"));
    passes(copying(false).build());
}

#[test]
fn a_witness_comes_with_the_ops_that_prepared_it() {
    // A `Get` walks the tombstones that a `Clear` leaves.
    let buried = |(map, tombstones): &mut (Map, u64), op: &Op| {
        *tombstones += if let Op::Clear = op { map.len() as u64 } else { 0 };
        visit(if let Op::Get(_) = op { 1 + *tombstones } else { 1 });
        apply(map, op)
    };
    let suite = reference().candidate("burying", |_| Default::default(), buried).counter("visits", visits);
    let table = survey(&suite.axis("keys", bystanders).build());
    assert_says(&table, "`Get` is linear in `keys`");
    assert!(table.lines().any(|line| line.starts_with("after") && line.contains("Clear")), "{table}");

    let table = survey(&on_get(|n| n).build());
    assert!(table.contains("`Get` is linear in `keys`") && !table.contains("\nafter"), "{table}");
}
