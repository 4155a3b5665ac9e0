//! `twincheck::cli` in a program of a user's own. This file is both that program and its test.

use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twincheck::{Cost, Suite, Workload, ops};

fn program() -> ExitCode {
    #[cfg(all(feature = "arrow-59", feature = "html"))]
    if std::env::var_os("BATCHES").is_some() {
        return twincheck::cli([batches::suite()]);
    }
    let add = |sum: &mut u64, number: &u8| std::mem::replace(sum, *sum + u64::from(*number));
    let suite = twincheck::suite("sums", ops::arbitrary::<u8>())
        .reference(|_| 0, add)
        .candidate("right", |_| 0, add)
        .candidate("wraps", |_| 0u8, |sum, number| std::mem::replace(sum, sum.wrapping_add(*number)).into())
        .by_name_only()
        .candidate("marks", |_| 0, move |sum, number| (eprint!("{number} "), add(sum, number)).1)
        .by_name_only()
        .workload("large", || Workload::new((), [200], [100, 1, 1]));
    if std::env::var_os("MORE_SUITES").is_none() {
        return twincheck::cli([suite.build()]);
    }
    let uncounted = twincheck::suite("uncounted", ops::just(())).reference(|_| (), |(), ()| ());
    twincheck::cli([uncounted.candidate("c", |_| (), |(), ()| ()).contract(|_| Cost::log()).build(), steps()])
}

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    #[serde(alias = "Get")]
    Read,
    Write,
}

/// `lopsided` takes far fewer steps in all than `even`, and far more for a `Write`.
fn steps() -> Suite {
    static STEPS: AtomicU64 = AtomicU64::new(0);
    let costing = |read: u64, write: u64| {
        move |(): &mut (), op: &Op| {
            (0..if let Op::Read = op { read } else { write }).for_each(|_| _ = STEPS.fetch_add(1, Relaxed))
        }
    };
    twincheck::suite("steps", ops::arbitrary::<Op>())
        .reference(|_| (), |(), _| ())
        .candidate("lopsided", |_| (), costing(1, 12_009))
        .candidate("even", |_| (), costing(50_000, 12))
        .by_name_only()
        .candidate("aborts", |_| (), |(), _| std::process::abort())
        .by_name_only()
        .counter("steps", || STEPS.load(Relaxed))
        .axis_up_to("writes", 64, |n| vec![Op::Write; n])
        .workload("mixed", || Workload::new((), [], vec![Op::Read; 50].into_iter().chain([Op::Write])))
        .formerly("paces")
        .ops(100)
        .build()
}

/// Exit status, standard output and standard error.
fn run(arguments: &str) -> (Option<i32>, String, String) {
    run_with(arguments, &[])
}

