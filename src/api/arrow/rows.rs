//! The rows of a query, whatever batches they came in.

use super::arrow::array::{Array, ArrayRef, RecordBatch};
use super::arrow::compute::concat_batches;
use super::arrow::datatypes::{DataType, Schema, SchemaRef};
use super::arrow::util::display::{ArrayFormatter, FormatOptions};
use super::keys::Keys;
use super::schema;
use crate::data::table::{GAP, Order, Rules, Schemas, Table, first_stray, lens};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

/// A schema and its rows, as part of an answer of your own type. A call that returns batches needs no `Rows`.
///
/// `==` asks for all that the schema says, at any depth and in each batch, and for the same rows in the same order,
/// unless the suite [waives](crate::Builder::waive) something. How the rows are split into batches is no difference.
/// Every NaN equals every other, and `-0.0` is not `0.0`.
#[derive(Clone)]
pub struct Rows {
    schema: SchemaRef,
    /// The schema was given, and is not just the first batch's.
    is_declared: bool,
    batches: Vec<RecordBatch>,
    row_id: Option<String>,
}

impl Rows {
    /// The schema that a query promised, and the batches that it gave.
    pub fn new(schema: SchemaRef, batches: Vec<RecordBatch>) -> Rows {
        Rows { schema, is_declared: true, batches, row_id: None }
    }

    /// Names the column of row IDs, as [`Builder::row_id`](crate::Builder::row_id) does for a whole suite.
    #[must_use]
    pub fn with_row_id(self, column: &str) -> Rows {
        Rows { row_id: Some(column.to_owned()), ..self }
    }

    /// The schema that was promised, or else the first batch's. With neither it has no field.
    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// The batches, as they came.
    pub fn batches(&self) -> &[RecordBatch] {
        &self.batches
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// Compares a candidate's rows with these, the reference's, for a [rule of your own](crate::Builder::compare_by).
    ///
    /// # Errors
    /// The first difference, among its neighbours.
    pub fn compare(&self, candidate: &Rows, order: Order) -> Result<(), String> {
        const NAMES: [&str; 2] = ["reference", "candidate"];
        let rules = Rules { order, ..lens::rules() };
        if self.agrees(candidate, &rules) {
            return Ok(());
        }
        let difference = self.table(&rules).difference(&candidate.table(&rules), false);
        let lines = difference.map(|difference| [vec![difference.sentence(NAMES)], difference.lines(NAMES)].concat());
        Err(lines.unwrap_or_default().join("\n"))
    }

    /// It makes no text, so it is quick, and tells apart values that print alike.
    fn agrees(&self, candidate: &Rows, rules: &Rules) -> bool {
        if self.schemas(rules).difference(&candidate.schemas(rules)).is_some() {
            return false;
        }
        let [ours, theirs] = [self, candidate].map(Rows::joined);
        let wants_all = !matches!(rules.order, Order::AnyOf(_));
        (wants_all && are_the_same(&ours, &theirs))
            || first_stray([&keys(&ours).all(), &keys(&theirs).all()], rules.order).is_none()
    }

    /// In one batch if they fit, since Arrow's work for each batch is far more than for each row.
    fn joined(&self) -> Cow<'_, [RecordBatch]> {
        let is_plain = self.batches.len() > 1 && self.schemas_of_batches().len() == 1 && is_flat(&self.batches[0]);
        let joined = is_plain.then(|| concat_batches(self.batches[0].schema_ref(), &self.batches).ok()).flatten();
        joined.map_or(Cow::Borrowed(&self.batches), |batch| Cow::Owned(vec![batch]))
    }

    /// Without most of the repeats. Arrow's own `==` would leave out too many.
    fn schemas_of_batches(&self) -> Vec<&SchemaRef> {
        let mut schemas = Vec::from_iter(self.batches.iter().map(RecordBatch::schema_ref));
        schemas.dedup_by(|ours, theirs| {
            let mut fields = ours.fields().iter().zip(theirs.fields());
            Arc::ptr_eq(ours, theirs) || (ours == theirs && fields.all(|(ours, theirs)| Arc::ptr_eq(ours, theirs)))
        });
        schemas
    }

