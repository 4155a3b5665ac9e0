//! The base has its own folders, patches, features and files.

use super::{AGAINST, DIFFERS, SAME, assert_says, judge, number};
use crate::project::{Project, WORKSPACE, number_suite};

fn for_tests() -> String {
    format!("[dev-dependencies]\n{}", Project::harness())
}

/// A library with a suite. `more` goes in its `[dependencies]`.
fn library(name: &str, more: &str, code: &str) -> Project {
    let project = Project::new(name, "");
    project.package(
        ".",
        name,
        &format!("{WORKSPACE}exclude = [\"fork\"]\n{}[dependencies]\n{more}", for_tests()),
        code,
    );
    project.write("tests/twin.rs", &number_suite(&format!("{name}::number()")));
    project
}

fn append(project: &Project, file: &str, more: &str) {
    project.write(file, &(project.read(file) + more));
}

#[test]
fn a_package_that_has_moved_is_found_by_its_name() {
    let project = Project::new("moving", "");
    project.write("Cargo.toml", &format!("{WORKSPACE}members = [\"store\", \"util\"]\n"));
    project.package("util", "moving_util", "", "");
    let uses_util = for_tests() + "[dependencies]\nmoving_util = { path = \"../util\" }\n";
    project.package("store", "moving", &uses_util, &number(1));
    project.write("store/tests/twin.rs", &number_suite("moving::number()"));
    project.commit();

    project.passes("mkdir crates && mv store crates");
    project.edit("Cargo.toml", "\"store\"", "\"crates/*\"");
    project.edit("crates/store/Cargo.toml", "../util", "../../util");
    assert_says(&judge(&project, ""), true, &[SAME]);
    project.write("crates/store/src/lib.rs", &number(2));
    assert_says(&judge(&project, ""), false, &[DIFFERS]);

    // So has the whole workspace, and the command is given in the package.
    project.passes("mkdir rust && mv Cargo.* crates util rust");
    assert_says(&project.shell(&format!("cd rust/crates/store && {AGAINST} --first")), false, &[DIFFERS]);
}

#[test]
fn a_root_package_that_becomes_a_member_is_compared() {
    let project = library("rooted", "", "pub fn number() -> u8 { 1 }");
    project.commit();
    project.passes("mkdir core && mv tests core && rm -r src");
    project.write("Cargo.toml", &format!("{WORKSPACE}members = [\"core\"]\n"));
    project.package("core", "rooted", &for_tests(), &number(2));
    assert_says(&judge(&project, ""), false, &[DIFFERS]);
}

#[test]
fn a_package_with_the_harness_and_a_sibling_as_ordinary_dependencies_is_compared() {
    let project = Project::new("ordinary", "ordinary_util = { path = \"util\" }\n");
    project.package("util", "ordinary_util", "", &number(1));
    project.write("src/lib.rs", "pub fn number() -> u8 { ordinary_util::number() }");
    project.write("tests/twin.rs", &number_suite("ordinary::number()"));
    project.commit();
    assert_says(&judge(&project, ""), true, &[SAME]);
    project.edit("src/lib.rs", "number() }", "number() + 1 }");
    assert_says(&judge(&project, ""), false, &[DIFFERS]);
}

/// A library on the published `hex`, and a fork of that which nothing uses yet.
fn with_a_fork(name: &str) -> Project {
    let project = library(name, "hex = \"=0.3.2\"\n", "pub fn number() -> String { hex::encode([1]) }");
    project.passes("cargo metadata --format-version 1 >/dev/null");
    project.commit();
    project.package("fork", "hex", "", "pub fn encode(_: [u8; 1]) -> String { String::new() }");
    project.edit("fork/Cargo.toml", "1.0.0", "0.3.2");
    project
}

const PATCH: &str = "[patch.crates-io]\nhex = { path = \"fork\" }\n";

#[test]
fn a_new_patch_in_the_manifest_is_not_the_base_s() {
    let project = with_a_fork("patched");
    append(&project, "Cargo.toml", PATCH);
    assert_says(&judge(&project, ""), false, &[DIFFERS, "base:      \"01\""]);
}

#[test]
fn each_build_has_the_patches_and_variables_of_its_own_configuration() {
    let project = with_a_fork("configured");
    project.write(".cargo/config.toml", PATCH);
    assert_says(&judge(&project, ""), false, &[DIFFERS, "base:      \"01\""]);

    // Now the base has the patch too, and its own fork.
    project.commit();
    assert_says(&judge(&project, ""), true, &[SAME]);
    project.edit("fork/src/lib.rs", "String::new()", "\"new\".into()");
    assert_says(&judge(&project, ""), false, &[DIFFERS, "base:      \"\""]);

    project.write("src/lib.rs", "pub fn number() -> Option<&'static str> { option_env!(\"CONFIGURED\") }");
    project.commit();
    append(&project, ".cargo/config.toml", "[env]\nCONFIGURED = \"yes\"\n");
    assert_says(&judge(&project, ""), false, &[DIFFERS, "base:      None"]);
}

