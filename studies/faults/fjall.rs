//! A fjall keyspace, by the kit. Each write is a batch that is synced.

use fjall::{Database, Keyspace, KeyspaceCreateOptions, OwnedWriteBatch, PersistMode};
use std::path::Path;
use twincheck::kv;

type Store = (Keyspace, Database);

fn open(dir: &Path) -> kv::Result<Store> {
    let db = Database::builder(dir).worker_threads(1).open()?;
    Ok((db.keyspace("rows", KeyspaceCreateOptions::default)?, db))
}

fn write((rows, db): &Store, fill: impl FnOnce(&mut OwnedWriteBatch, &Keyspace)) -> kv::Result<()> {
    let mut batch = db.batch().durability(Some(PersistMode::SyncAll));
    fill(&mut batch, rows);
    Ok(batch.commit()?)
}

#[test]
fn study() {
    kv::store("fjall", open)
        .put(|store, key, value| write(store, |batch, rows| batch.insert(rows, key, value)))
        .put_all(|store, all| write(store, |batch, rows| all.iter().for_each(|row| batch.insert(rows, &row.0, &row.1))))
        .get(|(rows, _), key| Ok(rows.get(key)?))
        .remove(|store, key| write(store, |batch, rows| batch.remove(rows, key)))
        .range(|(rows, _), bounds, reader| reader.read(rows.range::<&[u8], _>(bounds).map(fjall::Guard::into_inner)))
        .maintenance("flush", |(rows, _)| Ok(rows.rotate_memtable_and_wait()?))
        .maintenance("compact", |(rows, _)| Ok(rows.major_compact()?))
        .suite()
        .check();
}
