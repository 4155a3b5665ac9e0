//! Waits for the disk, if that is asked for.

use rusqlite::Connection;
use twincheck_reference::Fsync;

/// With a rollback journal, `full` would not sync the folder once the journal is gone, and a commit could come undone.
pub(crate) fn set(db: &Connection, fsync: Fsync) -> rusqlite::Result<()> {
    db.pragma_update(None, "synchronous", if fsync == Fsync::On { "extra" } else { "off" })
}

/// Makes a SQLite file that appears whole or not at all. So an empty one is known to have been cut short.
#[cfg(any(feature = "store", feature = "scan"))]
pub(crate) fn create(
    path: &std::path::Path,
    fsync: Fsync,
    fill: impl FnOnce(&Connection) -> rusqlite::Result<()>,
) -> crate::unnamed::Result<()> {
    use std::fs::File;
    let folder = path.parent().ok_or("not a file")?;
    let draft = tempfile::Builder::new().prefix(".new-").make_in(folder, |path| File::create_new(path))?;
    let db = Connection::open(draft.path())?;
    db.execute_batch("PRAGMA journal_mode = off; PRAGMA synchronous = off; BEGIN")?;
    fill(&db).and_then(|()| db.execute_batch("COMMIT"))?;
    drop(db);
    if fsync == Fsync::On {
        draft.as_file().sync_all()?;
    }
    // Or a rival could make the file after the check, and lose its log.
    let lock = cfg!(unix).then(|| File::open(folder)).transpose()?;
    lock.as_ref().map(File::lock).transpose()?;
    if !path.try_exists()? {
        remove_logs(path, folder, fsync)?;
    }
    draft.persist_noclobber(path)?;
    Ok(folder_of_new_files(folder, fsync)?)
}

/// Those of an earlier database of this name, which SQLite would apply to the new one.
#[cfg(any(feature = "store", feature = "scan"))]
fn remove_logs(path: &std::path::Path, folder: &std::path::Path, fsync: Fsync) -> std::io::Result<()> {
    for log in ["-wal", "-shm", "-journal"].map(|suffix| crate::format::beside(path, suffix)) {
        if log.try_exists()? {
            std::fs::remove_file(log)?;
            folder_of_new_files(folder, fsync)?;
        }
    }
    Ok(())
}

/// Only Unix can sync a folder, or needs to.
#[cfg(any(feature = "store", feature = "scan"))]
pub(crate) fn folder_of_new_files(folder: &std::path::Path, fsync: Fsync) -> std::io::Result<()> {
    if fsync == Fsync::On && cfg!(unix) { std::fs::File::open(folder)?.sync_all() } else { Ok(()) }
}
