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
