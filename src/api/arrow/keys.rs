//! Bytes that are equal for equal values, however a column is nested or encoded.

use super::arrow::array::{Array, ArrayRef, AsArray, RunArray};
use super::arrow::datatypes::{
    ArrowPrimitiveType, DataType, Float16Type, Float32Type, Float64Type, Int16Type, Int32Type, Int64Type,
    RunEndIndexType,
};
use super::arrow::row::{RowConverter, SortField};
use std::ops::Range;
use std::sync::Arc;

/// One key for each row, end to end.
pub(super) struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Keys {
    pub fn new() -> Keys {
        Keys { bytes: Vec::new(), ends: vec![0] }
    }

    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.ends[row]..self.ends[row + 1]]
    }

    pub fn all(&self) -> Vec<&[u8]> {
        (0..self.ends.len() - 1).map(|row| self.get(row)).collect()
    }

    /// Adds a key made of these, each with its length, so that no two lists give the same.
    pub fn push<'a>(&mut self, parts: impl IntoIterator<Item = &'a [u8]>) {
        for part in parts {
            self.bytes.extend((part.len() as u32).to_le_bytes().iter().chain(part));
        }
        self.ends.push(self.bytes.len());
    }

    /// A null has the empty key, and nothing else does.
    pub fn of(array: &ArrayRef) -> Keys {
        let nulls = array.logical_nulls();
        let mut keys = Keys::new();
        let mut fill = |parts: &dyn Fn(usize) -> Vec<(usize, Range<usize>)>, children: &[Keys]| {
            for row in 0..array.len() {
                if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                    keys.push([]);
                    continue;
                }
                let parts =
                    parts(row).into_iter().flat_map(|(child, rows)| rows.map(move |row| children[child].get(row)));
                keys.push(std::iter::once(&[][..]).chain(parts));
            }
        };
        macro_rules! spans {
            ($list:expr, $values:expr, |$list_:ident, $row:ident| $start:expr, $length:expr) => {{
                let $list_ = $list;
                fill(&|$row| vec![(0, $start as usize..($start + $length) as usize)], &[Keys::of($values)])
            }};
        }
        macro_rules! list {
            ($list:expr) => {
                spans!($list, $list.values(), |list, row| list.value_offsets()[row], list.value_length(row))
            };
        }
        macro_rules! view {
            ($list:expr) => {
                spans!($list, $list.values(), |list, row| list.value_offsets()[row], list.value_size(row))
            };
        }
        match array.data_type() {
            DataType::List(_) => list!(array.as_list::<i32>()),
            DataType::LargeList(_) => list!(array.as_list::<i64>()),
            DataType::ListView(_) => view!(array.as_list_view::<i32>()),
            DataType::LargeListView(_) => view!(array.as_list_view::<i64>()),
            DataType::FixedSizeList(_, length) => {
                let length = *length as usize;
                fill(
                    &|row| vec![(0, row * length..(row + 1) * length)],
                    &[Keys::of(array.as_fixed_size_list().values())],
                );
            }
            DataType::Map(..) => {
                let entries: ArrayRef = Arc::new(array.as_map().entries().clone());
                spans!(array.as_map(), &entries, |map, row| map.value_offsets()[row], map.value_length(row));
            }
            DataType::Struct(fields) => {
                let children: Vec<Keys> = array.as_struct().columns().iter().map(Keys::of).collect();
                fill(&|row| (0..fields.len()).map(|child| (child, row..row + 1)).collect(), &children);
            }
            DataType::Dictionary(..) => {
                let dictionary = array.as_any_dictionary();
                let indexes = if dictionary.values().is_empty() { Vec::new() } else { dictionary.normalized_keys() };
                fill(&|row| vec![(0, indexes[row]..indexes[row] + 1)], &[Keys::of(dictionary.values())]);
            }
            DataType::RunEndEncoded(..) => {
                let (indexes, values) = runs::<Int16Type>(array)
                    .or_else(|| runs::<Int32Type>(array))
                    .or_else(|| runs::<Int64Type>(array))
                    .expect("the ends of runs have one of these types");
                fill(&|row| vec![(0, indexes[row]..indexes[row] + 1)], &[Keys::of(values)]);
            }
            DataType::Union(..) => {
                let union = array.as_union();
                for row in 0..array.len() {
                    keys.push([&union.type_id(row).to_le_bytes(), Keys::of(&union.value(row)).get(0)]);
                }
            }
            plain => {
                let converter = RowConverter::new(vec![SortField::new(plain.clone())]);
                let rows = converter.and_then(|converter| converter.convert_columns(&[with_one_nan(array)]));
                for row in &rows.expect("Arrow's row format has every type that is not nested") {
                    keys.bytes.extend(row.as_ref());
                    keys.ends.push(keys.bytes.len());
                }
            }
        }
        keys
    }
}

/// For each row, the index of its value.
fn runs<End: RunEndIndexType>(array: &ArrayRef) -> Option<(Vec<usize>, &ArrayRef)> {
    let runs: &RunArray<End> = array.as_any().downcast_ref()?;
    Some(((0..runs.len()).map(|row| runs.get_physical_index(row)).collect(), runs.values()))
}

/// `array` with the sign and payload of each NaN removed.
fn with_one_nan(array: &ArrayRef) -> ArrayRef {
    type Half = <Float16Type as ArrowPrimitiveType>::Native;
    macro_rules! plain {
        ($type:ty, $nan:expr) => {
            Arc::new(array.as_primitive::<$type>().unary::<_, $type>(|x| if x.is_nan() { $nan } else { x }))
        };
    }
    match array.data_type() {
        DataType::Float16 => plain!(Float16Type, Half::NAN),
        DataType::Float32 => plain!(Float32Type, f32::NAN),
        DataType::Float64 => plain!(Float64Type, f64::NAN),
        _ => array.clone(),
    }
}
