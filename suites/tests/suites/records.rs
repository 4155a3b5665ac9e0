//! With no contract, a cost record of the fast candidate is enough to catch each wasteful one.

use twincheck::{Cost, Kind, Settings, Suite};

/// Forty, unless `ACCEPTING_SEEDS` lists others, as in `3 15`.
fn seeds() -> Vec<u64> {
    let listed = |seeds: String| seeds.split_whitespace().map(|seed| seed.parse().unwrap()).collect();
    std::env::var("ACCEPTING_SEEDS").map_or_else(|_| (1..=40).collect(), listed)
}

fn each_turns_the_record_red(suite: Suite, wasteful: &[&str]) {
    let mut wrong = Vec::new();
    for seed in seeds() {
        let corpus = tempfile::tempdir().unwrap();
        let settings = Settings::default().rounds(1).corpus(corpus.path()).save(false).faults([]);
        suite.accept(&settings.clone().seed(seed)).unwrap();
        // The search for wrong answers is cut short, since it judges no cost.
        let settings = settings.seed(0).ops(1).first(true);
        let fast = suite.run(&settings).unwrap();
        fast.to_string().lines().filter(|line| line.contains("cost record")).for_each(|line| println!("{line}"));
        assert!(fast.passed(), "seed {seed}: {fast}");
        for candidate in wasteful {
            let report = suite.run(&settings.clone().candidate(candidate)).unwrap();
            let found = report.findings().iter().find(|found| matches!(found.kind(), Kind::Growth | Kind::Budget));
            println!("seed {seed}, {candidate}: {:?}", found.map(|found| (found.kind(), found.op_kind())));
            wrong.extend(found.is_none().then(|| format!("seed {seed}, {candidate}: {report}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[cfg(feature = "queue")]
#[test]
#[ignore = "a figure of the manual"]
fn the_queue_s_for_many_seeds() {
    let suite = twincheck_suites::queue::suite().contract(|_| Cost::any()).build();
    each_turns_the_record_red(suite, &["load-all", "no-key-index", "no-pending-index"]);
}

#[cfg(feature = "store")]
#[test]
#[ignore = "a figure of the manual"]
fn the_store_s_for_many_seeds() {
    let suite = twincheck_suites::store::suite().contract(|_| Cost::any()).build();
    let wasteful = ["no-page-index", "scanned-logs", "scanned-conflicts", "unbounded-rebuild", "all-sweeps"];
    each_turns_the_record_red(suite, &wasteful);
}

#[cfg(feature = "scan")]
#[test]
#[ignore = "a figure of the manual"]
fn the_scan_s_for_many_seeds() {
    // The search is too short to be sure of moving these.
    let suite =
        twincheck_suites::scan::suite().may_stay_zero("objects").may_stay_zero("plan.files_with_deletes_opened");
    let suite = suite.contract(|_| Cost::any()).trials(0).build();
    each_turns_the_record_red(suite, &["always-mask", "eager-deletes", "no-pruning"]);
}
