//! Long values, kept apart from their rows.
//!
//! SQLite copies and compares whole rows of a table without row ids, so a long one would slow all of its neighbours.

use rusqlite::{Connection, Result};

pub(super) const TABLE: &str = "CREATE TABLE pieces (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL)";
/// A longer value is in pieces.
pub(super) const LONGEST_IN_ROW: usize = 500;

/// The ids that are set aside for each value.
const IDS: i64 = 1024;

/// The id of a value's first piece, which its row holds in place of the bytes.
#[derive(Clone, Copy)]
pub(super) struct Pieces(pub i64);

impl Pieces {
    pub fn unused(db: &Connection) -> Result<Pieces> {
        let last: Option<i64> = db.prepare_cached("SELECT max(id) FROM pieces")?.query_row([], |row| row.get(0))?;
        Ok(Pieces(last.map_or(0, |last| (last / IDS + 1) * IDS)))
    }

    pub fn read(self, db: &Connection) -> Result<Vec<u8>> {
        let mut statement = db.prepare_cached("SELECT bytes FROM pieces WHERE id >= ?1 AND id < ?2 ORDER BY id")?;
        let (mut pieces, mut value) = (statement.query([self.0, self.0 + IDS])?, Vec::new());
        while let Some(piece) = pieces.next()? {
            value.extend_from_slice(piece.get_ref(0)?.as_blob()?);
        }
        Ok(value)
    }

    pub fn write(self, db: &Connection, value: &[u8]) -> Result<()> {
        // A piece may leave half a page empty. That matters only for a value of a few pages, which is cut to fill them.
        let length = if value.len() < 16_000 { 500 } else { 1 << 20 };
        let mut insert = db.prepare_cached("INSERT INTO pieces VALUES (?1, ?2)")?;
        (self.0..).zip(value.chunks(length)).try_for_each(|piece| insert.execute(piece).map(drop))
    }

    pub fn remove(self, db: &Connection) -> Result<()> {
        db.prepare_cached("DELETE FROM pieces WHERE id >= ?1 AND id < ?2")?.execute([self.0, self.0 + IDS]).map(drop)
    }
}
