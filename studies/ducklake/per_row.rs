//! Work for each row, seen from outside: a bound on the crate's own blocks.

use crate::v9::Lake;
use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch};
use proptest::prelude::*;
use std::sync::Arc;
use twincheck::{Cost, Env, Suite, ops, probe};
use twincheck_reference::scan::{Query, Table};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
enum Op {
    Append(u32),
    /// `SELECT id, rowid`, answered by its number of rows.
    Scan,
}

fn ids(count: u32) -> RecordBatch {
    RecordBatch::try_from_iter([("id", Arc::new(Int64Array::from_iter_values(0..count.into())) as ArrayRef)]).unwrap()
}

async fn apply(lake: &mut Lake, op: &Op) -> usize {
    match op {
        Op::Append(count) => lake.append(ids(*count)).await.map(|()| 0).unwrap(),
        Op::Scan => lake.scan(&Query::default(), None).await.unwrap().1.iter().map(RecordBatch::num_rows).sum(),
    }
}

pub fn suite() -> Suite {
    let open = async |env: &Env<'_>| Lake::create(env.dir(), ids(0).schema(), Default::default(), 122_880).await;
    twincheck::suite("per-row", ops::proptest(prop_oneof![(0..50_000u32).prop_map(Op::Append), Just(Op::Scan)]))
        .reference(|_| 0, |rows, op| if let Op::Append(count) = op { (*rows += *count as usize, 0).1 } else { *rows })
        .candidate_async("0.9.0", open, apply)
        .probe(probe::blocks().of_crate("datafusion-ducklake"))
        // So much for the query and for each file, and a block for each row: less than any loop over rows takes.
        .contract(|step| match step.op() {
            Op::Scan => Cost::at_most((100_000 + 20_000 * step.history().count() + step.answer()) as u64)
                .on("blocks.datafusion-ducklake"),
            Op::Append(_) => Cost::any(),
        })
        .ops(100)
        .build()
}
