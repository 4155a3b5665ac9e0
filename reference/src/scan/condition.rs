//! Whether a row passes a filter.

use super::{Column, Comparison, Filter, Value};

impl Column {
    /// The row id is the last of `cells`.
    pub(super) fn of(self, cells: &[Value]) -> &Value {
        &cells[if let Column::Data(index) = self { index } else { cells.len() - 1 }]
    }
}

impl Filter {
    /// `None` is SQL's unknown.
    pub(super) fn passes(&self, cells: &[Value]) -> Option<bool> {
        match self {
            Filter::IsNull(column) => Some(*column.of(cells) == Value::Null),
            Filter::Not(filter) => filter.passes(cells).map(|passes| !passes),
            Filter::And(left, right) => either(left.passes(cells), right.passes(cells), false),
            Filter::Or(left, right) => either(left.passes(cells), right.passes(cells), true),
            Filter::Compare(column, comparison, value) => compare(column.of(cells), *comparison, value),
            Filter::Through(function, column, comparison, number) => {
                compare(&function.of(column.of(cells)), *comparison, &function.of(&Value::Int(*number)))
            }
            Filter::Among(column, values) => {
                let equalities = values.iter().map(|value| compare(column.of(cells), Comparison::Eq, value));
                equalities.reduce(|any, one| either(any, one, true)).unwrap_or(Some(false))
            }
            Filter::Like(column, pattern) => match column.of(cells) {
                Value::Text(text) => Some(fits(text, pattern)),
                _ => None,
            },
            Filter::JustAbove(column, number) => match column.of(cells) {
                Value::Int(cell) => Some((1..=10).contains(&cell.wrapping_sub(*number))),
                _ => None,
            },
        }
    }

    /// Whether it divides by zero on this row. Beside another test, a query need not get as far as the division.
    pub(super) fn fails_on(&self, cells: &[Value]) -> bool {
        matches!(self, Filter::JustAbove(column, number) if *column.of(cells) == Value::Int(*number))
    }
}

fn either(left: Option<bool>, right: Option<bool>, decisive: bool) -> Option<bool> {
    if left == Some(decisive) || right == Some(decisive) { Some(decisive) } else { left.and(right) }
}

fn compare(cell: &Value, comparison: Comparison, value: &Value) -> Option<bool> {
    let order = match (cell, value) {
        (Value::Int(cell), Value::Int(value)) => cell.cmp(value),
        (Value::Float(cell), Value::Float(value)) => cell.partial_cmp(value).unwrap_or(cell.total_cmp(value)),
        (Value::Text(cell), Value::Text(value)) => cell.cmp(value),
        (Value::Flag(cell), Value::Flag(value)) => cell.cmp(value),
        _ => return None,
    };
    Some(match comparison {
        Comparison::Eq => order.is_eq(),
        Comparison::Ne => order.is_ne(),
        Comparison::Lt => order.is_lt(),
        Comparison::Le => order.is_le(),
        Comparison::Gt => order.is_gt(),
        Comparison::Ge => order.is_ge(),
    })
}

fn fits(text: &str, pattern: &str) -> bool {
    let Some(wild) = pattern.find(['%', '_', '\\']) else { return text == pattern };
    let (Some(text), rest) = (text.strip_prefix(&pattern[..wild]), &pattern[wild + 1..]) else { return false };
    let mut tails = text.char_indices().map(|(start, _)| &text[start..]).chain([""]);
    match (&pattern[wild..=wild], rest.split_at_checked(1)) {
        ("%", _) => tails.any(|tail| fits(tail, rest)),
        ("_", _) => tails.nth(1).is_some_and(|tail| fits(tail, rest)),
        (_, escaped) => {
            escaped.is_some_and(|(next, rest)| text.strip_prefix(next).is_some_and(|text| fits(text, rest)))
        }
    }
}
