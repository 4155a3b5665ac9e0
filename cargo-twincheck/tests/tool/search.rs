//! What a search says of itself under `cargo twincheck`, and in CI.

use crate::project::{Project, assert_says};

#[test]
fn a_counted_search_names_the_functions_that_it_has_not_reached() {
    let project = Project::new("reached", "");
    project.write("src/lib.rs", "pub fn press(digit: u8) -> u8 { digit / 2 }\npub fn reset() -> u8 { 0 }");
    project.write(
        "tests/twin.rs",
        "twincheck::calls! { suite lock { candidate: () } fn press(digit: u8) { reached::press(digit) } }
         #[test] fn twin() { std::hint::black_box(reached::reset as fn() -> u8); lock().ops(500).check() }",
    );
    assert_says(
        project.passes("cargo twincheck test --no-deps --test twin"),
        "no case reached 1 of 2 functions: `reset`",
    );
}

#[test]
fn a_search_by_time_in_ci_has_a_fresh_seed_and_says_it() {
    let project = Project::new("nightly", "");
    project.write(
        "src/main.rs",
        "twincheck::calls! { suite list { candidate: Vec::<u8>::new() } fn push(item: u8); }
         fn main() { list().ops(200).check() }",
    );
    let seed = || {
        let output = project.passes("CI=1 TWINCHECK_SEED= TWINCHECK_TIME=1ms cargo run --quiet || true");
        output.lines().find(|line| line.contains("searching with seed")).expect(&output).to_owned()
    };
    assert_ne!(seed(), seed());
    assert!(project.passes("CI=1 TWINCHECK_SEED= cargo run --quiet").contains("seed 0"));
}
