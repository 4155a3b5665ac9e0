//! Verdicts on cost in a counted build.

use crate::project::{Project, assert_says, root};
use std::path::Path;
use std::process::Command;

/// Rows of the table of timed changes, against a base and against a record.
fn are_judged_rightly(changes: &str, variables: &[(&str, &str)]) {
    let mut command = Command::new(root().join("tests/costs/run"));
    command.args(changes.split(' ')).envs(variables.iter().copied());
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("ways"));
    let output = command.env("TOOL", env!("CARGO_BIN_EXE_cargo-twincheck")).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && text.matches(" right ").count() == changes.split(' ').count(), "{text}");
}

#[test]
fn changes_that_were_timed_get_their_labels() {
    let regressions =
        "page-of-500 index-dropped rewrite-for-a-scan steeper-behind-a-checksum sync-on-read scan-on-a-hit";
    are_judged_rightly(&format!("{regressions} crc32fast slow-hash-to-tree"), &[]);
    are_judged_rightly("early-return", &[("ITSELF", "1")]);
}

const SORTED: &str = "
    #[derive(Default)]
    pub struct Set(Vec<u32>);
    impl Set {
        pub fn add(&mut self, key: u32) {
            if let Err(at) = self.0.binary_search(&key) { self.0.insert(at, key) }
        }
        pub fn has(&self, key: u32) -> bool { self.0.binary_search(&key).is_ok() }
        pub fn sum(&self) -> u64 { (0..100_u64).map(std::hint::black_box).sum() }
    }";
const CALLS: &str = "
    use twincheck::{Cost, probe};
    twincheck::calls! {
        suite set { candidate: counted::Set::default() }
        fn add(key: u32);
        fn has(key: u32);
        fn sum();
    }
    #[test] fn recorded() { set().ops(4000).check() }
    #[test] #[ignore] fn with_probes() {
        set().probe(probe::blocks()).probe(probe::allocations()).contract(|_| Cost::log()).ops(4000).check()
    }
    #[test] #[ignore] fn with_a_budget() {
        set().contract(|step| if let Op::Sum = step.op() { Cost::at_most(0) } else { Cost::any() }).ops(400).check()
    }";

#[test]
fn a_counted_build_judges_by_all_counters_and_knows_how_it_was_made() {
    let project = Project::new("counted", "");
    project.write("src/lib.rs", SORTED);
    project.write("tests/twin.rs", CALLS);
    let ignored = "TWINCHECK_CORPUS=src cargo twincheck test --no-deps --test twin --first -- --ignored";
    assert_says(project.fails(&format!("CI=1 {ignored} with_probes")), "That is on `mem.moved_bytes`");

    // The setting is for this package alone, so that no dependency is built again.
    let spent = |incremental: bool| {
        let flag = format!("--config profile.dev.package.counted.incremental={incremental} --first");
        let output = project.fails(&format!("CI=1 {} with_a_budget", ignored.replace("--first", &flag)));
        output.split("but it cost ").nth(1).and_then(|rest| rest.lines().next()).unwrap_or(&output).to_owned()
    };
    assert_eq!(spent(true), spent(false));

    project.passes("cargo twincheck accept --no-deps --test twin --config profile.dev.package.counted.opt-level=3");
    let output = project.passes("cargo twincheck test --no-deps --test twin");
    assert_says(
        output,
        "only the classes were compared, since it is of the build `dev, counted.opt-level=3 --no-deps`",
    );
}
