//! Applies ops to any implementation of the table.

use super::{Col, Misuse, Op, Setup, Write};
use crate::common::failed;
use datafusion::arrow::array::{Int64Array, RecordBatch};
use std::sync::Arc;
use twincheck::Order;
use twincheck::arrow_59::Rows;
use twincheck_reference::Result;
use twincheck_reference::scan::{Column, Snapshot, Table, Value};

/// What an op on the table returns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// The op has nothing to say.
    Done,
    /// The rows counted, deleted or updated.
    Count(u64),
    /// The rows of a query.
    Rows(Rows),
    /// The op gave an error, and must have changed nothing.
    Failed,
}

impl Op {
    pub(super) fn row_order(&self) -> Order {
        match self {
            Op::Scan { ordered: true, .. } => Order::Same,
            Op::Scan { limit: Some(limit), .. } => Order::AnyOf(*limit as usize),
            Op::First(_) => Order::AnyOf(1),
            _ => Order::Any,
        }
    }
}

/// A table that can close and open itself.
#[expect(async_fn_in_trait, reason = "no caller needs its future to be `Send`")]
pub trait Reopen: Table {
    /// Forgets all that is not in the table's files.
    async fn reopen(&mut self) -> Result<()>;

    /// The same, and from then on writes by the row groups and inline deletes of `setup`, if it has such options.
    async fn reopen_with(&mut self, _setup: &Setup) -> Result<()> {
        self.reopen().await
    }

    /// Appends through another handle, if it can have two, once `write` has read the table. Says whether that was made too.
    async fn append_during(&mut self, _write: Write, rows: RecordBatch) -> Result<bool> {
        self.append(rows).await.map(|()| false)
    }

    /// Changes to another handle on the same files, if it can have two.
    async fn take_turns(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A table, with the snapshots that picks can point at.
pub struct Subject<T> {
    pub(super) table: T,
    setup: Setup,
    /// The snapshot after each write, whether or not it changed anything.
    snapshots: Vec<Snapshot>,
}

impl<T: Reopen> Subject<T> {
    /// `table` is empty, and has the schema of `setup`.
    pub fn new(table: T, setup: &Setup) -> Self {
        Subject { table, setup: setup.clone(), snapshots: Vec::new() }
    }

    /// `table` may have a past, whose snapshots are numbered from 1.
    pub(super) async fn resumed(mut table: T, setup: &Setup) -> Self {
        let latest = table.snapshot().await.unwrap_or_else(|error| panic!("{error}"));
        Subject { snapshots: (1..=latest).collect(), ..Subject::new(table, setup) }
    }

    /// That is what a subject knows that has been [resumed](Subject::resumed).
    pub(super) fn keep_one_of_each_snapshot(&mut self) {
        self.snapshots = (1..=self.snapshots.last().copied().unwrap_or(0)).collect();
    }

    pub(super) fn snapshot_of(&self, op: &Op) -> Option<Snapshot> {
        op.at()?.among(&self.snapshots).copied()
    }

    /// Applies one op.
    ///
    /// # Panics
    /// If the table cannot say which snapshot a write has left, since no later op could name it.
    pub async fn apply(&mut self, op: &Op) -> Answer {
        let answer = self.try_apply(op).await.unwrap_or_else(failed(Answer::Failed));
        if op.is_write() {
            let latest = self.table.snapshot().await.unwrap_or_else(|error| panic!("{error}"));
            // A commit may be made although its sync fails.
            let is_made = answer != Answer::Failed || self.snapshots.last().is_some_and(|last| *last != latest);
            self.snapshots.extend(is_made.then_some(latest));
        }
        answer
    }

    async fn try_apply(&mut self, op: &Op) -> Result<Answer> {
        let (at, table, setup) = (self.snapshot_of(op), &mut self.table, &self.setup);
        if let Some(query) = op.query(setup) {
            let (schema, batches) = table.scan(&query, at).await?;
            return Ok(Answer::Rows(Rows::new(schema, batches)));
        }
        let filter = op.filter(setup);
        let filter = filter.as_ref();
        match op {
            Op::Count { .. } => return table.count(filter, at).await.map(Answer::Count),
            Op::Misuse(Misuse::ReadTheFuture) => {
                let next = table.snapshot().await? + 1;
                return table.count(None, Some(next)).await.map(Answer::Count);
            }
            Op::Delete(_) | Op::DeleteRowId(_) | Op::Misuse(Misuse::DeleteDividing(_)) => {
                return table.delete(filter).await.map(Answer::Count);
            }
            Op::Update { set, .. } => {
                if let Some(column) = target(setup, set) {
                    return table.update(filter, column, set).await.map(Answer::Count);
                }
            }
            Op::Misuse(Misuse::UpdateDividing(_)) => {
                return table.update(filter, 0, &Value::Int(0)).await.map(Answer::Count);
            }
            Op::Misuse(Misuse::SetNullId) => return table.update(None, 0, &Value::Null).await.map(Answer::Count),
            Op::Append { first_id, rows, odd, bulk } => table.append(setup.rows(*first_id, *rows, *odd, *bulk)).await?,
            Op::Misuse(Misuse::Misnamed) => table.append(with_ids(setup, "ID", Some(8))).await?,
            Op::Misuse(Misuse::AppendNullId) => table.append(with_ids(setup, "id", None)).await?,
            Op::AppendDuring(write) => {
                return Ok(Answer::Count(table.append_during(*write, setup.rows(2, 3, 0, false)).await?.into()));
            }
            Op::Compact => table.compact().await?,
            Op::TakeTurns => table.take_turns().await?,
            Op::ReopenWith { row_group_times, inline_deletes } => {
                let row_group = setup.row_group.get().saturating_mul((*row_group_times).into());
                let row_group = row_group.try_into().unwrap_or(setup.row_group);
                table.reopen_with(&Setup { row_group, inline_deletes: *inline_deletes, ..setup.clone() }).await?;
            }
            _ => table.reopen().await?,
        }
        Ok(Answer::Done)
    }
}

/// Nine rows, whose first column has this name and this last value.
fn with_ids(setup: &Setup, name: &str, last: Option<i64>) -> RecordBatch {
    let (schema, mut columns, _) = setup.rows(0, 9, 0, false).into_parts();
    columns[0] = Arc::new(Int64Array::from_iter((0..8).map(Some).chain([last])));
    let names = [name].into_iter().chain(schema.fields()[1..].iter().map(|field| field.name().as_str()));
    RecordBatch::try_from_iter(names.zip(columns)).expect("the columns have one length")
}

/// The column that an update sets to `value`.
fn target(setup: &Setup, value: &Value) -> Option<usize> {
    let kind = match value {
        Value::Null => return setup.schema().fields().iter().position(|field| field.is_nullable()),
        Value::Int(_) => Col::Int,
        Value::Float(_) => Col::Float,
        Value::Text(_) => Col::Text,
        Value::Flag(_) => Col::Flag,
    };
    if let Some(Column::Data(index)) = setup.column(kind) { Some(index) } else { None }
}