    fn schemas(&self, rules: &Rules) -> Schemas {
        let promised = schema::of(&self.schema, rules);
        let of_batches = BTreeSet::from_iter(self.schemas_of_batches().into_iter().map(|it| schema::of(it, rules)));
        let of_odd_batches = of_batches.into_iter().filter(|of_batch| *of_batch != promised).collect();
        Schemas { promised, is_declared: self.is_declared, has_batch: !self.batches.is_empty(), of_odd_batches }
    }

    fn table(&self, rules: &Rules) -> Table {
        let mut rows = Vec::with_capacity(self.count());
        for batch in self.joined().iter() {
            let start = rows.len();
            rows.resize(start + batch.num_rows(), String::new());
            for (column, array) in batch.columns().iter().enumerate() {
                if column > 0 {
                    rows[start..].iter_mut().for_each(|row| row.push(GAP));
                }
                add_cells(array, &mut rows[start..]);
            }
        }
        let row_id = self.row_id.clone().or_else(|| rules.row_id.clone());
        Table::new(self.schemas(rules), rows, &Rules { row_id, ..rules.clone() })
    }
}

impl From<RecordBatch> for Rows {
    fn from(batch: RecordBatch) -> Rows {
        Rows::new(batch.schema(), vec![batch])
    }
}

/// With no batch there is no schema, so only the lack of rows is compared. Use [`Rows::new`] if you have one.
impl FromIterator<RecordBatch> for Rows {
    fn from_iter<I: IntoIterator<Item = RecordBatch>>(batches: I) -> Rows {
        let batches = Vec::from_iter(batches);
        let schema = batches.first().map_or_else(|| Schema::empty().into(), RecordBatch::schema);
        Rows { is_declared: false, ..Rows::new(schema, batches) }
    }
}

impl PartialEq for Rows {
    fn eq(&self, other: &Rows) -> bool {
        self.agrees(other, &lens::rules())
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        lens::show(self.table(&lens::rules()), f)
    }
}

/// Arrow can join and compare any columns of such a batch.
fn is_flat(batch: &RecordBatch) -> bool {
    let is_encoded = |of: &DataType| matches!(of, DataType::Dictionary(..) | DataType::RunEndEncoded(..));
    batch.columns().iter().all(|column| !column.data_type().is_nested() && !is_encoded(column.data_type()))
}

/// A short cut for the usual answer. Arrow compares floats by their bits.
fn are_the_same(ours: &[RecordBatch], theirs: &[RecordBatch]) -> bool {
    let ([ours], [theirs]) = (ours, theirs) else { return false };
    is_flat(ours) && ours.num_rows() == theirs.num_rows() && ours.columns() == theirs.columns()
}

fn keys(batches: &[RecordBatch]) -> Keys {
    let mut keys = Keys::new();
    for batch in batches {
        let columns: Vec<Keys> = batch.columns().iter().map(Keys::of).collect();
        (0..batch.num_rows()).for_each(|row| keys.push(columns.iter().map(|column| column.get(row))));
    }
    keys
}

fn add_cells(array: &ArrayRef, rows: &mut [String]) {
    let options = FormatOptions::new().with_null("null").with_quoted_strings(true);
    let formatter = ArrayFormatter::try_new(array, &options).ok();
    for (index, row) in rows.iter_mut().enumerate() {
        // Arrow cannot write a date that is out of range, or a time in a zone that it does not know.
        let cell = formatter.as_ref().and_then(|formatter| formatter.value(index).try_to_string().ok());
        *row += &cell.unwrap_or_else(|| format!("{:?}", array.slice(index, 1)).replace('\n', ""));
    }
}
