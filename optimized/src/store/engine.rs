//! The SQLite file that holds the groups.

use super::pieces::{self, LONGEST_IN_ROW, Pieces};
use super::read::{Extent, GroupId, Read};
use crate::format::Format;
use crate::unnamed::Result;
use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use std::path::Path;
use twincheck_reference::Fsync;

/// Version 1 kept every value in its row.
const FORMAT: Format = Format { name: "a store", application_id: *b"twSt", version: 2 };
const READ_ROW: &str = "SELECT value FROM rows WHERE grp = ?1 AND key = ?2";
const READ_RANGE: &str = "SELECT value, key FROM rows WHERE grp = ?1 AND key >= ?2 ORDER BY key";

/// About what the log reaches between checkpoints. Past that, it gives back the room that a large write took.
const LOG_BYTES: u32 = 4 << 20;

pub(super) struct Engine {
    db: Connection,
    pub groups: u32,
}

impl Engine {
    /// `groups` is for a new file. An existing one keeps its own, since they decide where keys are.
    pub fn open(path: &Path, groups: u16, fsync: Fsync) -> Result<Engine> {
        // SQLite would take a relative path that starts with `file:` for a URI.
        let path = std::path::absolute(path)?;
        if !path.try_exists()? {
            create(&path, groups, fsync)?;
        }
        let db = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // Or SQLite would plan a read again for each new key.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // A second user of the file would not see past its own cache.
        db.busy_timeout(std::time::Duration::ZERO)?;
        db.pragma_update(None, "locking_mode", "exclusive")?;
        let version = FORMAT.check(&db, &path)?;
        crate::fsync::set(&db, fsync)?;
        db.pragma_update(None, "journal_mode", "wal")?;
        db.pragma_update(None, "journal_size_limit", LOG_BYTES)?;
        db.execute_batch("BEGIN EXCLUSIVE; COMMIT")?;
        let groups =
            db.query_row("SELECT groups FROM layout WHERE groups BETWEEN 1 AND 65535", [], |row| row.get(0))?;
        let engine = Engine { db, groups };
        if version == 1 {
            engine.move_long_values()?;
        }
        Ok(engine)
    }

    /// Makes version 2 of version 1, in one commit.
    fn move_long_values(&self) -> Result<()> {
        let migration = self.db.unchecked_transaction()?;
        self.db.execute(pieces::TABLE, [])?;
        let mut long = self.db.prepare(&format!("SELECT grp, key FROM rows WHERE length(value) > {LONGEST_IN_ROW}"))?;
        let long: Vec<(GroupId, Vec<u8>)> = long.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        for (group, key) in long {
            let value: Vec<u8> = self.db.prepare_cached(READ_ROW)?.query_row((group, &key), |row| row.get(0))?;
            // First, so that the pieces take the pages that it frees.
            self.write(group, &key, None)?;
            self.write(group, &key, Some(&value))?;
        }
        FORMAT.mark(&self.db)?;
        Ok(migration.commit()?)
    }

    /// Shows `each` the keys and values, in order.
    pub fn read(&self, read: Read<'_>, mut each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        let (sql, prefix, limit) = match read.extent {
            Extent::Row => (READ_ROW, read.key, 1),
            Extent::Range { prefix, limit } => (READ_RANGE, &read.key[..prefix], limit),
        };
        let mut statement = self.db.prepare_cached(sql)?;
        let mut rows = statement.query((read.group, read.key))?;
        for _ in 0..limit {
            let Some(row) = rows.next()? else { break };
            let key = if read.extent == Extent::Row { read.key } else { row.get_ref(1)?.as_blob()? };
            if !key.starts_with(prefix) {
                break;
            }
            match row.get_ref(0)? {
                ValueRef::Integer(first) => each(key, &Pieces(first).read(&self.db)?)?,
                value => each(key, value.as_blob()?)?,
            }
        }
        Ok(())
    }

    /// Writes a row, or removes it. Says whether a row changed.
    pub fn write(&self, group: GroupId, key: &[u8], value: Option<&[u8]>) -> Result<bool> {
        let pieces_of = |row: &rusqlite::Row<'_>| Ok(row.get_ref(0)?.as_i64().ok().map(Pieces));
        let old = self.db.prepare_cached(READ_ROW)?.query_row((group, key), pieces_of).optional()?.flatten();
        if let Some(pieces) = old {
            pieces.remove(&self.db)?;
        }
        let stored = match value {
            None => {
                return Ok(self
                    .db
                    .prepare_cached("DELETE FROM rows WHERE grp = ?1 AND key = ?2")?
                    .execute((group, key))?
                    > 0);
            }
            Some(value) if value.len() <= LONGEST_IN_ROW => ToSqlOutput::from(value),
            Some(value) => {
                // In the old place, which would otherwise stay a gap in its page.
                let pieces = old.map_or_else(|| Pieces::unused(&self.db), Ok)?;
                pieces.write(&self.db, value)?;
                pieces.0.into()
            }
        };
        Ok(self.db.prepare_cached("REPLACE INTO rows VALUES (?1, ?2, ?3)")?.execute((group, key, stored))? > 0)
    }

    pub fn command(&self, sql: &str) -> Result<()> {
        self.db.prepare_cached(sql)?.execute([])?;
        Ok(())
    }
}

fn create(path: &Path, groups: u16, fsync: Fsync) -> Result<()> {
    crate::fsync::create(path, fsync, |db| {
        db.execute_batch(&format!(
            "CREATE TABLE layout (groups INTEGER NOT NULL); INSERT INTO layout VALUES ({groups});
             CREATE TABLE rows (grp INTEGER, key BLOB, value BLOB NOT NULL, PRIMARY KEY (grp, key)) WITHOUT ROWID;"
        ))?;
        db.execute(pieces::TABLE, [])?;
        FORMAT.mark(db)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_is_planned_once() {
        let dir = tempfile::tempdir().unwrap();
        let engine = Engine::open(&dir.path().join("store"), 4, Fsync::Off).unwrap();
        let extent = Extent::Range { prefix: 1, limit: 1 };
        (0..4).for_each(|group| engine.read(Read { group, key: &[group as u8], extent }, |_, _| Ok(())).unwrap());
        assert_eq!(engine.db.prepare_cached(READ_RANGE).unwrap().get_status(rusqlite::StatementStatus::RePrepare), 0);
    }
}
