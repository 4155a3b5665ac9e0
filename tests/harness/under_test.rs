//! `check()` as `cargo test` runs it: variables, CI, and finding its way back into the same test.

use crate::toy::*;

#[test]
#[ignore = "fails on purpose; the tests below run it"]
fn second_of_two_checks_fails() {
    with_fault(|_, _| {}).check();
    forgetful().check();
}

/// What the failing test prints with these variables, and how many case files it saves.
fn outcome(variables: &[(&str, &str)]) -> (String, usize) {
    let dir = tempfile::tempdir().unwrap();
    let mut command = test_command("under_test::second_of_two_checks_fails");
    let output = command.current_dir(&dir).envs(variables.iter().copied()).output().unwrap();
    assert!(!output.status.success());
    let saved = std::fs::read_dir(dir.path().join("corpus/toy")).map_or(0, Iterator::count);
    (String::from_utf8(output.stdout).unwrap(), saved)
}

#[test]
fn a_failing_check_saves_its_case_and_says_how_to_run_it_again() {
    let (text, saved) = outcome(&[("TWINCHECK_SEED", "41")]);
    assert_eq!(saved, 1);
    for expected in
        ["planted: pass.", "planted: mismatch.", "seed 41", "again: cargo test under_test::second_of_two_checks_fails"]
    {
        assert_says(&text, expected);
    }
}

#[test]
fn in_ci_the_seed_is_fixed_and_the_case_is_printed_not_saved() {
    let (text, saved) = outcome(&[("CI", "true")]);
    assert_eq!(saved, 0);
    assert_says(&text, "seed 0 · not saved");
    assert_says(&text, "(\n    version: 1,\n    suite: \"toy\",");
}

#[test]
fn a_bad_variable_is_an_error() {
    let bad = [
        ("TWINCHECK_SEED", "abc", "TWINCHECK_SEED=\"abc\""),
        ("TWINCHECK_OPS", "0", "TWINCHECK_OPS=\"0\""),
        ("TWINCHECK_TIME", "8", "with its unit"),
        ("TWINCHECK_JOBS", "0", "from 1 to"),
        ("TWINCHECK_SHARD", "3/2", "I from 1 to N"),
        ("TWINCHECK_CANDIDATE", "nobody", "no candidate `nobody`"),
        ("TWINCHECK_SEDE", "1", "unknown variable TWINCHECK_SEDE"),
    ];
    for (name, value, expected) in bad {
        assert_says(outcome(&[(name, value)]).0, expected);
    }
}

#[tokio::test]
async fn a_suite_runs_inside_an_async_test() {
    assert_eq!(finds(forgetful().build()).ops(), SHORTEST_HIT);
}

#[test]
fn a_test_shrinks_a_fuzzer_s_artifact_of_its_own_suite_into_the_corpus() {
    let artifact = tempfile::NamedTempFile::new().unwrap();
    let shrink = |suite: &str| {
        let case = format!("(version: 1, suite: {suite:?}, setup: (), ops: [Put(5, 9), Put(7, 1), Get(3), Get(7)])");
        std::fs::write(&artifact, case).unwrap();
        let dir = tempfile::tempdir().unwrap();
        let variables = [("TWINCHECK_SHRINK", artifact.path().to_str().unwrap())];
        let (passed, text) = run_test("under_test::second_of_two_checks_fails", dir.path(), &variables);
        (passed, text, std::fs::read_dir(dir.path().join("corpus/toy")).map_or(0, Iterator::count))
    };
    let (passed, text, saved) = shrink("toy");
    assert!(!passed && saved == 1, "{text}");
    assert_says(text, "shrunk from 4 ops");
    assert!(matches!(shrink("other"), (true, _, 0)));
}
