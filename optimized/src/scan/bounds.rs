//! What is known of a column's values without reading them.

use crate::unnamed::Result;
use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::datatypes::DataType;
use datafusion::functions_aggregate::min_max::{MaxAccumulator, MinAccumulator};
use datafusion::logical_expr::Accumulator;
use datafusion::parquet::file::metadata::ColumnChunkMetaData;
use datafusion::parquet::file::statistics::Statistics;
use datafusion::scalar::ScalarValue;
use std::ops::Range;

/// Bounds stay in memory for every file.
const LONGEST_TEXT: usize = 1024;

/// Of one column of a row group, a file or several files.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    /// No value is past these. Either is null if it is unknown, as with a NaN among the values.
    pub min: ScalarValue,
    pub max: ScalarValue,
    pub nulls: u64,
    /// The rows that are not null.
    pub values: u64,
}

impl Bounds {
    pub fn new(min: ScalarValue, max: ScalarValue, nulls: u64, rows: u64) -> Bounds {
        let (min, max) = (shortened(min, |start| Some(start.to_owned())), shortened(max, past));
        Bounds { min, max, nulls, values: rows.saturating_sub(nulls) }
    }

    pub fn of_row_ids(first: i64, positions: &Range<u32>) -> Bounds {
        let (min, max) = (first + i64::from(positions.start), first + i64::from(positions.end) - 1);
        Bounds::new(min.into(), max.into(), 0, positions.len() as u64)
    }

    /// Parquet leaves NaN out of these, though NaN passes `> 1`.
    pub fn of_chunk(chunk: &ColumnChunkMetaData) -> Option<Bounds> {
        let statistics = chunk.statistics()?;
        let text = |bytes: Option<&[u8]>| ScalarValue::from(bytes.and_then(|bytes| str::from_utf8(bytes).ok()));
        let (min, max) = match statistics {
            Statistics::Int64(ends) => (ends.min_opt().copied().into(), ends.max_opt().copied().into()),
            Statistics::Double(ends) => (ends.min_opt().copied().into(), ends.max_opt().copied().into()),
            Statistics::Boolean(ends) => (ends.min_opt().copied().into(), ends.max_opt().copied().into()),
            _ => (text(statistics.min_bytes_opt()), text(statistics.max_bytes_opt())),
        };
        Some(Bounds::new(min, max, statistics.null_count_opt()?, chunk.num_values() as u64))
    }

    pub fn has_nan(&self) -> bool {
        self.values > 0 && self.max == ScalarValue::Float64(None)
    }

    pub fn union(&self, other: &Bounds) -> Bounds {
        let (min, max) = match (self.values, other.values) {
            (_, 0) => (&self.min, &self.max),
            (0, _) => (&other.min, &other.max),
            // A null is less than any value.
            _ => (
                if self.min < other.min { &self.min } else { &other.min },
                if self.max.is_null() || (!other.max.is_null() && self.max > other.max) {
                    &self.max
                } else {
                    &other.max
                },
            ),
        };
        Bounds {
            min: min.clone(),
            max: max.clone(),
            nulls: self.nulls + other.nulls,
            values: self.values + other.values,
        }
    }
}

fn shortened(end: ScalarValue, replace: impl Fn(&str) -> Option<String>) -> ScalarValue {
    match &end {
        ScalarValue::Utf8(Some(text)) if text.len() > LONGEST_TEXT => {
            ScalarValue::Utf8(replace(&text[..text.floor_char_boundary(LONGEST_TEXT - char::MAX.len_utf8())]))
        }
        _ => end,
    }
}

/// A text that is greater than all which begin with `start`.
fn past(start: &str) -> Option<String> {
    let raised = |(index, last): (usize, char)| Some(format!("{}{}", &start[..index], (last..=char::MAX).nth(1)?));
    start.char_indices().rev().find_map(raised)
}

/// The bounds of a column while it is written.
pub(super) struct Observed {
    min: MinAccumulator,
    max: MaxAccumulator,
    nulls: u64,
}

impl Observed {
    pub fn new(of: &DataType) -> Result<Observed> {
        Ok(Observed { min: MinAccumulator::try_new(of)?, max: MaxAccumulator::try_new(of)?, nulls: 0 })
    }

    pub fn add(&mut self, array: &ArrayRef) -> Result<()> {
        self.nulls += array.null_count() as u64;
        self.min.update_batch(std::slice::from_ref(array))?;
        Ok(self.max.update_batch(std::slice::from_ref(array))?)
    }

    pub fn bounds(mut self, rows: u64) -> Result<Bounds> {
        let mut ends = [self.min.evaluate()?, self.max.evaluate()?];
        // Arrow puts a NaN past one end or the other, by its sign.
        if ends.iter().any(|end| matches!(end, ScalarValue::Float64(Some(float)) if float.is_nan())) {
            ends.fill(ScalarValue::Float64(None));
        }
        let [min, max] = ends;
        Ok(Bounds::new(min, max, self.nulls, rows))
    }
}
