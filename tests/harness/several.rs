//! Every distinct finding in one run, and findings that are marked as known.
#![cfg(unix)]

use crate::toy::{assert_says, bystanders, finds, run_seed, settings, visit, visits};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use twincheck::{Cost, Finding, Kind, Report, Suite, ops};

#[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
enum Op {
    Put(u32, u8),
    Get(u32),
    Remove(u32),
    Range(u32, u32),
    Next(u32),
    Sum,
    Len,
    Flush,
    Compact,
}

#[derive(Default)]
struct Store {
    rows: BTreeMap<u32, u8>,
    flushed: usize,
    removed: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// In nearly every case.
    LenIsOneMore,
    /// It shows through four kinds of op.
    PutLosesABit,
    RangeIncludesItsEnd,
    FlushPanics,
    CompactHangs,
    NextScans,
    /// Each of these is in an op that has one of the six.
    RangeIsCutShort,
    RangeShowsTheRemoved,
    LenPanics,
    NextSkips,
}
use Fault::*;

const SIX: [Fault; 6] = [LenIsOneMore, PutLosesABit, RangeIncludesItsEnd, FlushPanics, CompactHangs, NextScans];

fn apply(store: &mut Store, op: &Op, faults: &[Fault]) -> Vec<u32> {
    let (has, Store { rows, flushed, removed }) = (|fault| faults.contains(&fault), store);
    visit(1);
    let value = match *op {
        Op::Put(key, value) => rows.insert(key, if has(PutLosesABit) && value > 240 { value & 127 } else { value }),
        Op::Get(key) => rows.get(&key).copied(),
        Op::Remove(key) => rows.remove(&key).inspect(|_| *removed = Some(key)),
        Op::Range(from, to) => {
            let within =
                rows.range(from..).take_while(|(key, _)| **key < to || (has(RangeIncludesItsEnd) && **key == to));
            let keys = within.take(if has(RangeIsCutShort) { 5 } else { 8 }).map(|(key, _)| *key);
            return keys
                .chain(
                    removed
                        .filter(|key| has(RangeShowsTheRemoved) && (from..to).contains(key) && !rows.contains_key(key)),
                )
                .collect();
        }
        Op::Next(after) => {
            visit(if has(NextScans) { rows.len() as u64 } else { 0 });
            let skipped = usize::from(has(NextSkips) && rows.len() == 4);
            return Vec::from_iter(rows.range(after..).nth(skipped).map(|(key, _)| *key));
        }
        Op::Sum => return vec![rows.values().take(8).copied().map(u32::from).sum()],
        Op::Len => {
            assert!(!has(LenPanics) || rows.len() != 7, "seven");
            return vec![rows.len() as u32 + u32::from(has(LenIsOneMore) && !rows.is_empty())];
        }
        Op::Flush => {
            assert!(!has(FlushPanics) || rows.len() != *flushed + 3, "three rows");
            *flushed = rows.len();
            None
        }
        Op::Compact if has(CompactHangs) && removed.is_some() && *flushed > rows.len() => loop {
            std::thread::park();
        },
        Op::Compact => None,
    };
    value.map(u32::from).into_iter().collect()
}

fn suite(faults: &[Fault], budget: u64) -> Suite {
    let faults = faults.to_vec();
    let load = |n| {
        bystanders(n).map(|op| if let crate::toy::Op::Put(key, value) = op { Op::Put(key, value) } else { Op::Len })
    };
    twincheck::suite("store", ops::arbitrary::<Op>())
        .reference(|_| Store::default(), |store, op| apply(store, op, &[]))
        .candidate("faulty", |_| Store::default(), move |store, op| apply(store, op, &faults))
        .counter("visits", visits)
        .axis("rows", load)
        .contract(|_| Cost::log())
        .hang_limit(Duration::from_secs(2))
        .ops(budget)
        .build()
}

/// Its kind and its op. A bad write is named after itself, whichever op has shown it.
fn name(finding: &Finding) -> String {
    let is_bad_write = finding.ops().iter().any(|op| op.ends_with(", 241)"));
    format!("{} {}", finding.kind(), if is_bad_write { "write" } else { finding.op_kind().unwrap_or_default() })
}

