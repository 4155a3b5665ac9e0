//! Marks a SQLite file as one of ours, and checks the mark.

use crate::unnamed::Result;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use std::path::{Path, PathBuf};

pub(crate) struct Format {
    /// What such a file is, for errors.
    pub name: &'static str,
    pub application_id: [u8; 4],
    pub version: i32,
}

impl Format {
    pub fn mark(&self, db: &Connection) -> rusqlite::Result<()> {
        db.pragma_update(None, "application_id", i32::from_be_bytes(self.application_id))?;
        db.pragma_update(None, "user_version", self.version)
    }

    /// `db` has the file at `path` open.
    pub fn check(&self, db: &Connection, path: &Path) -> Result<()> {
        // Closing would copy a log into the file, and pad one that is cut short with zeros.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, log_of(path).exists())?;
        let number = |name: &str| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        if number("application_id")?.to_be_bytes() != self.application_id {
            return Err(format!("not {}, or cut short", self.name).into());
        }
        // Measured only now, since the first read rolls back a journal that a crash has left.
        let (length, page_size) = (path.metadata()?.len(), number("page_size")? as u64);
        if !length.is_multiple_of(page_size) && !is_in_log(path, length.div_ceil(page_size), page_size) {
            return Err("cut short: it ends inside a page".into());
        }
        match number("user_version")? {
            version if version == self.version => {
                Ok(db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map(drop)?)
            }
            version => {
                Err(format!("format version {version} is not one that this release reads ({})", self.version).into())
            }
        }
    }
}

fn log_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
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
