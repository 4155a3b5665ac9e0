// The crate panics on an empty range.
twincheck::calls! {
    suite ranges { candidate: rangemap::RangeMap::<u64, u8>::new() }

    fn insert(from: u64, to: u64, value: u8) if from < to { it.insert(from..to, value) }
    fn remove(from: u64, to: u64) if from < to { it.remove(from..to) }
    fn get(key: &u64);
    fn overlaps(from: u64, to: u64) if from < to { it.overlaps(&(from..to)) }
    fn gaps(from: u64, to: u64) if from < to { Vec::from_iter(it.gaps(&(from..to)).map(|gap| (gap.start, gap.end))) }
}

#[test]
fn study() {
    ranges().check();
}
