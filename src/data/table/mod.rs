//! An Arrow answer as plain text, in which form it is the same for every version of Arrow and can go to another build.
#![cfg_attr(not(any(feature = "arrow-59", feature = "arrow-60")), allow(unused, reason = "nothing makes a table"))]

mod difference;
mod fields;
pub(crate) mod lens;
mod rows;
mod rules;
mod unequal;

pub(crate) use difference::Difference;
pub(crate) use fields::{Field, Schemas};
pub(crate) use rows::first_stray;
pub(crate) use rules::Rules;
pub use rules::{Order, Waiver};

use super::text::counted;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::hash::{Hash, Hasher};

/// It stands between the cells of a row. No cell holds it, since text is escaped.
pub(crate) const GAP: char = '\u{1f}';

/// Whatever its suite has waived is left out, so two tables that agree are as a rule equal.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Table {
    schemas: Schemas,
    rows: Vec<String>,
    /// The column of row IDs.
    row_id: Option<usize>,
    order: Order,
}

impl Table {
    pub fn new(schemas: Schemas, mut rows: Vec<String>, rules: &Rules) -> Table {
        let row_id = schemas.promised.children.iter().position(|field| rules.is_row_id(&field.name));
        if rules.order != Order::Same {
            // By length first, so that row 9 comes before row 10.
            rows.sort_by_cached_key(|row| {
                let id = row_id.and_then(|column| row.split(GAP).nth(column)).unwrap_or_default();
                (id.len(), id.to_owned(), row.len(), row.clone())
            });
        }
        Table { schemas, rows, row_id, order: rules.order }
    }

    /// With no row, a list of batches may or may not have a batch to tell its schema by.
    fn must_have_schema(&self) -> bool {
        self.schemas.is_declared || !self.rows.is_empty()
    }

    /// Whether its hash leaves out its schema or its rows.
    pub fn has_loose_hash(&self) -> bool {
        !self.must_have_schema() || matches!(self.order, Order::AnyOf(_))
    }

    /// Enough of its text to fill `width`, without the schema.
    pub fn start(&self, width: usize) -> String {
        self.with_rows(&self.rows[..width.min(self.rows.len())], " ")
    }

    fn with_rows(&self, rows: &[String], gap: &str) -> String {
        let mut text = counted(self.rows.len() as u64, "row");
        text.extend(rows.iter().map(|row| format!("{gap}({})", row.replace(GAP, ", "))));
        text
    }

    /// One for each row, and one more for each `long` bytes of a cell, which may hold a whole list.
    pub fn size(&self, long: u64) -> u64 {
        let of_row = |row: &String| 1 + row.split(GAP).map(|cell| cell.len() as u64 / long).sum::<u64>();
        self.rows.iter().map(of_row).sum()
    }
}

/// Of what every right answer has in common.
impl Hash for Table {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if self.must_have_schema() {
            (&self.schemas.promised, &self.schemas.of_odd_batches).hash(hasher);
        }
        match self.order {
            Order::AnyOf(_) => self.rows.len().hash(hasher),
            Order::Same | Order::Any => self.rows.hash(hasher),
        }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if f.alternate() { "\n" } else { " " };
        f.write_str(&self.with_rows(&self.rows, gap))?;
        write!(f, "{gap}of {}", self.schemas.promised)?;
        self.schemas.of_odd_batches.iter().try_for_each(|schema| write!(f, "{gap}with a batch of {schema}"))
    }
}
