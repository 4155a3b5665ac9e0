//! `cargo twincheck accept --against`.

use super::*;

const TENFOLD: (&str, &str) = ("(0..100)", "(0..1000)");

fn accept(project: &Project) -> (Option<i32>, String) {
    project.shell("cargo twincheck accept --no-deps --against HEAD --test twin")
}

#[test]
fn a_dearer_op_is_allowed_as_far_as_it_was_accepted_and_until_it_is_merged() {
    let project = repository("dearer", &[], "");
    let run = after(&project, &[TENFOLD], "--test twin");
    assert_says(&run, false, &["if this is intended: TWINCHECK_AGAINST=HEAD cargo twincheck accept twin"]);
    assert_says(&accept(&project), true, &["more work, as accepted", "accepted in corpus/ledger/candidate-"]);
    let file = project.passes("cat corpus/ledger/*.accepted");
    assert!(file.contains(r#"(op: "Digest", resource: cpu, was: "#) && file.matches("(op: ").count() == 1, "{file}");
    assert_says(&after(&project, &[TENFOLD], "--test twin --seed 2"), true, &["more work, as accepted"]);

    let run = after(&project, &[("(0..100)", "(0..2000)"), SCAN], "--test twin");
    assert_says(&run, false, &["`Digest` cost ", "`Get` was flat in `Put`, but it is linear"]);

    project.write("src/lib.rs", LEDGER);
    project.commit();
    assert_says(&after(&project, &[TENFOLD], "--test twin"), false, &["`Digest` cost "]);
    assert_says(&accept(&project), true, &["more work, as accepted"]);
    assert_eq!(project.passes("ls corpus/ledger").lines().count(), 2);
}

#[test]
fn a_changed_answer_is_accepted_and_no_other_and_no_lost_data() {
    let project = repository("answered", &[], "");
    let doubled = ("u32::from(rounds)", "u32::from(rounds.min(250)) * 2");
    project.write("src/lib.rs", &edited(&[doubled]));
    assert_says(&accept(&project), true, &["changed answer", ", as accepted"]);
    assert_says(&project.shell("cat corpus/ledger/*"), true, &[r#"(op: "Digest(rounds: 1)", was: "99", now: "198""#]);
    assert_says(&after(&project, &[doubled], "--test twin --seed 2"), true, &[", as accepted"]);
    assert_says(&after(&project, &[doubled, WRONG_GET], "--test twin"), false, &["The answers to `Get` differ"]);

    project.write("src/lib.rs", &edited(&[doubled, BIG_ENDIAN]));
    assert_says(&accept(&project), false, &["On data that the base has stored"]);

    project.passes("for file in corpus/ledger/*; do echo '(version: 9)' >$file; done");
    assert_says(&after(&project, &[doubled], "--test twin"), false, &[".accepted:1: format version 9 is newer"]);
}
