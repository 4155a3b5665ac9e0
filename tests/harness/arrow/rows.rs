use super::answers::{Order, Rows};
use super::arrow::array::{ArrayRef, Float64Array, Int64Array, ListArray, RecordBatch};
use super::arrow::datatypes::{DataType, Field, Float32Type};
use crate::toy::assert_says;
use std::sync::Arc;

fn batch(rows: &[(i64, f64)]) -> RecordBatch {
    let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.0)));
    RecordBatch::try_from_iter([
        ("rowid", ids),
        ("x", Arc::new(Float64Array::from_iter_values(rows.iter().map(|row| row.1)))),
    ])
    .unwrap()
}

fn rows(batches: &[&[(i64, f64)]]) -> Rows {
    Rows::new(batch(&[]).schema(), batches.iter().map(|rows| batch(rows)).collect())
}

#[test]
fn batch_boundaries_and_the_kind_of_nan_do_not_count() {
    assert_eq!(rows(&[&[(0, f64::NAN), (1, 2.0)]]), rows(&[&[], &[(0, -f64::NAN)], &[(1, 2.0)]]));
    assert_ne!(rows(&[&[(0, 0.0)]]), rows(&[&[(0, -0.0)]]));
    let nested = |x: f32| {
        let list: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Float32Type, _, _>([Some([Some(x)])]));
        let batch = RecordBatch::try_from_iter([("list", list)]).unwrap();
        Rows::new(batch.schema(), vec![batch])
    };
    assert!(nested(f32::NAN) == nested(-f32::NAN) && nested(f32::NAN) != nested(1.0));
}

#[test]
fn each_order_allows_what_it_says_and_no_more() {
    let (a, b, c) = ((0, 1.0), (1, 2.0), (2, 3.0));
    let allows = |order, candidate: &[(i64, f64)]| rows(&[&[a, a, b]]).compare(&rows(&[candidate]), order).is_ok();
    assert!(allows(Order::Same, &[a, a, b]) && !allows(Order::Same, &[a, b, a]));
    assert!(allows(Order::Any, &[b, a, a]) && !allows(Order::Any, &[a, b, b]) && !allows(Order::Any, &[a, b]));
    assert!(allows(Order::AnyOf(2), &[b, a]) && allows(Order::AnyOf(9), &[b, a, a]) && allows(Order::AnyOf(0), &[]));
    for wrong in [&[a][..], &[b, b], &[a, c], &[a, a, b]] {
        assert!(!allows(Order::AnyOf(2), wrong), "{wrong:?}");
    }
}

fn says(reference: &[(i64, f64)], candidate: &[(i64, f64)], order: Order) -> String {
    rows(&[reference]).compare(&rows(&[candidate]), order).unwrap_err()
}

#[test]
fn a_row_is_shown_by_its_id_with_both_sides_among_its_neighbours() {
    let reference = Vec::from_iter((100..400).map(|id| (id, 1.0)));
    let mut candidate = reference.clone();
    candidate[200].1 = 2.5;
    let expected = "The `x` of the row with `rowid` 300 is 1.0 in the reference, and 2.5 in the candidate.
                       rowid   x
reference, 300 rows:   298     1.0
                       299     1.0
                       300     1.0   ←
                       301     1.0
                       302     1.0
candidate, 300 rows:   298     1.0
                       299     1.0
                       300     2.5   ←
                       301     1.0
                       302     1.0";
    assert_eq!(says(&reference, &candidate, Order::Same), expected);
    candidate.reverse();
    assert_eq!(says(&reference, &candidate, Order::Any), expected);
}

#[test]
fn the_first_difference_is_named_for_what_it_is() {
    let (a, b, c) = ((0, 1.0), (1, 2.0), (2, 3.0));
    for (candidate, order, expected) in [
        (&[a, c][..], Order::Same, "row with `rowid` 1 is present in the reference, and missing in"),
        (&[a, b, c, (3, 3.0)], Order::Any, "row with `rowid` 3 is missing in the reference, and present in"),
        (&[a, b, b, c], Order::Same, "row with `rowid` 1 is there once in the reference, and there 2 times in"),
        (&[a, c, b], Order::Same, "row with `rowid` 1 is at position 2 in the reference, and at position 3 in"),
        (&[(1, 1.0), (2, 2.0), (3, 3.0)], Order::Same, "`rowid` of the row (1.0) is 0 in the reference, and 1 in"),
        (&[a], Order::AnyOf(2), "number of rows to return is 2 in the reference, and 1 in"),
        (&[c, (1, 9.0)], Order::AnyOf(2), "`x` of the row with `rowid` 1 is 2.0 in the reference, and 9.0 in"),
    ] {
        assert_says(says(&[a, b, c], candidate, order), expected);
    }
}

#[test]
fn long_values_are_shown_where_they_differ_and_text_is_never_a_null() {
    let text = |value: Option<String>| column(super::arrow::array::StringArray::from(vec![value, None]));
    let [ours, theirs] = ['a', 'b'].map(|last| text(Some(format!("{}{last}", "x".repeat(500)))));
    let sentence = ours.compare(&theirs, Order::Same).unwrap_err().lines().next().unwrap().to_owned();
    assert!(sentence.starts_with("The `x` of the row at position 1 is …") && sentence.len() < 200, "{sentence}");
    ["xa\" in the reference", "xb\" in the candidate"].into_iter().for_each(|part| assert_says(&sentence, part));
    let null = text(None).compare(&text(Some("null".into())), Order::Same);
    assert_says(null.unwrap_err(), r#"is null in the reference, and "null" in"#);
}

#[test]
fn rows_with_no_column_are_counted() {
    let bare = |count| {
        let batch = batch(&vec![(0, 0.0); count]).project(&[]).unwrap();
        Rows::new(batch.schema(), vec![batch])
    };
    assert_eq!(bare(2), bare(2));
    assert_says(
        bare(2).compare(&bare(3), Order::Any).unwrap_err(),
        "number of rows to return is 2 in the reference, and 3 in",
    );
}

fn column(array: impl super::arrow::array::Array + 'static) -> Rows {
    let batch = RecordBatch::try_from_iter([("x", Arc::new(array) as _)]).unwrap();
    Rows::new(batch.schema(), vec![batch])
}

fn list(child: Field, texts: &[&str]) -> super::arrow::array::ListArray {
    let (ends, texts) = (
        super::arrow::buffer::OffsetBuffer::from_lengths([texts.len()]),
        super::arrow::array::StringArray::from(texts.to_vec()),
    );
    super::arrow::array::ListArray::new(child.into(), ends, Arc::new(texts), None)
}

#[test]
fn values_that_only_print_alike_differ() {
    let dictionary = |texts: &[&str]| {
        let lists = Arc::new(list(Field::new("item", DataType::Utf8, true), texts));
        column(super::arrow::array::DictionaryArray::new(super::arrow::array::Int32Array::from(vec![0]), lists))
    };
    assert_eq!(dictionary(&["a", "b"]), dictionary(&["a", "b"]));
    assert_ne!(dictionary(&["a, b"]), dictionary(&["a", "b"]));
}
