//! The queue that loads every pending entry and filters in memory.

use super::{Entry, Id, Key, Lane, SyncQueue};
use crate::{Error, Fsync, Result};
use rusqlite::{Connection, ErrorCode, Transaction};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// As long as rusqlite waits for any other lock.
const BUSY_MILLISECONDS: u32 = 5_000;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS metadata_sync_queue (
        id INTEGER PRIMARY KEY AUTOINCREMENT, page_id TEXT NOT NULL, field TEXT NOT NULL, synced_at INTEGER);
    CREATE TABLE IF NOT EXISTS deletion_sync_queue (
        id INTEGER PRIMARY KEY AUTOINCREMENT, page_id TEXT NOT NULL, synced_at INTEGER);";

/// The queue before it was optimized, in one SQLite file. It has no index, and one query that reads.
pub struct NaiveQueue {
    db: Connection,
    path: PathBuf,
}

impl NaiveQueue {
    /// Opens the queue in `path`, making it if need be.
    pub fn open(path: &Path, fsync: Fsync) -> Result<NaiveQueue> {
        // Every size of page is a multiple of this, and SQLite would pad the last one.
        if path.metadata().is_ok_and(|file| !file.len().is_multiple_of(512)) {
            return Err(Error::new(path, "cut short, or not a database"));
        }
        let open = || {
            // A relative path could be read as a URI, or as `:memory:`.
            let db = Connection::open(Path::new(".").join(path))?;
            db.pragma_update(None, "synchronous", if fsync == Fsync::On { "FULL" } else { "OFF" })?;
            // SQLite does not wait for the lock that this takes.
            let to_wal = || db.pragma_update(None, "journal_mode", "WAL");
            let is_busy = |error: rusqlite::Error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
            for _ in (0..BUSY_MILLISECONDS).take_while(|_| to_wal().is_err_and(is_busy)) {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            to_wal()?;
            db.execute_batch(SCHEMA)?;
            Ok::<_, rusqlite::Error>(NaiveQueue { db, path: path.to_owned() })
        };
        open().map_err(|cause| Error::new(path, cause))
    }

    /// The last id handed out in `lane`; 0 if there is none.
    pub fn last_id(&self, lane: Lane) -> Result<Id> {
        let query = self.db.prepare_cached("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?1");
        query
            .and_then(|mut query| query.query_one([table(lane)], |row| row.get(0)))
            .map_err(|cause| Error::new(&self.path, cause))
    }

    fn atomically<T>(&mut self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> Result<T> {
        let done = self.db.transaction().and_then(|db| work(&db).and_then(|result| db.commit().map(|()| result)));
        done.map_err(|cause| Error::new(&self.path, cause))
    }

    fn mark_where(&mut self, lane: Lane, wanted: impl Fn(&Entry) -> bool) -> Result<usize> {
        self.atomically(|db| {
            let mut update =
                db.prepare_cached(&format!("UPDATE {} SET synced_at = unixepoch() WHERE id = ?1", table(lane)))?;
            all_pending(db, lane)?.iter().filter(|entry| wanted(entry)).map(|entry| update.execute([entry.id])).sum()
        })
    }
}

fn table(lane: Lane) -> &'static str {
    match lane {
        Lane::Metadata => "metadata_sync_queue",
        Lane::Deletions => "deletion_sync_queue",
    }
}

fn all_pending(db: &Connection, lane: Lane) -> rusqlite::Result<Vec<Entry>> {
    let mut query = db.prepare_cached(&format!("SELECT * FROM {} WHERE synced_at IS NULL ORDER BY id", table(lane)))?;
    let entries = query.query_map([], |row| {
        let key = match lane {
            Lane::Metadata => Key::Field(row.get(1)?, row.get(2)?),
            Lane::Deletions => Key::Page(row.get(1)?),
        };
        Ok(Entry { id: row.get(0)?, key })
    });
    entries?.collect()
}

impl SyncQueue for NaiveQueue {
    fn enqueue(&mut self, keys: &[Key]) -> Result<Vec<Id>> {
        self.atomically(|db| {
            let insert = |key: &Key| match key {
                Key::Field(page, field) => db
                    .prepare_cached("INSERT INTO metadata_sync_queue (page_id, field) VALUES (?1, ?2)")?
                    .insert([page, field]),
                Key::Page(page) => {
                    db.prepare_cached("INSERT INTO deletion_sync_queue (page_id) VALUES (?1)")?.insert([page])
                }
            };
            keys.iter().map(insert).collect()
        })
    }

    fn dequeue(&mut self, lane: Lane, limit: usize) -> Result<Vec<Entry>> {
        self.atomically(|db| Ok(all_pending(db, lane)?.into_iter().take(limit).collect()))
    }

    fn mark_ids(&mut self, lane: Lane, ids: &[Id]) -> Result<usize> {
        let ids: BTreeSet<Id> = ids.iter().copied().collect();
        self.mark_where(lane, |entry| ids.contains(&entry.id))
    }

    fn find(&mut self, key: &Key) -> Result<Vec<Id>> {
        let pending = self.dequeue(key.lane(), usize::MAX)?;
        Ok(pending.iter().filter(|entry| entry.key == *key).map(|entry| entry.id).collect())
    }

    fn mark(&mut self, key: &Key) -> Result<usize> {
        self.mark_where(key.lane(), |entry| entry.key == *key)
    }

    fn purge(&mut self, lane: Lane) -> Result<usize> {
        self.atomically(|db| db.execute(&format!("DELETE FROM {} WHERE synced_at IS NOT NULL", table(lane)), []))
    }
}
