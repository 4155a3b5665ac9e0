//! Each form in which a call may return batches.

use super::arrow::array::{ArrayRef, Int64Array, RecordBatch, RecordBatchIterator, RecordBatchReader};
use super::arrow::datatypes::{Field, Schema, SchemaRef};
use super::arrow::error::ArrowError;
use crate::toy::*;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use twincheck::{Cost, Kind, Order, Suite, Waiver, ops};

thread_local! {
    static LOSES_METADATA: Cell<bool> = const { Cell::new(false) };
}

/// The numbers from 0, in batches of `rows`.
struct Numbers {
    rows: usize,
    schema: SchemaRef,
}

impl Numbers {
    fn new(rows: usize, has_metadata: bool) -> Numbers {
        let metadata = has_metadata.then(|| ("PARQUET:field_id".to_owned(), "1".to_owned()));
        let field = Field::new("n", super::arrow::datatypes::DataType::Int64, false);
        Numbers {
            rows,
            schema: Schema::new(vec![field.with_metadata(std::collections::HashMap::from_iter(metadata))]).into(),
        }
    }

    fn reference() -> Numbers {
        Numbers::new(100, true)
    }

    fn candidate() -> Numbers {
        Numbers::new(2, !LOSES_METADATA.get())
    }

    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn batch(&self, count: u8) -> RecordBatch {
        let numbers: ArrayRef = Arc::new(Int64Array::from_iter_values(0..count.into()));
        RecordBatch::try_new(self.schema(), vec![numbers]).unwrap()
    }

    fn batches(&self, count: u8) -> Vec<RecordBatch> {
        let (all, count) = (self.batch(count), usize::from(count));
        (0..count).step_by(self.rows).map(|start| all.slice(start, self.rows.min(count - start))).collect()
    }

    fn reader(&self, count: u8) -> Box<dyn RecordBatchReader> {
        Box::new(RecordBatchIterator::new(self.batches(count).into_iter().map(Ok), self.schema()))
    }

    fn stream(&self, count: u8) -> Pin<Box<dyn BatchStream>> {
        Box::pin(Batches(self.schema(), self.batches(count).into_iter()))
    }
}

/// As any version of DataFusion has it.
trait BatchStream: futures_core::Stream<Item = Result<RecordBatch, ArrowError>> {
    fn schema(&self) -> SchemaRef;
}

struct Batches(SchemaRef, std::vec::IntoIter<RecordBatch>);

impl futures_core::Stream for Batches {
    type Item = Result<RecordBatch, ArrowError>;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        Poll::Ready(self.1.next().map(Ok))
    }
}

impl BatchStream for Batches {
    fn schema(&self) -> SchemaRef {
        self.0.clone()
    }
}

mod plain {
    use super::*;

    twincheck::calls! {
        pub suite forms { reference: Numbers::reference(), candidate: Numbers::candidate() }

        fn schema();
        fn batch(count: u8);
        fn batches(count: u8);
        fn reader(count: u8 in 0..1);
        fn with_schema(count: u8 in 0..1) { (it.schema(), it.batches(count)) }
        fn iterator(count: u8) { it.batches(count).into_iter() }
        fn maybe(count: u8) { (count > 3).then(|| it.batches(count)) }
        fn or_error(count: u8) { if count > 3 { Ok(it.batches(count)) } else { Err(count) } }
        fn named(count: u8) -> Result<Vec<RecordBatch>, u8> { Ok(it.batches(count)) }
        fn named_rows(count: u8) -> super::super::answers::Rows { it.reader(count) }
        fn in_two_forms(count: u8) { reference => it.batch(count), candidate => it.reader(count) }
        fn other(count: u8) { Arc::new(Numbers::reference()).schema().fields().len() + usize::from(count) }
    }
}

mod streams {
    use super::*;

    twincheck::calls! {
        pub suite streams { async reference: Numbers::reference(), async candidate: Numbers::candidate() }

        fn stream(count: u8);
        fn empty() { it.stream(0) }
        fn with_no_schema(count: u8) { Batches(it.schema(), it.batches(count).into_iter()) }
        fn batches(count: u8);
        fn other() { 7 }
    }
}

