//! Files as a release wrote them still open, whole. Never edit those in tests/frozen: add a version.
//!
//! Each module has the calls that wrote its sample, which must also leave the same state today.

use std::path::Path;

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for file in from.read_dir().unwrap().map(Result::unwrap) {
        std::fs::write(to.join(file.file_name()), std::fs::read(file.path()).unwrap()).unwrap();
    }
}

/// A copy of a sample's folder, since opening a database may write to it.
fn thawed(sample: &str) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen").join(sample), dir.path());
    dir
}

/// A folder that `write` has filled. `FREEZE_IN=DIR` keeps a copy there, as the sample of a new version.
fn written(name: &str, write: impl FnOnce(&Path)) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path());
    std::env::var_os("FREEZE_IN").inspect(|kept| copy(dir.path(), &Path::new(kept).join(name)));
    dir
}

#[cfg(feature = "queue")]
mod queue {
    use super::*;
    use twincheck_optimized::queue::{IndexedQueue, Options};
    use twincheck_reference::queue::{Key, Lane, SyncQueue};

    fn keys() -> [Key; 4] {
        [
            Key::Field("it's".into(), "\0é".into()),
            Key::Field("b".into(), "".into()),
            Key::Page("c".into()),
            Key::Page("d".into()),
        ]
    }

    fn check(dir: &Path) {
        let mut queue = IndexedQueue::open(&dir.join("queue.db"), Options::default()).unwrap();
        let pending = [Lane::Metadata, Lane::Deletions].map(|lane| queue.dequeue(lane, 9).unwrap()).concat();
        let [first, _, third, fourth] = keys();
        assert_eq!(Vec::from_iter(pending.into_iter().map(|entry| (entry.id, entry.key))), [(1, first), (1, third)]);
        assert_eq!(queue.purge(Lane::Metadata).unwrap(), 1);
        assert_eq!(queue.enqueue(&[fourth]).unwrap(), [3], "the purged id stays used");
    }

    #[test]
    fn a_queue_of_version_1_opens() {
        let dir = written("queue", |dir| {
            let mut queue = IndexedQueue::open(&dir.join("queue.db"), Options::default()).unwrap();
            queue.enqueue(&keys()).unwrap();
            _ = (
                queue.mark(&keys()[1]).unwrap(),
                queue.mark(&keys()[3]).unwrap(),
                queue.purge(Lane::Deletions).unwrap(),
            );
        });
        check(thawed("1/queue").path());
        check(dir.path());
    }

    #[test]
    fn a_comparison_of_version_1_is_a_bar() {
        let dir = thawed("1/comparison");
        let against = |candidate| {
            let arguments = "compare queue --workload case.ron --pairs 6 --against comparison.json --candidate";
            crate::cli::twincheck(dir.path(), &Vec::from_iter(arguments.split(' ').chain([candidate]))).1
        };
        // Allocations and steps may move with a new SQLite or Rust, but not rows.
        assert!(against("load-all").contains("`sqlite.rows` got worse: 600, from 1."));
        let same = against("optimized");
        assert!(same.contains("CPU per row") && !same.contains("`sqlite.rows` got worse"), "{same}");
    }
}

#[cfg(feature = "store")]
mod store {
    use super::*;
    use twincheck_optimized::store::{AnchoredStore, Options};
    use twincheck_reference::store::{Address, Conflict, NaiveStore, Name, Shelf, Store};

    const GROUPS: std::num::NonZeroU16 = std::num::NonZeroU16::new(16).unwrap();

    fn records() -> impl Iterator<Item = Address> {
        let shelves = [None, Some("shared".into())].map(|partition| Shelf { molecule: "m/\0".into(), partition });
        shelves
            .into_iter()
            .flat_map(|shelf| (0..4).map(move |order| Address(shelf.clone(), Name(order, b"k\xff".into()))))
    }

    fn write(store: &mut dyn Store) {
        for record in records() {
            let Address(shelf, name) = &record;
            store.put(shelf, &[(name.clone(), vec![name.0.to_string().into(), "".into()])]).unwrap();
            match name.0 {
                0 => _ = store.append(&shelf.molecule, b"entry").unwrap(),
                1 => _ = store.raise(&Conflict { record, field: 1, origin: 7 }, b"theirs").unwrap(),
                2 => _ = store.delete(&record).unwrap(),
                _ => {}
            }
        }
    }

    fn read(store: &mut dyn Store) -> Vec<String> {
        let all = |record: Address| {
            let (page, log) =
                (store.list(&record.0, None, 9).unwrap(), store.read_log(&record.0.molecule, 0, 9).unwrap());
            format!("{:?}", (page, log, store.show(&record).unwrap(), store.scan(b"").unwrap()))
        };
        records().map(all).collect()
    }

    fn open(dir: &Path) -> AnchoredStore {
        AnchoredStore::open(&dir.join("store.db"), Options::default().groups(GROUPS)).unwrap()
    }

