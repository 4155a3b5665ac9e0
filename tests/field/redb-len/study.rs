//! The bytes that redb reads from its storage backend, for each call on a table.

use redb::{backends::FileBackend, *};
use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twincheck::{Cost, Env, Stream, ops};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Insert(u64, u64),
    Remove(u64),
    Get(u64),
    First,
    Len,
    Reopen,
}

static BYTES_READ: AtomicU64 = AtomicU64::new(0);

#[derive(Debug)]
struct Counted(FileBackend);

#[rustfmt::skip]
impl StorageBackend for Counted {
    fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        BYTES_READ.fetch_add(length as u64, Relaxed);
        self.0.read(offset, length)
    }
    fn len(&self) -> io::Result<u64> { self.0.len() }
    fn set_len(&self, length: u64) -> io::Result<()> { self.0.set_len(length) }
    fn sync_data(&self, eventual: bool) -> io::Result<()> { self.0.sync_data(eventual) }
    fn write(&self, offset: u64, data: &[u8]) -> io::Result<()> { self.0.write(offset, data) }
}

fn model(rows: &mut BTreeMap<u64, u64>, op: &Op) -> Option<u64> {
    match *op {
        Op::Insert(key, value) => rows.insert(key, value),
        Op::Remove(key) => rows.remove(&key),
        Op::Get(key) => rows.get(&key).copied(),
        Op::First => rows.keys().next().copied(),
        Op::Len => Some(rows.len() as u64),
        Op::Reopen => None,
    }
}

fn database(env: &Env, stream: &mut Stream<Op, Option<u64>>) -> Result<(), Box<dyn std::error::Error>> {
    let file =
        || std::fs::File::options().read(true).write(true).create(true).truncate(false).open(env.dir().join("db"));
    let open = || Builder::new().create_with_backend(Counted(FileBackend::new(file()?)?));
    let mut db = open()?;
    while let Some(op) = stream.next_op() {
        if let Op::Reopen = op {
            drop(db);
            db = open()?;
        }
        let transaction = db.begin_write()?;
        let mut table = transaction.open_table(TableDefinition::<u64, u64>::new("rows"))?;
        let answer = match *op {
            Op::Insert(key, value) => table.insert(key, value)?.map(|old| old.value()),
            Op::Remove(key) => table.remove(key)?.map(|old| old.value()),
            Op::Get(key) => table.get(key)?.map(|value| value.value()),
            Op::First => table.first()?.map(|(key, _)| key.value()),
            Op::Len => Some(table.len()?),
            Op::Reopen => None,
        };
        drop(table);
        transaction.commit()?;
        stream.answer(answer);
    }
    Ok(())
}

#[test]
fn study() {
    twincheck::suite("redb-len", ops::arbitrary::<Op>())
        .reference(|_| BTreeMap::new(), model)
        .candidate_loop("redb", database)
        .counter("bytes read", || BYTES_READ.load(Relaxed))
        .axis("rows", |n| (0..n as u64).map(|key| Op::Insert(key, key)))
        .contract(|step| if let Op::Reopen = step.op() { Cost::any() } else { Cost::log() })
        .check();
}
