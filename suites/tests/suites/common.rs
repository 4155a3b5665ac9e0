//! What the tests of every suite do.

use std::path::{Path, PathBuf};
use twincheck::{Finding, Report, Settings, Suite};

pub fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus")
}

/// A search with nothing to replay and nothing saved.
pub fn search(seed: u64) -> Settings {
    Settings::default().rounds(1).seed(seed).corpus("no-such-corpus").save(false)
}

#[track_caller]
pub fn finding(suite: &Suite, settings: Settings) -> Finding {
    let report = suite.run(&settings.first(true)).unwrap();
    report.findings().first().unwrap_or_else(|| panic!("nothing found:\n{report}")).clone()
}

/// A default run, corpus included, which must pass and reach every situation.
pub fn passes_and_reaches_everything(suite: &Suite) -> Report {
    let report = suite.run(&search(1).corpus(corpus())).unwrap();
    assert!(report.passed() && report.situations().all(|(_, count)| count > 0), "{report}");
    report
}

#[cfg(any(feature = "store", feature = "scan"))]
pub fn reached(report: &Report, situation: &str) -> u64 {
    report.situations().find(|(name, _)| *name == situation).unwrap().1
}

/// The finding of the corpus case that names `candidate`, which must pass on `optimized`.
#[track_caller]
pub fn witness(suite: &Suite, candidate: &str) -> Finding {
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(corpus().join(suite.name())).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let names_it =
        |path: &&PathBuf| std::fs::read_to_string(path).unwrap().contains(&format!("candidate: {candidate:?}"));
    let path = files.iter().find(names_it).unwrap_or_else(|| panic!("no witness for {candidate}"));
    let fixed = suite.replay(path, &search(1)).unwrap();
    assert!(fixed.passed(), "{fixed}");
    let report = suite.replay(path, &search(1).candidate(candidate)).unwrap();
    report.findings().first().unwrap_or_else(|| panic!("{} passes on {candidate}", path.display())).clone()
}
