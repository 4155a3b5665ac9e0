//! Catches work for each row from outside: no plan metric, only a bound on one crate's blocks.
//!
//!     cargo twincheck run --example blocks_per_row -- --candidate always-mask

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch};
use datafusion::prelude::SessionContext;
use proptest::prelude::*;
use std::sync::Arc;
use twincheck::{Cost, Env, ops, probe};
use twincheck_optimized::scan::{Options, RowIdTable};
use twincheck_reference::Fsync;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
enum Op {
    Append(u32),
    /// `SELECT rowid, id`, answered by its number of rows.
    Scan,
}

fn ids(count: u32) -> RecordBatch {
    RecordBatch::try_from_iter([("id", Arc::new(Int64Array::from_iter_values(0..count.into())) as ArrayRef)]).unwrap()
}

async fn apply(table: &mut RowIdTable, op: &Op) -> usize {
    if let Op::Append(count) = op {
        table.append(&[ids(*count)]).await.unwrap();
        return 0;
    }
    let session = SessionContext::new();
    session.register_table("t", table.provider(table.snapshot().unwrap()).unwrap()).unwrap();
    let batches = session.sql("SELECT rowid, id FROM t").await.unwrap().collect().await.unwrap();
    batches.iter().map(RecordBatch::num_rows).sum()
}

fn main() -> std::process::ExitCode {
    let open = |options: Options| {
        async move |env: &Env<'_>| {
            let store = object_store::local::LocalFileSystem::new_with_prefix(env.dir()).unwrap();
            RowIdTable::create(env.dir(), Arc::new(store), &ids(0).schema(), options.fsync(Fsync::Off)).unwrap()
        }
    };
    let suite = twincheck::suite(
        "blocks-per-row",
        ops::proptest(prop_oneof![(0..50_000u32).prop_map(Op::Append), Just(Op::Scan)]),
    )
    .reference(|_| 0, |rows, op| if let Op::Append(count) = op { (*rows += *count as usize, 0).1 } else { *rows })
    .candidate_async("optimized", open(Options::default()), apply)
    .candidate_async("always-mask", open(Options::default().masks_by_run(false)), apply)
    .by_name_only()
    .probe(probe::blocks().of_crate("twincheck-optimized"))
    // So much for the query and for each file, and a block for every ten rows: batches, and no loop over rows.
    .contract(|step| match step.op() {
        Op::Scan => Cost::at_most((2_000 * (1 + step.history().count()) + step.answer() / 10) as u64)
            .on("blocks.twincheck-optimized"),
        Op::Append(_) => Cost::any(),
    })
    .ops(100);
    twincheck::cli([suite.build()])
}
