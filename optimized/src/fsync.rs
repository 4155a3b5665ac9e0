//! Tells SQLite whether to wait for the disk.

use rusqlite::Connection;
use twincheck_reference::Fsync;

pub(crate) fn set(db: &Connection, fsync: Fsync) -> rusqlite::Result<()> {
    db.pragma_update(None, "synchronous", if fsync == Fsync::On { "full" } else { "off" })
}

// No suite can see this, since none cuts the power.
#[test]
fn sqlite_takes_both_settings() {
    let db = Connection::open_in_memory().unwrap();
    for (fsync, level) in [(Fsync::Off, 0), (Fsync::On, 2)] {
        set(&db, fsync).unwrap();
        assert_eq!(db.pragma_query_value(None, "synchronous", |row| row.get(0)), Ok(level));
    }
}
