//! A finding can be acted on: its diff, its command, and the files that a change of the ops leaves stale.

use crate::toy::*;
use serde::{Deserialize, Serialize};
use twincheck::{Suite, ops};

/// It answers with 500 rows, of which the candidate loses one.
fn long_answers() -> Suite {
    let rows = |lost: u32| {
        move |(): &mut (), (): &()| {
            Vec::from_iter((0..500).filter(|&id| id != lost).map(|id| (id, format!("row {id}"))))
        }
    };
    twincheck::suite("rows", ops::just(()))
        .reference(|_| (), rows(500))
        .candidate("lossy", |_| (), rows(317))
        .ops(50)
        .build()
}

#[test]
fn a_mismatch_shows_a_diff_and_the_whole_answers_on_request() {
    let text = finds(long_answers()).to_string();
    assert_says(&text, "The reference has 500 items and the candidate 499. 1 differs, from index 317.");
    assert_says(&text, "      (316, \"row 316\"),\n  -   (317, \"row 317\"),\n      (318, \"row 318\"),\n");
    assert!(text.lines().count() < 24 && !text.contains("row 499"), "{text}");
    let whole = long_answers().run(&settings("no-such-corpus".as_ref()).save(false).whole_answers(true)).unwrap();
    assert_eq!(whole.to_string().matches("row 499").count(), 2);
}

#[test]
#[ignore = "fails on purpose; the test below runs it"]
fn loses_a_row() {
    long_answers().check();
}

#[test]
fn a_test_announces_its_finding_and_has_colour_as_cargo_does() {
    let output =
        |variables: &[(&str, &str)]| run_test("actions::loses_a_row", tempfile::tempdir().unwrap().path(), variables).1;
    let plain = output(&[("CARGO_TERM_COLOR", "auto")]);
    assert_says(
        &plain,
        "twincheck: rows / lossy: found a mismatch. The answers to `op` differ. The case so far is in corpus/rows/",
    );
    assert!(!plain.contains("\u{1b}[31m"), "{plain}");
    assert_says(output(&[("CARGO_TERM_COLOR", "always")]), "\u{1b}[31m  -   (317, ");
    assert_says(
        output(&[("TWINCHECK_CORPUS", ".")]),
        "again: TWINCHECK_CORPUS=. cargo test actions::loses_a_row -- --include-ignored\n",
    );
}

/// `Op`, as it might be after a change.
macro_rules! changed_suite {
    ($(#[$renamed:meta])? Fetch, $(#[$new:meta])? ttl) => {{
        #[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
        enum Changed {
            Put(u32, u8, $(#[$new])? u8),
            $(#[$renamed])? Fetch(u32),
            Remove(u32),
            Keys,
            Clear,
        }
        let apply = |map: &mut Map, op: &Changed| {
            visit(1);
            let op = match *op {
                Changed::Put(key, value, _) => Op::Put(key, value),
                Changed::Fetch(key) => Op::Get(key),
                Changed::Remove(key) => Op::Remove(key),
                Changed::Keys => Op::Keys,
                Changed::Clear => Op::Clear,
            };
            apply(map, &op)
        };
        let suite = twincheck::suite("toy", ops::arbitrary::<Changed>()).reference(|_| Map::new(), apply);
        let load = |n| (0..n as u32).map(|key| Changed::Put(key, 0, 0));
        suite.candidate("planted", |_| Map::new(), apply).counter("visits", visits).axis("keys", load).ops(1_000).build()
    }};
}

#[test]
fn one_run_names_every_stale_file_and_serde_s_attributes_mend_them() {
    let corpus = tempfile::tempdir().unwrap();
    costing(|_, _| 1).build().accept(&settings(corpus.path())).unwrap();
    for (name, op) in [("get", "Get(1)"), ("put", "Put(1, 2)"), ("fine", "Keys")] {
        drop(std::fs::write(
            corpus.path().join(format!("toy/{name}.ron")),
            format!("(version: 1, suite: \"toy\", ops: [{op}])"),
        ));
    }
    let error = changed_suite!(Fetch, ttl).run(&settings(corpus.path())).unwrap_err();
    for expected in [
        "3 files cannot be read",
        "get.ron:1: ",
        "put.ron:1: ",
        "planted.costs: ",
        "#[serde(alias",
        "#[serde(default)]",
    ] {
        assert_says(&error, expected);
    }
    let report = changed_suite!(
        #[serde(alias = "Get")]
        Fetch,
        #[serde(default)]
        ttl
    )
    .run(&settings(corpus.path()))
    .unwrap();
    assert!(report.passed(), "{report}");
    assert_says(&report, "3 cases replayed");
    assert_says(&report, " rows checked");
}
