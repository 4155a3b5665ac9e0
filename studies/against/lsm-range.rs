use lsm_tree::{Config, SequenceNumberCounter};
use std::ops::Bound::{self, Excluded, Included};

type Ends = (Bound<Vec<u8>>, Bound<Vec<u8>>);

// What has not been flushed is in memory only.
twincheck::calls! {
    suite tree { candidate: (Config::new(env.dir()).open()?, SequenceNumberCounter::default()) }

    fn insert(key: &[u8], value: u8) -> () if !key.is_empty() { it.0.insert(key, [value], it.1.next()) }
    fn remove(key: &[u8]) -> () if !key.is_empty() { it.0.remove(key, it.1.next()) }
    fn get(key: &[u8]) if !key.is_empty() { it.0.get(key)? }
    fn range(ends: Ends) if !matches!(&ends, (Included(a) | Excluded(a), Included(b) | Excluded(b)) if a >= b) {
        it.0.range(ends).collect::<Result<Vec<_>, _>>()?
    }
    fn prefix(key: &[u8]) if !key.is_empty() { it.0.prefix(key).collect::<Result<Vec<_>, _>>()? }
    fn flush() -> () { it.0.flush_active_memtable()? }
}

#[test]
fn study() {
    tree().check();
}
