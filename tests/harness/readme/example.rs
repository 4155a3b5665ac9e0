use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twincheck::{Cost, ops};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Put(u32, u8),
    Next(u32),
}

static ROWS: AtomicU64 = AtomicU64::new(0);

fn naive(rows: &mut Vec<(u32, u8)>, op: &Op) -> Option<u32> {
    match *op {
        Op::Put(key, value) => rows.push((key, value)),
        Op::Next(after) => return rows.iter().map(|row| row.0).filter(|&key| key > after).min(),
    }
    None
}

fn fast(tree: &mut BTreeMap<u32, u8>, op: &Op) -> Option<u32> {
    match *op {
        Op::Put(key, value) => tree.insert(key, value).and(None),
        // Right, but it should have been `tree.range(..)`.
        Op::Next(after) => tree.keys().inspect(|_| _ = ROWS.fetch_add(1, Relaxed)).copied().find(|&key| key > after),
    }
}

#[test]
#[ignore = "finds its bug; run by `the_example_is_as_tested`"]
fn index() {
    twincheck::suite("index", ops::arbitrary::<Op>())
        .reference(|_| Vec::new(), naive)
        .candidate("tree", |_| BTreeMap::new(), fast)
        .counter("rows", || ROWS.load(Relaxed))
        .axis("keys", |n| (0..n as u32).map(|key| Op::Put(key, 0)))
        .contract(|_| Cost::log())
        .check();
}
