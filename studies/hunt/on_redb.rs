//! Each op as a transaction on one redb table.

use crate::model::{Op, Rows, Span, from_both_ends, row, value};
use redb::*;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use twincheck::Env;

const TABLE: TableDefinition<&[u8], &[u8]> = TableDefinition::new("rows");

pub struct Store {
    snapshots: Vec<ReadTransaction>,
    saved: Option<Savepoint>,
    /// `None` only while it reopens.
    db: Option<Database>,
    path: PathBuf,
    cached: bool,
}

fn database(path: &Path, cached: bool) -> Option<Database> {
    Some(Database::builder().set_cache_size(if cached { 1 << 24 } else { 0 }).create(path).unwrap())
}

pub fn open(env: &Env<bool>) -> Store {
    let (path, cached) = (env.dir().join("db"), *env.setup());
    let mut store = Store { snapshots: Vec::new(), saved: None, db: database(&path, cached), path, cached };
    apply(&mut store, &Op::Clear);
    store
}

pub fn apply(store: &mut Store, op: &Op) -> Rows {
    try_apply(store, op).unwrap()
}

fn borrowed((from, to): &Span) -> (Bound<&[u8]>, Bound<&[u8]>) {
    (from.as_ref().map(Vec::as_slice), to.as_ref().map(Vec::as_slice))
}

fn try_apply(store: &mut Store, op: &Op) -> std::result::Result<Rows, Error> {
    let shown = |(key, value): (AccessGuard<&[u8]>, AccessGuard<&[u8]>)| row(key.value(), value.value());
    let db = store.db.as_mut().unwrap();
    let read = || Ok::<_, Error>(db.begin_read()?.open_table(TABLE)?);
    match op {
        Op::Get(key) => return Ok(Vec::from_iter(read()?.get(&key[..])?.map(|value| row(key, value.value())))),
        Op::Range(span, ends) => {
            return from_both_ends(read()?.range(borrowed(span))?, ends).map(|found| Ok(shown(found?))).collect();
        }
        Op::First => return Ok(Vec::from_iter(read()?.first()?.map(shown))),
        Op::Last => return Ok(Vec::from_iter(read()?.last()?.map(shown))),
        Op::ReadAt(pick, span) => {
            if let Some(snapshot) = pick.among(&store.snapshots) {
                return snapshot.open_table(TABLE)?.range(borrowed(span))?.map(|found| Ok(shown(found?))).collect();
            }
        }
        Op::Snapshot => store.snapshots.push(db.begin_read()?),
        Op::Compact => {
            (store.snapshots, store.saved) = Default::default();
            db.compact(CompactionMode::Maximum)?;
            assert!(db.check_integrity()?);
        }
        Op::Reopen => {
            (store.snapshots, store.saved, store.db) = Default::default();
            store.db = database(&store.path, store.cached);
        }
        _ => write(db.begin_write()?, &mut store.saved, op)?,
    }
    Ok(Vec::new())
}

fn write(mut transaction: WriteTransaction, saved: &mut Option<Savepoint>, op: &Op) -> std::result::Result<(), Error> {
    match (op, &saved) {
        (Op::Save, _) => *saved = Some(transaction.ephemeral_savepoint()?),
        (Op::Restore, Some(saved)) => transaction.restore_savepoint(saved)?,
        (Op::Clear, _) => _ = transaction.delete_table(TABLE)?,
        (Op::Ingest(_), _) => transaction.set_durability(Durability::None)?,
        _ => {}
    }
    let mut table = transaction.open_table(TABLE)?;
    let mut set = |key: &[u8], number: Option<u8>| match number {
        Some(number) => table.insert(key, &value(number)[..]).map(drop),
        None => table.remove(key).map(drop),
    };
    match op {
        Op::Put(key, number) => set(key, Some(*number))?,
        Op::Remove(key) => set(key, None)?,
        Op::Batch(rows) | Op::Ingest(rows) => rows.iter().try_for_each(|(key, number)| set(key, *number))?,
        Op::RemoveRange(span) => table.retain_in(borrowed(span), |_, _| false)?,
        _ => {}
    }
    drop(table);
    Ok(transaction.commit()?)
}
