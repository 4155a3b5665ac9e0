//! The table's ops. Nothing here knows an implementation.

use super::setup::{Col, Setup};
use crate::common::is_default;
use serde::{Deserialize, Serialize};
use twincheck::Pick;
use twincheck_reference::scan::{Column, Comparison, Filter, Function, NaiveTable, Query, Snapshot, Value};

/// A condition. One on a column that the schema lacks is about `id` instead.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "a comparison for each column, and SQL's operators")]
#[non_exhaustive]
pub enum Test {
    Id(Comparison, i64),
    RowId(Comparison, Pick<i64>),
    Int(Comparison, i64),
    Float(Comparison, f64),
    Text(Comparison, String),
    Flag(bool),
    IsNull(Col),
    Not(Box<Test>),
    And(Box<Test>, Box<Test>),
    Or(Box<Test>, Box<Test>),
    FloatNotIn([f64; 4]),
    /// It divides by zero on a deleted row, which no query may see.
    IdJustAboveDeleted(Pick<i64>),
    FloatIn(Vec<f64>),
    /// The list has so many ids, from the first one up and a step apart.
    IdIn {
        first: i64,
        step: u8,
        count: u16,
    },
    Like(String),
    /// A function of a column of integers, against the same function of a number.
    Through(Function, Col, Comparison, i64),
}

/// A call that may be refused.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Misuse {
    /// An append whose first column has another name.
    Misnamed,
    /// An append whose last id is null.
    AppendNullId,
    /// An update of every id to null.
    SetNullId,
    /// A delete whose filter divides by zero on a row with this id.
    DeleteDividing(i64),
    /// An update with such a filter.
    UpdateDividing(i64),
    /// A count at the next snapshot.
    ReadTheFuture,
}

/// A write of every row.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the calls of `Table` that read before they write")]
#[non_exhaustive]
pub enum Write {
    Delete,
    Update,
    Compact,
}

/// The columns to return, less those that the schema lacks. `None` is `*`.
type Columns = Option<Vec<Col>>;

/// One call on the table. `at` picks the snapshot after an earlier write.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants are the calls of `Table`")]
#[non_exhaustive]
pub enum Op {
    /// `rows` rows with ids from `first_id` up. Where `odd` divides the id, values are null or special.
    Append {
        first_id: i64,
        rows: u32,
        odd: u8,
        /// Whether each row comes with the setup's copies.
        #[serde(default, skip_serializing_if = "is_default")]
        bulk: bool,
    },
    Scan {
        columns: Columns,
        filter: Option<Test>,
        ordered: bool,
        limit: Option<u32>,
        at: Option<Pick>,
    },
    /// A point query by value.
    FindId(i64, Columns),
    /// The same with a further condition, which must not stop the pruning by value.
    FindIdAnd(i64, Test, Columns),
    /// A point query by row id.
    FindRowId(Pick<i64>, Columns),
    /// An unfiltered `LIMIT 1`.
    First(Columns),
    Count {
        filter: Option<Test>,
        at: Option<Pick>,
    },
    Delete(Option<Test>),
    /// Any id handed out so far, so perhaps a row that is deleted already.
    DeleteRowId(Pick<i64>),
    /// Sets the column of the value's type. A null goes in the first column that may hold one.
    Update {
        filter: Option<Test>,
        set: Value,
    },
    Compact,
    Reopen,
    /// Reopens with row groups that are so many times the setup's, and another limit on inline deletes.
    ReopenWith {
        row_group_times: u8,
        inline_deletes: u8,
    },
    /// Goes on through another handle on the same table.
    TakeTurns,
    /// Reads columns that may repeat, as a program can and SQL cannot.
    Project(Vec<Col>),
    Misuse(Misuse),
    /// Another handle appends while this write is under way, which must then be refused.
    AppendDuring(Write),
}

impl Test {
    pub(super) fn filter(&self, setup: &Setup) -> Filter {
        let on = |column: Col, filter: &dyn Fn(Column) -> Filter| {
            setup.column(column).map_or(Filter::IsNull(Column::Data(0)), filter)
        };
        let compare =
            |column, comparison, value: Value| on(column, &|column| Filter::Compare(column, comparison, value.clone()));
        // Where a test has nothing to ask about. A scan that returns no row checks little.
        let few = || compare(Col::Id, Comparison::Lt, Value::Int(4));
        let among = |column, values: Vec<Value>| {
            setup.column(column).filter(|_| !values.is_empty()).map_or_else(few, |column| Filter::Among(column, values))
        };
        match self {
            Test::Id(comparison, id) => compare(Col::Id, *comparison, Value::Int(*id)),
            Test::RowId(comparison, pick) => {
                compare(Col::RowId, *comparison, Value::Int(pick.get().copied().unwrap_or(0)))
            }
            Test::Int(comparison, number) => compare(Col::Int, *comparison, Value::Int(*number)),
            Test::Float(comparison, number) => compare(Col::Float, *comparison, Value::Float(*number)),
            Test::Text(comparison, text) => compare(Col::Text, *comparison, Value::Text(setup.text(text))),
            Test::Flag(flag) => compare(Col::Flag, Comparison::Eq, Value::Flag(*flag)),
            Test::FloatNotIn(values) => Test::Not(Test::FloatIn(values.into()).into()).filter(setup),
            Test::FloatIn(values) => among(Col::Float, values.iter().copied().map(Value::Float).collect()),
            Test::IdIn { first, step, count } => {
                let id = |number: u16| Value::Int(first.saturating_add(i64::from(number) * i64::from(*step)));
                among(Col::Id, (0..*count).map(id).collect())
            }
            Test::Like(pattern) => {
                setup.column(Col::Text).map_or_else(few, |column| Filter::Like(column, setup.text(pattern)))
            }
            Test::Through(function, column, comparison, number) => {
                let column = setup.column(*column).filter(|_| matches!(column, Col::Int | Col::RowId));
                Filter::Through(*function, column.unwrap_or(Column::Data(0)), *comparison, *number)
            }
            Test::IdJustAboveDeleted(pick) => pick.get().map_or_else(few, |id| Filter::JustAbove(Column::Data(0), *id)),
            Test::IsNull(column) => on(*column, &Filter::IsNull),
            Test::Not(test) => Filter::Not(test.filter(setup).into()),
            Test::And(left, right) => Filter::And(left.filter(setup).into(), right.filter(setup).into()),
            Test::Or(left, right) => Filter::Or(left.filter(setup).into(), right.filter(setup).into()),
        }
    }

