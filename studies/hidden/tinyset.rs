//! tinyset's `SetU64` against std's `BTreeSet`.

use std::collections::BTreeSet;

twincheck::calls! {
    suite set { reference: BTreeSet::<u64>::new(), candidate: tinyset::SetU64::new() }

    fn insert(item: u64);
    fn remove(item: u64) { reference => it.remove(&item) }
    fn contains(item: u64) { reference => it.contains(&item) }
    fn len();
    fn iter() { reference => it.clone(), candidate => BTreeSet::from_iter(it.iter()) }
}

#[test]
fn twin() {
    set().check();
}
