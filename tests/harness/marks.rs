//! A known mark covers one bug: all of it, and no other.

use crate::several::mark_all;
use crate::toy::{assert_says, bystanders, settings, the_finding, visit, visits};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use twincheck::{Cost, Report, Suite, ops};

#[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
enum Op {
    Put(u32, u8),
    Get(u32),
    Remove(u32),
    Clear,
    Len,
    Name(String, bool),
}

#[derive(Default)]
struct Store {
    rows: BTreeMap<u32, u8>,
    removed: BTreeMap<u32, u8>,
    cleared: BTreeMap<u32, u8>,
    is_broken: bool,
}

/// Runs before each op, and may answer in its place.
type Bug = fn(&mut Store, &Op) -> Option<Option<u8>>;

fn apply(store: &mut Store, op: &Op) -> Option<u8> {
    visit(1);
    match *op {
        Op::Put(key, value) => _ = store.rows.insert(key, value),
        Op::Get(key) => return store.rows.get(&key).copied(),
        Op::Remove(key) => store.removed.extend(store.rows.remove_entry(&key)),
        Op::Clear => store.cleared.append(&mut store.rows),
        Op::Len => return Some(store.rows.len() as u8),
        Op::Name(..) => {}
    }
    None
}

const GROWTH_TEST: &str = "a_mark_on_a_scan";

fn suite(bugs: &[Bug]) -> Suite {
    let bugs = bugs.to_vec();
    let buggy = move |store: &mut Store, op: &Op| {
        bugs.iter().find_map(|bug| bug(store, op)).unwrap_or_else(|| apply(store, op))
    };
    let load = |n| {
        bystanders(n).map(|op| if let crate::toy::Op::Put(key, value) = op { Op::Put(key, value) } else { Op::Len })
    };
    twincheck::suite("store", ops::arbitrary::<Op>())
        .reference(|_| Store::default(), apply)
        .candidate("buggy", |_| Store::default(), buggy)
        .invariant(|store: &Store| !store.is_broken)
        .counter("visits", visits)
        .axis("rows", load)
        .contract(|_| Cost::log().on("visits"))
        .trials(if std::thread::current().name().unwrap().contains(GROWTH_TEST) { 2 } else { 0 })
        .ops(8_000)
        .build()
}

/// Finds and marks `known`, which must then pass. Each of `changes` must fail all the same, and gives its report.
#[track_caller]
fn after_marking(known: Bug, changes: &[&[Bug]]) -> Vec<Report> {
    let corpus = tempfile::tempdir().unwrap();
    let run = |bugs: &[Bug], seed, save| suite(bugs).run(&settings(corpus.path()).seed(seed).save(save)).unwrap();
    mark_all([&the_finding(&run(&[known], 1, true))]);
    let marked = run(&[known], 2, false);
    assert!(marked.passed(), "{marked}");
    assert_says(marked, ", hit by ");
    let reports = Vec::from_iter(changes.iter().map(|bugs| run(bugs, 2, false)));
    for (index, report) in reports.iter().enumerate() {
        assert!(!report.passed(), "change {index}: {report}");
    }
    reports
}

fn lost(op: &Op, is_lost: impl Fn(u32) -> bool) -> Option<Option<u8>> {
    matches!(*op, Op::Get(key) if is_lost(key)).then_some(None)
}

#[test]
fn a_mark_on_the_largest_key_covers_no_other() {
    let (all, upper_half): (Bug, Bug) = (|_, op| lost(op, |_| true), |_, op| lost(op, |key| key >= 1 << 31));
    let reports = after_marking(|_, op| lost(op, |key| key == u32::MAX), &[&[all], &[upper_half]]);
    assert_eq!(the_finding(&reports[0]).ops(), ["Put(0, 0)", "Get(0)"]);
    assert_eq!(the_finding(&reports[1]).ops(), ["Put(2147483648, 0)", "Get(2147483648)"]);
}

#[test]
fn a_mark_on_key_zero_covers_no_other_though_every_key_shrinks_to_it() {
    let zero: Bug = |_, op| lost(op, |key| key == 0);
    let reports = after_marking(zero, &[&[|_, op| lost(op, |_| true)], &[zero, |_, op| lost(op, |key| key >= 1000)]]);
    assert_eq!(the_finding(&reports[0]).ops(), ["Put(1, 0)", "Get(1)"]);
    assert_eq!(the_finding(&reports[1]).ops(), ["Put(1000, 0)", "Get(1000)"]);
}

#[test]
fn one_mark_covers_a_threshold_and_a_remainder() {
    after_marking(|_, op| lost(op, |key| key >= 1000), &[&[|_, op| lost(op, |key| key >= 100)]]);
    after_marking(|_, op| lost(op, |key| key % 7 == 3), &[]);
}

#[test]
fn a_mark_on_an_empty_name_a_character_or_a_flag_covers_no_other() {
    fn named(op: &Op, is_wrong: impl Fn(&str, bool) -> bool) -> Option<Option<u8>> {
        matches!(op, Op::Name(name, flag) if is_wrong(name, *flag)).then_some(Some(1))
    }
    let any: Bug = |_, op| named(op, |_, _| true);
    after_marking(|_, op| named(op, |name, _| name.is_empty()), &[&[any]]);
    after_marking(|_, op| named(op, |_, flag| !flag), &[&[any]]);
    after_marking(
        |_, op| named(op, |name, _| name.contains('\n')),
        &[&[|_, op| named(op, |name, _| name.contains(['\n', '/']))]],
    );
}