    fn resolve(&mut self, table: &NaiveTable, at: Option<Snapshot>) {
        match self {
            Test::RowId(_, pick) => pick.resolve(0..table.next_row_id()),
            Test::IdJustAboveDeleted(pick) => pick.resolve(table.only_deleted(Column::Data(0), at)),
            Test::Not(test) => test.resolve(table, at),
            Test::And(left, right) | Test::Or(left, right) => {
                [left, right].into_iter().for_each(|test| test.resolve(table, at))
            }
            _ => {}
        }
    }
}

impl Op {
    /// `at` is the snapshot that it reads, if not the latest.
    pub(super) fn resolve(&mut self, table: &NaiveTable, at: Option<Snapshot>) {
        match self {
            Op::FindRowId(pick, _) | Op::DeleteRowId(pick) => pick.resolve(0..table.next_row_id()),
            Op::FindIdAnd(_, test, _) => test.resolve(table, at),
            Op::Scan { filter, .. } | Op::Count { filter, .. } | Op::Delete(filter) | Op::Update { filter, .. } => {
                filter.iter_mut().for_each(|test| test.resolve(table, at));
            }
            _ => {}
        }
    }

    /// The query of an op that returns rows.
    pub(super) fn query(&self, setup: &Setup) -> Option<Query> {
        let (wanted, test, ordered, limit) = match self {
            Op::Scan { columns, filter, ordered, limit, .. } => (columns, filter.clone(), *ordered, *limit),
            Op::FindId(id, columns) => (columns, Some(Test::Id(Comparison::Eq, *id)), false, None),
            Op::FindIdAnd(id, test, columns) => {
                (columns, Some(Test::And(Test::Id(Comparison::Eq, *id).into(), test.clone().into())), false, None)
            }
            Op::FindRowId(pick, columns) => (columns, Some(Test::RowId(Comparison::Eq, *pick)), false, None),
            Op::First(columns) => (columns, None, false, Some(1)),
            Op::Project(columns) => {
                let columns = columns.iter().filter_map(|column| setup.column(*column)).collect();
                return Some(Query { columns: Some(columns), ..Query::default() });
            }
            _ => return None,
        };
        let distinct = |wanted: &Vec<Col>| {
            let first_times = wanted.iter().enumerate().filter(|(index, column)| !wanted[..*index].contains(column));
            first_times.filter_map(|(_, column)| setup.column(*column)).collect()
        };
        let (filter, limit) = (test.map(|test| test.filter(setup)), limit.map(|limit| limit as usize));
        Some(Query { columns: wanted.as_ref().map(distinct), filter, ordered, limit })
    }

    /// Which rows it reads or changes.
    pub(super) fn filter(&self, setup: &Setup) -> Option<Filter> {
        match self {
            Op::Count { filter, .. } | Op::Delete(filter) | Op::Update { filter, .. } => {
                filter.as_ref().map(|test| test.filter(setup))
            }
            Op::DeleteRowId(pick) => Some(Test::RowId(Comparison::Eq, *pick).filter(setup)),
            Op::Misuse(Misuse::DeleteDividing(id) | Misuse::UpdateDividing(id)) => {
                Some(Filter::JustAbove(Column::Data(0), *id))
            }
            _ => self.query(setup)?.filter,
        }
    }

    pub(super) fn is_write(&self) -> bool {
        match self {
            Op::Misuse(misuse) => !matches!(misuse, Misuse::ReadTheFuture),
            _ => {
                matches!(
                    self,
                    Op::Append { .. }
                        | Op::AppendDuring(_)
                        | Op::Delete(_)
                        | Op::DeleteRowId(_)
                        | Op::Update { .. }
                        | Op::Compact
                )
            }
        }
    }

    pub(super) fn at(&self) -> Option<&Pick> {
        if let Op::Scan { at, .. } | Op::Count { at, .. } = self { at.as_ref() } else { None }
    }
}
