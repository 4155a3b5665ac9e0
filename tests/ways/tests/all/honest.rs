//! The automatic counters raise no alarm on honest subjects.

use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::io::{Seek, Write};
use twincheck::{Cost, Env, Suite, ops};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Insert(u32),
    Get(u32),
    Remove(u32),
}

fn suite<S: 'static>(name: &str, open: fn(&Env) -> S, apply: fn(&mut S, &Op) -> bool) -> Suite {
    twincheck::suite(name, ops::arbitrary::<Op>())
        .reference(open, apply)
        .candidate(name, open, apply)
        .axis("keys", |n| (0..n as u32).map(|index| Op::Insert(index.wrapping_mul(2_654_435_761))))
        .contract(|_| Cost::log())
        .ops(4_000)
        .build()
}

macro_rules! map_op {
    ($map:expr, $op:expr) => {
        match *$op {
            Op::Insert(key) => $map.insert(key, key).is_some(),
            Op::Get(key) => $map.contains_key(&key),
            Op::Remove(key) => $map.remove(&key).is_some(),
        }
    };
}

/// The first read of each of 64 pages decodes it, whatever the size of the data.
fn warming((tree, warm): &mut (BTreeMap<u32, u32>, HashMap<u32, Vec<u8>>), op: &Op) -> bool {
    if let Op::Get(key) = op {
        warm.entry(key % 64).or_insert_with(|| vec![0; 4096]);
    }
    map_op!(tree, op)
}

/// Every write is appended to a file, which is rewritten whenever it has doubled.
fn compacting((tree, log, written, kept): &mut (BTreeMap<u32, u32>, std::fs::File, usize, usize), op: &Op) -> bool {
    if let Op::Insert(key) | Op::Remove(key) = op {
        log.write_all(&key.to_le_bytes()).unwrap();
        *written += 1;
    }
    if *written > 2 * *kept + 8 {
        log.set_len(0).and_then(|()| log.rewind()).unwrap();
        log.write_all(&Vec::from_iter(tree.keys().flat_map(|key| key.to_le_bytes()))).unwrap();
        (*written, *kept) = (tree.len(), tree.len());
    }
    map_op!(tree, op)
}

fn honest() -> Vec<Suite> {
    macro_rules! list {
        ($push:ident, $pop:ident) => {
            |list, op| match *op {
                Op::Insert(key) => (list.$push(key), true).1,
                Op::Get(index) => (index as usize) < list.len(),
                Op::Remove(_) => list.$pop().is_some(),
            }
        };
    }
    let log = |env: &Env| (BTreeMap::new(), std::fs::File::create(env.dir().join("log")).unwrap(), 0, 0);
    vec![
        suite("BTreeMap", |_| BTreeMap::new(), |map, op| map_op!(map, op)),
        suite("HashMap", |_| HashMap::new(), |map, op| map_op!(map, op)),
        suite("VecDeque", |_| VecDeque::new(), list!(push_back, pop_front)),
        suite("BinaryHeap", |_| BinaryHeap::new(), list!(push, pop)),
        suite("Vec", |_| Vec::new(), list!(push, pop)),
        suite("warming-cache", |_| <_>::default(), warming),
        suite("compacting-log", log, compacting),
    ]
}

/// The search for wrong answers, which judges no growth, is cut short.
fn pass(seeds: u64) {
    let mut alarms = Vec::new();
    for suite in honest() {
        let run = |seed| suite.run(&crate::settings(seed).ops(1).in_process(seeds > 1)).unwrap();
        let found: Vec<_> = (1..=seeds).map(run).filter(|report| !report.passed()).collect();
        println!("{}: {} false alarms in {seeds} seeds", suite.name(), found.len());
        alarms.extend(found.first().map(ToString::to_string));
    }
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
}

#[test]
fn one_seed() {
    pass(1);
}

#[test]
#[ignore = "minutes, in a release build; run it alone"]
fn many_seeds() {
    pass(std::env::var("MOST_SEEDS").map_or(1_000, |most| most.parse().unwrap()));
}
