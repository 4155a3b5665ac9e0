//! The README's example is this code, and what it shows is this output.

use crate::project::{Project, assert_says};

#[test]
fn the_example_is_as_tested() {
    let (readme, example) = (include_str!("../../../../README.md"), include_str!("example.rs"));
    assert!(example.lines().count() <= 20);
    let project = Project::new("index", "");
    project.write("src/lib.rs", "");
    project.write("tests/twin.rs", example);
    let output = project.fails("cargo twincheck test --test twin");
    let headline = output.lines().find(|line| line.starts_with("index / candidate: growth")).unwrap_or(&output);
    // The counts change with the compiler.
    let blamed = " tests/twin.rs:6 ";
    assert_says(output.split("line to blame").nth(1).unwrap_or(&output), blamed);
    [example, headline, blamed].into_iter().for_each(|part| assert_says(readme, part));
}
