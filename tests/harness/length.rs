//! How long a run is. In CI its clock is the work that it counts, so these engines are slow only by their counter.

use crate::toy::*;
use std::time::Duration;
use twincheck::{Cost, Kind};

/// So many visits stand for a millisecond.
const MILLISECOND: u64 = 500_000;

fn slow(cost: impl Fn(&Map, &Op) -> u64 + 'static) -> Toy {
    let contract = |op: &Op| if let Op::Get(_) = op { Cost::log() } else { Cost::any() };
    costing(cost).contract(move |step| contract(step.op())).keeps_history()
}

#[test]
#[ignore = "the tests below run it"]
fn engine() {
    let Ok(which) = std::env::var("ENGINE") else { return };
    let is_write = |op: &Op| u64::from(matches!(op, Op::Put(..)));
    let suite = match which.as_str() {
        "light" => slow(|_, _| MILLISECOND / 2),
        "syncing" => slow(move |_, op| 1 + 10 * MILLISECOND * is_write(op)),
        "rewriting" => slow(move |map, op| 1 + 1_000 * map.len() as u64 * is_write(op)),
        "hopeless" => slow(move |map, op| if map.len() > 100 { 1_000 * MILLISECOND * is_write(op) } else { 1 }),
        _ => with_fault(seven_bugs).counter("visits", visits),
    };
    let suite = if which == "light" { suite.round_of(4_000) } else { suite.round_of(50_000) };
    suite.check();
}

fn seven_bugs(map: &mut Map, op: &Op) {
    visit(8 * MILLISECOND);
    match *op {
        Op::Put(_, 7) => std::process::abort(),
        Op::Put(_, 200..) if map.len() > 2 => panic!("one"),
        Op::Get(key) if map.contains_key(&key) => panic!("two"),
        Op::Get(_) if map.len() > 9 => panic!("three"),
        Op::Remove(key) if map.contains_key(&key) => panic!("four"),
        Op::Keys if map.len() == 3 => panic!("five"),
        Op::Clear if map.len() > 4 => panic!("six"),
        _ => {}
    }
}

fn in_ci(engine: &str, jobs: &str) -> (bool, String) {
    let variables = [("ENGINE", engine), ("CI", "1"), ("TWINCHECK_ROUNDS", ""), ("TWINCHECK_JOBS", jobs)];
    let mut command = test_command("length::engine");
    let output = command.arg("--nocapture").envs(variables).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The line of a run that has passed, and its ops.
#[track_caller]
fn verdict(engine: &str, jobs: &str) -> (String, u64) {
    let (passes, output) = in_ci(engine, jobs);
    assert!(passes, "{output}");
    let line = output.lines().find(|line| line.contains(": pass.")).expect(&output);
    let ops = line.split(" ops").next().unwrap().rsplit(' ').next().unwrap().replace(',', "");
    (line.to_owned(), ops.parse().unwrap())
}

#[test]
fn a_light_suite_goes_on_past_its_first_round() {
    let (line, ops) = verdict("light", "2");
    assert!(ops >= 4_000, "{line}");
}

#[test]
fn a_slow_engine_gets_as_far_at_any_number_of_jobs_and_says_how_far() {
    let (line, ops) = verdict("syncing", "1");
    assert!((1_000..50_000).contains(&ops), "{line}");
    assert_says(&line, "growth judged to ");
    assert_eq!(line, verdict("syncing", "3").0);
}

#[test]
fn a_store_that_rewrites_itself_at_each_write_gets_no_big_state_that_it_has_no_time_for() {
    let (passes, output) = in_ci("rewriting", "2");
    assert!(passes && !output.contains("Put then Remove 9,"), "{output}");
}

#[test]
fn a_contract_that_there_was_no_time_to_judge_is_not_green() {
    let (passes, output) = in_ci("hopeless", "2");
    assert!(!passes, "{output}");
    assert_says(&output, "no trial could judge the growth of `Get`");
    assert_says(&output, "to loading and measuring. Load bystanders in one commit");
}

#[test]
fn a_run_with_many_bugs_ends_with_each_shrunk_as_far_as_time_allowed() {
    let (passes, output) = in_ci("buggy", "2");
    assert!(!passes, "{output}");
    assert_says(&output, "toy / planted: crash");
    assert_says(&output, "its share of the time ran out");
    assert!(output.matches("\ntoy / planted: panic").count() >= 4, "{output}");
}

#[test]
fn a_timed_run_says_how_to_repeat_it() {
    let suite = with_fault(|_, _| {}).build();
    let unsaved = || settings("none".as_ref()).save(false);
    // However slow the machine is, some time is enough for a case.
    let timed = (0..).find_map(|doublings| suite.run(&unsaved().time(Duration::from_millis(200 << doublings))).ok());
    let text = timed.unwrap().to_string();
    let ops: u64 = text.split("TWINCHECK_SEED=1 TWINCHECK_OPS=").nth(1).expect(&text).trim().parse().unwrap();
    assert_eq!(suite.run(&unsaved().ops(ops)).unwrap().ops(), ops);
}

#[test]
fn a_longer_run_starts_as_a_shorter_one_does() {
    let suite = with_fault(|map, op| assert!(!matches!(op, Op::Keys if map.len() == 7))).build();
    let found = |ops| the_finding(&suite.run(&settings("none".as_ref()).save(false).first(true).ops(ops)).unwrap());
    let after = |ops| found(ops).to_string().lines().find(|line| line.starts_with("found after")).map(String::from);
    assert_eq!(after(4_000).unwrap(), after(40_000).unwrap());
}

#[test]
fn later_rounds_have_longer_cases() {
    let counting = |(map, ops): &mut (Map, usize), op: &Op| {
        *ops += 1;
        assert!(*ops < 300);
        apply(map, op)
    };
    let suite = reference().candidate("tiring", |_| (Map::new(), 0), counting).build();
    let run = |rounds| suite.run(&settings("none".as_ref()).save(false).first(true).rounds(rounds)).unwrap();
    assert!(run(1).passed());
    assert_eq!(the_finding(&run(12)).kind(), Kind::Panic);
}

#[test]
fn an_engine_whose_writes_scan_has_its_other_scans_named_too() {
    let scans = |map: &Map, op: &Op| if let Op::Keys | Op::Clear = op { 1 } else { 1 + map.len() as u64 };
    let report = run_seed(&costing(scans).contract(|_| Cost::log()).build(), 1);
    let mut named = Vec::from_iter(report.findings().iter().filter_map(|finding| finding.op_kind()));
    named.sort_unstable();
    assert_eq!(named, ["Get", "Put", "Remove"], "{report}");
}
