//! A jammdb bucket, by the kit. Each op is a transaction.

use jammdb::{Bucket, DB};
use twincheck::kv;

fn on<T>(db: &DB, commits: bool, call: impl FnOnce(&Bucket) -> kv::Result<T>) -> kv::Result<T> {
    let transaction = db.tx(true)?;
    let answer = call(&transaction.get_or_create_bucket("rows")?)?;
    if commits {
        transaction.commit()?;
    }
    Ok(answer)
}

#[test]
fn study() {
    kv::store("jammdb", |dir| Ok(DB::open(dir.join("db"))?))
        .put(|db, key, value| on(db, true, |rows| Ok(rows.put(key.to_vec(), value.to_vec()).map(drop)?)))
        .put_all(|db, all| {
            on(db, true, |rows| all.iter().cloned().try_for_each(|row| Ok(rows.put(row.0, row.1).map(drop)?)))
        })
        .get(|db, key| on(db, false, |rows| Ok(rows.get_kv(key).map(|row| row.value().to_vec()))))
        .remove(|db, key| on(db, true, |rows| Ok(rows.get_kv(key).map(|_| rows.delete(key).map(drop)).transpose()?)))
        .suite()
        .check();
}
