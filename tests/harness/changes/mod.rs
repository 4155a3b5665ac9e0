//! A saved case tests what it was saved for, or the run says that it no longer does.

mod property;
mod values;

use crate::toy::*;
use std::path::{Path, PathBuf};
use twincheck::{Cost, Error, Report, Suite};

fn saved(suite: Toy, corpus: &Path) -> PathBuf {
    the_finding(&suite.build().run(&settings(corpus)).unwrap()).file().unwrap().to_owned()
}

fn replayed(suite: Toy, file: &Path) -> Result<Report, Error> {
    suite.build().replay(file, &settings(file.parent().unwrap()).in_process(true))
}

fn on_reads(cost: Cost) -> impl Fn(&twincheck::Step<Op, (), Map, Answer>) -> Cost {
    move |step| if matches!(step.op(), Op::Get(_)) { cost.clone() } else { Cost::log().and(Cost::at_most(9)) }
}

/// As the first releases wrote it.
fn without_later_fields(file: &Path) {
    let text = std::fs::read_to_string(file).unwrap();
    let is_later = |line: &&str| ["cost:", "loads:", "ceilings:"].iter().any(|field| line.trim().starts_with(field));
    std::fs::write(file, String::from_iter(text.split_inclusive('\n').filter(|line| !is_later(line)))).unwrap();
}

#[test]
fn a_growth_case_is_red_once_its_op_may_cost_what_it_did() {
    let corpus = tempfile::tempdir().unwrap();
    let file = saved(on_get(|n| n).contract(on_reads(Cost::log())), corpus.path());
    let with = |cost| replayed(on_get(|n| n).contract(on_reads(cost)), &file);
    let says = format!(
        "{} no longer tests growth: `Get` was linear on `visits`, which the contract now allows. Give it a bound such as \
         `Cost::log()`",
        file.display()
    );
    for cost in [Cost::any(), Cost::linear(), Cost::at_most(u64::MAX)] {
        assert_says(with(cost).unwrap_err(), &says);
    }
    assert!(!with(Cost::root()).unwrap().passed());
    assert!(replayed(on_get(|_| 1).contract(on_reads(Cost::root())), &file).unwrap().passed());
    assert_says(replayed(on_get(|_| 1), &file).unwrap_err(), "no longer tests growth");

    without_later_fields(&file);
    assert_says(with(Cost::any()).unwrap_err(), "no longer tests growth: the growth of `Get` is not judged");
    assert!(replayed(on_get(|_| 1).contract(on_reads(Cost::log())), &file).unwrap().passed());
}

#[test]
fn a_growth_case_is_red_once_its_axis_loads_other_ops_and_says_what_to_write() {
    let corpus = tempfile::tempdir().unwrap();
    let file = saved(on_get(|n| n).contract(on_reads(Cost::log())), corpus.path());
    let loading = |load: fn(usize) -> Vec<Op>| {
        let suite = with_fault(|map, op| visit(if matches!(op, Op::Get(_)) { map.len() as u64 } else { 1 }));
        replayed(suite.counter("visits", visits).axis("keys", load).contract(on_reads(Cost::log())), &file)
    };
    let other_kind = |n| vec![Op::Remove(0); n];
    for load in
        [other_kind, |n| vec![Op::Put(1_000_000, 1); n], |n: usize| bystanders(n.min(9)).collect(), |_| Vec::new()]
    {
        assert_says(loading(load).unwrap_err(), "no longer tests growth: the axis `keys` loads other ops");
    }
    assert_says(loading(|n| bystanders(n.min(1_000)).collect()).unwrap_err(), "the axis `keys` loads no more for ");
    let error = loading(other_kind).unwrap_err().to_string();
    let line = error.split('`').find(|piece| piece.starts_with("loads: ")).unwrap();
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, text.replace(text.lines().find(|line| line.contains("loads: ")).unwrap(), line)).unwrap();
    assert!(loading(other_kind).unwrap().passed());
}

#[test]
fn a_budget_case_is_red_once_its_op_may_cost_what_it_did() {
    let corpus = tempfile::tempdir().unwrap();
    let file = saved(on_get(|_| 7).contract(on_reads(Cost::at_most(3))).trials(0), corpus.path());
    let with = |spent: u64, cost| replayed(on_get(move |_| spent).contract(on_reads(cost)), &file);
    assert_says(with(7, Cost::at_most(7)).unwrap_err(), "no longer tests a budget: `Get` cost 7 on `visits`");
    assert_says(with(1, Cost::log()).unwrap_err(), "`Cost::at_most(6)`");
    assert!(with(1, Cost::at_most(6)).unwrap().passed() && !with(7, Cost::at_most(6)).unwrap().passed());
    let renamed = with_fault(|_, _| visit(1)).counter("rows", visits).contract(|_| Cost::at_most(1));
    assert_says(replayed(renamed, &file).unwrap_err(), "the suite has no counter `visits`");

    without_later_fields(&file);
    assert_says(with(7, Cost::log()).unwrap_err(), "`Get` has no budget");
}

