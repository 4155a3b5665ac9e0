//! The optimized table in a plain session, and the probes that watch it.

use datafusion::arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch, StringArray};
use datafusion::arrow::datatypes::Int64Type;
use datafusion::physical_plan::{ExecutionPlan, collect, collect_partitioned};
use datafusion::prelude::*;
use futures::StreamExt;
use object_store::local::LocalFileSystem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use twincheck::probe::Probe;
use twincheck::probe::datafusion_55::PlanMetrics;
use twincheck::probe::object_store_0_13::Objects;
use twincheck_optimized::scan::{Options, RowIdTable};

fn ids(range: std::ops::Range<i64>) -> RecordBatch {
    RecordBatch::try_from_iter([("id", Arc::new(Int64Array::from_iter_values(range)) as ArrayRef)]).unwrap()
}

fn store(dir: &Path) -> Arc<LocalFileSystem> {
    Arc::new(LocalFileSystem::new_with_prefix(dir).unwrap())
}

/// One file of 100 rows in groups of 10, less ids 20 to 24.
async fn table(dir: &Path, objects: &Objects, options: Options) -> RowIdTable {
    let options = options.row_group_rows(10).inline_deletes(0);
    let mut table = RowIdTable::create(dir, objects.wrap(store(dir)), &ids(0..0).schema(), options).unwrap();
    table.append(&[ids(0..40), ids(0..0), ids(40..100)]).await.unwrap();
    assert_eq!(
        table.delete(&SessionContext::new().state(), Some(col("id").between(lit(20), lit(24)))).await.unwrap(),
        5
    );
    table
}

async fn plan(table: &RowIdTable, partitions: usize, sql: &str) -> datafusion::error::Result<Arc<dyn ExecutionPlan>> {
    let session = SessionContext::new_with_config(
        SessionConfig::new().with_target_partitions(partitions).with_repartition_file_min_size(0),
    );
    session.register_table("t", table.provider(table.snapshot().unwrap()).unwrap())?;
    session.sql(sql).await?.create_physical_plan().await
}

async fn run(plan: &Arc<dyn ExecutionPlan>) -> datafusion::error::Result<Vec<i64>> {
    let batches = collect(plan.clone(), Arc::default()).await?;
    Ok(batches.iter().flat_map(|batch| batch.column(0).as_primitive::<Int64Type>().values().to_vec()).collect())
}

fn totals<const N: usize>(probe: &mut impl Probe) -> [u64; N] {
    let mut totals = [0; N];
    probe.read(&mut totals);
    totals
}

fn file(dir: &Path, start: &str) -> PathBuf {
    let mut paths = std::fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths.find(|path| path.file_name().unwrap().to_string_lossy().starts_with(start)).unwrap()
}

#[tokio::test]
async fn the_fast_and_the_slow_path_differ_only_in_the_rows_masked() {
    let mut seen = Vec::new();
    for (by_run, masked) in [(true, 10), (false, 100)] {
        let (dir, mut metrics) = (tempfile::tempdir().unwrap(), PlanMetrics::new(["masked_rows"]));
        let table = table(dir.path(), &Objects::new(), Options::default().masks_by_run(by_run)).await;
        let scan = plan(&table, 1, "SELECT rowid, id FROM t").await.unwrap();
        assert_eq!(run(&scan).await.unwrap(), (0..20).chain(25..100).collect::<Vec<_>>());
        metrics.record(&*scan);
        assert_eq!(totals(&mut metrics), [masked]);
        assert!(plan(&table, 1, "SELECT _position FROM t").await.is_err());
        seen.push(format!("{:?}", scan.properties()));
    }
    assert_eq!(seen[0], seen[1]);
}

