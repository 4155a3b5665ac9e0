//! The hunt's finding on fjall 3.1.13, with no use of twincheck. It fails if the bug is gone.

use fjall::{Database, KeyspaceCreateOptions, PersistMode};

/// Whether a row that was ingested and synced is there after reopening.
fn survives(clear_first: bool) -> fjall::Result<bool> {
    let dir = tempfile::tempdir()?;
    {
        let db = Database::builder(&dir).open()?;
        let rows = db.keyspace("rows", KeyspaceCreateOptions::default)?;
        if clear_first {
            rows.clear()?;
        }
        let mut ingestion = rows.start_ingestion()?;
        ingestion.write("key", "value")?;
        ingestion.finish()?;
        db.persist(PersistMode::SyncAll)?;
        assert!(rows.contains_key("key")?);
    }
    let db = Database::builder(&dir).open()?;
    db.keyspace("rows", KeyspaceCreateOptions::default)?.contains_key("key")
}

fn main() -> fjall::Result<()> {
    let (plain, cleared) = (survives(false)?, survives(true)?);
    println!("an ingested row survives reopening: {plain}; if the keyspace was cleared before: {cleared}");
    assert!(plain && !cleared);
    Ok(())
}
