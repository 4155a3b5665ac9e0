//! The workflow that `init` writes, with its steps run as GitHub would run them.

use crate::project::{GIT, Project, WORKSPACE, assert_says, number_suite, root};
use std::time::Duration;

const FILE: &str = ".github/workflows/twincheck.yml";
const URL: &str = "https://example.invalid/twincheck";

/// Stands for `cargo`. It notes each call, and leaves `install` out, since the tool is built already.
const CARGO: &str = r#"#!/bin/sh
echo "cargo $*" >>"$LOG"
PATH=${PATH#*:}
[ "$1" = install ] || exec cargo "$@"
"#;

/// The README's set-up, beside a clone of twincheck. The workspace is in a subfolder, and has a root package and a
/// member. Its repository is `app`.
fn set_up(name: &str) -> Project {
    let project = Project::new(name, "");
    // It stands for the harness, which at a new path would be built again.
    let real = Project::harness().replace("twincheck = {", "real = { package = \"twincheck\",");
    project.package("upstream", "twincheck", &format!("[workspace]\n[dependencies]\n{real}"), "pub use real::*;");
    project.edit("upstream/Cargo.toml", "1.0.0", "0.0.0");
    Project(project.0.join("upstream")).commit();
    project.passes(&format!("git clone -q upstream twincheck && git -C twincheck remote set-url origin {URL}"));

    let harness = |path: &str| format!("[dev-dependencies]\ntwincheck = {{ path = \"{path}/twincheck\" }}\n");
    let library = "pub fn number() -> u8 { 1 }";
    project.package("app/rust", "flow", &format!("{}{WORKSPACE}members = [\"member\"]\n", harness("../..")), library);
    project.write("app/rust/tests/twin.rs", &number_suite("flow::number()"));
    project.package("app/rust/member", "flow_member", &harness("../../.."), library);
    project.write("app/rust/member/tests/numbers.rs", &number_suite("flow_member::number()"));
    project.passes("mv Cargo.lock app/rust && rm Cargo.toml && git -C app init -q -b main");
    assert_says(project.passes("cd app/rust && cargo twincheck init --workflow"), &format!("It needs to read {URL}"));
    Project(project.0.join("app")).commit();
    project
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

/// The lines below `key:` that are indented further, or else the rest of its line.
fn value(text: &str, key: &str) -> Option<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().skip_while(|line| !line.trim_start().starts_with(&format!("{key}:")));
    let first = lines.next()?;
    let below: Vec<&str> = lines.take_while(|line| indent(line) > indent(first)).map(str::trim_start).collect();
    Some(if below.is_empty() { unquoted(first.split_once(": ")?.1).to_owned() } else { below.join("\n") })
}

/// Runs the job in a fresh clone of `app`, on a machine that has nothing else. It gives the name of the step that has
/// failed, if one has, and the job's summary.
fn run_job(project: &Project, event: &str, prepare: &str) -> (Option<String>, String) {
    project.write("bin/cargo", CARGO);
    project.passes("chmod +x bin/cargo && rm -rf machine && mkdir machine && touch machine/summary");
    project.passes(&format!("git clone -q app machine/app && cd machine/app && {prepare}"));
    let machine = project.0.join("machine");
    let workflow = project.read(&format!("machine/app/{FILE}"));
    let workflow = workflow.replace("${{ github.workspace }}", machine.join("app").to_str().unwrap());
    let (job, steps) = workflow.split_once("    steps:").unwrap();
    // Only with the shell named does GitHub set `pipefail`.
    let options = if value(job, "shell").is_some_and(|shell| shell == "bash") { "-eo pipefail" } else { "-e" };
    let folder = value(job, "working-directory").unwrap_or_default();
    let mut failed = None;
    for step in steps.split("\n      - ") {
        let Some(script) = value(step, "run") else { continue };
        let runs = match value(step, "if").as_deref() {
            None => failed.is_none(),
            Some("github.event_name == 'pull_request'") => failed.is_none() && event == "pull_request",
            Some("github.event_name != 'pull_request'") => failed.is_none() && event != "pull_request",
            Some("${{ always() && hashFiles('twincheck-report.md') != '' }}") => {
                machine.join("app/twincheck-report.md").exists()
            }
            Some(other) => panic!("this test does not know the condition {other}"),
        };
        if !runs {
            continue;
        }
        let mut command =
            project.command(&format!("PATH=$PWD/bin:$PATH && cd machine/app/{folder} && bash {options} -c \"$STEP\""));
        for line in [job, step].iter().filter_map(|text| value(text, "env")).collect::<Vec<_>>().join("\n").lines() {
            if let Some((name, value)) = line.split_once(": ").filter(|_| !line.starts_with('#')) {
                command.env(name, unquoted(value));
            }
        }
        command.env("STEP", script).env("LOG", machine.join("log")).env("GITHUB_STEP_SUMMARY", machine.join("summary"));
        // The clone's address leads to a folder.
        command.env("GIT_CONFIG_COUNT", "1").env("GIT_CONFIG_VALUE_0", URL);
        command.env("GIT_CONFIG_KEY_0", format!("url.{}/upstream.insteadOf", project.0.display()));
        let output = command.output().unwrap();
        println!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        if !output.status.success() {
            failed = failed.or(step.lines().next().map(|line| line.replace("name: ", "")));
        }
    }
    (failed, project.read("machine/summary"))
}

#[test]
fn its_steps_judge_a_pull_request_and_search_at_night() {
    let project = set_up("flow");
    let app = Project(project.0.join("app"));
    for (branch, file, text) in [
        ("harmless", "rust/member/src/lib.rs", "pub fn number() -> u8 { 2 - 1 }"),
        ("wrong", "rust/member/src/lib.rs", "pub fn number() -> u8 { 2 }"),
        // It moves on after both have left it.
        ("main", "rust/src/lib.rs", "pub fn number() -> u8 { 3 }"),
    ] {
        app.passes(&format!("git checkout -q -B {branch} main"));
        app.write(file, text);
        app.commit();
    }
    let merge = |branch: &str| format!("{GIT} merge -q --no-ff --no-edit origin/{branch}");
    let (failed, summary) = run_job(&project, "pull_request", &merge("harmless"));
    assert_eq!((failed, summary.matches("numbers: pass against").count()), (None, 2), "{summary}");
    assert_says(
        project.read("machine/log"),
        &format!("--path {}/machine/twincheck/cargo-twincheck ", project.0.display()),
    );

    let (failed, summary) = run_job(&project, "pull_request", &merge("wrong"));
    assert_eq!(failed.as_deref(), Some("Against the base"));
    assert_says(&summary, "## twincheck: FAIL\n");
    assert_says(&summary, "new: mismatch");

    // The suites share the night's time.
    let (failed, summary) = run_job(&project, "schedule", &format!("sed -i 's/SECONDS: 3600/SECONDS: 1/' {FILE}"));
    assert_eq!((failed, summary.matches("pass\n").count()), (None, 3), "{summary}");
    assert_says(project.read("machine/log"), "--time 500ms");

    let (failed, _) = run_job(&project, "pull_request", "echo broken >rust/Cargo.toml");
    assert_eq!(failed.as_deref(), Some("Install the twincheck that the tests use"));
    assert!(!project.read("machine/log").contains("cargo install"));
}

#[test]
fn a_step_that_takes_too_long_leaves_the_job_time_to_keep_the_report() {
    let workflow = set_up("timely").read(&format!("app/{FILE}"));
    let minutes = |text: &str| Duration::from_mins(value(text, "timeout-minutes").expect(text).parse().unwrap());
    let searches: Vec<&str> =
        workflow.split("\n      - ").filter(|step| step.contains("cargo twincheck test")).collect();
    assert_eq!(searches.len(), 2);
    for step in searches {
        assert!(minutes(step) + Duration::from_mins(15) <= minutes(&workflow), "{step}");
    }
}

#[test]
#[ignore = "needs actionlint"]
fn every_workflow_passes_actionlint() {
    let project = set_up("linted");
    project.passes(&format!("actionlint app/{FILE} {:?}/.github/workflows/*.yml", root()));
}
