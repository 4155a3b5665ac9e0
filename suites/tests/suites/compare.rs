//! `twincheck compare`. Counts and verdicts that timing cannot change are all that is asserted.

use crate::cli::twincheck;
use serde_json::Value;
use std::path::Path;
use twincheck_optimized::queue::{IndexedQueue, Options};
use twincheck_reference::queue::{Key, SyncQueue};

/// A folder with `case.ron`, which looks up a key three times among `bystanders`.
fn folder(bystanders: &str) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    let ops = r#"Mark(Page("a")), Find(Page("a")), Find(Page("b")), Find(Page("c"))"#;
    std::fs::write(dir.path().join("case.ron"), format!(r#"(version: 1, suite: "queue", {bystanders} ops: [{ops}])"#))
        .unwrap();
    dir
}

const PENDING: &str = r#"bystanders: (axis: "pending", sizes: [300]),"#;

fn compare(dir: &Path, more: &[&str]) -> (i32, String, String) {
    twincheck(dir, &[&["compare", "queue", "--workload", "case.ron", "--pairs", "6"], more].concat())
}

fn json(dir: &Path, more: &[&str]) -> Value {
    let (_, text, errors) = compare(dir, &[more, &["--format", "json"]].concat());
    serde_json::from_str(&text).unwrap_or_else(|_| panic!("{errors}"))
}

#[test]
fn it_gives_pairs_counters_and_a_table_of_calls() {
    let dir = folder(PENDING);
    let json = json(dir.path(), &["--baseline", "load-all"]);
    assert_eq!(json["times"][0]["candidate"].as_array().unwrap().len(), 6);
    let rows = &json["counters"][0];
    assert_eq!(
        (&rows["name"], &rows["baseline"][0], &rows["candidate"][0]),
        (&"sqlite.rows".into(), &1200.0.into(), &0.0.into())
    );
    let warm = json["calls"]
        .as_array()
        .unwrap()
        .iter()
        .find(|calls| calls["cold"] == false && calls["subject"] == "load-all")
        .unwrap();
    assert_eq!(
        (&warm["op"], &warm["calls"], &warm["per_call"]["sqlite.rows"]),
        (&"Find".into(), &2.into(), &300.0.into())
    );

    let (status, text, errors) =
        compare(dir.path(), &["--baseline", "optimized", "--require", "99.999%", "--format", "markdown"]);
    assert!(status == 1 && !text.contains("Verified") && text.contains("| CPU per row |"), "{text}");
    assert_eq!(errors.contains("debug build"), cfg!(debug_assertions));
}

#[test]
fn a_counter_that_got_worse_since_an_earlier_build_fails() {
    let dir = folder(PENDING);
    let earlier = json(dir.path(), &["--baseline", "load-all"]).to_string();
    std::fs::write(dir.path().join("earlier.json"), format!("\u{feff}{earlier}\r\n")).unwrap();
    assert_eq!(compare(dir.path(), &["--against", "earlier.json"]).0, 0);
    let (status, text, _) = compare(dir.path(), &["--against", "earlier.json", "--candidate", "no-key-index"]);
    assert!(status == 1 && text.contains("`sqlite.steps` got worse"), "{text}");

    for (bad, says) in [
        (earlier.replace("case.ron", "other"), "on `other`"),
        (earlier.replace(r#""version":1"#, r#""version":2"#), "newer"),
        ("[".into(), "not the JSON"),
    ] {
        std::fs::write(dir.path().join("earlier.json"), bad).unwrap();
        let (status, _, errors) = compare(dir.path(), &["--against", "earlier.json"]);
        assert!(status == 2 && errors.contains(says), "{errors}");
    }
}

#[test]
fn each_subject_gets_its_own_copy_of_a_data_folder() {
    let dir = folder(PENDING);
    let (data, file) = (dir.path().join("data"), dir.path().join("data/queue.db"));
    std::fs::create_dir(&data).unwrap();
    IndexedQueue::open(&file, Options::default())
        .unwrap()
        .enqueue(&["a", "b", "b", "z"].map(|page| Key::Page(page.into())))
        .unwrap();
    let before = std::fs::read(&file).unwrap();
    let json = json(dir.path(), &["--baseline", "load-all", "--from", "data"]);
    // The mark loads four entries, and each find the three that are left.
    assert_eq!(json["counters"][0]["baseline"][1], 13.0, "{json}");
    assert!(std::fs::read(&file).unwrap() == before && std::fs::read_dir(&data).unwrap().count() == 1);

    std::fs::write(&file, "not a database, and long enough to be told from an empty one").unwrap();
    let (status, text, _) = compare(dir.path(), &["--baseline", "load-all", "--from", "data"]);
    assert!(status == 1 && text.contains("Nothing was timed") && !text.contains("CPU"), "{text}");
}

#[test]
fn bad_arguments_are_refused() {
    let dir = folder("");
    for (more, says) in [
        (&["--baseline", "nonesuch"][..], "no candidate `nonesuch`"),
        (&["--baseline", "load-all", "--require", "5"], "such as 5%"),
        (&["--baseline", "load-all", "--from", "nowhere"], "nowhere"),
        (&["--baseline", "load-all", "--html", "no/folder.html"], "no/folder.html"),
    ] {
        let (status, _, errors) = compare(dir.path(), more);
        assert!(status == 2 && errors.contains(says), "{errors}");
    }
}
