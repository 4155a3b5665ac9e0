//! lsm-tree's answers, by the kit.

use lsm_tree::{Config, SequenceNumberCounter, compaction::Levelled};

fn lsm_range() -> twincheck::kv::Suite {
    twincheck::kv::store("lsm-range", |dir| Ok((Config::new(dir).open()?, SequenceNumberCounter::default())))
        .put(|(tree, clock), key, value| Ok(tree.insert(key, value, clock.next())))
        .get(|(tree, _), key| Ok(tree.get(key)?))
        .remove(|(tree, clock), key| Ok(tree.remove(key, clock.next())))
        .range(|(tree, _), bounds, reader| reader.read(tree.range::<&[u8], _>(bounds)))
        .maintenance("flush", |(tree, _)| Ok(tree.flush_active_memtable()?))
        .maintenance("compact", |(tree, _)| Ok(tree.compact(std::sync::Arc::new(Levelled::default()))?))
        .no_inverted_ranges()
        .suite()
}

#[test]
fn study() {
    lsm_range().check();
}
