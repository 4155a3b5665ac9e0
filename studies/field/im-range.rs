//! im's `OrdMap` against std's `BTreeMap`. Ranges have no end: with one, a second bug comes first, in two ops.

twincheck::calls! {
    suite ordered { reference: std::collections::BTreeMap::<u32, u8>::new(), candidate: im::OrdMap::<u32, u8>::new() }

    fn insert(key: u32, value: u8);
    fn remove(key: &u32);
    fn get(key: &u32);
    fn len();
    fn range(from: u32) { it.range(from..) }
}

#[test]
fn study() {
    ordered().check();
}
