//! Arrow answers against a base, which is this program with a variable set. Building Arrow for a real one takes minutes.

use crate::toy::*;
use arrow_59::array::{Int64Array, RecordBatch};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use twincheck::Order;

fn scan(count: u8, limit: usize) -> Vec<RecordBatch> {
    let change = std::env::var("CHANGE").unwrap();
    let mut ids = Vec::from_iter((0..i64::from(count)).filter(|id| change != "loses" || *id != 3));
    if change == "reorders" {
        ids.reverse();
    }
    ids.truncate(limit);
    let batch = |ids: &[i64]| {
        let ids = Arc::new(Int64Array::from(ids.to_vec())) as _;
        RecordBatch::try_from_iter_with_nullable([("rowid", ids, change == "<nullable>")]).unwrap()
    };
    ids.chunks(if change == "none" { 100 } else { 2 }).map(batch).collect()
}

twincheck::calls! {
    suite rows { candidate: () }
    fn all(count: u8) { scan(count, usize::MAX) }
    fn none(has_column: bool) { vec![scan(1, 1)[0].slice(0, 0).project(&[0][..has_column.into()]).unwrap()] }
    fn first(count: u8) { scan(count, 2) }
}

#[test]
#[ignore = "the tests below run it"]
fn is_compared_with_its_base() {
    let order = |op: &Op| if matches!(op, Op::First { .. }) { Order::AnyOf(2) } else { Order::Any };
    rows().row_order(order).ops(100).trials(0).check();
}

/// Whether it passes, what it prints, and its Markdown.
fn against_base(change: &str) -> (bool, String, String) {
    let (dir, this) = (tempfile::tempdir().unwrap(), std::env::current_exe().unwrap());
    let base =
        dir.path().join(twincheck::__tool::key(env!("CARGO_PKG_NAME"), &this, || "tests/harness/main.rs".to_owned()));
    std::fs::write(dir.path().join("script"), format!("#!/bin/sh\nCHANGE=none exec {this:?} \"$@\"\n")).unwrap();
    std::fs::set_permissions(dir.path().join("script"), PermissionsExt::from_mode(0o755)).unwrap();
    // Another test's fork may still hold open a file that this process has written, and it could then not be run.
    assert!(std::process::Command::new("cp").arg(dir.path().join("script")).arg(base).status().unwrap().success());
    let variables = [
        ("CHANGE", change),
        ("TWINCHECK_AGAINST", "main"),
        ("TWINCHECK__BASE", dir.path().to_str().unwrap()),
        ("TWINCHECK_REPORT", "report.md"),
        // More batches are more work, which is not what is tested here.
        ("TWINCHECK_THRESHOLD", "1000"),
        ("TWINCHECK_SEED", "1"),
        ("TWINCHECK_FIRST", "1"),
    ];
    let (passed, text) = run_test("arrow::against::is_compared_with_its_base", dir.path(), &variables);
    (passed, text, std::fs::read_to_string(dir.path().join("report.md")).unwrap())
}

#[test]
fn other_batches_and_a_waived_order_are_no_change() {
    let (passed, text, _) = against_base("reorders");
    assert!(passed && !text.contains("`Debug`"), "{text}");
}

#[test]
fn a_finding_names_the_row_or_the_field_and_both_builds() {
    let (passed, text, markdown) = against_base("loses");
    assert!(!passed, "{text}");
    assert_says(&text, "The row with `rowid` 3 is present in the base, and missing in the new build.");
    assert_says(&markdown, "The row with <code>rowid</code> 3 is present in the base, and missing in the new build.");
    [text, markdown].iter().for_each(|text| assert_says(text, "new build, 3 rows:"));
    assert_says(
        against_base("<nullable>").1,
        "The field `rowid` is not nullable in the base, and nullable in the new build.",
    );
}