fn run_with(arguments: &str, variables: &[(&str, &str)]) -> (Option<i32>, String, String) {
    let output = Command::new(std::env::current_exe().unwrap())
        .env("AS_PROGRAM", "1")
        .env("TWINCHECK_ROUNDS", "1")
        .envs(variables.iter().copied())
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

const MORE: (&str, &str) = ("MORE_SUITES", "1");

fn list_marks_a_suite_that_cannot_run() {
    let (status, text, _) = run_with("list", &[MORE]);
    assert!(status == Some(0) && text.contains("CANNOT RUN:   suite `uncounted`: it has a contract"), "{text}");
    assert!(text.contains("candidates:   c\n") && text.contains("candidates:   lopsided"), "{text}");
}

fn a_baseline_that_crashes_is_blamed() {
    let (status, text, _) = run_with("compare steps --workload mixed --baseline aborts", &[MORE]);
    assert!(
        status == Some(1) && text.contains("steps / aborts: crash") && text.contains("The baseline aborted"),
        "{text}"
    );
    let (_, text, _) = run_with("compare steps --workload mixed --baseline even --candidate aborts", &[MORE]);
    assert!(text.contains("steps / aborts: crash") && text.contains("The candidate aborted"), "{text}");
}

fn an_op_that_got_worse_stands_beside_the_verdict() {
    let (_, text, _) = run_with("compare steps --workload mixed --baseline even --require 5%", &[MORE]);
    let verdict = text.lines().find(|line| line.contains("5% less CPU")).unwrap();
    assert!(verdict.ends_with(". `Write` got worse: 12,009 `steps` for each call, from 12."), "{text}");
}

fn the_variables_of_a_test_are_obeyed() {
    let dir = tempfile::tempdir().unwrap();
    let case = dir.path().join("case.ron");
    std::fs::write(&case, r#"(version: 1, suite: "sums", ops: [200, 100, 0])"#).unwrap();
    let replay = [("TWINCHECK_REPLAY", case.to_str().unwrap())];
    assert_eq!(run_with("run", &replay).1, "sums / right: pass. 1 case replayed\n");
    assert_eq!(run_with("replay --candidate wraps", &replay).0, Some(1));

    let survey = |mode| {
        run_with("run steps", &[MORE, ("TWINCHECK_SURVEY", mode), ("TWINCHECK_CORPUS", dir.path().to_str().unwrap())])
    };
    let record = dir.path().join("steps/lopsided.costs");
    assert!(survey("1").1.starts_with("steps / lopsided: survey") && !record.exists());
    assert!(survey("accept").0 == Some(0) && record.exists());
}

fn json_has_the_whole_answers_and_what_is_known() {
    let dir = tempfile::tempdir().unwrap();
    let replay = |known: &str| {
        std::fs::write(
            dir.path().join("case.ron"),
            format!(r#"(version: 1, suite: "sums", {known} ops: [200, 100, 0])"#),
        )
        .unwrap();
        let (status, json, _) = run(&format!("replay {} --candidate wraps --format json", dir.path().display()));
        (status, serde_json::from_str::<serde_json::Value>(&json).unwrap()["suites"][0].take())
    };
    let (status, suite) = replay("");
    assert_eq!(
        (status, &suite["findings"][0]["answers"]),
        (Some(1), &serde_json::json!({ "reference": "300", "candidate": "44" }))
    );
    let (status, suite) = replay(r#"known: "it is a byte","#);
    assert_eq!((status, &suite["known"][0]["why"]), (Some(0), &"it is a byte".into()));
}

#[cfg(all(feature = "arrow-59", feature = "html"))]
mod batches {
    use arrow_59::array::{Int64Array, RecordBatch, StringArray};
    use std::sync::Arc;

    fn row(name: &str) -> RecordBatch {
        let id = Arc::new(Int64Array::from(vec![7])) as _;
        RecordBatch::try_from_iter([("_row_id", id), ("<name>", Arc::new(StringArray::from(vec![name])) as _)]).unwrap()
    }

    twincheck::calls! {
        suite names { reference: (), candidate: () }
        fn read() { reference => row("a"), candidate => row("<b>") }
    }

    pub fn suite() -> twincheck::Suite {
        names().ops(10).build()
    }

    pub fn every_format_leads_with_the_first_difference() {
        let dir = tempfile::tempdir().unwrap();
        let run = |format: &str| {
            let arguments = format!("run --corpus {0} --html {0}/page.html --format {format}", dir.path().display());
            super::run_with(&arguments, &[("BATCHES", "1")]).1
        };
        let json: serde_json::Value = serde_json::from_str(&run("json")).unwrap();
        let finding = &json["suites"][0]["findings"][0];
        let what = "The `<name>` of the row with `_row_id` 7";
        assert_eq!(
            finding["difference"],
            serde_json::json!({ "what": what, "reference": "\"a\"", "candidate": "\"<b>\"" })
        );
        assert!(finding["message"].as_str().unwrap().contains(what), "{finding}");
        let markdown = run("markdown");
        assert!(
            markdown.contains("The `<name>` of the row with `_row_id` 7 is") && markdown.contains("candidate, 1 row:"),
            "{markdown}"
        );
        let html = std::fs::read_to_string(dir.path().join("page.html")).unwrap();
        let sentence = "The <code>&lt;name&gt;</code> of the row with <code>_row_id</code> 7 is &quot;a&quot; in the \
                        reference, and &quot;&lt;b&gt;&quot; in the candidate.";
        assert!(html.contains(sentence) && html.contains("candidate, 1 row:") && !html.contains("<b>"), "{html}");
    }
}

/// The fuzzer is a stand-in that runs nothing. `.ci/fuzz` has the real one.
#[cfg(unix)]
fn a_night_run_keeps_its_inputs_through_a_rename() {
    let dir = tempfile::tempdir().unwrap();
    let write = |file: &str, text: &str| {
        std::fs::create_dir_all(dir.path().join(file).parent().unwrap()).unwrap();
        std::fs::write(dir.path().join(file), text).unwrap();
    };
    write("Cargo.toml", "[package]\nname = \"steps\"\nedition = \"2024\"\n[workspace]");
    write("src/main.rs", "");
    write("cargo", concat!("#!/bin/sh\n[ $1 = fuzz ] && exec echo '#1'\nexec ", env!("CARGO"), " \"$@\""));
    let cargo = dir.path().join("cargo");
    std::fs::set_permissions(&cargo, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    for op in ["Get", "Put"] {
        write(&format!("corpus/paces/{op}"), &format!(r#"(version: 1, suite: "paces", ops: [{op}])"#));
    }
    let night = |flags: &str| {
        let arguments = format!("fuzz steps --time 1s --jobs 1 --fuzz-dir {}{flags}", dir.path().display());
        run_with(&arguments, &[MORE, ("CARGO", cargo.to_str().unwrap())])
    };
    let (status, text, errors) = night("");
    assert!(status == Some(0) && text.contains("1 of the fuzzer's 2 inputs cannot be read"), "{text}{errors}");
    assert!(text.contains(r#"`#[serde(alias = "Put")]`"#), "{text}");
    assert!(["steps/Get", "steps.unread/Put"].iter().all(|file| dir.path().join("corpus").join(file).exists()));
    assert_eq!(night(" --deny-warnings").0, Some(2));
}

fn a_mistyped_corpus_is_an_error() {
    for arguments in ["run --corpus corpsu", "replay --corpus corpsu", "run --corpus Cargo.toml"] {
        let (status, _, errors) = run(arguments);
        assert!(status == Some(2) && errors.contains(arguments.rsplit(' ').next().unwrap()), "{errors}");
    }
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
    list_marks_a_suite_that_cannot_run();
    a_baseline_that_crashes_is_blamed();
    an_op_that_got_worse_stands_beside_the_verdict();
    the_variables_of_a_test_are_obeyed();
    a_mistyped_corpus_is_an_error();
    #[cfg(unix)]
    a_night_run_keeps_its_inputs_through_a_rename();
    json_has_the_whole_answers_and_what_is_known();
    #[cfg(all(feature = "arrow-59", feature = "html"))]
    batches::every_format_leads_with_the_first_difference();
    ExitCode::SUCCESS
}
