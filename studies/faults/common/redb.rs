//! A table of whichever `redb` the parent module has, by the kit. Each op is a transaction.

use super::redb::{AccessGuard, Database, ReadableTable, Table, TableDefinition};
use twincheck::kv;

fn on<T>(db: &Database, commits: bool, call: impl FnOnce(&mut Table<&[u8], &[u8]>) -> kv::Result<T>) -> kv::Result<T> {
    let transaction = db.begin_write()?;
    let answer = call(&mut transaction.open_table(TableDefinition::new("rows"))?)?;
    if commits {
        transaction.commit()?;
    }
    Ok(answer)
}

#[test]
fn study() {
    let copied = |guard: AccessGuard<&[u8]>| guard.value().to_vec();
    // With no cache, a small transaction writes pages out early, as a large one does.
    kv::store("redb", |dir| Ok(Database::builder().set_cache_size(0).create(dir.join("db"))?))
        .put(|db, key, value| on(db, true, |rows| Ok(rows.insert(key, value).map(drop)?)))
        .put_all(|db, all| {
            on(db, true, |rows| all.iter().try_for_each(|row| Ok(rows.insert(&*row.0, &*row.1).map(drop)?)))
        })
        .get(move |db, key| on(db, false, |rows| Ok(rows.get(key)?.map(copied))))
        .remove(|db, key| on(db, true, |rows| Ok(rows.remove(key).map(drop)?)))
        .suite()
        .check();
}
