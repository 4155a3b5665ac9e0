//! The joint between a run and the process in which its subjects run.
#![cfg(target_os = "linux")]

use crate::toy::*;
use std::collections::HashMap;
use std::time::Duration;
use twincheck::{Env, Kind, Stream, Suite, ops};

fn on_hit(fault: impl Fn() + 'static) -> Toy {
    with_fault(move |map, op| is_hit(map, op).then(&fault).unwrap_or_default())
}

#[test]
fn a_panic_on_a_subject_s_thread_is_a_finding_unless_allowed() {
    let line = line!() + 1;
    let suite = || on_hit(|| drop(std::thread::spawn(|| panic!("planted")).join()));
    let finding = finds(suite().build());
    assert_eq!((finding.kind(), finding.ops()), (Kind::Panic, &SHORTEST_HIT.map(String::from)[..]));
    assert_says(finding, &format!("A thread of the candidate panicked in `Get`, at {}:{line}:", file!()));
    passes(suite().allow_thread_panics().build());
}

#[test]
fn what_a_thread_does_after_its_case_is_laid_at_that_case() {
    for (fault, kind) in [((|| panic!("late")) as fn(), Kind::Panic), (|| std::process::abort(), Kind::Crash)] {
        let suite = reference().candidate(
            "planted",
            |_| (Map::new(), Vec::new()),
            move |(map, senders), op| {
                if is_hit(map, op) {
                    let (sender, closed) = std::sync::mpsc::channel::<()>();
                    senders.push(sender);
                    std::thread::spawn(move || {
                        // On a busy machine, a sleep alone could end during a later op.
                        closed.recv().unwrap_err();
                        std::thread::sleep(Duration::from_millis(5));
                        fault();
                    });
                }
                apply(map, op)
            },
        );
        let finding = finds(suite.build());
        assert!(finding.file().is_some() && (finding.kind(), finding.ops().len()) == (kind, 2), "{finding}");
    }
}

#[test]
fn a_panic_in_an_answer_s_own_code_is_that_subject_s() {
    /// It panics in one of its traits if it holds the right number.
    #[derive(PartialEq)]
    struct Touchy(u8);
    impl std::fmt::Debug for Touchy {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            assert!(self.0 != 1, "in Debug");
            self.0.fmt(f)
        }
    }
    impl Drop for Touchy {
        fn drop(&mut self) {
            assert!(self.0 != 2 || std::thread::panicking(), "in Drop");
        }
    }
    for (answers, expected) in
        [((0, 1), "The candidate panicked in"), ((1, 0), "The reference panicked in"), ((2, 2), "in Drop")]
    {
        let suite = twincheck::suite("touchy", ops::just(())).reference(|_| (), move |(), ()| Touchy(answers.0));
        let finding = finds(suite.candidate("c", |_| (), move |(), ()| Touchy(answers.1)).build());
        assert!(finding.file().is_some());
        assert_says(finding, expected);
    }
}

#[test]
fn suites_that_come_in_a_new_order_each_time_get_their_own_verdicts() {
    for is_named in [true, false] {
        for (name, forgets) in HashMap::from([("good", false), ("bad", true)]) {
            let apply =
                move |map: &mut Map, op: &Op| if forgets && is_hit(map, op) { Vec::new() } else { apply(map, op) };
            let suite = reference().candidate(if is_named { name } else { "either" }, |_| Map::new(), apply);
            let report = run_seed(&suite.build(), 1);
            assert_eq!(report.passed(), !forgets, "{report}");
        }
    }
}

#[test]
fn a_worker_that_holds_another_suite_of_that_name_is_refused() {
    let name = if std::env::var_os("TWINCHECK_WORKER").is_some() { "theirs" } else { "ours" };
    refused(reference().candidate(name, |_| Map::new(), apply).build(), "came to another suite named `toy`");
}

#[test]
fn a_worker_may_capture_other_values_than_the_run() {
    let port = std::process::id();
    passes(with_fault(move |_, _| assert_ne!(port, 0)).build());
}

#[test]
fn a_loop_that_never_stops_asking_and_an_exec_are_hangs() {
    let limit = Duration::from_millis(500);
    let asking = reference().candidate_loop("c", |_, stream| {
        let mut map = Map::new();
        loop {
            stream.next_op().into_iter().for_each(|op| stream.answer(apply(&mut map, op)));
        }
    });
    assert_says(finds(asking.hang_limit(limit).build()), "The candidate spent more than 500ms while closing");

    let exec = |_: &Env| -> Map {
        panic!("{}", std::os::unix::process::CommandExt::exec(std::process::Command::new("sleep").arg("600")))
    };
    assert_eq!(finds(reference().candidate("c", exec, apply).hang_limit(limit).build()).kind(), Kind::Hang);
}

