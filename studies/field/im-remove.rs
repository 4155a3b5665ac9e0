//! im's `OrdMap` against std's `BTreeMap`. `range` has a study of its own, since a study stops at its first finding.

twincheck::calls! {
    suite ordered { reference: std::collections::BTreeMap::<u32, u8>::new(), candidate: im::OrdMap::<u32, u8>::new() }

    fn insert(key: u32, value: u8);
    fn remove(key: &u32);
    fn get(key: &u32);
    fn len();
    fn iter();
}

#[test]
fn study() {
    ordered().check();
}
