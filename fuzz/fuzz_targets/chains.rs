//! For the study `feedback.chains`: a hash set with no defence against keys that collide.
//! Random keys spread evenly, so only a search that follows cost builds a long chain.
#![no_main]

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twincheck::{Cost, Suite, ops};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Insert(u32),
    Contains(u32),
    Remove(u32),
}

static LINKS: AtomicU64 = AtomicU64::new(0);

fn naive(set: &mut BTreeSet<u32>, op: &Op) -> bool {
    match op {
        Op::Insert(key) => !set.insert(*key),
        Op::Contains(key) => set.contains(key),
        Op::Remove(key) => set.remove(key),
    }
}

fn chained(buckets: &mut [Vec<u32>; 32], op: &Op) -> bool {
    let (Op::Insert(key) | Op::Contains(key) | Op::Remove(key)) = *op;
    let chain = &mut buckets[(key.wrapping_mul(2_654_435_761) >> 27) as usize];
    let found = chain.iter().inspect(|_| _ = LINKS.fetch_add(1, Relaxed)).position(|other| *other == key);
    match (op, found) {
        (Op::Insert(_), None) => chain.push(key),
        (Op::Remove(_), Some(index)) => _ = chain.swap_remove(index),
        _ => {}
    }
    found.is_some()
}

fn suite() -> Suite {
    twincheck::suite("chains", ops::arbitrary::<Op>())
        .reference(|_| BTreeSet::new(), naive)
        .candidate("chained", |_| <_>::default(), chained)
        .counter("links", || LINKS.load(Relaxed))
        .contract(|_| Cost::at_most(40))
        .build()
}

twincheck::fuzz_target!(suite());
