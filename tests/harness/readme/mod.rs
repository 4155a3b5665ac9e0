//! The README's example is this code, and what it shows is this output.

#[rustfmt::skip]
mod example;

use crate::toy::{assert_says, test_command};

#[test]
fn the_example_is_as_tested() {
    let readme = include_str!("../../../README.md");
    let example: Vec<&str> = include_str!("example.rs").lines().filter(|line| !line.starts_with("#[ignore")).collect();
    assert_says(readme, &example.join("\n"));

    let dir = tempfile::tempdir().unwrap();
    let output = test_command("readme::example::index").env("TWINCHECK_SEED", "7").current_dir(&dir).output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap().replace("readme::example::", "");
    let finding = &output[output.find("index / tree").unwrap()..output.find("\nagain: ").unwrap()];
    assert_says(readme, finding);
}
