type Key = vart::FixedSizeKey<8>;

// A version of 0 means the next for a write, and the latest for a read.
twincheck::calls! {
    suite tree { candidate: vart::art::Tree::<Key, u8>::new() }

    fn insert(key: u64, value: u8)? -> () { it.insert(&key.into(), value, 0, 0) }
    fn remove(key: u64) -> () { it.remove(&Key::from(key)) }
    fn get(key: u64) { it.get(&Key::from(key), 0).map(|found| found.0) }
    fn range(keys: std::ops::Range<u64>) { it.range(Key::from(keys.start)..Key::from(keys.end)).map(|row| row.1) }
}

#[test]
fn study() {
    tree().check();
}
