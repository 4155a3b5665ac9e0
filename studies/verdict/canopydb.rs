//! One tree, with a synced commit for each write.

use canopydb::{Database, DbOptions, EnvOptions, Error, Tree};
use twincheck::kv;

const TREE: &[u8] = b"t";

fn committed<T>(db: &Database, change: impl FnOnce(&mut Tree) -> Result<T, Error>) -> kv::Result<T> {
    let transaction = db.begin_write()?;
    let answer = change(&mut transaction.get_or_create_tree(TREE)?)?;
    transaction.commit()?;
    Ok(answer)
}

fn looked_up<T: Default>(db: &Database, look: impl FnOnce(&Tree) -> Result<T, Error>) -> kv::Result<T> {
    Ok(db.begin_read()?.get_tree(TREE)?.as_ref().map(look).transpose()?.unwrap_or_default())
}

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Count {
    All,
    Starting(Vec<u8>),
}

#[test]
fn study() {
    let open = |folder: &std::path::Path| {
        let mut options = DbOptions::default();
        options.default_commit_sync = true;
        Ok(Database::with_options(EnvOptions::new(folder), options)?)
    };
    let on_model = |rows: &mut kv::Model, count: &Count| match count {
        Count::All => rows.len(),
        Count::Starting(prefix) => rows.keys().filter(|key| key.starts_with(prefix)).count(),
    };
    let on_store = |db: &mut Database, count: &Count| match count {
        Count::All => looked_up(db, |tree| Ok(tree.len() as usize)),
        Count::Starting(prefix) => looked_up(db, |tree| Ok(tree.prefix(prefix)?.count())),
    };
    kv::store("canopy", open)
        .put(|db, key, value| committed(db, |tree| tree.insert(key, value)))
        .put_all(|db, rows| committed(db, |tree| rows.iter().try_for_each(|(key, value)| tree.insert(key, value))))
        .get(|db, key| looked_up(db, |tree| tree.get(key)))
        .remove(|db, key| committed(db, |tree| tree.delete(key)))
        .range(|db, bounds, reader| match db.begin_read()?.get_tree(TREE)? {
            Some(tree) => reader.read(tree.range::<&[u8]>(bounds)?),
            None => reader.read(std::iter::empty::<Result<(Vec<u8>, Vec<u8>), Error>>()),
        })
        .maintenance("checkpoint", |db| Ok(db.checkpoint()?))
        .maintenance("compact", |db| Ok(db.compact()?))
        .ops(on_model, on_store)
        .suite()
        .reopen()
        .check();
}
