//! The `twincheck` binary.

use crate::common::corpus;
use serde_json::Value;
use std::path::Path;
use std::process::Command;

/// Exit status, standard output and standard error.
pub fn twincheck(dir: &Path, arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_twincheck"))
        .args(arguments)
        .current_dir(dir)
        .env("CI", "true")
        .env("TWINCHECK_ROUNDS", "1")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn list_names_candidates_axes_and_counters() {
    let (status, text, _) = twincheck(&corpus(), &["list"]);
    assert_eq!(status, 0);
    assert!(["queue", "no-key-index", "finished", "sqlite.steps"].iter().all(|name| text.contains(name)), "{text}");
    let json: Value = serde_json::from_str(&twincheck(&corpus(), &["list", "--format", "json"]).1).unwrap();
    assert_eq!(json["suites"][0]["candidates"][0], "optimized");
}

#[test]
fn a_finding_is_saved_and_its_own_command_replays_it() {
    let dir = tempfile::tempdir().unwrap();
    let (status, text, errors) =
        twincheck(dir.path(), &["run", "--candidate", "no-key-index", "--ops", "200", "--first", "--format", "json"]);
    assert!(status == 1 && errors.starts_with("twincheck: queue / no-key-index: found a growth."), "{errors}");
    let json: Value = serde_json::from_str(&text).unwrap();
    let (suite, finding) = (&json["suites"][0], &json["suites"][0]["findings"][0]);
    assert_eq!(
        (&json["verdict"], &suite["name"], &suite["seed"], &suite["replayed"]),
        (&"fail".into(), &"queue".into(), &0.into(), &0.into())
    );
    assert_eq!((&finding["kind"], &finding["candidate"]), (&"growth".into(), &"no-key-index".into()));
    assert!(suite["cases"].as_u64() > Some(0) && suite["ops"].as_u64() > Some(0) && finding["ops"][0].is_string());
    assert!(dir.path().join(finding["file"].as_str().unwrap()).is_file());

    let again = Command::new("sh").args(["-c", finding["again"].as_str().unwrap()]).current_dir(&dir).output().unwrap();
    assert_eq!(again.status.code(), Some(1));
    assert_eq!(
        twincheck(dir.path(), &["replay"]),
        (0, "queue / optimized: pass. 1 case replayed\n".into(), String::new())
    );
}

#[test]
fn replay_says_when_a_stray_case_is_of_a_candidate_that_did_not_run() {
    let dir = tempfile::tempdir().unwrap();
    let case = r#"(version: 1, suite: "queue", candidate: "load-all", ops: [Reopen])"#;
    std::fs::write(dir.path().join("crash.ron"), case).unwrap();
    let remark = "Found on candidate `load-all`";
    assert!(twincheck(dir.path(), &["replay", "crash.ron"]).1.contains(remark));
    assert!(!twincheck(dir.path(), &["replay", "crash.ron", "--candidate", "load-all"]).1.contains(remark));
}

#[test]
fn shrink_saves_a_smaller_case_and_leaves_the_original() {
    let dir = tempfile::tempdir().unwrap();
    let long = r#"(version: 1, suite: "queue", candidate: "no-pending-index",
        bystanders: (axis: "finished", sizes: [250, 1000, 4000, 16000]),
        ops: [Enqueue(Page("x")), Reopen, Dequeue(lane: Deletions, limit: 50), Find(Page("x"))])"#;
    std::fs::write(dir.path().join("long case.ron"), long).unwrap();
    let (status, text, _) = twincheck(dir.path(), &["shrink", "long case.ron"]);
    assert!(
        status == 1 && text.contains("1   Dequeue(lane: Metadata, limit: 1)") && text.contains("shrunk from 4 ops"),
        "{text}"
    );
    assert_eq!(std::fs::read_to_string(dir.path().join("long case.ron")).unwrap(), long);
    assert_eq!(std::fs::read_dir(dir.path().join("corpus/queue")).unwrap().count(), 1);
}

#[test]
fn what_cannot_run_exits_2_and_says_why() {
    let dir = tempfile::tempdir().unwrap();
    let bad: [(&[&str], &str); 9] = [
        (&["run", "qeue"], "no suite `qeue`"),
        (&["run", "queue", "--candidate", "x"], "its candidates: `optimized`"),
        (&["--candidate", "x"], "no suite has the candidates `x`"),
        (&["run", "--ops", "0"], "--ops"),
        (&["run", "--ops", "5", "--time", "5s"], "cannot be used with"),
        (&["run", "--time", "soon"], "with its unit"),
        (&["run", "--shard", "0/4"], "I from 1 to N"),
        (&["replay"], "no case file"),
        (&["replay", "missing.ron"], "missing.ron"),
    ];
    for (arguments, expected) in bad {
        let (status, text, errors) = twincheck(dir.path(), arguments);
        assert!(status == 2 && text.is_empty() && errors.contains(expected), "{arguments:?}: {status} {errors}");
    }
}
