//! The sync queue with targeted lookups and partial indexes.

use rusqlite::{Connection, ErrorCode, TransactionBehavior, params_from_iter};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use twincheck_reference::queue::{Entry, Id, Key, Lane, SyncQueue};
use twincheck_reference::{Error, Fsync, Result};

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS metadata_sync_queue (
        id INTEGER PRIMARY KEY AUTOINCREMENT, page_id TEXT NOT NULL, field TEXT NOT NULL, synced_at INTEGER);
    CREATE TABLE IF NOT EXISTS deletion_sync_queue (
        id INTEGER PRIMARY KEY AUTOINCREMENT, page_id TEXT NOT NULL, synced_at INTEGER);
    -- Without these, a purge walks the pending entries.
    CREATE INDEX IF NOT EXISTS metadata_finished ON metadata_sync_queue (synced_at) WHERE synced_at IS NOT NULL;
    CREATE INDEX IF NOT EXISTS deletions_finished ON deletion_sync_queue (synced_at) WHERE synced_at IS NOT NULL;";

const KEY_INDEXES: &str = "
    CREATE INDEX IF NOT EXISTS metadata_by_key ON metadata_sync_queue (page_id, field) WHERE synced_at IS NULL;
    CREATE INDEX IF NOT EXISTS deletions_by_key ON deletion_sync_queue (page_id) WHERE synced_at IS NULL;";

// Without these, a dequeue walks past all finished entries to reach the first pending one.
const PENDING_INDEXES: &str = "
    CREATE INDEX IF NOT EXISTS metadata_pending ON metadata_sync_queue (id) WHERE synced_at IS NULL;
    CREATE INDEX IF NOT EXISTS deletions_pending ON deletion_sync_queue (id) WHERE synced_at IS NULL;";

/// The statements of one lane.
struct Statements {
    enqueue: &'static str,
    dequeue: &'static str,
    mark_id: &'static str,
    find: &'static str,
    mark: &'static str,
    purge: &'static str,
}

macro_rules! statements {
    ($table:literal, $columns:literal, $parameters:literal) => {
        Statements {
            enqueue: concat!("INSERT INTO ", $table, " (", $columns, ") VALUES (", $parameters, ")"),
            dequeue: concat!(
                "SELECT id, ",
                $columns,
                " FROM ",
                $table,
                " WHERE synced_at IS NULL ORDER BY id LIMIT ?1 + 0"
            ),
            mark_id: concat!("UPDATE ", $table, " SET synced_at = unixepoch() WHERE id = ?1 AND synced_at IS NULL"),
            find: concat!(
                "SELECT id FROM ",
                $table,
                " WHERE (",
                $columns,
                ") = (",
                $parameters,
                ") AND synced_at IS NULL ORDER BY id"
            ),
            mark: concat!(
                "UPDATE ",
                $table,
                " SET synced_at = unixepoch() WHERE (",
                $columns,
                ") = (",
                $parameters,
                ") AND synced_at IS NULL"
            ),
            purge: concat!("DELETE FROM ", $table, " WHERE synced_at IS NOT NULL"),
        }
    };
}

// `LIMIT ?1 + 0` keeps SQLite from planning the statement again for each new limit.
fn statements(lane: Lane) -> &'static Statements {
    match lane {
        Lane::Metadata => &statements!("metadata_sync_queue", "page_id, field", "?1, ?2"),
        Lane::Deletions => &statements!("deletion_sync_queue", "page_id", "?1"),
    }
}

fn parameters(key: &Key) -> impl rusqlite::Params {
    let (page, field) = match key {
        Key::Field(page, field) => (page, Some(field)),
        Key::Page(page) => (page, None),
    };
    params_from_iter(std::iter::once(page).chain(field))
}

/// SQLite does not wait for the lock that this takes, since two connections that both did could wait for each other.
fn switch_to_wal(db: &Connection) -> rusqlite::Result<()> {
    let patience =
        Duration::from_millis(db.pragma_query_value(None, "busy_timeout", |row| row.get::<_, u32>(0))?.into());
    let started = Instant::now();
    loop {
        match db.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && started.elapsed() < patience =>
            {
                std::thread::sleep(Duration::from_micros(500));
            }
            done => return done,
        }
    }
}

