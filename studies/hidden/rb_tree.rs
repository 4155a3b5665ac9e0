//! rb_tree's `RBMap` against std's `BTreeMap`.

twincheck::calls! {
    suite map { reference: std::collections::BTreeMap::<u32, u8>::new(), candidate: rb_tree::RBMap::<u32, u8>::new() }

    fn insert(key: u32, value: u8) { candidate => it.insert(key, value).map(|old| old.1) }
    fn remove(key: &u32);
    fn get(key: &u32);
    fn pop_pair() { reference => it.pop_first() }
    fn pop_pair_back() { reference => it.pop_last() }
    fn len();
    fn iter();
}

#[test]
fn twin() {
    map().check();
}