#[test]
fn output_takes_no_room() {
    // Whatever holds the output must not be a file that grows.
    let chatty = on_hit(|| {
        (0..20_000).for_each(|line| println!("{line:100}"));
        assert_eq!(std::fs::metadata("/proc/self/fd/1").unwrap().len(), 0);
        std::process::abort();
    });
    let corpus = tempfile::tempdir().unwrap();
    let case = corpus.path().join("case.ron");
    drop(std::fs::write(&case, r#"(version: 1, suite: "toy", ops: [Put(0, 0), Get(0)])"#));
    let finding = the_finding(&chatty.build().replay(case, &settings(corpus.path())).unwrap());
    assert_eq!(finding.kind(), Kind::Crash);
    assert_says(finding, " 19999\n");
}

fn large(count: &mut u8, op: &u8) -> Vec<u8> {
    *count = count.wrapping_add(1);
    vec![*count ^ op; 500_000]
}

fn large_loop(_: &Env, stream: &mut Stream<u8, Vec<u8>>) {
    let mut count = 0;
    while let Some(op) = stream.next_op() {
        stream.answer(large(&mut count, op));
    }
}

#[test]
fn large_answers_take_no_more_memory_in_a_long_case() {
    let corpus = tempfile::tempdir().unwrap();
    let case = corpus.path().join("case.ron");
    drop(std::fs::write(&case, format!(r#"(version: 1, suite: "large", ops: [{}9])"#, "1, ".repeat(399))));
    let replay = |suite: Suite| suite.replay(&case, &settings(corpus.path())).unwrap();
    let start = || twincheck::suite("large", ops::arbitrary::<u8>());
    let stepped = || start().reference(|_| 0, large).memory_cap(100 << 20);
    for honest in [
        stepped().candidate("c", |_| 0, large).build(),
        start().reference_loop(large_loop).memory_cap(100 << 20).candidate_loop("c", large_loop).build(),
    ] {
        let report = replay(honest);
        assert!(report.passed(), "{report}");
    }
    let wrong_at_last = stepped().candidate("c", |_| 0, |count, op| large(count, &(op % 9)));
    assert_eq!(the_finding(&replay(wrong_at_last.build())).kind(), Kind::Mismatch);

    // A suite that asks for earlier answers gets them all.
    let looks_back = stepped().memory_cap(1 << 30).candidate("c", |_| 0, large);
    let looks_back = looks_back.situation("last", |step| *step.op() == 9 && step.history().count() == 399);
    assert_eq!(replay(looks_back.build()).situations().collect::<Vec<_>>(), [("last", 1)]);
}

#[test]
#[ignore = "the test below runs it"]
fn runs_out_of_workers() {
    let is_spoiled = std::fs::exists("spoiled").unwrap();
    assert!(!is_spoiled || std::env::var_os("TWINCHECK_WORKER").is_none(), "no more workers");
    let crash = || {
        // The search and two reruns go by, and the first attempt to shrink is the last to get a worker.
        let count = std::fs::read_to_string("crashes").unwrap_or_default() + "x";
        std::fs::write(if count.len() > 3 { "spoiled" } else { "crashes" }, count).unwrap();
        std::process::abort()
    };
    on_hit(crash).writes_to(".").check();
}

#[test]
fn a_worker_that_cannot_start_while_shrinking_is_reported_with_the_finding() {
    let variables = [("TWINCHECK_JOBS", "1"), ("TWINCHECK_SEED", "1")];
    let (passed, text) = run_test("workers::runs_out_of_workers", tempfile::tempdir().unwrap().path(), &variables);
    assert!(!passed);
    for expected in
        ["toy / planted: crash.", "Shrinking was cut short: a worker exited", "no more workers", "saved as corpus/toy/"]
    {
        assert_says(&text, expected);
    }
}

#[test]
#[ignore = "the test below runs it"]
fn misbehaves_in_process() {
    let open = |env: &Env| {
        match std::env::var("FAULT").as_deref() {
            Ok("exit") => std::process::exit(0),
            Ok("wander") => std::env::set_current_dir("/").unwrap(),
            Ok("lose") => _ = (std::fs::remove_dir_all(std::env::temp_dir()), env.dir()),
            _ => _ = env.dir(),
        }
        Map::new()
    };
    let forgets = |map: &mut Map, op: &Op| if is_hit(map, op) { Vec::new() } else { apply(map, op) };
    reference().candidate("planted", open, forgets).check();
}

#[test]
fn in_process_a_subject_cannot_end_the_run_or_move_its_files() {
    let outcome = |fault, scratch: &str| {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir(dir.path().join("scratch")).unwrap();
        let variables = [("TWINCHECK_IN_PROCESS", "1"), ("TWINCHECK_SEED", "1"), ("FAULT", fault), ("TMPDIR", scratch)];
        let (passed, text) = run_test("workers::misbehaves_in_process", dir.path(), &variables);
        assert!(!passed, "{text}");
        (text, std::fs::read_dir(dir.path().join("corpus/toy")).map_or(0, Iterator::count))
    };
    assert_says(outcome("exit", "scratch").0, "The code under test ended the process");
    let (text, saved) = outcome("wander", "scratch");
    assert!(saved == 1 && text.contains("saved as corpus/toy/"), "{text}");
    let (text, saved) = outcome("none", "missing");
    assert!(saved == 0 && text.contains("could not run") && text.contains("TMPDIR"), "{text}");
    assert_says(outcome("lose", "scratch").0, "cannot make a scratch folder here");
}
