//! Subjects that take their process down, or never return.
#![cfg(unix)]

use crate::toy::*;
use std::time::Duration;
use twincheck::{Finding, Kind};

fn on_hit(fault: fn()) -> Toy {
    with_fault(move |map, op| {
        if is_hit(map, op) {
            fault();
        }
    })
}

/// Finds the fault, and checks that it was shrunk and saved and that its file fails the same way.
#[track_caller]
fn caught(suite: Toy, kind: Kind) -> Finding {
    let (corpus, suite) = (tempfile::tempdir().unwrap(), suite.build());
    let finding = the_finding(&suite.run(&settings(corpus.path()).jobs(2)).unwrap());
    assert_eq!((finding.kind(), finding.ops()), (kind, &SHORTEST_HIT.map(String::from)[..]), "{finding}");
    let replayed = suite.replay(finding.file().unwrap(), &settings(corpus.path())).unwrap();
    assert_eq!(the_finding(&replayed).kind(), kind);
    finding
}

#[test]
fn an_abort_is_a_crash() {
    assert_says(caught(on_hit(|| std::process::abort()), Kind::Crash), "The candidate aborted in `Get`.");
}

#[test]
fn a_segfault_is_a_crash() {
    // SAFETY: none. The worker is meant to die here.
    let segfault = || unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) };
    assert_says(caught(on_hit(segfault), Kind::Crash), "had a segmentation fault");
}

#[test]
fn a_stack_overflow_is_a_crash() {
    fn deeper(depth: u64) -> u64 {
        let frame = std::hint::black_box([depth; 512]);
        if depth == u64::MAX { 0 } else { deeper(depth + 1) + frame[7] }
    }
    assert_says(caught(on_hit(|| assert_eq!(deeper(0), 0)), Kind::Crash), "overflowed its stack");
}

#[test]
fn a_quiet_exit_is_a_crash() {
    assert_says(caught(on_hit(|| std::process::exit(0)), Kind::Crash), "exited with status 0");
}

#[test]
fn an_op_that_never_returns_is_a_hang() {
    let forever = || std::thread::sleep(Duration::MAX);
    caught(on_hit(forever).hang_limit(Duration::from_secs(2)), Kind::Hang);
}

#[test]
fn a_crash_is_found_on_one_test_thread_too() {
    let output = test_command("faults::an_abort_is_a_crash").arg("--test-threads=1").output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stdout), "1 passed; 0 failed");
}

#[test]
#[cfg(target_os = "linux")]
fn memory_past_the_cap_is_a_crash() {
    let hoard = || {
        let hoard = std::hint::black_box(vec![1u8; 160 << 20]);
        std::thread::sleep(Duration::MAX);
        drop(hoard);
    };
    assert_says(
        caught(on_hit(hoard).memory_cap(128 << 20), Kind::Crash),
        "ran past the memory cap of 128 MiB in `Get`",
    );
}

#[test]
fn a_flaky_failure_is_shrunk_if_it_comes_back_and_says_how_often_it_does() {
    // Each fails on one in so many of its hits in a process: once ever, or now and then.
    for period in [u64::MAX, 7] {
        let hits = std::cell::Cell::new(0);
        let suite = with_fault(move |map, op| {
            if is_hit(map, op) && hits.replace(hits.get() + 1) % period == 5 {
                map.clear();
            }
        });
        let corpus = tempfile::tempdir().unwrap();
        let finding = the_finding(&suite.build().run(&settings(corpus.path()).in_process(true)).unwrap());
        assert_eq!(finding.kind(), Kind::Flaky, "{finding}");
        assert_says(std::fs::read_to_string(finding.file().unwrap()).unwrap(), r#"kind: "flaky""#);
        if period == u64::MAX {
            assert_says(&finding, "came back in 0 of 50 reruns");
        } else {
            assert_eq!(finding.ops(), SHORTEST_HIT);
            assert!(
                ["in 1 of 10 reruns", "in 2 of 10 reruns"].iter().any(|rate| finding.to_string().contains(rate)),
                "{finding}"
            );
        }
    }
}

#[test]
fn a_failure_that_stays_away_once_is_still_shrunk() {
    for honest_run in [1, 2] {
        // The ops of the first case that hits, and how often they have run.
        let first = std::cell::RefCell::new((String::new(), 0));
        let suite = reference().candidate(
            "planted",
            |_| (Map::new(), String::new(), None),
            move |(map, ops, is_honest), op| {
                *ops += &format!("{op:?}");
                let decide = || {
                    let (known, runs) = &mut *first.borrow_mut();
                    *runs += u32::from(known == ops);
                    if known.is_empty() {
                        known.clone_from(ops);
                    }
                    known == ops && *runs == honest_run
                };
                if is_hit(map, op) && !*is_honest.get_or_insert_with(decide) {
                    map.clear();
                }
                apply(map, op)
            },
        );
        let report = suite.build().run(&settings(tempfile::tempdir().unwrap().path()).in_process(true)).unwrap();
        let finding = the_finding(&report);
        assert_eq!((finding.kind(), finding.ops()), (Kind::Mismatch, &SHORTEST_HIT.map(String::from)[..]), "{finding}");
    }
}

#[test]
fn a_failure_that_came_once_is_flaky_though_its_case_has_another_fault() {
    let has_run = std::cell::Cell::new(false);
    let suite = with_fault(move |_, _| {
        assert!(has_run.replace(true), "once");
        panic!("always");
    });
    let report = suite.ops(500).build().run(&settings(tempfile::tempdir().unwrap().path()).in_process(true)).unwrap();
    assert_eq!(Vec::from_iter(report.findings().iter().map(Finding::kind)), [Kind::Flaky, Kind::Panic], "{report}");
}

#[test]
fn only_the_final_case_s_output_is_shown() {
    let chatty = with_fault(|map, op| {
        eprintln!("saw {op:?}");
        if is_hit(map, op) {
            map.clear();
        }
    });
    let text = finds(chatty.build()).to_string();
    assert_eq!(text.lines().filter_map(|line| line.strip_prefix("  output: saw ")).collect::<Vec<_>>(), SHORTEST_HIT);
}
