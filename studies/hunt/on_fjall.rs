//! Each op on one fjall keyspace.

use crate::model::{Op, Rows, from_both_ends, row, value};
use fjall::*;
use std::path::{Path, PathBuf};
use twincheck::Env;

pub struct Store {
    snapshots: Vec<Snapshot>,
    /// `None` only while it reopens.
    open: Option<(Keyspace, Database)>,
    path: PathBuf,
}

fn keyspace(path: &Path, separate: bool) -> Option<(Keyspace, Database)> {
    let db = Database::builder(path).worker_threads(1).open().unwrap();
    let options = || KeyspaceCreateOptions::default().with_kv_separation(separate.then(KvSeparationOptions::default));
    Some((db.keyspace("rows", options).unwrap(), db))
}

pub fn open(env: &Env<bool>) -> Store {
    Store { snapshots: Vec::new(), open: keyspace(env.dir(), *env.setup()), path: env.dir().to_owned() }
}

pub fn apply(store: &mut Store, op: &Op) -> Rows {
    try_apply(store, op).unwrap()
}

fn try_apply(store: &mut Store, op: &Op) -> Result<Rows> {
    let shown = |found: Guard| found.into_inner().map(|(key, value)| row(&key, &value));
    let (rows, db) = store.open.as_ref().unwrap();
    match op {
        Op::Get(key) => return Ok(Vec::from_iter(rows.get(key)?.map(|value| row(key, &value)))),
        Op::Range(span, ends) => return from_both_ends(rows.range(span.clone()), ends).map(shown).collect(),
        Op::First => return rows.first_key_value().into_iter().map(shown).collect(),
        Op::Last => return rows.last_key_value().into_iter().map(shown).collect(),
        Op::ReadAt(pick, span) => {
            let snapshot = pick.among(&store.snapshots);
            return snapshot.into_iter().flat_map(|snapshot| snapshot.range(rows, span.clone())).map(shown).collect();
        }
        Op::Put(key, number) => rows.insert(key, value(*number))?,
        Op::Remove(key) => rows.remove(key)?,
        Op::Batch(changes) => {
            let mut batch = db.batch();
            for (key, number) in changes {
                match number {
                    Some(number) => batch.insert(rows, key, value(*number)),
                    None => batch.remove(rows, key),
                }
            }
            batch.commit()?;
        }
        Op::Ingest(changes) => {
            let mut ingestion = rows.start_ingestion()?;
            for (key, number) in changes {
                match number {
                    Some(number) => ingestion.write(key, value(*number))?,
                    None => ingestion.write_tombstone(key)?,
                }
            }
            ingestion.finish()?;
        }
        Op::RemoveRange(span) => rows.range(span.clone()).try_for_each(|found| rows.remove(found.key()?))?,
        Op::Clear => rows.clear()?,
        Op::Snapshot => store.snapshots.push(db.snapshot()),
        Op::Flush => rows.rotate_memtable_and_wait()?,
        Op::Compact => {
            store.snapshots.clear();
            rows.major_compact()?;
        }
        Op::Reopen => {
            let separate = rows.is_kv_separated();
            (store.snapshots, store.open) = Default::default();
            store.open = keyspace(&store.path, separate);
        }
        Op::Save | Op::Restore => unreachable!("not generated for fjall"),
    }
    Ok(Vec::new())
}
