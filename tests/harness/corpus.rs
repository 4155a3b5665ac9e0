//! Saving, replaying and reading case files.

use crate::toy::*;
use serde::{Deserialize, Serialize};
use twincheck::{Error, Kind, Report, Suite, ops};

const CASE: &str =
    "(\n    version: 1,\n    suite: \"toy\",\n    ops: [\n        Put(7, 1),\n        Get(7),\n    ],\n)\n";

fn replay_on(suite: &Suite, bytes: impl AsRef<[u8]>) -> Result<Report, Error> {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("case.ron");
    std::fs::write(&path, bytes).unwrap();
    suite.replay(&path, &settings(dir.path()).in_process(true))
}

fn replay(bytes: impl AsRef<[u8]>) -> Result<Report, Error> {
    replay_on(&forgetful().axis("keys", bystanders).build(), bytes)
}

#[test]
fn a_finding_leaves_one_file_which_the_next_run_replays_first() {
    let corpus = tempfile::tempdir().unwrap();
    let first = the_finding(&forgetful().build().run(&settings(corpus.path())).unwrap());
    let folder = first.file().unwrap().parent().unwrap();
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 1);
    assert_eq!(
        std::fs::read_to_string(first.file().unwrap()).unwrap(),
        "(\n    version: 1,\n    suite: \"toy\",\n    candidate: \"planted\",\n    kind: \"mismatch\",\n    shows: \"[]\",\n    \
         setup: (),\n    ops: [\n        Put(0, 0),\n        Get(0),\n    ],\n)\n"
    );

    let second = forgetful().build().run(&settings(corpus.path()).seed(9)).unwrap();
    assert_eq!(the_finding(&second).file(), first.file());
    // The whole budget of 4,000, less the ops at fault, which are taken out of their cases.
    assert!(second.ops() >= 3_600, "{second}");
    assert_says(with_fault(|_, _| {}).build().run(&settings(corpus.path())).unwrap(), "1 case replayed");
}

#[test]
fn the_case_is_on_disk_before_shrinking_starts() {
    let corpus = tempfile::tempdir().unwrap();
    let (folder, failures) = (corpus.path().join("toy"), std::rc::Rc::new(std::cell::RefCell::new(Vec::new())));
    let seen = failures.clone();
    let suite = with_fault(move |map, op| {
        if is_hit(map, op) {
            seen.borrow_mut().push(std::fs::read_dir(&folder).map_or(0, Iterator::count));
            panic!("planted");
        }
    });
    the_finding(&suite.build().run(&settings(corpus.path()).in_process(true).first(true)).unwrap());
    // Of the runs that fail, only the search's own comes before the file.
    let failures = failures.borrow();
    assert!(failures[0] == 0 && failures.len() > 2 && failures[1..].iter().all(|&files| files == 1), "{failures:?}");
}

#[test]
fn values_come_back_exactly() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Awkward {
        floats: [f64; 5],
        single: f32,
        numbers: (u64, i64, u128),
        bytes: Vec<u8>,
        text: String,
        chars: [char; 5],
        nested: Option<Option<()>>,
    }
    let value = Awkward {
        floats: [f64::NAN, -f64::NAN, -0.0, f64::NEG_INFINITY, 5e-324],
        single: 0.1,
        numbers: (u64::MAX, i64::MIN, u128::MAX),
        bytes: vec![0xff, 0xfe, 0],
        text: "\"'\\\r\n\0 // ), /* é\u{301}\u{feff}\u{2028}".into(),
        chars: ['\n', '\'', '"', '\\', '\u{301}'],
        nested: Some(None),
    };
    let exact = |value: &Awkward| format!("{value:?} {:?}", value.floats.map(f64::to_bits));
    let wanted = exact(&value);
    let suite = twincheck::suite("exact", ops::just(value)).reference(|_| (), |(), _| false);
    let suite = suite.candidate("c", |_| (), move |(), value| exact(value) == wanted).build();
    let corpus = tempfile::tempdir().unwrap();
    let finding = the_finding(&suite.run(&settings(corpus.path())).unwrap());
    assert_eq!(finding.kind(), Kind::Mismatch);
    assert_eq!(std::fs::read_to_string(finding.file().unwrap()).unwrap().lines().count(), 11);
    assert!(!suite.replay(finding.file().unwrap(), &settings(corpus.path())).unwrap().passed());
}

