//! A table of Parquet files, in which each row has an id and deletes go by position.
//!
//! Row ids follow DuckLake's rules:
//!
//! - An append writes one file. A row's id is the file's first id plus its position in the file.
//! - An update or a compaction writes rows again with their ids embedded, so they keep them.
//! - An append and an update each advance the next id by the rows that they write. An update's share
//!   is never used. A delete and a compaction do not advance it.

mod condition;
mod naive;
mod query;

pub use naive::{FileLayout, NaiveTable};
pub use query::{Column, Comparison, Filter, Function, Query, Value};

use crate::Result;
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;

/// The name of the column of row ids: a nullable `Int64` after the table's own columns.
pub const ROW_ID: &str = "rowid";

/// Names a state of a table. The numbers mean nothing to another implementation.
pub type Snapshot = u64;

/// The calls of the table. Each is atomic, and one that fails changes nothing.
///
/// Columns are `Int64`, `Float64`, `Utf8` or `Boolean`.
#[expect(async_fn_in_trait, reason = "no caller needs its futures to be `Send`")]
pub trait Table {
    /// The latest snapshot.
    async fn snapshot(&mut self) -> Result<Snapshot>;

    /// Adds rows that have the table's schema.
    async fn append(&mut self, rows: RecordBatch) -> Result<()>;

    /// Deletes the rows that pass `filter`, and says how many there were.
    async fn delete(&mut self, filter: Option<&Filter>) -> Result<u64>;

    /// Sets the column with this index in the rows that pass `filter`, and says how many there were.
    async fn update(&mut self, filter: Option<&Filter>, column: usize, value: &Value) -> Result<u64>;

    /// Rewrites the live rows into one file. No answer changes.
    async fn compact(&mut self) -> Result<()>;

    /// `count(*)`, now or at a past snapshot.
    async fn count(&mut self, filter: Option<&Filter>, at: Option<Snapshot>) -> Result<u64>;

    /// The schema that a query promises, and its rows, now or at a past snapshot.
    async fn scan(&mut self, query: &Query, at: Option<Snapshot>) -> Result<(SchemaRef, Vec<RecordBatch>)>;
}
