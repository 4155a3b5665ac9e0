//! Checks that a SQLite file is whole, and one of ours.

use crate::unnamed::Result;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use std::path::{Path, PathBuf};

#[cfg(any(feature = "scan", feature = "store"))]
pub(crate) struct Format {
    /// What such a file is, for errors.
    pub name: &'static str,
    pub application_id: [u8; 4],
    /// The one that is written. Earlier ones are read too.
    pub version: i32,
}

#[cfg(any(feature = "scan", feature = "store"))]
impl Format {
    pub fn mark(&self, db: &Connection) -> rusqlite::Result<()> {
        db.pragma_update(None, "application_id", i32::from_be_bytes(self.application_id))?;
        db.pragma_update(None, "user_version", self.version)
    }

    /// The version of the file at `path`, which `db` has open.
    pub fn check(&self, db: &Connection, path: &Path) -> Result<i32> {
        if_whole(db, path, || {
            if number(db, "application_id")?.to_be_bytes() != self.application_id {
                return Err(format!("not {}, or cut short", self.name).into());
            }
            match number(db, "user_version")? {
                version if (1..=self.version).contains(&version) => Ok(version),
                version => {
                    Err(format!("format version {version} is not one that this release reads (up to {})", self.version)
                        .into())
                }
            }
        })
    }
}

/// Refuses a file that is cut short or fails `check`, and leaves it as it is. SQLite itself notices only whole pages that are missing.
pub(crate) fn if_whole<T>(db: &Connection, path: &Path, check: impl FnOnce() -> Result<T>) -> Result<T> {
    // Closing would copy a log into the file, and pad one that is cut short with zeros.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, log_of(path).exists())?;
    // The first read rolls back a journal that a crash has left, so the file is measured after it.
    number(db, "schema_version")?;
    let (length, page_size) = (path.metadata()?.len(), number(db, "page_size")? as u64);
    if !length.is_multiple_of(page_size) && !is_in_log(path, length.div_ceil(page_size), page_size) {
        return Err("cut short, or not a database: it ends inside a page".into());
    }
    let checked = check()?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    Ok(checked)
}

fn number(db: &Connection, pragma: &str) -> rusqlite::Result<i32> {
    db.pragma_query_value(None, pragma, |row| row.get(0))
}

fn log_of(path: &Path) -> PathBuf {
    beside(path, "-wal")
}

/// SQLite names a database's other files so.
pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether the write-ahead log has this page, as it does if power was lost while the page was being copied from there.
fn is_in_log(path: &Path, page: u64, page_size: u64) -> bool {
    const LOG_HEADER: usize = 32;
    const FRAME_HEADER: usize = 24;
    let log = std::fs::read(log_of(path)).unwrap_or_default();
    let Some((header, frames)) = log.split_at_checked(LOG_HEADER) else { return false };
    // A frame starts with its page's number. One with another salt than the header's is left from an earlier log.
    let has_page = |frame: &[u8]| frame[..4] == page.to_be_bytes()[4..] && frame[8..16] == header[16..24];
    frames.chunks_exact(FRAME_HEADER + page_size as usize).any(has_page)
}
