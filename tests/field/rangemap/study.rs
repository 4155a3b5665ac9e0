//! rangemap's `RangeMap` against a map of the points at which the value changes.

use rangemap::RangeMap;
use std::collections::BTreeMap;
use std::ops::Range;
use twincheck::probe::{self, CountedKey};
use twincheck::{Cost, ops};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Insert(Range<u64>, u8),
    Remove(Range<u64>),
    Get(u64),
    Overlaps(Range<u64>),
    Gaps(Range<u64>),
}

/// The crate panics on an empty range.
fn is_valid(op: &Op) -> bool {
    !matches!(op, Op::Insert(range, _) | Op::Remove(range) | Op::Overlaps(range) | Op::Gaps(range) if range.is_empty())
}

fn model(edges: &mut BTreeMap<u64, Option<u8>>, op: &Op) -> Vec<u64> {
    let at = |key: u64| edges.range(..=key).next_back().and_then(|(_, value)| *value);
    let gaps = |range: &Range<u64>| {
        let mut points: Vec<u64> =
            [range.start].into_iter().chain(edges.range(range.clone()).map(|edge| *edge.0)).collect();
        points.dedup_by_key(|point| at(*point).is_none());
        points.push(range.end);
        points.windows(2).filter(|span| at(span[0]).is_none()).flatten().copied().collect::<Vec<u64>>()
    };
    let (range, value) = match op {
        Op::Insert(range, value) => (range, Some(*value)),
        Op::Remove(range) => (range, None),
        Op::Get(key) => return Vec::from_iter(at(*key).map(u64::from)),
        Op::Overlaps(range) => return vec![(gaps(range) != [range.start, range.end]).into()],
        Op::Gaps(range) => return gaps(range),
    };
    let after = at(range.end);
    edges.extract_if(range.clone(), |_, _| true).for_each(drop);
    edges.extend([(range.start, value), (range.end, after)]);
    Vec::new()
}

fn apply(map: &mut RangeMap<CountedKey<u64>, u8>, op: &Op) -> Vec<u64> {
    let counted = |range: &Range<u64>| CountedKey(range.start)..CountedKey(range.end);
    match op {
        Op::Insert(range, value) => map.insert(counted(range), *value),
        Op::Remove(range) => map.remove(counted(range)),
        Op::Get(key) => return Vec::from_iter(map.get(&CountedKey(*key)).map(|value| u64::from(*value))),
        Op::Overlaps(range) => return vec![map.overlaps(&counted(range)).into()],
        Op::Gaps(range) => return map.gaps(&counted(range)).flat_map(|gap| [gap.start.0, gap.end.0]).collect(),
    }
    Vec::new()
}

#[test]
fn study() {
    twincheck::suite("rangemap", ops::arbitrary::<Op>().valid(is_valid))
        .reference(|_| BTreeMap::new(), model)
        .candidate("rangemap", |_| RangeMap::new(), apply)
        .probe(probe::keys())
        // A write pays for each range that it replaces.
        .contract(|step| if let Op::Insert(..) | Op::Remove(_) = step.op() { Cost::linear() } else { Cost::log() })
        .check();
}
