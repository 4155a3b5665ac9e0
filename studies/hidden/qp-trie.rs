//! qp-trie's `Trie` against std's `BTreeMap`. The trie promises no order, so its rows are sorted.

use std::collections::BTreeMap;

type Map = BTreeMap<Vec<u8>, u8>;

fn sorted<'a>(rows: impl Iterator<Item = (&'a Vec<u8>, &'a u8)>) -> Map {
    rows.map(|(key, value)| (key.clone(), *value)).collect()
}

twincheck::calls! {
    suite trie { reference: Map::new(), candidate: qp_trie::Trie::<Vec<u8>, u8>::new() }

    fn insert(key: Vec<u8>, value: u8);
    fn remove(key: &[u8]);
    fn get(key: &[u8]);
    fn count() { reference => it.len() }
    fn iter_prefix(prefix: &[u8]) {
        reference => sorted(it.range(prefix.to_vec()..).take_while(|row| row.0.starts_with(prefix))),
        candidate => sorted(it.iter_prefix(prefix)),
    }
    fn remove_prefix(prefix: &[u8]) {
        reference => Map::from_iter(it.extract_if(.., |key, _| key.starts_with(prefix))),
        candidate => Map::from_iter(it.remove_prefix(prefix)),
    }
}

#[test]
fn twin() {
    trie().check();
}