#[test]
fn files_as_people_save_them_replay_the_same() {
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let variants: [Vec<u8>; 10] = [
        CASE.replace('\n', "\r\n").into(),
        CASE.replace('\n', "\r").into(),
        format!("\u{feff}{CASE}").into(),
        utf16(format!("\u{feff}{CASE}")),
        CASE.replace('\n', "  \n\n").into(),
        CASE.replace('\n', " // it's \"odd\" ) ]\n").into(),
        format!("/* a /* nested */ note, ( */\n{}", CASE.replace("7, 1", "7, /* one */\n 1")).into(),
        CASE.replace("    ", "\t").trim_end().into(),
        CASE.replace("    ", "\u{a0}").into(),
        "(ops: [Put(0x7, 1), Get(7)], suite: r#\"toy\"#, version: 1)".into(),
    ];
    for variant in variants {
        assert_eq!(the_finding(&replay(&variant).unwrap()).ops(), ["Put(7, 1)", "Get(7)"]);
    }
}

#[test]
fn a_bad_file_is_an_error_with_its_line_and_cause() {
    let with_header = |line: &str| CASE.replace("    ops:", &format!("    {line},\n    ops:"));
    let bad = [
        (CASE.replace("Get", "Fetch"), "case.ron:6: Unexpected variant named `Fetch`"),
        (CASE.replace("7, 1", "7, 256"), "case.ron:5: "),
        (CASE.replace("1),", "1)"), "case.ron:6: expected `,` or `]`; is a comma missing?"),
        (CASE.replace("Get(7)", "Get(7"), "case.ron:7: Unexpected char ']', in the value from line 6"),
        (CASE[..CASE.find("Get").unwrap()].to_owned(), "is it cut short?"),
        (CASE.replace("version: 1,", "version: 2,\n    @future ]]"), "case.ron:2: format version 2 is newer"),
        (CASE.replace("version: 1,", ""), "the field `version` is missing"),
        (CASE.replace("\"toy\"", "\"other\""), "case.ron:3: this is a case of suite `other`, not `toy`"),
        (with_header("sutie: 1"), "case.ron:4: unknown field `sutie`"),
        (with_header("suite: \"toy\""), "case.ron:4: the field `suite` is given twice"),
        (with_header("bystanders: (axis: \"gone\", sizes: [1])"), "case.ron:4: suite `toy` has no axis `gone`"),
        (with_header("bystanders: (axis: \"keys\", sizes: [9999999999])"), "limit of 1,000,000"),
        (with_header("bystanders: (axis: \"keys\", sizes: [9, 8, 7, 6])"), "four times"),
        (format!("{CASE}{CASE}"), "case.ron:9: text after the end"),
        (format!("<<<<<<< HEAD\n{CASE}"), "case.ron:1: not a case file"),
        (String::new(), "the file is empty"),
    ];
    for (text, expected) in bad {
        assert_says(replay(text).unwrap_err(), expected);
    }
    assert_says(replay(b"(\n\xe9").unwrap_err(), "case.ron:2: not UTF-8");
}

#[test]
fn a_bad_file_in_the_corpus_fails_the_run_and_stays() {
    let corpus = tempfile::tempdir().unwrap();
    let path = corpus.path().join("toy/old.ron");
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(&path, CASE.replace("Get", "Fetch")).unwrap();
    assert_says(with_fault(|_, _| {}).build().run(&settings(corpus.path())).unwrap_err(), "old.ron:6");
    assert!(path.exists());
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_says(replay(vec![b' '; (64 << 20) + 1]).unwrap_err(), "limit of 64 MiB");
    assert_says(replay(CASE.replace("Get(7),", &"Keys,".repeat(1_000_000))).unwrap_err(), "limit of 1,000,000 ops");

    #[derive(Clone, Serialize, Deserialize)]
    enum Nest {
        End,
        In(Box<Nest>),
    }
    let suite = twincheck::suite("toy", ops::just(Nest::End))
        .reference(|_| (), |(), _| ())
        .candidate("c", |_| (), |(), _| ())
        .build();
    let nested = |levels: usize| {
        format!("(version: 1, suite: \"toy\", ops: [{}End{}])", "In(".repeat(levels), ")".repeat(levels))
    };
    assert!(replay_on(&suite, nested(128)).unwrap().passed());
    assert_says(replay_on(&suite, nested(129)).unwrap_err(), "limit of 128 levels");
    assert_says(replay_on(&suite, nested(100_000)).unwrap_err(), "limit of 128 levels");
}
