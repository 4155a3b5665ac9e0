//! A small key-value suite into which tests plant faults.

use arbitrary::Arbitrary;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twincheck::{Builder, Finding, Report, Settings, Suite, ops};

#[derive(Clone, Debug, Arbitrary, Serialize, Deserialize)]
pub enum Op {
    Put(u32, u8),
    Get(u32),
    Remove(u32),
    Keys,
    Clear,
}

pub type Map = BTreeMap<u32, u8>;
pub type Answer = Vec<u32>;
pub type Toy = Builder<Op, (), Map, Answer>;

pub fn apply(map: &mut Map, op: &Op) -> Answer {
    let value = match *op {
        Op::Put(key, value) => map.insert(key, value),
        Op::Get(key) => map.get(&key).copied(),
        Op::Remove(key) => map.remove(&key),
        Op::Keys => return map.keys().copied().collect(),
        Op::Clear => std::mem::take(map).into_values().next(),
    };
    value.map(u32::from).into_iter().collect()
}

pub fn reference() -> Toy {
    twincheck::suite("toy", ops::arbitrary::<Op>()).reference(|_| Map::new(), apply).ops(4_000)
}

/// The candidate runs `fault` before each op, and is otherwise right.
pub fn with_fault(fault: impl Fn(&mut Map, &Op) + 'static) -> Toy {
    reference().candidate(
        "planted",
        |_| Map::new(),
        move |map, op| {
            fault(map, op);
            apply(map, op)
        },
    )
}

/// Whether `op` reads a key that is there, which takes two ops.
pub fn is_hit(map: &Map, op: &Op) -> bool {
    matches!(op, Op::Get(key) if map.contains_key(key))
}

pub const SHORTEST_HIT: [&str; 2] = ["Put(0, 0)", "Get(0)"];

/// A hit removes the key.
pub fn forgetful() -> Toy {
    with_fault(|map, op| {
        if is_hit(map, op) {
            map.clear();
        }
    })
}

static VISITS: AtomicU64 = AtomicU64::new(0);

pub fn visit(count: u64) {
    VISITS.fetch_add(count, Relaxed);
}

pub fn visits() -> u64 {
    VISITS.load(Relaxed)
}

pub fn bystanders(n: usize) -> impl Iterator<Item = Op> {
    (0..n as u32).map(|index| Op::Put(1_000_000 + 8 * index, 1))
}

/// Each op makes as many visits as `cost` says.
pub fn costing(cost: impl Fn(&Map, &Op) -> u64 + 'static) -> Toy {
    costing_on("visits", cost).ops(4_000)
}

pub fn costing_on(counter: &str, cost: impl Fn(&Map, &Op) -> u64 + 'static) -> Toy {
    with_fault(move |map, op| visit(cost(map, op))).counter(counter, visits).axis("keys", bystanders)
}

pub fn settings(corpus: &Path) -> Settings {
    Settings::default().rounds(1).seed(1).jobs(1).corpus(corpus)
}

/// Runs on an empty corpus.
pub fn run_seed(suite: &Suite, seed: u64) -> Report {
    let corpus = tempfile::tempdir().unwrap();
    suite.run(&settings(corpus.path()).seed(seed)).unwrap()
}

#[track_caller]
pub fn passes(suite: Suite) {
    let report = run_seed(&suite, 1);
    assert!(report.passed(), "{report}");
}

#[track_caller]
pub fn the_finding(report: &Report) -> Finding {
    match report.findings() {
        [finding] => finding.clone(),
        _ => panic!("expected one finding:\n{report}"),
    }
}

#[track_caller]
pub fn finds(suite: Suite) -> Finding {
    the_finding(&run_seed(&suite, 1))
}

/// For a fault that shows in every kind of op.
#[track_caller]
pub fn finds_first(suite: Suite) -> Finding {
    the_finding(&suite.run(&settings(tempfile::tempdir().unwrap().path()).first(true)).unwrap())
}

#[track_caller]
pub fn assert_says(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

/// Runs another test of this binary, with none of the caller's settings.
pub fn test_command(name: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([name, "--exact", "--include-ignored"]).env_remove("CI").env("RUST_BACKTRACE", "0");
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TWINCHECK_")) {
        command.env_remove(name);
    }
    command.env("TWINCHECK_ROUNDS", "1");
    command
}

/// Whether an ignored test passes in `dir` with these variables, and all that gets past libtest's capture.
pub fn run_test(name: &str, dir: &Path, variables: &[(&str, &str)]) -> (bool, String) {
    let output = test_command(name).current_dir(dir).envs(variables.iter().copied()).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
pub fn refused(suite: Suite, expected: &str) {
    assert_says(suite.run(&settings("no-such-corpus".as_ref()).save(false)).unwrap_err(), expected);
}

pub fn on_get(cost: impl Fn(u64) -> u64 + 'static) -> Toy {
    costing(move |map, op| if matches!(op, Op::Get(_)) { cost(map.len() as u64) } else { 1 })
}
