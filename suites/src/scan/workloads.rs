//! The scan that filtered every row.

use super::{Col, Op, Setup, Test};
use std::num::NonZeroU32;
use twincheck::Workload;
use twincheck_reference::scan::Comparison;

const ROWS: u32 = 5_000_000;
const QUERIES: usize = 8;

/// `SELECT rowid, id` in 8 partitions, with no row deleted or with every hundredth.
pub(super) fn scan(with_deletes: bool) -> Workload<Op, Setup> {
    let [batch, row_group, partitions] = [8192, 131_072, 8].map(|size| NonZeroU32::new(size).expect("not zero"));
    let setup = Setup {
        columns: vec![(Col::Float, "x".into(), false)],
        batch,
        row_group,
        partitions,
        pushdown: false,
        inline_deletes: 0,
        copies: 0,
        shared_text: 0,
    };
    // Every hundredth float is zero, infinite or NaN.
    let special = Test::Or(Test::Float(Comparison::Le, 0.0).into(), Test::Float(Comparison::Gt, 1e9).into());
    let load = [Op::Append { first_id: 0, rows: ROWS, odd: 100, bulk: false }]
        .into_iter()
        .chain(with_deletes.then_some(Op::Delete(Some(special))));
    let query =
        Op::Scan { columns: Some(vec![Col::RowId, Col::Id]), filter: None, ordered: false, limit: None, at: None };
    Workload::new(setup, load, vec![query; QUERIES]).rows(u64::from(ROWS) * QUERIES as u64)
}
