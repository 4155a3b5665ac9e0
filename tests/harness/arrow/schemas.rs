use super::answers::{Order, Rows};
use super::arrow::array::RecordBatch;
use super::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use crate::toy::{assert_says, finds_first, passes};
use std::collections::HashMap;
use twincheck::{Suite, Waiver, ops};

fn entry(key: &str, value: &str) -> HashMap<String, String> {
    [(key.to_owned(), value.to_owned())].into()
}

fn id() -> Field {
    Field::new("id", DataType::Int64, false)
}

fn item() -> Field {
    Field::new("item", DataType::Utf8, true).with_metadata(entry("PARQUET:field_id", "3"))
}

/// With `item` three levels down.
fn nested(item: Field) -> Field {
    Field::new_struct("row", vec![Field::new_list("tags", item, true)], true)
}

fn schema(fields: &[Field]) -> SchemaRef {
    Schema::new(fields.to_vec()).with_metadata(entry("owner", "a")).into()
}

fn usual() -> SchemaRef {
    schema(&[id(), nested(item())])
}

fn difference(candidate: SchemaRef) -> String {
    Rows::new(usual(), Vec::new()).compare(&Rows::new(candidate, Vec::new()), Order::Same).unwrap_err()
}

#[test]
fn all_that_a_schema_says_counts_at_any_depth_and_with_no_row() {
    assert_eq!(Rows::new(usual(), Vec::new()), Rows::new(usual(), vec![RecordBatch::new_empty(usual())]));
    assert_eq!(Rows::from(RecordBatch::new_empty(usual())).schema(), &usual());
    let with_item = |item| schema(&[id(), nested(item)]);
    for (candidate, what, ours, theirs) in [
        (schema(&[nested(item()), id()]), "field `id`", "at position 1", "at position 2"),
        (schema(&[id()]), "field `row`", "present", "missing"),
        (schema(&[id(), id().with_name("more"), nested(item())]), "field `more`", "missing", "present"),
        (schema(&[id().with_name("ID"), nested(item())]), "name of field 1", "`id`", "`ID`"),
        (with_item(item().with_name("element")), "name of field 1", "`row.tags.item`", "`row.tags.element`"),
        (with_item(item().with_nullable(false)), "field `row.tags.item`", "nullable", "not nullable"),
        (with_item(item().with_data_type(DataType::Utf8View)), "type of the field `row.tags.item`", "Utf8", "Utf8View"),
        (
            with_item(item().with_metadata(entry("PARQUET:field_id", "4"))),
            "metadata `PARQUET:field_id` of the field `row.tags.item`",
            "\"3\"",
            "\"4\"",
        ),
        (Schema::new(usual().fields().clone()).into(), "metadata `owner` of the schema", "\"a\"", "missing"),
    ] {
        assert_says(
            difference(candidate),
            &format!("The {what} is {ours} in the reference, and {theirs} in the candidate."),
        );
    }
}

#[test]
fn a_dictionary_that_is_ordered_is_another_type() {
    let [plain, ordered] = [false, true].map(|is_ordered| {
        let field = Field::new_dictionary("d", DataType::Int8, DataType::Utf8, true).with_dict_is_ordered(is_ordered);
        Rows::new(schema(&[field]), Vec::new())
    });
    assert_says(plain.compare(&ordered, Order::Same).unwrap_err(), "and ordered Dictionary(Int8, Utf8) in");
}

#[test]
fn each_batch_is_held_to_the_schema() {
    let odd = || RecordBatch::new_empty(schema(&[id().with_nullable(true), nested(item())]));
    let rows = |batches: Vec<RecordBatch>| Rows::new(usual(), batches);
    let kept = rows(vec![RecordBatch::new_empty(usual())]);
    let broken = rows(vec![RecordBatch::new_empty(usual()), odd()]);
    assert_says(
        kept.compare(&broken, Order::Any).unwrap_err(),
        "The field `id` in one batch is not nullable in the ref",
    );
    assert_says(broken.compare(&kept, Order::Any).unwrap_err(), "The field `id` in one batch is nullable in the ref");
    assert_eq!(rows(vec![odd()]), rows(vec![odd(), odd()]));
}

fn waiving(waiver: Waiver, candidate: SchemaRef) -> Suite {
    let suite =
        twincheck::suite("schemas", ops::just(())).reference(|_| (), |(), ()| Some(Rows::new(usual(), Vec::new())));
    let name = format!("{waiver:?}");
    suite
        .candidate(&name, |_| (), move |(), ()| Some(Rows::new(candidate.clone(), Vec::new())))
        .waive(waiver)
        .ops(9)
        .build()
}

#[test]
fn a_waiver_allows_one_thing_and_no_other() {
    let with_item = |item| schema(&[id(), nested(item)]);
    let changes = [
        (Waiver::Metadata("PARQUET:field_id"), with_item(item().with_metadata(HashMap::new()))),
        (Waiver::Metadata("owner"), Schema::new(usual().fields().clone()).into()),
        (Waiver::ItemNames, with_item(item().with_name("element"))),
        (Waiver::Nullability, with_item(item().with_nullable(false))),
    ];
    for (waiver, _) in &changes {
        for (needed, candidate) in &changes {
            let suite = waiving(*waiver, candidate.clone());
            if waiver == needed { passes(suite) } else { drop(finds_first(suite)) }
        }
    }
    passes(waiving(Waiver::AllMetadata, changes[0].1.clone()));
    passes(waiving(Waiver::AllMetadata, changes[1].1.clone()));
    assert_says(finds_first(waiving(Waiver::AllMetadata, changes[2].1.clone())), "`row.tags.element`");
}
