//! A persy index, by the kit. Each write is a transaction.

use persy::{ByteVec, Config, Persy, Transaction, ValueMode};
use std::path::Path;
use twincheck::kv;

fn open(dir: &Path) -> kv::Result<Persy> {
    let db = Persy::open_or_create_with(dir.join("db"), Config::new(), |_| Ok(()))?;
    if !db.exists_index("rows")? {
        write(&db, |change| Ok(change.create_index::<ByteVec, ByteVec>("rows", ValueMode::Replace)?))?;
    }
    Ok(db)
}

fn write(db: &Persy, fill: impl FnOnce(&mut Transaction) -> kv::Result<()>) -> kv::Result<()> {
    let mut change = db.begin()?;
    fill(&mut change)?;
    Ok(change.prepare()?.commit()?)
}

fn put(change: &mut Transaction, key: &[u8], value: &[u8]) -> kv::Result<()> {
    Ok(change.put::<ByteVec, ByteVec>("rows", key.into(), value.into())?)
}

#[test]
fn study() {
    kv::store("persy", open)
        .put(|db, key, value| write(db, |change| put(change, key, value)))
        .put_all(|db, all| write(db, |change| all.iter().try_for_each(|row| put(change, &row.0, &row.1))))
        .get(|db, key| Ok(db.one::<ByteVec, ByteVec>("rows", &key.into())?.map(|value| value.to_vec())))
        .remove(|db, key| write(db, |change| Ok(change.remove::<ByteVec, ByteVec>("rows", key.into(), None)?)))
        .suite()
        .check();
}
