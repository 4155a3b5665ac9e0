//! What a suite says about how its Arrow answers are compared.

use serde::{Deserialize, Serialize};

/// Which rows a candidate must return, given the reference's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// The same rows in the same order.
    #[default]
    Same,
    /// The same rows, each as often, in any order.
    Any,
    /// Any so many of them, or all if there are fewer: a `LIMIT` with no order.
    /// The reference answers without the limit.
    AnyOf(usize),
}

/// One thing in which Arrow answers may differ, for [`Builder::waive`](crate::Builder::waive).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Waiver {
    /// The order of the rows.
    RowOrder,
    /// The metadata under this key, of the schema and of every field.
    Metadata(&'static str),
    /// All metadata.
    AllMetadata,
    /// Whether a field may be null.
    Nullability,
    /// The names that a writer gives to the parts of a list or a map, such as `item` or `element`.
    ItemNames,
}

/// For the answers to one op.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub waivers: Vec<Waiver>,
    pub row_id: Option<String>,
    pub order: Order,
}

impl Rules {
    pub fn waives(&self, waiver: Waiver) -> bool {
        self.waivers.contains(&waiver)
    }

    pub fn waives_metadata(&self, key: &str) -> bool {
        self.waives(Waiver::AllMetadata)
            || self.waivers.iter().any(|waiver| matches!(waiver, Waiver::Metadata(waived) if *waived == key))
    }

    /// It only chooses the words of a finding, so a guess is safe.
    pub fn is_row_id(&self, column: &str) -> bool {
        match &self.row_id {
            Some(name) => name == column,
            None => column.replace('_', "").eq_ignore_ascii_case("rowid"),
        }
    }
}
