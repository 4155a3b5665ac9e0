//! vart's radix tree against a `BTreeMap`, with its allocations counted.

use std::collections::BTreeMap;
use std::ops::Range;
use twincheck::probe::{self, CountingAllocator};
use twincheck::{Cost, ops};
use vart::{FixedSizeKey, art::Tree};

#[global_allocator]
static ALLOCATOR: CountingAllocator<std::alloc::System> = CountingAllocator::new(std::alloc::System);

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Insert(u64, u8),
    Remove(u64),
    Get(u64),
    Range(Range<u64>),
}

fn model(rows: &mut BTreeMap<u64, u8>, op: &Op) -> Vec<u8> {
    match op {
        Op::Insert(key, value) => _ = rows.insert(*key, *value),
        Op::Remove(key) => _ = rows.remove(key),
        Op::Get(key) => return Vec::from_iter(rows.get(key).copied()),
        Op::Range(range) => return rows.range(range.clone()).map(|row| *row.1).collect(),
    }
    Vec::new()
}

/// A version of 0 means the next for a write, and the latest for a read.
fn apply(tree: &mut Tree<FixedSizeKey<8>, u8>, op: &Op) -> Vec<u8> {
    let key = |key: &u64| FixedSizeKey::from(*key);
    match op {
        Op::Insert(at, value) => _ = tree.insert(&key(at), *value, 0, 0).unwrap(),
        Op::Remove(at) => _ = tree.remove(&key(at)),
        Op::Get(at) => return Vec::from_iter(tree.get(&key(at), 0).map(|found| found.0)),
        Op::Range(range) => return tree.range(key(&range.start)..key(&range.end)).map(|row| *row.1).collect(),
    }
    Vec::new()
}

#[test]
fn study() {
    twincheck::suite("vart", ops::arbitrary::<Op>())
        .reference(|_| BTreeMap::new(), model)
        .candidate("vart", |_| Tree::new(), apply)
        .probe(probe::allocations())
        .contract(|_| Cost::log())
        .check();
}
