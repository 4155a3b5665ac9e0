//! The schema and the settings of a case, and the rows that an append makes.

use crate::common::is_default;
use datafusion::arrow::array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::prelude::SessionConfig;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde::{Deserialize, Serialize};
use std::num::NonZeroU32;
use std::sync::Arc;
use twincheck_reference::scan::{Column, ROW_ID};

/// Ordinary names, awkward ones, and those of hidden columns here and in datafusion-ducklake.
const NAMES: [&str; 10] =
    ["a", "b", "c", "d", "Mixed Case", "x.\"y'", "_row_id", "_position", "_file", "__ducklake_row_pos"];
pub(super) const HIDDEN_NAMES: &[&str] = NAMES.split_at(6).1;

/// A column, named by what it holds so that ops fit any schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the two columns that every table has, and one of each type")]
#[non_exhaustive]
pub enum Col {
    Id,
    RowId,
    Int,
    Float,
    Text,
    Flag,
}

/// How the table of a case is laid out and read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// The columns after `id`: what each holds, its name, and whether it may be null.
    pub columns: Vec<(Col, String, bool)>,
    /// Rows in a batch.
    pub batch: NonZeroU32,
    /// Rows in a row group.
    pub row_group: NonZeroU32,
    /// DataFusion's target partitions.
    pub partitions: NonZeroU32,
    /// Whether the Parquet reader applies filters.
    pub pushdown: bool,
    /// The largest delete that is kept in the catalog.
    pub inline_deletes: u8,
    /// How many more of each row a bulk append has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub copies: u16,
    /// How many characters the usual texts have in common, at their start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared_text: u16,
}

pub(super) fn setups() -> impl Strategy<Value = Setup> {
    let kinds = prop_oneof![1 => 0..4usize, 3 => Just(4)];
    let kinds = kinds
        .prop_flat_map(|count| subsequence(vec![Col::Int, Col::Float, Col::Text, Col::Flag], count).prop_shuffle());
    let columns = (kinds, Just(NAMES.to_vec()).prop_shuffle(), [proptest::bool::weighted(0.75); 4]).prop_map(
        |(kinds, names, nullable)| {
            kinds
                .into_iter()
                .zip(names)
                .zip(nullable)
                .map(|((kind, name), nullable)| (kind, name.to_owned(), nullable))
                .collect()
        },
    );
    let among = |sizes: &'static [u32]| select(sizes).prop_map(|size| NonZeroU32::new(size).expect("not zero"));
    // Tiny batches and row groups bring out their edges, and leave no time for many rows.
    let sizes = prop_oneof![
        5 => (among(&[1, 2, 3, 5, 8, 8192]), among(&[2, 3, 4, 7, 8]), Just(0)),
        1 => (among(&[1000, 8192, 8192]), among(&[1500, 8192, 131_072]), Just(370)),
    ];
    let reading = (among(&[1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8]), any::<bool>());
    (columns, sizes, reading, select(&[0, 1, 3, 3]), select(&[0, 0, 0, 0, 40, 600])).prop_map(
        |(columns, (batch, row_group, copies), (partitions, pushdown), inline_deletes, shared_text)| Setup {
            columns,
            batch,
            row_group,
            partitions,
            pushdown,
            inline_deletes,
            copies,
            shared_text,
        },
    )
}

impl Setup {
    /// A session with this case's settings, in which even the smallest file is split.
    pub fn session(&self) -> SessionConfig {
        let mut config = SessionConfig::new()
            .with_batch_size(self.batch.get() as usize)
            .with_target_partitions(self.partitions.get() as usize)
            .with_repartition_file_min_size(0);
        config.options_mut().execution.parquet.pushdown_filters = self.pushdown;
        config
    }

    /// The table's own columns.
    pub fn schema(&self) -> SchemaRef {
        let field = |(kind, name, nullable)| {
            let of = match kind {
                Col::Id | Col::RowId | Col::Int => DataType::Int64,
                Col::Float => DataType::Float64,
                Col::Text => DataType::Utf8,
                Col::Flag => DataType::Boolean,
            };
            Field::new(name, of, nullable)
        };
        Schema::new(self.all_columns().into_iter().map(field).collect::<Vec<_>>()).into()
    }

    /// A shrunk or edited setup may repeat a name or a kind. The first one counts.
    fn all_columns(&self) -> Vec<(Col, &str, bool)> {
        let mut all = vec![(Col::Id, "id", false)];
        for (kind, name, nullable) in &self.columns {
            if *kind != Col::RowId && name != ROW_ID && !all.iter().any(|other| other.0 == *kind || other.1 == name) {
                all.push((*kind, name, *nullable));
            }
        }
        all
    }

    /// `None` if the schema has no such column.
    pub(super) fn column(&self, wanted: Col) -> Option<Column> {
        let data = self.all_columns().iter().position(|(kind, ..)| *kind == wanted).map(Column::Data);
        if wanted == Col::RowId { Some(Column::RowId) } else { data }
    }

    /// `text` as this case has it. The usual ones start with `t`, and have the shared characters next.
    pub(super) fn text(&self, text: &str) -> String {
        let lengthened = |rest| format!("t{}{rest}", "é".repeat(self.shared_text.into()));
        text.strip_prefix('t').map_or_else(|| text.to_owned(), lengthened)
    }

    pub(super) fn copies_of_a_row(&self, bulk: bool) -> u64 {
        if bulk { 1 + u64::from(self.copies) } else { 1 }
    }

    /// Rows whose values rise with their ids, so that pruning bites. Every `odd`th is null or special.
    pub(super) fn rows(&self, first_id: i64, count: u32, odd: u8, bulk: bool) -> RecordBatch {
        let each = self.copies_of_a_row(bulk) as i64;
        let ids = || (0..i64::from(count) * each).map(|row| first_id.saturating_add(row / each));
        let turn =
            |id: i64| (odd > 0 && id % i64::from(odd) == 0).then(|| (id / i64::from(odd)).rem_euclid(4) as usize);
        let array = |(kind, _, nullable): (Col, &str, bool)| -> ArrayRef {
            let cells = ids().map(|id| (!nullable || turn(id) != Some(1)).then(|| (id, turn(id))));
            match kind {
                Col::Id | Col::RowId => Arc::new(Int64Array::from_iter_values(ids())),
                Col::Int => {
                    Arc::new(Int64Array::from_iter(cells.map(|cell| {
                        cell.map(|(id, turn)| turn.map_or(id / 2, |turn| [0, -1, i64::MAX, i64::MIN][turn]))
                    })))
                }
                Col::Float => {
                    let special = [f64::NAN, f64::INFINITY, -f64::NAN, -0.0];
                    Arc::new(Float64Array::from_iter(
                        cells.map(|cell| cell.map(|(id, turn)| turn.map_or(id as f64 / 2.0, |turn| special[turn]))),
                    ))
                }
                Col::Text => {
                    let text = |(id, turn): (i64, Option<usize>)| {
                        turn.map_or(self.text(&format!("t{id:02}")), |turn| ["", "null", "it's_%", "é\0"][turn].into())
                    };
                    Arc::new(StringArray::from_iter(cells.map(|cell| cell.map(text))))
                }
                Col::Flag => Arc::new(BooleanArray::from_iter(cells.map(|cell| cell.map(|(id, _)| id / 5 % 2 == 0)))),
            }
        };
        RecordBatch::try_new(self.schema(), self.all_columns().into_iter().map(array).collect())
            .expect("made to fit the schema")
    }
}
