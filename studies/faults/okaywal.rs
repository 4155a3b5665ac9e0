//! okaywal against a list of entries. It recovers as the crate's own example does, and never checkpoints.

use okaywal::{Configuration, Entry, EntryId, LogManager, SegmentReader, WriteAheadLog};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

type Chunks = Vec<Vec<u8>>;

#[derive(Clone, Debug, Default)]
struct Entries(Arc<Mutex<Vec<Chunks>>>);

impl LogManager for Entries {
    fn recover(&mut self, entry: &mut Entry<'_>) -> io::Result<()> {
        entry.read_all_chunks().map(|whole| self.0.lock().unwrap().extend(whole))
    }

    fn checkpoint_to(&mut self, _: EntryId, _: &mut SegmentReader, _: &WriteAheadLog) -> io::Result<()> {
        unreachable!("the log never gets that long")
    }
}

struct Log(WriteAheadLog, Entries);

impl Log {
    fn open(dir: &Path) -> io::Result<Log> {
        let (settings, entries) = (Configuration::default_for(dir), Entries::default());
        Ok(Log(settings.preallocate_bytes(16_384).checkpoint_after_bytes(u64::MAX).open(entries.clone())?, entries))
    }

    fn push(&self, chunks: Chunks) -> io::Result<()> {
        let mut entry = self.0.begin_entry()?;
        chunks.iter().try_for_each(|chunk| entry.write_chunk(chunk).map(drop))?;
        entry.commit().map(|_| self.1.0.lock().unwrap().push(chunks))
    }
}

twincheck::calls! {
    suite log { reference: Vec::<Chunks>::new(), candidate: Log::open(env.dir())? }

    fn push(chunks: Chunks)?;
    fn all() { reference => it.clone(), candidate => it.1.0.lock().unwrap().clone() }
}

#[test]
fn study() {
    log().check();
}