#[test]
fn a_case_of_blocks_is_a_warning_in_a_build_that_counts_none() {
    let corpus = tempfile::tempdir().unwrap();
    let suite = |spent| on_get(move |_| spent).contract(on_reads(Cost::at_most(3))).trials(0);
    let file = saved(suite(7), corpus.path());
    let text = std::fs::read_to_string(&file).unwrap();
    for counter in ["blocks", "blocks.roaring"] {
        std::fs::write(&file, text.replace("visits", counter)).unwrap();
        let says = format!("its cost was not checked, since this build does not count `{counter}`");
        assert_says(replayed(suite(1), &file).unwrap(), &says);
    }
}

#[test]
fn a_fix_that_leaves_more_of_an_amortised_budget_is_no_looser_contract() {
    let amortised = |spent: u64| {
        costing(move |_, _| spent).trials(0).contract_with_state(|credit: &mut i64, step| {
            let allowed = 20 + *credit + 2;
            *credit += 2 - step.count("visits") as i64;
            Cost::at_most(allowed.max(0) as u64)
        })
    };
    let corpus = tempfile::tempdir().unwrap();
    let report = amortised(5).build().run(&settings(corpus.path()).first(true)).unwrap();
    let file = the_finding(&report).file().unwrap().to_owned();
    assert!(replayed(amortised(1), &file).unwrap().passed());
    assert_says(replayed(costing(|_, _| 5), &file).unwrap_err(), "no longer tests a budget");
}

#[test]
fn a_known_case_that_the_contract_now_allows_is_not_called_fixed() {
    let corpus = tempfile::tempdir().unwrap();
    let file = saved(on_get(|_| 7).contract(on_reads(Cost::at_most(3))).trials(0), corpus.path());
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, text.replace("    setup:", "    known: \"later\",\n    setup:")).unwrap();
    assert_says(
        replayed(on_get(|_| 7).contract(on_reads(Cost::any())), &file).unwrap_err(),
        "no longer tests a budget",
    );
}

#[test]
fn a_case_of_an_invariant_is_red_once_there_is_none() {
    let corpus = tempfile::tempdir().unwrap();
    let file = saved(with_fault(|_, _| {}).invariant(|map: &Map| map.len() < 2), corpus.path());
    assert_says(replayed(with_fault(|_, _| {}), &file).unwrap_err(), "the suite has no invariant");
}

#[test]
fn a_cost_record_follows_a_renamed_suite_and_axis() {
    let corpus = tempfile::tempdir().unwrap();
    on_get(|_| 1).build().accept(&settings(corpus.path())).unwrap();
    let renamed = |scans: bool| {
        let suite = twincheck::suite("renamed", twincheck::ops::arbitrary::<Op>()).reference(|_| Map::new(), apply);
        let counting = move |map: &mut Map, op: &Op| {
            visit(if scans && matches!(op, Op::Get(_)) { map.len() as u64 } else { 1 });
            apply(map, op)
        };
        suite
            .candidate("planted", |_| Map::new(), counting)
            .counter("visits", visits)
            .axis("rows", bystanders)
            .ops(4_000)
    };
    let run = |suite: Toy| suite.formerly("toy").build().run(&settings(corpus.path()));
    assert_says(run(renamed(true)).unwrap_err(), r#"write `.axis_formerly("keys")` after it"#);
    assert_says(
        run(renamed(true).axis_formerly("keys")).unwrap(),
        "`Get` is recorded as flat in `rows`, but it is linear",
    );
    assert!(run(renamed(false).axis_formerly("keys")).unwrap().passed());
}

fn with_a_warning() -> Toy {
    with_fault(|_, _| {}).situation("a miracle", |_| false).ops(500)
}

#[test]
#[ignore = "the test below runs it"]
fn has_a_warning() {
    with_a_warning().check();
}

#[test]
fn a_warning_is_only_advice_and_a_setting_makes_it_fail() {
    let dir = tempfile::tempdir().unwrap();
    let says = "warnings are denied: NEVER REACHED: a miracle";
    assert!(run_test("changes::has_a_warning", dir.path(), &[]).0);
    let (passed, text) = run_test("changes::has_a_warning", dir.path(), &[("TWINCHECK_DENY_WARNINGS", "1")]);
    assert!(!passed && text.contains(says), "{text}");
    refused(with_a_warning().deny_warnings().build(), says);
    let strictly = |suite: Suite| suite.run(&settings(dir.path()).deny_warnings(true));
    assert_says(strictly(with_a_warning().build()).unwrap_err(), says);
    assert!(strictly(with_fault(|_, _| {}).build()).unwrap().passed());
}
