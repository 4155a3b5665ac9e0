//! Seeds, jobs and budgets.

use crate::toy::*;
use twincheck::Settings;

fn unsaved() -> Settings {
    settings("no-such-corpus".as_ref()).save(false)
}

/// Fails only deep into a run, and differently from seed to seed.
fn rare() -> twincheck::Suite {
    with_fault(|map, op| assert!(!matches!(op, Op::Get(key) if map.len() > 8 && key % 61 == 7 && *key > 1 << 20)))
        .ops(50_000)
        .build()
}

#[test]
fn a_seed_decides_the_run_at_any_number_of_jobs() {
    let text = |suite: &twincheck::Suite, settings: Settings| {
        let report = suite.run(&settings).unwrap();
        format!("{} {report}", report.ops())
    };
    for suite in [rare(), costing(|_, _| 1).build()] {
        let one = text(&suite, unsaved());
        assert_eq!(one, text(&suite, unsaved().jobs(3)));
        assert_ne!(one, text(&suite, unsaved().seed(2)));
    }
}

#[test]
fn in_process_finds_the_same() {
    let run = |settings: Settings| rare().run(&settings).unwrap().to_string();
    assert_eq!(run(unsaved()), run(unsaved().in_process(true)));
}

#[test]
fn a_budget_is_a_count() {
    let ops = with_fault(|_, _| {}).build().run(&unsaved().ops(9_000)).unwrap().ops();
    assert!((9_000..9_400).contains(&ops), "{ops}");
}

#[test]
fn a_run_that_executed_nothing_fails() {
    assert_says(with_fault(|_, _| {}).build().run(&unsaved().ops(0)).unwrap_err(), "executed no op");
}

#[test]
fn a_run_with_no_time_is_not_green() {
    let scan = costing(|map, _| map.len() as u64).contract(|_| twincheck::Cost::log()).build();
    assert_says(scan.run(&unsaved().time(std::time::Duration::from_nanos(1))).unwrap_err(), "the time ran out");
}

#[test]
fn situations_are_counted_and_a_missed_one_is_named() {
    let suite = with_fault(|_, _| {})
        .situation("a hit", |step| is_hit(&step.reference(), step.op()))
        .situation("two clears", |step| {
            matches!((step.history().next_back(), step.op()), (Some((Op::Clear, _)), Op::Clear))
        })
        .situation("a million keys", |step| step.answer().len() > 1_000_000);
    let report = run_seed(&suite.build(), 1);
    let reached: Vec<bool> = report.situations().map(|(_, count)| count > 0).collect();
    assert_eq!(reached, [true, true, false]);
    assert_says(report, "NEVER REACHED: a million keys");
}

#[test]
fn a_candidate_can_run_by_name_only() {
    let suite = forgetful().by_name_only().candidate("right", |_| Map::new(), apply).build();
    assert!(suite.run(&unsaved()).unwrap().passed());
    assert_eq!(the_finding(&suite.run(&unsaved().candidate("planted")).unwrap()).candidate(), "planted");
}