fn names(report: &Report) -> Vec<String> {
    let mut names: Vec<String> = report.findings().iter().map(name).collect();
    names.sort();
    names
}

const NAMES: [&str; 6] =
    ["growth Next", "hang Compact", "mismatch Len", "mismatch Range", "mismatch write", "panic Flush"];

// A worker runs the test again in a folder of its own, where there are no files.
fn mark(file: &Path) {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    drop(std::fs::write(file, text.replace("    setup:", "    known: \"put off\",\n    setup:")));
}

pub fn mark_all<'a>(findings: impl IntoIterator<Item = &'a Finding>) {
    if std::env::var_os("TWINCHECK_WORKER").is_none() {
        findings.into_iter().for_each(|finding| mark(finding.file().unwrap()));
    }
}

/// Finds the six, marks them, and plants the others one by one. It gives the steps that went wrong.
fn story(seed: u64, budget: u64, sevenths: &[(Fault, &str)]) -> Vec<String> {
    let (corpus, mut wrong) = (tempfile::tempdir().unwrap(), Vec::new());
    let run = |faults: &[Fault], seed, save| {
        suite(faults, budget).run(&settings(corpus.path()).seed(seed).jobs(2).save(save)).unwrap()
    };
    let mut expect = |step: &str, report: &Report, expected: &[&str]| {
        wrong.extend((names(report) != expected).then(|| format!("seed {seed}, {step}:\n{report}")));
    };
    let all = run(&SIX, seed, true);
    expect("all six", &all, &NAMES);
    let (five, sixth): (Vec<_>, Vec<_>) =
        all.findings().iter().partition(|finding| name(finding) != NAMES[seed as usize % 6]);
    mark_all(five);
    expect("five known", &run(&SIX, seed + 100, false), &[NAMES[seed as usize % 6]]);
    mark_all(sixth);
    expect("six known", &run(&SIX, seed + 200, false), &[]);
    for &(seventh, expected) in sevenths {
        expect(expected, &run(&[&SIX[..], &[seventh]].concat(), seed + 300, false), &[expected]);
    }
    wrong
}

const SEVENTHS: [(Fault, &str); 4] = [
    (RangeShowsTheRemoved, "mismatch Range"),
    (RangeIsCutShort, "mismatch Range"),
    (LenPanics, "panic Len"),
    (NextSkips, "mismatch Next"),
];

#[test]
fn six_faults_give_six_findings_which_can_be_put_off_until_a_seventh_comes() {
    let wrong = story(1, 12_000, &SEVENTHS[..2]);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "minutes; run it alone"]
fn many_seeds() {
    let wrong: Vec<String> =
        (1..=20).flat_map(|seed| story(seed, 50_000, &SEVENTHS[seed as usize % 4..][..1])).collect();
    println!("{}", wrong.join("\n"));
    for step in ["all six", "five known", "six known", ""] {
        println!(
            "{step}: wrong {} times in 20 seeds",
            wrong.iter().filter(|text| text.lines().next().unwrap().contains(step)).count()
        );
    }
    assert!(wrong.len() <= 1);
}

const QUICK: [Fault; 5] = [LenIsOneMore, PutLosesABit, RangeIncludesItsEnd, FlushPanics, NextScans];

#[test]
fn a_seed_gives_the_same_findings_at_any_number_of_jobs_and_first_gives_the_first() {
    let (suite, unsaved) = (suite(&QUICK, 6_000), settings("no-such-corpus".as_ref()).save(false));
    let all = suite.run(&unsaved).unwrap();
    assert_eq!(all.to_string(), suite.run(&unsaved.clone().jobs(3)).unwrap().to_string());
    assert!(
        all.to_string().starts_with("store: 5 findings\n") && all.findings().iter().any(|finding| finding.hits() > 20),
        "{all}"
    );
    assert_says(&all, "The same ops also give wrong answers to ");
    let first = suite.run(&unsaved.first(true)).unwrap();
    assert_eq!(Vec::from_iter(first.findings().iter().map(Finding::ops)), [all.findings()[0].ops()]);
}

