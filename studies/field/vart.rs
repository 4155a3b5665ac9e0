//! vart's radix tree against a `BTreeMap`, with its allocations counted.

use twincheck::probe::{self, CountingAllocator};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::new(std::alloc::System);

type Key = vart::FixedSizeKey<8>;

// A version of 0 means the next for a write, and the latest for a read.
twincheck::calls! {
    suite tree { reference: std::collections::BTreeMap::<u64, u8>::new(), candidate: vart::art::Tree::<Key, u8>::new(), cost: log }

    fn insert(key: u64, value: u8)? -> () { candidate => it.insert(&key.into(), value, 0, 0) }
    fn remove(key: &u64) -> () { candidate => it.remove(&Key::from(*key)) }
    fn get(key: &u64) { candidate => it.get(&Key::from(*key), 0).map(|found| found.0) }
    fn range(keys: std::ops::Range<u64>) {
        reference => it.range(keys).map(|row| row.1),
        candidate => it.range(Key::from(keys.start)..Key::from(keys.end)).map(|row| row.1),
    }
}

#[test]
fn study() {
    tree().probe(probe::allocations()).check();
}
