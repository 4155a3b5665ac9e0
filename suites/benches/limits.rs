//! The fast sides' peak memory, and SQLite's steps for a mark.
//!
//!     cargo bench --bench limits

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch};
use datafusion::prelude::{SessionConfig, SessionContext};
use futures::TryStreamExt;
use object_store::local::LocalFileSystem;
use std::path::Path;
use std::sync::Arc;
use twincheck::probe::{self, Probe};
use twincheck_optimized::{queue, scan, store};
use twincheck_reference::Fsync;
use twincheck_reference::queue::{Key, SyncQueue};
use twincheck_reference::store::{Name, Shelf, Store};

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    // Peak memory belongs to a process, so each reading gets one.
    match &arguments[1..] {
        [verb, dir] if verb == "stream" => runtime().block_on(stream(dir.as_ref())),
        [verb, path, budget] if verb == "list" => list(path.as_ref(), budget.parse().unwrap()),
        _ => {
            scans();
            store_memory();
            return steps_for_a_mark();
        }
    }
    let status = std::fs::read_to_string("/proc/self/status").expect("peak memory is read on Linux only");
    println!("{}", status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim());
}

fn peak_of(arguments: &[&std::ffi::OsStr]) -> String {
    let output = std::process::Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap()
}

fn session(dir: &Path) -> SessionContext {
    let table =
        scan::RowIdTable::open(dir, Arc::new(LocalFileSystem::new_with_prefix(dir).unwrap()), <_>::default()).unwrap();
    let session = SessionContext::new_with_config(SessionConfig::new().with_target_partitions(8));
    session.register_table("t", table.provider(table.snapshot().unwrap()).unwrap()).unwrap();
    session
}

async fn stream(dir: &Path) {
    let mut batches = session(dir).sql("SELECT rowid, id FROM t").await.unwrap().execute_stream().await.unwrap();
    while batches.try_next().await.unwrap().is_some() {}
}

fn scans() {
    let ids = |first: i64| {
        RecordBatch::try_from_iter([(
            "id",
            Arc::new(Int64Array::from_iter_values(first..first + 5_000_000)) as ArrayRef,
        )])
        .unwrap()
    };
    let (dir, runtime) = (tempfile::tempdir().unwrap(), runtime());
    let store = Arc::new(LocalFileSystem::new_with_prefix(&dir).unwrap());
    let mut table = scan::RowIdTable::create(dir.path(), store, &ids(0).schema(), <_>::default()).unwrap();
    runtime.block_on(table.append(&[ids(0)])).unwrap();
    let small = peak_of(&["stream".as_ref(), dir.path().as_ref()]);
    (1..10).for_each(|file| runtime.block_on(table.append(&[ids(file * 5_000_000)])).unwrap());
    println!(
        "scan: streaming peaks at {small} for 5 million rows, and {} for 50 million",
        peak_of(&["stream".as_ref(), dir.path().as_ref()])
    );
}

fn board() -> Shelf {
    Shelf { molecule: "board".into(), partition: None }
}

fn list(path: &Path, budget: usize) {
    let (mut store, mut cursor) =
        (store::AnchoredStore::open(path, store::Options::default().cache_bytes(budget)).unwrap(), None);
    for _ in 0..200 {
        cursor = store.list(&board(), cursor.as_ref(), 50).unwrap().pop().map(|(name, _)| name);
    }
}

fn store_memory() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("store");
    let records: Vec<_> =
        (0..400_000).map(|number| (Name(number, "card".into()), vec!["some-field-0".into(); 8])).collect();
    store::AnchoredStore::open(&path, store::Options::default().fsync(Fsync::Off))
        .unwrap()
        .put(&board(), &records)
        .unwrap();
    for mebibytes in [1, 8, 32] {
        let peak = peak_of(&["list".as_ref(), path.as_ref(), (mebibytes << 20).to_string().as_ref()]);
        println!("store: paging through 400,000 records with a cache of {mebibytes} MiB peaks at {peak}");
    }
}

fn steps_for_a_mark() {
    let mut sqlite = probe::sqlite();
    sqlite.start().unwrap();
    for entries in [100, 1_000_000] {
        let (dir, keys) = (
            tempfile::tempdir().unwrap(),
            Vec::from_iter((0..entries).map(|number| Key::Page(format!("page-{number}")))),
        );
        let mut queue =
            queue::IndexedQueue::open(&dir.path().join("queue"), queue::Options::default().fsync(Fsync::Off)).unwrap();
        queue.enqueue(&keys).unwrap();
        let (mut before, mut after) = ([0; 3], [0; 3]);
        sqlite.read(&mut before);
        assert_eq!(queue.mark(&keys[entries / 2]).unwrap(), 1);
        sqlite.read(&mut after);
        println!("queue: a mark among {entries} entries takes {} SQLite steps", after[1] - before[1]);
    }
}