#[test]
fn a_feature_that_a_new_dependency_turns_on_is_not_the_base_s() {
    let project = library("unified", "unified_shared = { path = \"shared\" }\n", "pub use unified_shared::number;");
    project.package(
        "shared",
        "unified_shared",
        "[features]\nodd = []\n",
        "pub fn number() -> bool { cfg!(feature = \"odd\") }",
    );
    project.commit();
    let turns_it_on = "[dependencies]\nunified_shared = { path = \"../shared\", features = [\"odd\"] }\n";
    project.package("helper", "unified_helper", turns_it_on, "");
    let helper = "unified_helper = { path = \"helper\" }\n";
    append(&project, "Cargo.toml", helper);
    for packages in ["--workspace", "-p unified -p unified_helper"] {
        assert_says(&judge(&project, packages), false, &[DIFFERS]);
    }

    // The suites cannot have it without the base's code having it too.
    project.edit("Cargo.toml", "[dependencies]", &format!("{helper}[dependencies]"));
    assert_says(&judge(&project, ""), false, &["the feature `odd` of `unified_shared`", "would not be compared"]);

    // If only they have it, it is no change to the code.
    project.write("Cargo.toml", project.read("Cargo.toml").strip_suffix(helper).unwrap());
    assert_says(&judge(&project, ""), true, &[SAME]);
}

#[test]
fn a_new_version_is_not_the_base_s() {
    let project = library("updated", "hex = \"0.3\"\n", &number(1));
    project.passes("cargo metadata --format-version 1 >/dev/null && cargo update hex --precise 0.3.1");
    project.commit();
    project.passes("cargo update hex --precise 0.3.2");
    project.edit("Cargo.toml", "[dependencies]", "hex = \"0.3.2\"\n[dependencies]");
    assert_says(&judge(&project, ""), true, &[SAME]);
    let lockfile = "$(grep -l '\"updated\"' $CARGO_TARGET_DIR/twincheck/base-*/tree/Cargo.lock)";
    project.passes(&format!("grep -A1 'name = \"hex\"' {lockfile} | grep 0.3.1"));

    // Cargo would have to give it to the base's code too.
    project.package("helper", "updated_helper", "[dependencies]\nhex = \"0.3.2\"\n", "");
    project.edit("Cargo.toml", "hex = \"0.3.2\"", "updated_helper = { path = \"helper\" }");
    assert_says(&judge(&project, ""), false, &["version 0.3.2 of `hex`", "would not be compared"]);
}

#[test]
fn a_new_optional_dependency_and_a_feature_of_its_name_run() {
    let project = library("optional", "", &number(1));
    project.commit();
    append(&project, "Cargo.toml", "hex = { version = \"0.4\", optional = true }\n[features]\nhex = [\"dep:hex\"]\n");
    assert_says(&judge(&project, ""), true, &[SAME]);

    // The suite uses it too.
    project.write("tests/twin.rs", &number_suite("hex::encode([optional::number()])"));
    project.write("src/lib.rs", "pub fn number() -> u8 { hex::decode(\"02\").unwrap()[0] }");
    assert_says(&judge(&project, "--features hex"), false, &[DIFFERS]);
}

#[test]
fn the_base_s_files_go_through_its_own_filters_and_line_endings() {
    let code = "pub fn number() -> [&'static str; 2] { [include_str!(\"large.bin\"), include_str!(\"lines.txt\")] }";
    let project = library("filtered", "", code);
    project.write("src/large.bin", "content");
    project.write("src/lines.txt", "one\r\ntwo\r\n");
    project.write(".gitattributes", "*.bin filter=large\n*.txt text eol=crlf\n");
    // As with Git LFS, git keeps other bytes than the file has, and more of them.
    project.passes("git init -q && git config filter.large.clean base64 && git config filter.large.smudge 'base64 -d'");
    project.commit();
    assert_says(&judge(&project, ""), true, &[SAME]);

    project.write(".gitattributes", "*.bin filter=large\n*.txt text eol=lf\n");
    project.write("src/lines.txt", "one\ntwo\n");
    assert_says(&judge(&project, ""), false, &[DIFFERS]);
}

#[test]
fn a_test_may_have_the_name_of_the_library_and_of_the_program() {
    let project = Project::new("namesake", "");
    let unit_test = |number: u8| format!("#[cfg(test)] mod unit{number} {{ {} }}", number_suite(&number.to_string()));
    // Each has a suite, so that no two can be mistaken for each other in any order.
    project.write("src/lib.rs", &(number(1) + &unit_test(2)));
    project.write("src/main.rs", &format!("fn main() {{}} {}", unit_test(3)));
    project.write("tests/namesake.rs", &number_suite("namesake::number()"));
    project.commit();
    assert_eq!(project.passes(AGAINST).matches(SAME).count(), 3);
}
