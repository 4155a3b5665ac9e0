//! Applies ops to any implementation of the table.

use super::{Col, Op, Setup, Test};
use twincheck::Order;
use twincheck::arrow_59::Rows;
use twincheck_reference::Result;
use twincheck_reference::scan::{Column, Comparison, Snapshot, Table, Value};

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
    /// On an error. No op has a right to fail, and two sides that both did must not pass.
    pub async fn apply(&mut self, op: &Op) -> Answer {
        self.try_apply(op).await.unwrap_or_else(|error| panic!("{error}"))
    }

    async fn try_apply(&mut self, op: &Op) -> Result<Answer> {
        let (at, table, setup) = (self.snapshot_of(op), &mut self.table, &self.setup);
        if let Some(query) = op.query(setup) {
            let (schema, batches) = table.scan(&query, at).await?;
            return Ok(Answer::Rows(Rows::new(schema, batches)));
        }
        let filter = |test: &Option<Test>| test.as_ref().map(|test| test.filter(setup));
        let answer = match op {
            Op::Count { filter: test, .. } => return table.count(filter(test).as_ref(), at).await.map(Answer::Count),
            Op::Append { first_id, rows, odd } => {
                table.append(setup.rows(*first_id, *rows, *odd)).await.map(|()| Answer::Done)?
            }
            Op::Delete(test) => Answer::Count(table.delete(filter(test).as_ref()).await?),
            Op::DeleteRowId(pick) => {
                Answer::Count(table.delete(filter(&Some(Test::RowId(Comparison::Eq, *pick))).as_ref()).await?)
            }
            Op::Update { filter: test, set } => match target(setup, set) {
                Some(column) => Answer::Count(table.update(filter(test).as_ref(), column, set).await?),
                None => Answer::Done,
            },
            Op::Compact => table.compact().await.map(|()| Answer::Done)?,
            _ => return table.reopen().await.map(|()| Answer::Done),
        };
        self.snapshots.push(table.snapshot().await?);
        Ok(answer)
    }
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
