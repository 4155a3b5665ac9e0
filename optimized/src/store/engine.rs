//! The SQLite file that holds the groups.

use crate::format::Format;
use crate::unnamed::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use std::ops::ControlFlow;
use std::path::Path;
use twincheck_reference::Fsync;

const FORMAT: Format = Format { name: "a store", application_id: *b"twSt", version: 1 };
const READ: &str = "SELECT key, value FROM rows WHERE grp = ?1 AND key >= ?2 ORDER BY key";

/// A group's number in the file. Groups of derived data come after those of rows.
pub(super) type GroupId = u32;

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
        FORMAT.check(&db, &path)?;
        crate::fsync::set(&db, fsync)?;
        db.pragma_update(None, "journal_mode", "wal")?;
        db.execute_batch("BEGIN EXCLUSIVE; COMMIT")?;
        let groups =
            db.query_row("SELECT groups FROM layout WHERE groups BETWEEN 1 AND 65535", [], |row| row.get(0))?;
        Ok(Engine { db, groups })
    }

    /// Shows `each` the rows of a group from the key `from` on, until it breaks.
    pub fn read(
        &self,
        group: GroupId,
        from: &[u8],
        mut each: impl FnMut(&[u8], &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut statement = self.db.prepare_cached(READ)?;
        let mut rows = statement.query((group, from))?;
        while let Some(row) = rows.next()? {
            if each(row.get_ref(0)?.as_blob()?, row.get_ref(1)?.as_blob()?).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Writes a row, or removes it. Says whether a row changed.
    pub fn write(&self, group: GroupId, key: &[u8], value: Option<&[u8]>) -> Result<bool> {
        let changed = match value {
            Some(value) => {
                self.db.prepare_cached("REPLACE INTO rows VALUES (?1, ?2, ?3)")?.execute((group, key, value))
            }
            None => self.db.prepare_cached("DELETE FROM rows WHERE grp = ?1 AND key = ?2")?.execute((group, key)),
        };
        Ok(changed? > 0)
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
        (0..4).for_each(|group| engine.read(group, &[group as u8], |_, _| ControlFlow::Continue(())).unwrap());
        assert_eq!(engine.db.prepare_cached(READ).unwrap().get_status(rusqlite::StatementStatus::RePrepare), 0);
    }
}
