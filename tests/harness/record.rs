//! The cost record.

use crate::toy::*;
use std::path::{Path, PathBuf};
use twincheck::{Report, Suite};

/// `Get` costs what `cost` makes of the number of keys.
fn suite(cost: fn(usize) -> u64) -> Suite {
    costing(move |map, op| if let Op::Get(_) = op { cost(map.len()) } else { 1 })
        .probe(twincheck::probe::allocations())
        .build()
}

fn flat(_: usize) -> u64 {
    3
}

fn linear(keys: usize) -> u64 {
    keys as u64
}

fn accept(suite: &Suite, corpus: &Path) -> PathBuf {
    suite.accept(&settings(corpus)).unwrap();
    corpus.join("toy/planted.costs")
}

fn run(suite: &Suite, corpus: &Path, seed: u64) -> Report {
    suite.run(&settings(corpus).seed(seed).ops(100)).unwrap()
}

// A worker runs the test again in a folder of its own, where there is no record.
fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap_or_default()
}

fn write(file: &Path, text: String) {
    drop(std::fs::write(file, text));
}

fn edit(file: &Path, from: &str, to: &str) {
    write(file, read(file).replace(from, to));
}

#[test]
fn unchanged_code_passes_and_a_worse_class_fails_until_it_is_accepted() {
    let corpus = tempfile::tempdir().unwrap();
    let corpus = corpus.path();
    accept(&suite(flat), corpus);
    (2..5).for_each(|seed| assert_says(run(&suite(flat), corpus, seed), " rows checked"));

    let finding = the_finding(&run(&suite(linear), corpus, 1));
    assert_says(&finding, "`Get` is recorded as flat in `keys`, but it is linear.");
    assert_says(&finding, "if this is intended: TWINCHECK_SURVEY=accept cargo test record::unchanged");
    assert_says(the_finding(&run(&suite(|keys| keys.max(1).ilog2().into()), corpus, 1)), "`Get` is recorded at 3");

    accept(&suite(linear), corpus);
    assert!(run(&suite(linear), corpus, 2).passed());
    assert_says(the_finding(&run(&suite(|keys| (keys * keys) as u64), corpus, 1)), "recorded as linear");
    let improved = run(&suite(flat), corpus, 2);
    assert!(improved.passed());
    assert_says(improved, "improved: `Get` in `keys` is flat, not linear.");
}

