//! All that Arrow's schema says, but for what the suite waives.

use super::arrow::datatypes::{self, DataType, FieldRef, Schema};
use crate::data::table::{Field, Rules, Waiver};
use std::collections::BTreeMap;

pub(super) fn of(schema: &Schema, rules: &Rules) -> Field {
    Field {
        metadata: metadata(schema.metadata().iter(), rules),
        children: schema.fields().iter().map(|column| field(column, rules)).collect(),
        ..Field::default()
    }
}

fn metadata<'a>(all: impl Iterator<Item = (&'a String, &'a String)>, rules: &Rules) -> BTreeMap<String, String> {
    all.filter(|(key, _)| !rules.waives_metadata(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn field(of: &datatypes::Field, rules: &Rules) -> Field {
    let (data_type, children) = taken_apart(of.data_type(), rules);
    Field {
        name: of.name().clone(),
        // Arrow's own `==` leaves this out.
        data_type: if of.dict_is_ordered() == Some(true) { format!("ordered {data_type}") } else { data_type },
        is_nullable: of.is_nullable() || rules.waives(Waiver::Nullability),
        metadata: metadata(of.metadata().iter(), rules),
        children,
    }
}

/// A type without its children, and those.
fn taken_apart(of: &DataType, rules: &Rules) -> (String, Vec<Field>) {
    let as_usual = |part: &mut Field, usual: &str| {
        if rules.waives(Waiver::ItemNames) {
            part.name = usual.to_owned();
        }
    };
    let part = |of: &FieldRef, usual: &str| {
        let mut part = field(of, rules);
        as_usual(&mut part, usual);
        part
    };
    let list = |name: &str, item: &FieldRef| (name.to_owned(), vec![part(item, "item")]);
    match of {
        DataType::List(item) => list("List", item),
        DataType::LargeList(item) => list("LargeList", item),
        DataType::ListView(item) => list("ListView", item),
        DataType::LargeListView(item) => list("LargeListView", item),
        DataType::FixedSizeList(item, length) => list(&format!("FixedSizeList({length})"), item),
        DataType::Struct(fields) => ("Struct".to_owned(), fields.iter().map(|child| field(child, rules)).collect()),
        DataType::Union(fields, mode) => {
            let (ids, children): (Vec<i8>, _) = fields.iter().map(|(id, child)| (id, field(child, rules))).unzip();
            (format!("Union({mode:?}, {ids:?})"), children)
        }
        DataType::Dictionary(key, value) => {
            let (value, children) = taken_apart(value, rules);
            (format!("Dictionary({key}, {value})"), children)
        }
        DataType::RunEndEncoded(ends, values) => {
            ("RunEndEncoded".to_owned(), vec![part(ends, "run_ends"), part(values, "values")])
        }
        DataType::Map(entries, is_sorted) => {
            let mut entries = part(entries, "entries");
            entries.children.iter_mut().zip(["key", "value"]).for_each(|(child, usual)| as_usual(child, usual));
            (if *is_sorted { "sorted Map" } else { "Map" }.to_owned(), vec![entries])
        }
        plain => (plain.to_string(), Vec::new()),
    }
}