#[test]
fn a_failing_replay_does_not_end_the_run() {
    let corpus = tempfile::tempdir().unwrap();
    let saved = suite(&[FlushPanics], 4_000).run(&settings(corpus.path())).unwrap();
    let both = suite(&[FlushPanics, RangeIncludesItsEnd], 4_000).run(&settings(corpus.path())).unwrap();
    assert_eq!(names(&both), ["mismatch Range", "panic Flush"]);
    assert_eq!(both.findings()[0].file(), saved.findings()[0].file());
}

#[test]
fn a_mark_is_told_in_one_line_and_holds_only_for_what_it_was_made_for() {
    let corpus = tempfile::tempdir().unwrap();
    let run = |faults: &[Fault]| suite(faults, 4_000).run(&settings(corpus.path()).save(false)).unwrap();
    let found = suite(&[LenIsOneMore], 4_000).run(&settings(corpus.path())).unwrap();
    mark_all(found.findings());
    let (known, fixed) = (run(&[LenIsOneMore]), run(&[]));
    assert!(known.passed() && fixed.passed(), "{known}{fixed}");
    assert_says(known, "\n  known: mismatch in `Len` (put off, hit by ");
    assert_says(fixed, ".ron no longer fails: remove its `known` mark");
    assert!(suite(&[LenIsOneMore], 4_000).replay(corpus.path(), &settings(corpus.path())).unwrap().passed());

    let file = corpus.path().join("store").join(found.findings()[0].file().unwrap().file_name().unwrap());
    drop(std::fs::write(&file, std::fs::read_to_string(&file).unwrap_or_default().replace("mismatch", "panic")));
    assert_says(&run(&[LenIsOneMore]).findings()[0], "Its file is marked as known, but as another `kind`");
    drop(std::fs::write(&file, std::fs::read_to_string(&file).unwrap_or_default().replace("put off", "")));
    assert_says(suite(&[], 4_000).run(&settings(corpus.path())).unwrap_err(), "`known` needs a reason");
}

#[test]
fn a_survey_goes_on_past_a_known_finding() {
    let corpus = tempfile::tempdir().unwrap();
    mark_all(suite(&[FlushPanics], 4_000).run(&settings(corpus.path())).unwrap().findings());
    let survey = suite(&[FlushPanics, NextScans], 4_000).survey(&settings(corpus.path())).unwrap().remove(0);
    assert_says(&survey, "`Next` is linear in `rows`");
    assert_says(&survey, "known: panic in `Flush` (put off");
}

#[test]
fn a_crash_in_nearly_every_case_is_steered_round() {
    use crate::toy::{Op, with_fault};
    let suite = with_fault(|map, op| match op {
        Op::Clear => std::process::abort(),
        Op::Keys if map.len() > 12 => map.clear(),
        _ => {}
    });
    let report = run_seed(&suite.ops(20_000).build(), 1);
    assert_eq!(names(&report), ["crash Clear", "mismatch Keys"]);
    assert_says(report, "later cases left out `Clear`, to get round its crash");
}

#[test]
fn a_wrong_answer_that_a_crash_follows_in_its_case_is_not_taken_for_a_flake() {
    #[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
    struct Tick;
    let tick = |count: &mut u32, _: &Tick| {
        *count += 1;
        if *count == 2 {
            std::process::abort();
        }
        *count
    };
    let suite = twincheck::suite("ticks", ops::arbitrary::<Tick>()).reference(|_| (), |(), _| 0);
    let report = run_seed(&suite.candidate("c", |_| 0, tick).ops(100).build(), 1);
    assert_eq!((report.findings()[0].kind(), report.findings()[0].ops().len()), (Kind::Mismatch, 1), "{report}");
}

#[test]
fn a_run_ends_at_twenty_findings_and_says_so() {
    #[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
    #[rustfmt::skip]
    enum Letter { A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V }
    let suite = twincheck::suite("letters", ops::arbitrary::<Letter>()).reference(|_| (), |(), _| true);
    let report = run_seed(&suite.candidate("c", |_| (), |(), _| false).ops(2_000).build(), 1);
    assert_eq!(report.findings().len(), 20);
    assert_says(report, "the run ended at its limit of 20 findings");
}

#[test]
fn one_panic_that_several_ops_run_into_is_one_finding() {
    assert_eq!(finds(crate::toy::with_fault(|map, _| assert!(map.len() < 2, "full")).build()).kind(), Kind::Panic);
}