fn kinds_that_lose_metadata(suite: fn() -> Suite) -> String {
    passes(suite());
    LOSES_METADATA.set(true);
    let report = run_seed(&suite(), 1);
    let says =
        r#"The metadata `PARQUET:field_id` of the field `n` is "1" in the reference, and missing in the candidate."#;
    report.findings().iter().for_each(|finding| assert_says(finding.to_string().lines().next().unwrap(), says));
    Vec::from_iter(BTreeSet::from_iter(report.findings().iter().filter_map(|finding| finding.op_kind()))).join(" ")
}

#[test]
fn a_call_may_return_batches_in_any_form() {
    assert_eq!(
        kinds_that_lose_metadata(|| plain::forms().ops(1_000).build()),
        "Batch Batches InTwoForms Iterator Maybe Named NamedRows OrError Reader Schema WithSchema"
    );
}

#[test]
fn a_stream_is_read_to_its_end_and_asked_for_its_schema() {
    assert_eq!(kinds_that_lose_metadata(|| streams::streams().ops(500).build()), "Batches Empty Stream WithNoSchema");
}

#[test]
fn a_suite_that_is_built_by_hand_may_answer_with_batches() {
    let suite = || {
        let read = |numbers: &mut Numbers, count: &u8| numbers.batches(*count);
        let suite = twincheck::suite("by-hand", ops::arbitrary::<u8>()).reference(|_| Numbers::reference(), read);
        suite.candidate("small", |_| Numbers::candidate(), read).ops(200).build()
    };
    assert_eq!(kinds_that_lose_metadata(suite), "op");
}

#[test]
fn an_error_in_place_of_a_batch_is_a_finding() {
    twincheck::calls! {
        suite failing { reference: Numbers::reference(), candidate: Numbers::candidate() }
        fn read() {
            reference => it.batch(0),
            candidate => std::iter::once(Err::<RecordBatch, _>("torn page")),
        }
    }
    let finding = finds_first(failing().ops(10).build());
    assert_eq!(finding.kind(), Kind::Panic);
    ["torn page", "forms.rs:"].into_iter().for_each(|part| assert_says(&finding, part));
    assert!(!finding.to_string().contains("src/api"), "{finding}");
}

#[test]
fn the_order_of_rows_can_be_waived_for_a_suite_or_for_an_op() {
    twincheck::calls! {
        suite backwards { reference: Numbers::reference(), candidate: Numbers::candidate() }
        fn any(count: u8) { reference => it.batch(count), candidate => it.batches(count).into_iter().rev() }
        fn sorted(count: u8) { reference => it.batch(count), candidate => it.batches(count).into_iter().rev() }
    }
    passes(backwards().waive(Waiver::RowOrder).ops(200).build());
    let order = |op: &Op| if matches!(op, Op::Any { .. }) { Order::Any } else { Order::Same };
    let finding = finds(backwards().row_order(order).row_id("n").ops(200).build());
    assert_says(finding, "The answers to `Sorted` differ. The row with `n` 0 is at position 1 in the reference");
    // An exported test asserts the reference's text.
    let play = |op| backwards().waive(Waiver::RowOrder).play("candidate", (), vec![vec![op]]);
    assert!(play(Op::Any { count: 3 })[0].starts_with("3 rows (0) (1) (2) of (\"n\" Int64 not null {\"PARQUET"));
}

#[test]
fn the_rows_that_are_returned_explain_their_cost() {
    // Arrow's own `Debug` shows only the ends of a column.
    let suite = |returns_all: bool| {
        let apply = move |rows: &mut i64, is_read: &bool| {
            *rows += i64::from(!is_read);
            visit(if *is_read { *rows as u64 } else { 1 });
            let returned = if *is_read && returns_all { *rows } else { 0 };
            RecordBatch::try_from_iter([("n", Arc::new(Int64Array::from_iter_values(0..returned)) as _)]).unwrap()
        };
        let suite = twincheck::suite("sizes", ops::arbitrary::<bool>()).reference(|_| 0, apply);
        let suite = suite.candidate("c", |_| 0, apply).counter("visits", visits).contract(|_| Cost::log());
        suite.axis_up_to("rows", 1024, |n| vec![false; n]).ops(100).trials(1).build()
    };
    passes(suite(true));
    assert_eq!(finds(suite(false)).kind(), Kind::Growth);
}