#[test]
fn a_mark_on_an_invariant_for_one_key_does_not_cover_every_overwrite() {
    fn overwrite(store: &mut Store, op: &Op, breaks: impl Fn(u32) -> bool) -> Option<Option<u8>> {
        store.is_broken |= matches!(*op, Op::Put(key, _) if breaks(key) && store.rows.contains_key(&key));
        None
    }
    let every: Bug = |store, op| overwrite(store, op, |_| true);
    after_marking(|store, op| overwrite(store, op, |key| key == 0), &[&[every]]);
    let first_put: Bug = |store, op| (store.is_broken |= matches!(op, Op::Put(0, _)), None).1;
    after_marking(first_put, &[&[first_put, every]]);
}

#[test]
fn a_mark_on_a_panic_covers_its_message_whatever_key_is_in_that() {
    fn check(holds: bool, message: &str) -> Option<Option<u8>> {
        assert!(holds, "{message}");
        None
    }
    let long: Bug =
        |_, op| if let Op::Name(name, _) = op { check(name.len() < 3, &format!("{name:?} is long")) } else { None };
    let reworded: Bug =
        |_, op| if let Op::Name(name, _) = op { check(name.len() < 3, "the index is gone") } else { None };
    let with_rows: Bug = |store, op| check(!matches!(op, Op::Name(..)) || store.rows.len() < 2, "too many rows");
    let reports = after_marking(long, &[&[reworded], &[with_rows, long]]);
    assert_says(&reports[0], "Its file is marked as known, but");
    assert_says(the_finding(&reports[1]), "too many rows");
}

#[test]
fn a_mark_needs_each_kind_of_op_of_its_case() {
    fn revived(rows: &BTreeMap<u32, u8>, gone: &BTreeMap<u32, u8>, op: &Op) -> Option<Option<u8>> {
        if let Op::Get(key) = op { rows.get(key).or(gone.get(key)).map(|value| Some(*value)) } else { None }
    }
    let after_remove: Bug = |store, op| revived(&store.rows, &store.removed, op);
    let reports = after_marking(after_remove, &[&[after_remove, |store, op| revived(&store.rows, &store.cleared, op)]]);
    assert_eq!(the_finding(&reports[0]).ops(), ["Put(0, 0)", "Clear", "Get(0)"]);
}

#[test]
fn a_mark_holds_for_one_wrong_answer_however_many_cases_meet_it() {
    let one_more: Bug = |store, op| matches!(op, Op::Len).then(|| Some(store.rows.len() as u8 ^ 1));
    let reports = after_marking(one_more, &[&[|_, op| matches!(op, Op::Len).then_some(Some(200))]]);
    assert_says(&reports[0], "with another `shows`");
}

#[test]
fn no_failure_is_taken_for_a_known_one_untried() {
    // The first is in one op of six, far more than a run once tried. The second is rare, and late.
    let always: Bug = |store, op| matches!(op, Op::Get(key) if !store.rows.contains_key(key)).then_some(Some(0));
    let rare: Bug = |store, op| {
        let is_due = matches!(op, Op::Get(key) if store.cleared.contains_key(key) && store.rows.contains_key(key));
        (is_due && store.cleared.len() > 3).then_some(None)
    };
    let corpus = tempfile::tempdir().unwrap();
    mark_all(suite(&[always]).run(&settings(corpus.path())).unwrap().findings());
    let known = suite(&[always]).run(&settings(corpus.path()).ops(30_000)).unwrap();
    assert!(known.passed() && !known.to_string().contains("untried"), "{known}");
    the_finding(&suite(&[always, rare]).run(&settings(corpus.path()).ops(30_000)).unwrap());
}

#[test]
fn a_saved_case_that_only_looks_like_a_known_one_fails_the_run() {
    let panics: Bug =
        |store, op| (assert!(!matches!(op, Op::Get(7)) && store.rows.get(&12_345_678) != Some(&9)), None).1;
    let corpus = tempfile::tempdir().unwrap();
    let write = |name: &str, rest: &str| {
        std::fs::create_dir_all(corpus.path().join("store")).unwrap();
        std::fs::write(corpus.path().join("store").join(name), format!(r#"(version: 1, suite: "store", {rest})"#))
            .unwrap();
    };
    write("a.ron", r#"known: "put off", ops: [Get(7)]"#);
    assert!(suite(&[panics]).run(&settings(corpus.path())).unwrap().passed());
    write("b.ron", "ops: [Put(12345678, 9), Get(0)]");
    assert_says(the_finding(&suite(&[panics]).run(&settings(corpus.path())).unwrap()), "b.ron");
}

#[test]
fn a_mark_on_a_scan_after_another_op_does_not_cover_one_that_needs_none() {
    fn scan(store: &Store, op: &Op, scans: bool) -> Option<Option<u8>> {
        visit(if scans && matches!(op, Op::Get(_)) { (store.rows.len() + store.cleared.len()) as u64 } else { 0 });
        None
    }
    let after_a_name: Bug = |store, op| {
        store.cleared.extend(matches!(op, Op::Name(..)).then_some((u32::MAX, 255)));
        scan(store, op, store.cleared.get(&u32::MAX) == Some(&255))
    };
    after_marking(after_a_name, &[&[|store, op| scan(store, op, true)]]);
}

#[test]
fn one_mark_covers_a_bug_that_takes_many_ops_in_any_of_its_forms() {
    // It needs just so many rows below the key and above it, so the latest ops seldom make it again.
    let deep: Bug =
        |store, op| lost(op, |key| store.rows.range(..key).count() > 7 && store.rows.range(key..).count() > 7);
    let corpus = tempfile::tempdir().unwrap();
    let run = |seed| suite(&[deep]).run(&settings(corpus.path()).seed(seed)).unwrap();
    mark_all([&the_finding(&run(1))]);
    let marked = run(2);
    assert!(marked.passed(), "{marked}");
    assert_says(marked, ", hit by ");
}
