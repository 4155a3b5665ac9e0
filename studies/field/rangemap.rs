//! The comparisons that rangemap's `RangeMap` makes for each op. It has no reference.

use twincheck::probe::{self, CountedKey};

fn counted(range: std::ops::Range<u64>) -> std::ops::Range<CountedKey<u64>> {
    CountedKey(range.start)..CountedKey(range.end)
}

// The crate panics on an empty range. A write pays for each range that it replaces.
twincheck::calls! {
    suite ranges { candidate: rangemap::RangeMap::<CountedKey<u64>, u8>::new(), cost: log }

    #[cost(linear)] fn insert(from: u64, to: u64, value: u8) if from < to { it.insert(counted(from..to), value) }
    #[cost(linear)] fn remove(from: u64, to: u64) if from < to { it.remove(counted(from..to)) }
    fn get(key: u64) { it.get(&CountedKey(key)) }
    fn overlaps(from: u64, to: u64) if from < to { it.overlaps(&counted(from..to)) }
    fn gaps(from: u64, to: u64) if from < to { Vec::from_iter(it.gaps(&counted(from..to)).map(|gap| (gap.start.0, gap.end.0))) }
}

#[test]
fn study() {
    ranges().probe(probe::keys()).check();
}
