//! A redb table, by the kit. Each op is a transaction.

use redb::{Database, Table, TableDefinition, ReadableTable};
use twincheck::kv;

fn on<T>(db: &Database, call: impl FnOnce(&mut Table<&[u8], &[u8]>) -> kv::Result<T>) -> kv::Result<T> {
    let transaction = db.begin_write()?;
    let answer = call(&mut transaction.open_table(TableDefinition::new("rows"))?)?;
    Ok(transaction.commit().map(|()| answer)?)
}

fn redb_range() -> kv::Suite {
    let copied = |(key, value): (redb::AccessGuard<&[u8]>, redb::AccessGuard<&[u8]>)| (key.value().to_vec(), value.value().to_vec());
    kv::store("redb-range", |dir| Ok(Database::create(dir.join("db"))?))
        .put(|db, key, value| on(db, |rows| Ok(rows.insert(key, value).map(drop)?)))
        .put_all(|db, all| on(db, |rows| all.iter().try_for_each(|(key, value)| Ok(rows.insert(&key[..], &value[..]).map(drop)?))))
        .get(|db, key| on(db, |rows| Ok(rows.get(key)?.map(|value| value.value().to_vec()))))
        .remove(|db, key| on(db, |rows| Ok(rows.remove(key).map(drop)?)))
        .range(move |db, bounds, reader| on(db, |rows| reader.read(rows.range::<&[u8]>(bounds)?.map(|row| row.map(copied)))))
        .suite()
        .reopen()
}

#[test]
fn study() {
    redb_range().check();
}
