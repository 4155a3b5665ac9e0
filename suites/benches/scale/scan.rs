//! The table, which usually has 64 files of 100 rows.

use crate::measure::{State, in_turns, median, scattered, seconds, table};
use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use datafusion::prelude::{Expr, SessionConfig, SessionContext, col, lit};
use futures::TryStreamExt;
use object_store::local::LocalFileSystem;
use std::ops::Range;
use std::sync::{Arc, LazyLock};
use tokio::runtime::Runtime;
use twincheck_optimized::scan::{Options, RowIdTable};
use twincheck_reference::Fsync;

const USUAL: u32 = 64;
const FILE: u32 = 100;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

struct Subject {
    table: RowIdTable,
    session: SessionContext,
    rows: u32,
    dir: tempfile::TempDir,
}

fn batch(ids: Range<u32>, text: &str) -> RecordBatch {
    let texts = Arc::new(StringArray::from_iter_values(ids.clone().map(|_| text)));
    let ids = Arc::new(Int64Array::from_iter_values(ids.map(i64::from)));
    RecordBatch::try_from_iter([("id", ids as ArrayRef), ("text", texts)]).unwrap()
}

fn store(dir: &tempfile::TempDir) -> Arc<LocalFileSystem> {
    LocalFileSystem::new_with_prefix(dir).unwrap().into()
}

fn options() -> Options {
    Options::default().fsync(Fsync::Off)
}

fn timed<T, E: std::fmt::Debug>(call: impl Future<Output = Result<T, E>>) -> f64 {
    seconds(|| RUNTIME.block_on(call).unwrap())
}

impl Subject {
    fn with_files(files: u32, rows: u32) -> Subject {
        let (dir, session) = (
            tempfile::tempdir().unwrap(),
            SessionContext::new_with_config(SessionConfig::new().with_target_partitions(8)),
        );
        let mut table = RowIdTable::create(dir.path(), store(&dir), &batch(0..0, "").schema(), options()).unwrap();
        for file in 0..files {
            timed(table.append(&[batch(file * rows..(file + 1) * rows, "some text")]));
        }
        Subject { table, session, rows: files * rows, dir }
    }

    fn new(state: State) -> Subject {
        let mut it = Subject::with_files(USUAL * state.times(), FILE);
        for turn in (1_000..3_000).filter(|_| state == State::LongLife) {
            if turn % 10 == 0 {
                it.update(turn)
            } else {
                it.delete(turn)
            };
        }
        for id in (it.rows..it.rows + 12).filter(|_| state == State::LargeValues) {
            timed(it.table.append(&[batch(id..id + 1, &"x".repeat(16 << 20))]));
        }
        it
    }

    fn row(&self, turn: u32) -> Option<Expr> {
        Some(col("rowid").eq(lit(i64::from(scattered(turn, self.rows)))))
    }

    fn delete(&mut self, turn: u32) -> f64 {
        timed(self.table.delete(&self.session.state(), self.row(turn)))
    }

    fn update(&mut self, turn: u32) -> f64 {
        timed(self.table.update(&self.session.state(), self.row(turn), "text", &"new".into()))
    }

    /// From the table's latest snapshot, or so many before it, to the last batch.
    fn query(&self, back: u64, sql: &str) -> f64 {
        timed(async {
            self.session.deregister_table("t")?;
            self.session.register_table("t", self.table.provider(self.table.snapshot().unwrap() - back).unwrap())?;
            self.session.sql(sql).await?.execute_stream().await?.try_for_each(async |_| Ok(())).await
        })
    }

    fn find(&self, back: u64, column: &str, turn: u32) -> f64 {
        self.query(back, &format!("SELECT * FROM t WHERE {column} = {}", scattered(turn, self.rows)))
    }
}

pub fn run() {
    table(
        Subject::new,
        2,
        &[
            ("Point query by row id", |it, turn| it.find(0, "rowid", turn)),
            ("Point query by value", |it, turn| it.find(0, "id", turn)),
            ("Point query of the past", |it, turn| it.find(1, "rowid", turn)),
            ("The same, further back each time", |it, turn| it.find(2 + u64::from(turn), "rowid", turn)),
            ("`count(*)`", |it, _| it.query(0, "SELECT count(*) FROM t")),
            ("`LIMIT 1`", |it, _| it.query(0, "SELECT * FROM t LIMIT 1")),
            ("Full scan, for 100 rows", |it, _| it.query(0, "SELECT rowid, id FROM t") / f64::from(it.rows / FILE)),
            ("`open`", |it, _| seconds(|| RowIdTable::open(it.dir.path(), store(&it.dir), options()).unwrap())),
            ("`delete` of one", Subject::delete),
            ("`update` of one", |it, turn| it.update(turn + 100)),
            ("`append` of 100", |it, _| timed(it.table.append(&[batch(0..FILE, "some text")]))),
            ("`compact`, for 100 rows", |it, _| {
                timed(it.table.compact(&it.session.state())) / f64::from(it.rows / FILE)
            }),
        ],
    );
    for (files, rows) in [(1, 100_000), (USUAL, FILE)] {
        let mut it = Subject::with_files(files, rows);
        let times = Vec::from_iter((0..2_000).map(|turn| it.delete(turn)));
        let ratio = median(times[1_979..].into()) / median(times[..21].into());
        println!("The last of 2,000 single-row deletes, on {files} × {rows} rows: {ratio:.2}× the first");
    }
    let it = Subject::with_files(1, 5_000_000);
    timed(it.session.register_parquet("plain", format!("{}/", it.dir.path().display()), <_>::default()));
    let mut queries = ["SELECT rowid, id FROM t", "SELECT id FROM plain"];
    let streamed = in_turns(&mut queries, 3, |sql, _| it.query(0, sql));
    let collected = in_turns(&mut queries, 3, |sql, _| timed(async { it.session.sql(sql).await?.collect().await }));
    for (how, times) in [("streamed", streamed), ("collected", collected)] {
        println!("`rowid, id` of 5 million rows, {how}: {:.2}× DataFusion's own read of `id`", times[0] / times[1]);
    }
}
