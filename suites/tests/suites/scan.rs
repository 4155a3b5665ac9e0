//! The scan suite passes the right table, and catches wrong costs and wrong answers.

use crate::common::*;
use datafusion::arrow::array::{Int64Array, RecordBatch};
use datafusion::arrow::datatypes::{Schema, SchemaRef};
use std::sync::Arc;
use twincheck::{Cost, Env, Finding, Kind};
use twincheck_optimized::scan::Options;
use twincheck_reference::Result;
use twincheck_reference::scan::{Column, Comparison, Filter, Query, ROW_ID, Snapshot, Table, Value};
use twincheck_suites::scan::{self, Reopen, Setup, SqlTable, Subject};

const SLOW: [(&str, &[&str]); 3] = [
    ("always-mask", &["plan.masked_rows"]),
    ("eager-deletes", &["plan.delete_files_read", "objects.files", "alloc.calls"]),
    ("no-pruning", &["objects.files", "objects.row_groups", "alloc.calls"]),
];

#[test]
fn optimized_passes_and_the_generator_reaches_every_known_input() {
    let report = passes_and_reaches_everything(&scan::suite().build());
    assert!(reached(&report, "a scan that returns rows") * 2 > reached(&report, "a scan"), "{report}");
}

#[test]
fn each_slow_candidate_fails_its_witness_and_is_found_again() {
    let suite = scan::suite().build();
    for (candidate, counters) in SLOW {
        for finding in [witness(&suite, candidate), finding(&suite, search(2).ops(200).candidate(candidate))] {
            assert!(counters.contains(&finding.counter().unwrap()) && finding.ops().len() <= 4, "{finding}");
        }
    }
}

#[test]
fn a_file_that_its_bounds_rule_out_may_not_be_opened() {
    let finding = finding(&scan::suite().trials(0).build(), search(2).ops(200).candidate("no-pruning"));
    let is_opened = matches!(finding.counter(), Some("objects.files" | "objects.row_groups"));
    assert!(finding.kind() == Kind::Budget && is_opened, "{finding}");
}

#[test]
fn the_slow_candidates_give_right_answers() {
    let suite = scan::suite().contract(|_| Cost::any()).trials(0).build();
    let settings = SLOW.iter().fold(search(3).ops(250), |settings, (candidate, _)| settings.candidate(candidate));
    let report = suite.run(&settings).unwrap();
    assert!(report.passed(), "{report}");
}

#[derive(Clone, Copy, PartialEq)]
enum Bug {
    /// Within a batch, ids count the rows as they arrive, whatever was deleted between them.
    CountsArrivals,
    /// The row id loses its nullability when it is the only column.
    WrongNullability,
    /// After a compaction, a delete by row id takes the next row.
    DeletesNeighbour,
}

struct Buggy {
    table: SqlTable,
    bug: Bug,
    compacted: bool,
}

impl Table for Buggy {
    async fn snapshot(&mut self) -> Result<Snapshot> {
        self.table.snapshot().await
    }
    async fn append(&mut self, rows: RecordBatch) -> Result<()> {
        self.table.append(rows).await
    }
    async fn delete(&mut self, filter: Option<&Filter>) -> Result<u64> {
        if let Some(Filter::Compare(Column::RowId, Comparison::Eq, Value::Int(id))) = filter
            && (self.bug, self.compacted) == (Bug::DeletesNeighbour, true)
        {
            let neighbour = Filter::Compare(Column::RowId, Comparison::Eq, Value::Int(id - 1));
            // The count is right, so only a later read can tell.
            if self.count(filter, None).await? + self.count(Some(&neighbour), None).await? == 2 {
                return self.table.delete(Some(&neighbour)).await;
            }
        }
        self.table.delete(filter).await
    }
    async fn update(&mut self, filter: Option<&Filter>, column: usize, value: &Value) -> Result<u64> {
        self.table.update(filter, column, value).await
    }
    async fn compact(&mut self) -> Result<()> {
        self.compacted = true;
        self.table.compact().await
    }
    async fn count(&mut self, filter: Option<&Filter>, at: Option<Snapshot>) -> Result<u64> {
        self.table.count(filter, at).await
    }
    async fn scan(&mut self, query: &Query, at: Option<Snapshot>) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        let (mut schema, mut batches) = self.table.scan(query, at).await?;
        let Ok(row_id) = schema.index_of(ROW_ID) else { return Ok((schema, batches)) };
        if self.bug == Bug::WrongNullability && schema.fields().len() == 1 {
            schema = Schema::new(vec![schema.field(0).clone().with_nullable(false)]).into();
        }
        for batch in batches.iter_mut().filter(|batch| self.bug == Bug::CountsArrivals && batch.num_rows() > 0) {
            let mut columns = batch.columns().to_vec();
            let first = columns[row_id].as_any().downcast_ref::<Int64Array>().unwrap().value(0);
            columns[row_id] = Arc::new(Int64Array::from_iter_values((first..).take(batch.num_rows())));
            *batch = RecordBatch::try_new(schema.clone(), columns).unwrap();
        }
        Ok((schema, batches))
    }
}

impl Reopen for Buggy {
    async fn reopen(&mut self) -> Result<()> {
        self.table.reopen().await
    }
}

fn planted(bug: Bug) -> Finding {
    let open = async move |env: &Env<'_, Setup>| {
        let table = SqlTable::open(env.dir(), env.setup(), Options::default()).unwrap();
        Subject::new(Buggy { table, bug, compacted: false }, env.setup())
    };
    // The wrapper makes extra calls, and only its answers are of interest.
    let suite = scan::suite().candidate_async("buggy", open, Subject::apply).contract(|_| Cost::any());
    let finding = finding(&suite.build(), search(1).candidate("buggy"));
    assert!(finding.kind() == Kind::Mismatch && finding.ops().len() <= 4, "{finding}");
    finding
}

#[test]
fn row_ids_counted_by_arrival_are_found() {
    let finding = planted(Bug::CountsArrivals);
    assert!(finding.to_string().contains("The `rowid` of "), "{finding}");
}

#[test]
fn wrong_nullability_is_found() {
    let finding = planted(Bug::WrongNullability);
    assert!(
        finding.to_string().contains("The field `rowid` is nullable in the reference, and not nullable in"),
        "{finding}"
    );
}

#[test]
fn a_delete_on_the_wrong_row_is_found() {
    let finding = planted(Bug::DeletesNeighbour);
    let has = |kind: &str| finding.ops().iter().any(|op| op.starts_with(kind));
    assert!(has("Compact") && has("Delete"), "{finding}");
}
