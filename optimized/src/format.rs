//! Marks a SQLite file as one of ours, and checks the mark.

use crate::unnamed::Result;
use rusqlite::Connection;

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

    /// `length` is the file's, in bytes.
    pub fn check(&self, db: &Connection, length: u64) -> Result<()> {
        let number = |name: &str| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        if number("application_id")?.to_be_bytes() != self.application_id {
            return Err(format!("not {}, or cut short", self.name).into());
        }
        if !length.is_multiple_of(number("page_size")? as u64) {
            return Err("cut short: it ends inside a page".into());
        }
        match number("user_version")? {
            version if version == self.version => Ok(()),
            version => {
                Err(format!("format version {version} is not one that this release reads ({})", self.version).into())
            }
        }
    }
}
