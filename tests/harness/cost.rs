//! Verdicts on cost that rules of their own once got wrong.

use crate::project::Project;
use crate::toy::*;
use std::path::Path;
use std::process::Command;
use twincheck::{Cost, Kind};

/// Rows of the table of timed changes, against a base and against a record.
fn are_judged_rightly(changes: &str, variables: &[(&str, &str)]) {
    let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/costs/run"));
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

#[test]
fn a_full_page_explains_no_scan() {
    let paging = |stops: bool| {
        let page = move |map: &mut Map, op: &Op| {
            let Op::Keys = op else { return apply(map, op) };
            visit(if stops { map.len().min(500) } else { map.len() } as u64);
            map.keys().copied().take(500).collect()
        };
        let suite = twincheck::suite("toy", twincheck::ops::arbitrary::<Op>()).reference(|_| Map::new(), page);
        let suite = suite.candidate("paging", |_| Map::new(), page).counter("visits", visits).axis("keys", bystanders);
        suite.contract(|_| Cost::log()).ops(4_000).build()
    };
    passes(paging(true));
    assert_eq!(finds(paging(false)).op_kind(), Some("Keys"));
}

#[test]
fn a_counter_s_name_gives_it_no_slack() {
    for name in ["sst_blocks", "blocks.bytes"] {
        let suite = |cost: u64| costing_on(name, move |_, _| cost).build();
        let corpus = tempfile::tempdir().unwrap();
        let settings = settings(corpus.path()).ops(1).first(true);
        suite(1).accept(&settings).unwrap();
        assert_eq!(the_finding(&suite(52).run(&settings).unwrap()).counter(), Some(name));
    }
}

#[test]
fn a_hit_that_scans_is_surveyed_as_a_scan_however_short_the_trials() {
    let suite = costing(|map, op| if is_hit(map, op) { map.len() as u64 } else { 1 }).ops(200).trials(1).build();
    for seed in 1..=4 {
        let surveys = suite.survey(&settings("no-such-corpus".as_ref()).seed(seed)).unwrap();
        assert_says(&surveys[0], "`Get` is linear in `keys`");
    }
}

#[test]
fn a_class_along_an_axis_holds_for_its_repeats() {
    let leaking = |leaks: bool, axis: &'static str| {
        let remember = move |(map, removed): &mut (Map, Vec<u64>), op: &Op| {
            removed.extend((leaks && matches!(op, Op::Remove(key) if map.contains_key(key))).then_some(0));
            apply(map, op)
        };
        let class = move |op: &Op| if let Op::Put(..) = op { Cost::log().along(axis) } else { Cost::any() };
        reference()
            .candidate("planted", |_| Default::default(), remember)
            .contract(move |step| class(step.op()))
            .build()
    };
    for axis in ["Put+Remove", "Put+Remove, repeated"] {
        passes(leaking(false, axis));
        let leak = finds(leaking(true, axis));
        assert_eq!((leak.kind(), leak.axis()), (Kind::Growth, Some("Put+Remove, repeated")));
    }
    refused(leaking(false, "Keys+Get, repeated"), "no trial could judge");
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