#[tokio::test]
async fn a_file_is_split_and_its_deletes_load_once() {
    let (dir, mut metrics) =
        (tempfile::tempdir().unwrap(), PlanMetrics::new(["files_with_deletes_opened", "delete_files_read"]));
    let scan =
        plan(&table(dir.path(), &Objects::new(), Options::default()).await, 5, "SELECT rowid FROM t").await.unwrap();
    let partitions = collect_partitioned(scan.clone(), Arc::default()).await.unwrap();
    let rows: Vec<usize> = partitions.iter().map(|batches| batches.iter().map(RecordBatch::num_rows).sum()).collect();
    metrics.record(&*scan);
    assert_eq!((rows, totals(&mut metrics)), (vec![20, 15, 20, 20, 20], [1, 1]));
}

#[tokio::test]
async fn a_partition_that_is_cancelled_leaves_its_half_read_footer_to_the_next() {
    let (dir, mut objects) = (tempfile::tempdir().unwrap(), Objects::new());
    let scan = plan(&table(dir.path(), &objects, Options::default()).await, 2, "SELECT rowid FROM t").await.unwrap();
    let ranges = objects.counters().iter().position(|name| name == "objects.ranges").unwrap();
    let before = totals::<7>(&mut objects)[ranges];
    let mut read = || totals::<7>(&mut objects)[ranges] - before;

    let mut cancelled = scan.execute(0, Arc::default()).unwrap();
    while read() == 0 {
        _ = futures::poll!(cancelled.next());
        tokio::task::yield_now().await;
    }
    drop(cancelled);
    let rest = scan.execute(1, Arc::default()).unwrap().map(|batch| batch.unwrap().num_rows());
    // The footer's length, the footer, and the delete file.
    assert_eq!((rest.collect::<Vec<_>>().await.iter().sum::<usize>(), read()), (50, 3));
}

#[tokio::test]
async fn the_probes_count_datafusion_s_own_parquet_scan() {
    let (dir, mut objects) = (tempfile::tempdir().unwrap(), Objects::new());
    table(dir.path(), &Objects::new(), Options::default()).await;
    let mut metrics = PlanMetrics::new(["row_groups_pruned_statistics.matched", "row_groups_pruned_statistics.pruned"]);
    let session = SessionContext::new_with_config(SessionConfig::new().with_target_partitions(1));
    session.register_object_store(
        datafusion::execution::object_store::ObjectStoreUrl::parse("lake://x").unwrap().as_ref(),
        objects.wrap(store(dir.path())),
    );
    let data = file(dir.path(), "data");
    session
        .register_parquet("t", format!("lake://x/{}", data.file_name().unwrap().display()), <_>::default())
        .await
        .unwrap();

    objects.before_op();
    let before = totals::<4>(&mut objects);
    let scan =
        session.sql("SELECT id FROM t WHERE id BETWEEN 38 AND 52").await.unwrap().create_physical_plan().await.unwrap();
    assert_eq!(collect(scan.clone(), session.task_ctx()).await.unwrap()[0].num_rows(), 15);
    metrics.record(&*scan);
    let after = totals::<4>(&mut objects);
    let [files, row_groups, requests, bytes] = std::array::from_fn(|counter| after[counter] - before[counter]);
    assert_eq!((files, row_groups, totals(&mut metrics)), (1, 3, [3, 7]));
    assert!(requests > 0 && (1..data.metadata().unwrap().len()).contains(&bytes), "{requests} {bytes}");
}

#[tokio::test]
async fn a_missing_or_truncated_file_is_an_error_that_names_it() {
    let dir = tempfile::tempdir().unwrap();
    drop(table(dir.path(), &Objects::new(), Options::default()).await);
    let scan = async || -> Result<_, Box<dyn std::error::Error>> {
        let table = RowIdTable::open(dir.path(), store(dir.path()), Options::default())?;
        Ok(run(&plan(&table, 1, "SELECT id FROM t").await?).await?)
    };
    for path in ["data", "deletes", "catalog"].map(|start| file(dir.path(), start)) {
        let whole = std::fs::read(&path).unwrap();
        for kept in [None, Some(0), Some(whole.len() / 2), Some(whole.len() - 1)] {
            kept.map_or_else(|| std::fs::remove_file(&path), |kept| std::fs::write(&path, &whole[..kept])).unwrap();
            let error = scan().await.expect_err("it was read").to_string();
            assert!(error.contains(path.to_str().unwrap()), "{kept:?}: {error}");
        }
        std::fs::write(&path, whole).unwrap();
    }
    assert_eq!(scan().await.unwrap().len(), 95);
}