#[test]
fn a_new_kind_of_op_fails() {
    let corpus = tempfile::tempdir().unwrap();
    edit(&accept(&suite(flat), corpus.path()), r#""Keys", "Put""#, r#""Keys""#);
    assert_says(the_finding(&run(&suite(flat), corpus.path(), 1)), "`Put` is not in the cost record.");
}

#[test]
fn counters_that_this_build_lacks_are_listed_and_kept() {
    let corpus = tempfile::tempdir().unwrap();
    let file = accept(&suite(flat), corpus.path());
    edit(&file, "alloc.calls", "blocks");
    assert_says(run(&suite(flat), corpus.path(), 1), "not checked, since this build does not count them: `blocks`");
    accept(&suite(flat), corpus.path());
    assert_says(read(&file), r#"counters: ["blocks"]"#);
}

#[test]
fn a_record_as_people_save_it_is_read_and_a_bad_one_is_an_error() {
    let corpus = tempfile::tempdir().unwrap();
    let file = accept(&suite(flat), corpus.path());
    let clean = read(&file);
    write(&file, format!("\u{feff}{}", clean.trim_end().replace('\n', " // why\r\n\r\n")));
    assert!(!run(&suite(linear), corpus.path(), 1).passed());
    for (from, to, says) in [
        ("version: 3", "version: 4, more: 1", "planted.costs:3: format version 4 is newer"),
        ("flat", "level", ": Unexpected variant named `level`"),
        (r#""Get("#, r#""Fetch("#, "no longer fits the suite"),
        ("steps: [", "steps: [999, ", "where a row says"),
        ("(flat, [3])", "(flat, [3, 3])", "not one cost for each size"),
    ] {
        write(&file, clean.replace(from, to));
        assert_says(suite(flat).run(&settings(corpus.path()).ops(100)).unwrap_err(), says);
    }
}

#[test]
fn a_row_that_is_lost_or_cannot_be_checked_fails_and_is_named() {
    let corpus = tempfile::tempdir().unwrap();
    let file = accept(&suite(flat), corpus.path());
    let clean = read(&file);
    let row = clean.lines().find(|line| line.contains(r#"(op: "Get""#)).unwrap_or("no row");
    for (text, says) in [
        (clean.replacen(row, "", 1), "a row of `Get` in `keys` is missing"),
        (clean.replace(r#"(op: "Get""#, r#"(op: "Gte""#), "` no longer fits the suite: it holds no `Gte`"),
        (
            clean.replace(r#""Get":"#, r#""Get (odd)":"#).replace(r#"op: "Get""#, r#"op: "Get (odd)""#),
            "no trial measures `Get (odd)` in `keys`",
        ),
        (clean.replace("visits", "rows"), "it is about `rows`, and the suite now counts `visits`"),
    ] {
        write(&file, text);
        assert_says(suite(flat).run(&settings(corpus.path()).ops(100)).unwrap_err(), says);
    }
    accept(&suite(flat), corpus.path());
    assert!(run(&suite(flat), corpus.path(), 1).passed(), "accepting mends a renamed counter");

    drop(std::fs::rename(&file, file.with_file_name("former.costs")));
    assert_says(suite(flat).run(&settings(corpus.path()).ops(100)).unwrap_err(), "former.costs: it is of no candidate");
}

#[test]
#[ignore = "the test below runs it"]
fn checks_its_record() {
    suite(flat).check();
}

#[test]
fn a_record_that_this_build_cannot_check_gets_past_the_capture_and_fails_in_ci() {
    let dir = tempfile::tempdir().unwrap();
    let file = accept(&suite(flat), &dir.path().join("corpus"));
    let counted = [("visits", "blocks"), ("alloc.calls", "library.blocks"), ("alloc.bytes", "mem.moved_bytes")];
    counted.iter().for_each(|(from, to)| edit(&file, from, to));
    let (passed, text) = run_test("record::checks_its_record", dir.path(), &[]);
    assert!(
        passed && text.contains("passed · cost record: not checked, since this build does not count them: `blocks`"),
        "{text}"
    );
    let (passed, text) = run_test("record::checks_its_record", dir.path(), &[("CI", "true")]);
    assert!(!passed && text.contains("no row can be checked"), "{text}");
}

/// The README's scan, with no contract.
fn index(scans: bool) -> Suite {
    #[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
    enum Op {
        Put(u32, u8),
        Next(u32),
    }
    let apply = |scans: bool| {
        move |tree: &mut Map, op: &Op| match *op {
            Op::Put(key, value) => tree.insert(key, value).and(None),
            Op::Next(after) => {
                let keys = tree.range(if scans { 0 } else { after }..).map(|(key, _)| *key);
                keys.inspect(|_| visit(1)).find(|&key| key > after)
            }
        }
    };
    let suite = twincheck::suite("index", twincheck::ops::arbitrary::<Op>()).reference(|_| Map::new(), apply(false));
    let suite = suite.candidate("tree", |_| Map::new(), apply(scans)).counter("rows", visits);
    suite.axis("keys", |n| (0..n as u32).map(|key| Op::Put(key, 0))).build()
}

/// On how many of these accepting seeds the record turns red on the scan.
fn catches_the_scan(seeds: u64) -> usize {
    let (fast, slow) = (index(false), index(true));
    let catches = |seed: &u64| {
        let corpus = tempfile::tempdir().unwrap();
        let settings = settings(corpus.path()).ops(100);
        fast.accept(&settings.clone().seed(*seed)).unwrap();
        assert!(fast.run(&settings).unwrap().passed());
        slow.run(&settings.first(true)).unwrap().findings().iter().any(|finding| finding.op_kind() == Some("Next"))
    };
    (1..=seeds).filter(catches).count()
}

#[test]
fn a_scan_that_no_witness_shows_is_found_by_the_record_s_search() {
    assert_eq!(catches_the_scan(2), 2);
}

#[test]
#[ignore = "a figure of the manual"]
fn many_seeds() {
    assert_eq!(catches_the_scan(40), 40);
}

#[test]
fn an_op_that_is_many_times_dearer_fails_unless_the_suite_allows_that() {
    let corpus = tempfile::tempdir().unwrap();
    accept(&suite(flat), corpus.path());
    assert!(run(&suite(|_| 7), corpus.path(), 1).passed());
    let finding = the_finding(&run(&suite(|_| 150), corpus.path(), 1));
    // The first two are the warm-up, which may rightly be dear.
    assert_eq!(finding.ops(), ["Get(0)"; 3]);
    assert_says(finding, "150");
    assert!(run(&on_get(|_| 150).cost_tolerance(60.0).build(), corpus.path(), 1).passed());
}

/// A `Remove` makes the next `Get` count the keys again. If it `remembers`, that is done once between two `Put`s.
/// With `tidies_after`, the first `Get` after so many `Remove`s is dearer still.
fn recounting(remembers: bool, tidies_after: Option<usize>) -> Suite {
    let counting = move |(map, is_asked, is_counted, removals): &mut (Map, bool, bool, usize), op: &Op| {
        *removals += usize::from(matches!(op, Op::Remove(_)));
        if matches!(op, Op::Get(_)) && tidies_after.is_some_and(|due| *removals >= due) {
            visit(2_000);
            *removals = 0;
        }
        let recounts = matches!(op, Op::Get(_)) && std::mem::take(is_asked) && !(remembers && *is_counted);
        visit(if recounts { map.len() as u64 } else { 1 });
        *is_asked |= matches!(op, Op::Remove(_));
        *is_counted = (*is_counted || recounts) && !matches!(op, Op::Put(..));
        apply(map, op)
    };
    reference()
        .candidate("planted", |_| <_>::default(), counting)
        .counter("visits", visits)
        .axis("keys", bystanders)
        // Enough for the dear `Get` to come after the warm-up and before a `Clear`.
        .trials(8)
        .build()
}

fn recounting_fails(tidies_after: Option<usize>) -> twincheck::Finding {
    let corpus = tempfile::tempdir().unwrap();
    accept(&recounting(true, tidies_after), corpus.path());
    assert!(run(&recounting(true, tidies_after), corpus.path(), 2).passed());
    the_finding(&run(&recounting(false, tidies_after), corpus.path(), 2))
}

#[test]
fn work_that_was_done_once_fails_when_it_is_done_each_time() {
    let finding = recounting_fails(None);
    assert!(Vec::from_iter(finding.ops().iter().map(|op| &op[..3])).ends_with(&["Rem", "Get"].repeat(3)), "{finding}");
    assert_says(&finding, "`Get` is recorded at 1 on `visits`");
    assert_says(&finding, "ops again after Remove");
}

#[test]
fn a_dearer_op_with_a_long_lead_up_does_not_hide_that() {
    assert_eq!(recounting_fails(Some(5)).op_kind(), Some("Get"));
}

#[test]
fn a_scan_of_rows_that_the_declared_axis_does_not_load_fails() {
    // As a partial index would, the axis covers only the keys from a million to ten million.
    let uncovered = |scans: bool| {
        let outside = |map: &Map| map.range(..1_000_000).chain(map.range(10_000_000..)).count() as u64;
        costing(move |map, op| if scans && matches!(op, Op::Get(_)) { 1 + outside(map) / 8 } else { 1 }).build()
    };
    // Whichever order of ops is drawn, some `Get` must come before `Clear`.
    for seed in 1..=6 {
        let corpus = tempfile::tempdir().unwrap();
        uncovered(false).accept(&settings(corpus.path()).seed(seed)).unwrap();
        let finding = the_finding(&run(&uncovered(true), corpus.path(), 1));
        assert_eq!(finding.axis(), Some("Put"), "seed {seed}: {finding}");
    }
}

#[test]
fn accepting_lists_what_changed_the_worse_first_and_mends_a_merge_conflict() {
    let corpus = tempfile::tempdir().unwrap();
    let scans = |kind: fn(&Op) -> bool| costing(move |map, op| if kind(op) { map.len() as u64 } else { 1 }).build();
    let file = accept(&scans(|op| matches!(op, Op::Get(_))), corpus.path());
    let clean = read(&file);
    let row = clean.lines().find(|line| line.contains(r#"(op: "Put""#)).unwrap_or("no row");
    write(&file, clean.replace(row, &format!("<<<<<<< HEAD\n{row}\n=======\n{row}\n>>>>>>> theirs")));
    let changed = scans(|op| matches!(op, Op::Remove(_)));
    assert_says(changed.run(&settings(corpus.path()).ops(100)).unwrap_err(), "markers of a merge conflict");
    let text = changed.accept(&settings(corpus.path())).unwrap()[0].to_string();
    let worse = text.find("worse: `Remove` in `keys` on `visits`, from flat to linear");
    assert!(worse.is_some() && worse < text.find("better: `Get` in `keys`"), "{text}");
    assert!(run(&changed, corpus.path(), 1).passed());
}

#[test]
fn accepting_writes_what_it_prints_replaces_what_it_cannot_read_and_keeps_its_trials() {
    let corpus = tempfile::tempdir().unwrap();
    let suite = costing(|map, op| if let Op::Get(_) = op { map.len() as u64 } else { 1 }).build();
    let (file, settings) = (corpus.path().join("toy/planted.costs"), settings(corpus.path()).ops(100));
    let printed = suite.accept(&settings).unwrap()[0].to_string();
    let clean = read(&file);
    let unseeded = twincheck::Settings::default().rounds(1).corpus(corpus.path());
    assert_says(&suite.accept(&unseeded).unwrap()[0], "No class or cost differs");
    let again = read(&file);

    write(&file, clean[..clean.len() / 2].to_owned());
    assert_says(suite.run(&settings).unwrap_err(), "To write a new record");
    assert_says(&suite.accept(&settings).unwrap()[0], "The earlier record could not be read");
    assert!(suite.run(&settings).unwrap().passed());

    write(&file, clean.replace("version: 3", "version: 4"));
    assert_says(suite.accept(&settings).unwrap_err(), "format version 4 is newer");

    for (op, scans) in [("Get", true), ("Put", false), ("Remove", false)] {
        let is_recorded_so = |line: &str| line.contains(&format!("(op: {op:?}")) && line.contains("(linear,");
        assert_eq!([printed.contains(&format!("`{op}` is linear")), clean.lines().any(is_recorded_so)], [scans; 2]);
    }
    let streams = |text: &str| Vec::from_iter(text.lines().filter(|line| line.contains("ops: [")).map(String::from));
    assert!(!clean.is_empty() && streams(&again) == streams(&clean));
}