    /// Records, log entries and conflicts of each length at which values are kept in another way.
    fn write_long(store: &mut dyn Store) {
        write(store);
        for (record, length) in records().zip([492, 493, 501, 1_000, 4_100, 16_000, 0, 500]) {
            let value = Vec::from_iter((0..length).map(|index: u32| (index % 251) as u8));
            store.put(&record.0, &[(record.1.clone(), vec![value.clone().into(), "".into()])]).unwrap();
            store.append(&record.0.molecule, &value).unwrap();
            store.raise(&Conflict { record, field: 0, origin: 1 }, &value).unwrap();
        }
    }

    #[test]
    fn a_store_with_long_values_opens_in_each_version_and_takes_writes() {
        let dir = written("store-long", |dir| write_long(&mut open(dir)));
        for dir in [dir, thawed("1/store-long"), thawed("2/store-long")] {
            let mut naive = NaiveStore::new(GROUPS);
            write_long(&mut naive);
            assert!(read(&mut open(dir.path())) == read(&mut naive));
            let db = rusqlite::Connection::open(dir.path().join("store.db")).unwrap();
            let longest = db.query_row("SELECT max(length(value)) FROM rows", [], |row| row.get::<_, u32>(0));
            assert_eq!((longest, db.close().is_ok()), (Ok(500), true));
            write(&mut open(dir.path()));
            write(&mut naive);
            assert!(read(&mut open(dir.path())) == read(&mut naive));
        }
    }

    #[test]
    fn a_store_of_version_1_opens() {
        let (dir, mut naive) = (written("store", |dir| write(&mut open(dir))), NaiveStore::new(GROUPS));
        write(&mut naive);
        let expected = read(&mut naive);
        assert!(expected[1].contains("theirs"));
        assert_eq!(read(&mut open(thawed("1/store").path())), expected);
        assert_eq!(read(&mut open(dir.path())), expected);
    }
}

#[cfg(feature = "scan")]
mod scan {
    use super::*;
    use datafusion::arrow::array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
    use datafusion::arrow::util::display::array_value_to_string;
    use datafusion::prelude::*;
    use std::sync::Arc;
    use twincheck_optimized::scan::{Options, RowIdTable};

    fn store(dir: &Path) -> Arc<object_store::local::LocalFileSystem> {
        object_store::local::LocalFileSystem::new_with_prefix(dir).unwrap().into()
    }

    /// Appends, an inline delete, a delete file, an update and a compaction.
    async fn write(dir: &Path) {
        let rows = RecordBatch::try_from_iter([
            ("id", Arc::new(Int64Array::from_iter_values(0..5)) as ArrayRef),
            ("x", Arc::new(Float64Array::from(vec![Some(f64::NAN), Some(1.0), Some(2.0), Some(3.0), None]))),
            ("text", Arc::new(StringArray::from(vec!["it's", "b", "c", "d", "é"]))),
            ("flag", Arc::new(BooleanArray::from(vec![true, true, true, true, false]))),
        ])
        .unwrap();
        let (options, state) = (Options::default().row_group_rows(2).inline_deletes(1), SessionContext::new().state());
        let mut table = RowIdTable::create(dir, store(dir), &rows.schema(), options).unwrap();
        table.append(&[rows]).await.unwrap();
        table.delete(&state, Some(col("id").eq(lit(1)))).await.unwrap();
        table.delete(&state, Some(col("id").between(lit(2), lit(3)))).await.unwrap();
        table.update(&state, Some(col("id").eq(lit(4))), "text", &"new".into()).await.unwrap();
        table.compact(&state).await.unwrap();
    }

    async fn check(dir: &Path) {
        let (table, mut states) = (RowIdTable::open(dir, store(dir), Options::default()).unwrap(), Vec::new());
        for snapshot in 1..=table.snapshot().unwrap() {
            let rows = SessionContext::new().read_table(table.provider(snapshot).unwrap()).unwrap();
            let batches = rows.sort_by(vec![col("rowid")]).unwrap().collect().await.unwrap();
            let row = |batch: &RecordBatch, row| {
                Vec::from_iter(batch.columns().iter().map(|column| array_value_to_string(column, row).unwrap()))
                    .join(",")
            };
            states.push(Vec::from_iter(
                batches.iter().flat_map(|batch| (0..batch.num_rows()).map(|index| row(batch, index))),
            ));
        }
        let [a, b, c, d, e] =
            ["0,NaN,it's,true,0", "1,1.0,b,true,1", "2,2.0,c,true,2", "3,3.0,d,true,3", "4,,é,false,4"];
        let updated = vec![a, "4,,new,false,4"];
        assert_eq!(states, [vec![a, b, c, d, e], vec![a, c, d, e], vec![a, e], updated.clone(), updated]);
    }

    #[test]
    fn a_table_of_version_1_opens_at_every_snapshot() {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let dir = written("scan", |dir| runtime.block_on(write(dir)));
        runtime.block_on(check(thawed("1/scan").path()));
        runtime.block_on(check(dir.path()));
    }
}
