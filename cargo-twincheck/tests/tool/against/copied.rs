//! Code that both builds take from the working tree is never said to be the same.

use super::{AGAINST, DIFFERS, SAME, assert_says, judge, number};
use crate::project::{Project, WORKSPACE, number_suite};

const WITH_ITSELF: &str = "compared with itself";
const ONLY_SUITES: &str = "[package.metadata.twincheck]\nsuites = true\n";

#[test]
fn a_changed_type_in_the_suite_s_own_file_is_refused() {
    let project = Project::new("numbers", "");
    project.write("src/lib.rs", &number(1));
    // The suite's function has the name of the crate, which is no use of the crate.
    project.write("tests/twin.rs", &format!("mod engine;\n{}", number_suite("engine::number()")));
    project.write("tests/engine/mod.rs", &number(1));
    project.commit();
    assert_says(&judge(&project, ""), true, &[SAME]);
    project.write("tests/engine/mod.rs", &number(2));
    assert_says(&judge(&project, ""), false, &[WITH_ITSELF, "./tests/engine/mod.rs"]);

    // Now it only passes the call on.
    project.write("tests/engine/mod.rs", "pub use numbers::number;");
    assert_says(&judge(&project, "--report ../numbers.md"), true, &[SAME]);
    assert!(project.read("../numbers.md").contains("Both builds have the changes to ./tests/engine/mod.rs"));
}

#[test]
fn a_changed_file_that_the_library_includes_from_the_tests_is_refused() {
    let project = Project::new("including", "");
    project.write("src/lib.rs", "pub fn number() -> &'static str { include_str!(\"../tests/table\") }");
    project.write("tests/table", "1");
    project.write("tests/twin.rs", &number_suite("including::number()"));
    project.commit();
    project.write("tests/table", "2");
    assert_says(&judge(&project, ""), false, &["`including` includes ./tests/table, which has changed"]);
}

#[test]
fn a_package_with_a_new_name_is_refused() {
    let project = Project::new("renaming", "");
    project.write("Cargo.toml", &format!("{WORKSPACE}members = [\"store\", \"util\"]\n"));
    project.package("util", "renaming_util", "", &number(1));
    let uses = format!("[dev-dependencies]\n{}renaming_util = {{ path = \"../util\" }}\n", Project::harness());
    project.package("store", "renaming_old", &uses, &number(1));
    project.commit();
    project.passes("mv store new");
    project.edit("Cargo.toml", "store", "new");
    project.package("new", "renaming_new", &uses, &number(2));
    project.write("new/tests/twin.rs", &number_suite("renaming_new::number() + renaming_util::number()"));
    assert_says(&judge(&project, ""), false, &["the package `renaming_new`, which `HEAD` does not have", WITH_ITSELF]);
}

#[test]
fn a_package_that_says_it_has_only_suites_is_the_working_tree_s() {
    let project = Project::new("declared", "declared_engine = { path = \"engine\" }\n");
    project.package("engine", "declared_engine", "", &number(1));
    project.write("src/lib.rs", &number_suite("declared_engine::number()").replace("#[test] fn", "pub fn"));
    project.write("tests/twin.rs", "#[test] fn twin() { declared::twin() }");
    project.commit();
    project.edit("src/lib.rs", "engine::number()", "engine::number() + 1");
    assert_says(&judge(&project, ""), false, &[DIFFERS, "`declared` has a changed suite in `src`", "suites = true"]);

    project.write("Cargo.toml", &(project.read("Cargo.toml") + ONLY_SUITES));
    assert_says(&judge(&project, ""), true, &[SAME]);
    project.write("engine/src/lib.rs", &number(2));
    assert_says(&judge(&project, ""), false, &[DIFFERS]);
}

#[test]
fn a_new_version_of_a_dev_dependency_under_test_is_refused() {
    let project = Project::new("bumped", "[dev-dependencies]\nhex = \"=0.3.2\"\n");
    project.write("tests/twin.rs", &number_suite("hex::encode([1])"));
    project.commit();
    project.edit("Cargo.toml", "=0.3.2", "0.4");
    assert_says(&project.shell(AGAINST), false, &[WITH_ITSELF, "the dependency `hex`"]);
}
