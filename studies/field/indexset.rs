//! indexset's `BTreeSet` against std's.

use std::ops::Bound::{self, Excluded, Included};

twincheck::calls! {
    suite indexset_set { reference: std::collections::BTreeSet::<u32>::new(), candidate: indexset::BTreeSet::<u32>::new() }

    fn insert(key: u32);
    fn remove(key: &u32);
    fn contains(key: &u32);
    // As in std, a range must not run backwards.
    fn range(ends: (Bound<u32>, Bound<u32>)) if !matches!(ends, (Included(a) | Excluded(a), Included(b) | Excluded(b)) if a >= b);
    fn rank(key: &u32) { reference => it.range(..key).count() }
    fn get_index(index: usize in 0..256) { reference => it.iter().nth(index) }
    fn pop_first();
}

#[test]
fn study() {
    indexset_set().check();
}
