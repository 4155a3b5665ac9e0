//! The bytes that redb reads from its file, for each call on a table.

use redb::*;

/// Runs `call` in a transaction of its own.
fn on<T>(db: &Database, call: impl FnOnce(&mut Table<u64, u64>) -> twincheck::kv::Result<T>) -> twincheck::kv::Result<T> {
    let transaction = db.begin_write()?;
    let answer = call(&mut transaction.open_table(TableDefinition::new("rows"))?)?;
    Ok(transaction.commit().map(|()| answer)?)
}

twincheck::calls! {
    suite table { reference: std::collections::BTreeMap::<u64, u64>::new(), candidate: Database::create(env.dir().join("db"))?, cost: log }

    fn insert(key: u64, value: u64)? { candidate => on(it, |rows| Ok(rows.insert(key, value)?.map(|old| old.value()))) }
    fn remove(key: &u64)? { candidate => on(it, |rows| Ok(rows.remove(key)?.map(|old| old.value()))) }
    fn get(key: &u64)? { candidate => on(it, |rows| Ok(rows.get(key)?.map(|value| value.value()))) }
    fn first()? { reference => it.keys().next(), candidate => on(it, |rows| Ok(rows.first()?.map(|(key, _)| key.value()))) }
    fn len()? { candidate => on(it, |rows| Ok(rows.len()? as usize)) }
}

#[test]
fn study() {
    table().reopen().probe(twincheck::probe::io()).axis("rows", |n| (0..n as u64).map(|key| Op::Insert { key, value: key })).check();
}