#[tokio::test]
async fn a_refused_write_changes_nothing() {
    let (dir, state) = (tempfile::tempdir().unwrap(), SessionContext::new().state());
    let mut table = table(dir.path(), &Objects::new(), Options::default()).await;
    let misnamed = RecordBatch::try_from_iter([("other", ids(0..1).column(0).clone())]).unwrap();
    assert!(table.append(&[misnamed]).await.unwrap_err().to_string().contains("other"));
    assert!(table.delete(&state, Some(col("_position").eq(lit(0)))).await.is_err());
    assert!(table.update(&state, None, "id", &datafusion::scalar::ScalarValue::Null).await.is_err());
    assert!(RowIdTable::create(dir.path(), store(dir.path()), &ids(0..0).schema(), Options::default()).is_err());
    assert!(table.provider(3).is_err() && table.snapshot().unwrap() == 2);
}

#[tokio::test]
async fn text_that_could_overflow_a_batch_is_refused_before_anything_is_written() {
    // The batches share their one text.
    let texts = |length: usize, count: usize| {
        let column = Arc::new(StringArray::from(vec!["x".repeat(length)])) as ArrayRef;
        vec![RecordBatch::try_from_iter([("text", column)]).unwrap(); count]
    };
    let (dir, state) = (tempfile::tempdir().unwrap(), SessionContext::new().state());
    let mut table =
        RowIdTable::create(dir.path(), store(dir.path()), &texts(0, 1)[0].schema(), Options::default()).unwrap();
    table.append(&[texts(1, 8_191), texts(1 << 20, 1)].concat()).await.unwrap();
    let mut table = RowIdTable::open(dir.path(), store(dir.path()), Options::default()).unwrap();
    let refusals = [
        table.append(&texts(270_000, 8_192)).await.unwrap_err(),
        table.update(&state, None, "text", &"x".repeat(270_000).into()).await.unwrap_err(),
        // These would fit in an empty table.
        table.append(&texts((1 << 20) + (128 << 10) - 1, 1_024)).await.unwrap_err(),
    ];
    refusals.iter().for_each(|error| assert!(error.to_string().contains("1 GiB of text"), "{error}"));
    assert_eq!((table.snapshot().unwrap(), dir.path().read_dir().unwrap().count()), (1, 2));
    assert_eq!(pushed_down(&table, "SELECT rowid FROM t WHERE text > 'xx'").await, [8_191]);
}

#[tokio::test]
async fn a_program_that_seeds_its_randomness_overwrites_no_file() {
    let dir = tempfile::tempdir().unwrap();
    let options = Options::default().inline_deletes(0);
    let mut table = RowIdTable::create(dir.path(), store(dir.path()), &ids(0..0).schema(), options).unwrap();
    for rows in [1..4, 7..10] {
        fastrand::seed(7);
        table.append(&[ids(rows)]).await.unwrap();
    }
    for id in [3, 7] {
        fastrand::seed(7);
        table.delete(&SessionContext::new().state(), Some(col("id").eq(lit(id)))).await.unwrap();
    }
    assert_eq!(run(&plan(&table, 1, "SELECT id FROM t").await.unwrap()).await.unwrap(), [1, 2, 8, 9]);
}

/// The first column of what `sql` gives, with filters pushed into the reader.
async fn pushed_down(table: &RowIdTable, sql: &str) -> Vec<i64> {
    let config = SessionConfig::new().set_bool("datafusion.execution.parquet.pushdown_filters", true);
    let session = SessionContext::new_with_config(config);
    session.register_table("t", table.provider(table.snapshot().unwrap()).unwrap()).unwrap();
    run(&session.sql(sql).await.unwrap().create_physical_plan().await.unwrap()).await.unwrap()
}

