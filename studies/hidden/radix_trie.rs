//! radix_trie's `Trie` against std's `BTreeMap`.

use radix_trie::{Trie, TrieCommon};

twincheck::calls! {
    suite trie { reference: std::collections::BTreeMap::<String, u8>::new(), candidate: Trie::<String, u8>::new() }

    fn insert(key: String, value: u8);
    fn remove(key: &String);
    fn get(key: &String);
    fn get_ancestor_value(key: &String) { reference => it.iter().rfind(|row| key.starts_with(row.0)).map(|row| row.1) }
    fn len() { reference => it.len(), candidate => (&*it).len() }
    fn iter();
}

#[test]
fn twin() {
    trie().check();
}
