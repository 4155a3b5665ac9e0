//! lru's `LruCache`, with keys that panic and no reference.

use std::num::NonZeroUsize;
use twincheck::Fragile;

twincheck::calls! {
    suite cache { setup: usize in 1..=8, candidate: lru::LruCache::<Fragile, u8>::new(NonZeroUsize::new(*setup).unwrap()) }

    fn put(key: Fragile, value: u8);
    fn get(key: &Fragile);
    fn peek(key: &Fragile);
    fn pop(key: &Fragile);
    fn pop_lru();
    fn iter();
    fn clear();
}

#[test]
fn study() {
    cache().check();
}
