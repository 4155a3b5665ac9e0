//! Under `cargo twincheck`, the search follows new blocks, and says which functions it has not reached.

use crate::project::Project;

/// Each right digit in a row opens a branch of its own. One wrong digit starts again.
const LOCK: &str = "
#[derive(Default)]
pub struct Lock(u8);

impl Lock {
    pub fn press(&mut self, digit: u8) {
        self.0 = match (self.0, digit) {
            (0, 3) => 1,
            (1, 1) => 2,
            (2, 4) => 3,
            (3, 7) => 4,
            (4, 5) => 5,
            (5, 0) => 6,
            (6, 2) => panic!(\"open\"),
            _ => 0,
        };
    }

    pub fn reset(&mut self) {
        self.0 = 0;
    }
}";

#[test]
fn guidance_opens_a_lock_that_chance_does_not_at_any_number_of_jobs() {
    let project = Project::new("guided", "");
    project.write("src/lib.rs", LOCK);
    project.write(
        "tests/twin.rs",
        "twincheck::calls! { suite lock { candidate: guided::Lock::default() } fn press(digit: u8 in 0..8); }
         #[test] fn twin() { lock().ops(200_000).check() }",
    );
    let run = "CI=1 TWINCHECK_FIRST=1 cargo twincheck test --no-deps --test twin";
    let found = |jobs: u8| {
        let output = project.fails(&format!("TWINCHECK_JOBS={jobs} {run}"));
        output.lines().find(|line| line.starts_with("found after")).expect(&output).to_owned()
    };
    assert_eq!(found(1), found(3));
    let output = project.passes(&format!("TWINCHECK__UNGUIDED=1 {run}"));
    assert!(output.contains("no case reached 1 of 2 functions: `reset`"), "{output}");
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
        let output = project.passes("CI=1 TWINCHECK_SEED= TWINCHECK_TIME=1ms cargo run --quiet");
        output.lines().find(|line| line.contains("searching with seed")).expect(&output).to_owned()
    };
    assert_ne!(seed(), seed());
    assert!(project.passes("CI=1 TWINCHECK_SEED= cargo run --quiet").contains("seed 0"));
}
