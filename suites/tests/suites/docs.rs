//! The manual's examples that need a bundled suite.

use crate::common::search;

#[test]
fn the_fuzz_target_is_one_that_ci_builds() {
    assert!(include_str!("../../../docs/fuzzing.md").contains(include_str!("../../../fuzz/fuzz_targets/store.rs")));
}

#[test]
fn the_case_file_finds_what_it_says() {
    let text = include_str!("../../../docs/corpus.md").split("```").find_map(|block| block.strip_prefix("ron"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text.unwrap()).unwrap();
    let suite = twincheck_suites::queue::suite().build();
    let report = suite.replay(&file, &search(1).candidate("no-pending-index")).unwrap();
    assert_eq!(report.findings()[0].kind(), twincheck::Kind::Growth);
}
