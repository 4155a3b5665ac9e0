//! indexset's `BTreeSet` against std's.

use std::collections::BTreeSet;
use std::ops::{Bound, RangeBounds};
use twincheck::ops;

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Insert(u32),
    Remove(u32),
    Contains(u32),
    Range(Bound<u32>, Bound<u32>),
    Rank(u32),
    GetIndex(u8),
    PopFirst,
}

/// As in std, a range must not run backwards.
fn is_valid(op: &Op) -> bool {
    use Bound::*;
    !matches!(op, Op::Range(Included(from) | Excluded(from), Included(to) | Excluded(to)) if from >= to)
}

fn model(set: &mut BTreeSet<u32>, op: &Op) -> Vec<u32> {
    match *op {
        Op::Insert(key) => vec![set.insert(key).into()],
        Op::Remove(key) => vec![set.remove(&key).into()],
        Op::Contains(key) => vec![set.contains(&key).into()],
        Op::Range(from, to) => set.iter().copied().filter(|key| (from, to).contains(key)).collect(),
        Op::Rank(key) => vec![set.range(..key).count() as u32],
        Op::GetIndex(index) => Vec::from_iter(set.iter().nth(index.into()).copied()),
        Op::PopFirst => Vec::from_iter(set.pop_first()),
    }
}

fn apply(set: &mut indexset::BTreeSet<u32>, op: &Op) -> Vec<u32> {
    match *op {
        Op::Insert(key) => vec![set.insert(key).into()],
        Op::Remove(key) => vec![set.remove(&key).into()],
        Op::Contains(key) => vec![set.contains(&key).into()],
        Op::Range(from, to) => set.range((from, to)).copied().collect(),
        Op::Rank(key) => vec![set.rank(&key) as u32],
        Op::GetIndex(index) => Vec::from_iter(set.get_index(index.into()).copied()),
        Op::PopFirst => Vec::from_iter(set.pop_first()),
    }
}

#[test]
fn study() {
    twincheck::suite("indexset", ops::arbitrary::<Op>().valid(is_valid))
        .reference(|_| BTreeSet::new(), model)
        .candidate("indexset", |_| indexset::BTreeSet::new(), apply)
        .check();
}
