//! The blocks that lsm-tree runs for each op, with no reference. Run it with `cargo twincheck test --count lsm-tree`.

use lsm_tree::{Config, SequenceNumberCounter};

// Reads of a log-structured tree step over tombstones, so only live keys are bystanders.
twincheck::calls! {
    suite tree { candidate: (Config::new(env.dir()).open()?, SequenceNumberCounter::default()), cost: log.along("Insert") }

    fn insert(key: &[u8], value: u8) -> () if !key.is_empty() { it.0.insert(key, [value], it.1.next()) }
    fn remove(key: &[u8]) -> () if !key.is_empty() { it.0.remove(key, it.1.next()) }
    fn get(key: &[u8]) if !key.is_empty() { it.0.get(key)? }
    fn range(from: &[u8], to: &[u8]) if !from.is_empty() && from < to { it.0.range(from..to).collect::<Result<Vec<_>, _>>()? }
    fn prefix(key: &[u8]) if !key.is_empty() { it.0.prefix(key).collect::<Result<Vec<_>, _>>()? }
    #[cost(any)] fn flush() -> () { it.0.flush_active_memtable()? }
}

#[test]
fn study() {
    tree().probe(twincheck::probe::blocks()).check();
}