/// How a queue is opened. By default every optimization is on, and so is fsync.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    fsync: Fsync,
    key_index: bool,
    pending_index: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { fsync: Fsync::On, key_index: true, pending_index: true }
    }
}

impl Options {
    /// Whether a commit waits for the disk.
    pub fn fsync(self, fsync: Fsync) -> Options {
        Options { fsync, ..self }
    }

    /// Whether to make the index of pending entries by key.
    pub fn key_index(self, key_index: bool) -> Options {
        Options { key_index, ..self }
    }

    /// Whether to make the index of pending entries by id.
    pub fn pending_index(self, pending_index: bool) -> Options {
        Options { pending_index, ..self }
    }
}

/// The optimized queue. It opens the reference's files too, and adds its indexes to them.
pub struct IndexedQueue {
    db: Connection,
    path: PathBuf,
}

impl IndexedQueue {
    /// Opens the queue in `path`, making it if there is no such file or an empty one.
    ///
    /// # Errors
    /// The file is no database, or is cut short. It is left as it was.
    pub fn open(path: &Path, options: Options) -> Result<IndexedQueue> {
        let open = || {
            // A relative path could be read as a URI, or as `:memory:`.
            let mut db = Connection::open(Path::new(".").join(path))?;
            crate::format::if_whole(&db, path, || Ok(()))?;
            crate::fsync::set(&db, options.fsync)?;
            // A mark writes a page of the table and of each index, so small ones make it cheaper. Only a new file heeds this.
            db.pragma_update(None, "page_size", 2048)?;
            switch_to_wal(&db)?;
            // One that starts as a read would not wait for another writer.
            let schema = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (wanted, sql) in
                [(true, TABLES), (options.key_index, KEY_INDEXES), (options.pending_index, PENDING_INDEXES)]
            {
                if wanted {
                    schema.execute_batch(sql)?;
                }
            }
            schema.commit()?;
            crate::unnamed::Result::<_>::Ok(db)
        };
        Ok(IndexedQueue { db: open().map_err(|cause| Error::new(path, cause))?, path: path.to_owned() })
    }

    fn run<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&mut self.db).map_err(|cause| Error::new(&self.path, cause))
    }
}

impl SyncQueue for IndexedQueue {
    fn enqueue(&mut self, keys: &[Key]) -> Result<Vec<Id>> {
        self.run(|db| {
            let db = db.transaction()?;
            let insert = |key: &Key| db.prepare_cached(statements(key.lane()).enqueue)?.insert(parameters(key));
            let ids = keys.iter().map(insert).collect::<rusqlite::Result<_>>()?;
            db.commit().map(|()| ids)
        })
    }

    fn dequeue(&mut self, lane: Lane, limit: usize) -> Result<Vec<Entry>> {
        let entry = |row: &rusqlite::Row<'_>| {
            let page = row.get(1)?;
            Ok(Entry {
                id: row.get(0)?,
                key: if lane == Lane::Metadata { Key::Field(page, row.get(2)?) } else { Key::Page(page) },
            })
        };
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.run(|db| db.prepare_cached(statements(lane).dequeue)?.query_map([limit], entry)?.collect())
    }

    // One statement for each id, since a statement takes at most 32,766 parameters.
    fn mark_ids(&mut self, lane: Lane, ids: &[Id]) -> Result<usize> {
        self.run(|db| {
            let db = db.transaction()?;
            let mut update = db.prepare_cached(statements(lane).mark_id)?;
            let marked = ids.iter().map(|id| update.execute([id])).sum::<rusqlite::Result<usize>>()?;
            drop(update);
            db.commit().map(|()| marked)
        })
    }

    fn find(&mut self, key: &Key) -> Result<Vec<Id>> {
        self.run(|db| {
            db.prepare_cached(statements(key.lane()).find)?.query_map(parameters(key), |row| row.get(0))?.collect()
        })
    }

    fn mark(&mut self, key: &Key) -> Result<usize> {
        self.run(|db| db.prepare_cached(statements(key.lane()).mark)?.execute(parameters(key)))
    }

    fn purge(&mut self, lane: Lane) -> Result<usize> {
        self.run(|db| db.prepare_cached(statements(lane).purge)?.execute([]))
    }
}
