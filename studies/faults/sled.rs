//! sled, by the kit. Each write is flushed, and no thread flushes by the clock.

use twincheck::kv;

/// sled's threads may hold its lock for a moment after it is dropped.
fn open(dir: &std::path::Path) -> kv::Result<sled::Db> {
    if let Ok(file) = std::fs::File::open(dir.join("db")) {
        file.lock()?;
    }
    Ok(sled::Config::new().path(dir).flush_every_ms(None).open()?)
}

fn flushed<T>(db: &sled::Db, written: sled::Result<T>) -> kv::Result<usize> {
    Ok(written.and_then(|_| db.flush())?)
}

#[test]
fn study() {
    kv::store("sled", open)
        .put(|db, key, value| flushed(db, db.insert(key, value)))
        .put_all(|db, all| {
            let mut batch = sled::Batch::default();
            all.iter().for_each(|row| batch.insert(&*row.0, &*row.1));
            flushed(db, db.apply_batch(batch))
        })
        .get(|db, key| Ok(db.get(key)?))
        .remove(|db, key| flushed(db, db.remove(key)))
        .range(|db, bounds, reader| reader.read(db.range::<&[u8], _>(bounds)))
        .suite()
        .check();
}
