//! `twincheck::cli` in a program of a user's own. This file is both that program and its test.

use std::process::{Command, ExitCode};
use twincheck::{Workload, ops};

fn program() -> ExitCode {
    let add = |sum: &mut u64, number: &u8| std::mem::replace(sum, *sum + u64::from(*number));
    let suite = twincheck::suite("sums", ops::arbitrary::<u8>())
        .reference(|_| 0, add)
        .candidate("right", |_| 0, add)
        .candidate("wraps", |_| 0u8, |sum, number| std::mem::replace(sum, sum.wrapping_add(*number)).into())
        .by_name_only()
        .candidate("marks", |_| 0, move |sum, number| (eprint!("{number} "), add(sum, number)).1)
        .by_name_only()
        .workload("large", || Workload::new((), [200], [100, 1, 1]));
    twincheck::cli([suite.build()])
}

/// Exit status, standard output and standard error.
fn run(arguments: &str) -> (Option<i32>, String, String) {
    let output = Command::new(std::env::current_exe().unwrap())
        .env("AS_PROGRAM", "1")
        .args(arguments.split(' '))
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn answers_that_differ_give_a_finding_and_no_timing() {
    let (status, text, _) = run("compare sums --workload large --baseline right --candidate wraps");
    assert!(status == Some(1) && text.contains("sums / wraps: mismatch") && !text.contains("CPU"), "{text}");
    assert!(text.contains("reference: 300") && text.contains("candidate: 44"), "{text}");
    let (status, text, _) = run("compare sums --workload large --baseline right");
    assert!(status == Some(0) && text.contains("The answers are identical"), "{text}");
}

fn shards_split_the_cases_of_one_seed() {
    let ops = |shard: &str, budget: u32| {
        run(&format!("run --candidate marks --in-process --seed 1 --ops {budget} --shard {shard}")).2
    };
    // A budget of one op is one case.
    let (first, second) = (ops("1/2", 1), ops("2/2", 1));
    assert!(first != second && ops("1/1", 1_000).starts_with(&(first + &second)));
}

fn main() -> ExitCode {
    if std::env::var_os("AS_PROGRAM").is_some() {
        return program();
    }
    // nextest asks first which tests there are.
    if std::env::args().any(|argument| argument == "--list") {
        std::env::args().all(|argument| argument != "--ignored").then(|| println!("own_cli: test"));
        return ExitCode::SUCCESS;
    }
    answers_that_differ_give_a_finding_and_no_timing();
    shards_split_the_cases_of_one_seed();
    ExitCode::SUCCESS
}