#[tokio::test]
async fn a_filter_never_sees_a_deleted_row() {
    for by_run in [true, false] {
        let dir = tempfile::tempdir().unwrap();
        let table = table(dir.path(), &Objects::new(), Options::default().masks_by_run(by_run)).await;
        assert_eq!(pushed_down(&table, "SELECT rowid FROM t WHERE 10 / (id - 22) > 1").await, [25, 26, 27]);
    }
}

#[tokio::test]
async fn a_list_with_a_zero_gives_the_same_with_pruning_and_without() {
    let zeros = Arc::new(datafusion::arrow::array::Float64Array::from(vec![-0.0]));
    let zeros = [RecordBatch::try_from_iter([("x", zeros as ArrayRef)]).unwrap()];
    for condition in
        ["x NOT IN (0.0, 1.0, 2.0, 3.0)", "NOT (x IN (0.0, 1.0, 2.0, 3.0) OR x > 9)", "x NOT IN (0.0, 1.0)"]
    {
        let mut answers = Vec::new();
        for pruning in [true, false] {
            let (dir, options) = (tempfile::tempdir().unwrap(), Options::default().pruning(pruning));
            let mut table = RowIdTable::create(dir.path(), store(dir.path()), &zeros[0].schema(), options).unwrap();
            table.append(&zeros).await.unwrap();
            answers.push(pushed_down(&table, &format!("SELECT rowid FROM t WHERE {condition}")).await);
        }
        assert_eq!(answers[0], answers[1], "{condition}");
    }
}

#[tokio::test]
async fn a_ratio_among_the_plan_s_metrics_has_two_parts() {
    let (dir, mut metrics) =
        (tempfile::tempdir().unwrap(), PlanMetrics::new(["selectivity.part", "selectivity.total"]));
    let table = table(dir.path(), &Objects::new(), Options::default()).await;
    let scan = plan(&table, 1, "SELECT id FROM t WHERE id % 50 = 0").await.unwrap();
    run(&scan).await.unwrap();
    metrics.record(&*scan);
    assert_eq!(totals(&mut metrics), [2, 95]);
}

#[tokio::test]
async fn every_call_on_an_object_store_is_counted() {
    use futures::TryStreamExt;
    use object_store::{ObjectStore, ObjectStoreExt, path::Path};
    let mut objects = Objects::new();
    let (store, names) = (objects.wrap(Arc::new(object_store::memory::InMemory::new())), objects.counters());
    let mut before = [0; 7];
    let mut gained = || {
        let now = totals::<7>(&mut objects);
        let changed = (0..7).filter(|&at| now[at] != before[at] && !["objects.files"].contains(&&*names[at]));
        let gains =
            Vec::from_iter(changed.map(|at| format!("{} {}", &names[at]["objects.".len()..], now[at] - before[at])));
        before = now;
        gains.join(", ")
    };
    for number in 0..50 {
        store.put(&Path::from(number.to_string()), "abcdef".into()).await.unwrap();
    }
    assert_eq!(gained(), "requests 50, written_bytes 300");
    store.list(None).try_collect::<Vec<_>>().await.unwrap();
    store.list_with_delimiter(None).await.unwrap();
    assert_eq!(gained(), "requests 2, listed 100");
    store.get_ranges(&"7".into(), &[0..1, 2..4, 5..6]).await.unwrap();
    assert!(gained().contains("ranges 3"));
    store.delete(&"7".into()).await.unwrap();
    assert_eq!(gained(), "requests 1");
    let mut upload = store.put_multipart(&"large".into()).await.unwrap();
    upload.put_part("abc".into()).await.unwrap();
    upload.complete().await.unwrap();
    assert_eq!(gained(), "requests 3, written_bytes 3");
}
