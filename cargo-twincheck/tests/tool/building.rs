//! `cargo twincheck` among a user's other builds and settings.

use crate::project::{Project, assert_says, number_suite};

/// A program that does without the harness, and so is quick to build in any profile.
fn program(name: &str, more: &str, main: &str) -> Project {
    let project = Project::new(name, "");
    project.package(".", name, more, "pub fn number() -> u8 { 1 }");
    project.write("src/main.rs", &format!("fn main() {{ {main} }}"));
    project
}

#[test]
fn a_run_in_which_no_suite_has_run_is_an_error() {
    let project = Project::new("filtered_out", "");
    project.write("tests/twin.rs", &(number_suite("1") + "#[test] fn plain() {}"));
    let test = "cargo twincheck test --no-deps";
    for (flags, says) in [
        ("--survey accept", "Write `--survey=accept`"),
        ("nonesuch", "no suite ran"),
        ("--survey plain", "no suite ran"),
        ("-- --skip twin", "no suite ran"),
    ] {
        let (status, output) = project.shell(&format!("{test} {flags}"));
        assert_eq!(status, Some(2), "{flags}: {output}");
        assert_says(output, says);
    }
    for flags in ["twin", "--no-run", "-- --list", "--survey"] {
        project.passes(&format!("{test} {flags}"));
    }
}

#[test]
fn the_usual_build_is_not_touched() {
    let project = program("usual", "[workspace]\n[lib]\ncrate-type = [\"cdylib\", \"rlib\"]\n", "print!(\"ran\")");
    project.write("tests/empty.rs", "");
    let own = "export CARGO_TARGET_DIR=target &&";
    let state = "cksum target/release/usual target/release/libusual.so target/release/libusual.rlib";
    let before = project.passes(&format!("{own} cargo build -qr && {state}"));
    for command in ["test --no-run", "run", "build --target-dir target"] {
        assert_eq!(
            project.streams(&format!("{own} cargo twincheck {command} -qr >&2 && {state}")).1,
            before,
            "{command}"
        );
    }
    let counted = "target/twincheck/latest/release/usual";
    assert_eq!(project.passes(&format!("grep -q twincheck_runtime {counted} && {counted}")), "ran");
}

#[test]
fn no_package_of_another_checkout_is_taken_for_this_one_s() {
    let more = "[workspace]\nexclude = [\"nested\"]\n[lib]\ncrate-type = [\"cdylib\", \"rlib\"]\n\
                [dependencies]\nchecked_out_nested = { path = \"nested\" }\n";
    let first =
        program("checked_out", more, "print!(\"{} {} 1\", checked_out::number(), checked_out_nested::number())");
    first.package("nested", "checked_out_nested", "", "pub fn number() -> u8 { 1 }");
    first.passes("rm -rf ../checked_out_too && cp -r . ../checked_out_too");
    let second = Project(first.0.with_file_name("checked_out_too"));
    for file in ["src/main.rs", "src/lib.rs", "nested/src/lib.rs"] {
        second.edit(file, "1", "2");
    }
    for (project, says) in [(&first, "1 1 1"), (&second, "2 2 2"), (&first, "1 1 1")] {
        assert_eq!(project.streams("cargo twincheck run --no-deps").1, says);
    }
}

/// Makes a wrapper of rustc that notes each call in `NAME.log`.
fn logging_wrapper(project: &Project, name: &str) {
    project.write(name, "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec \"$@\"\n");
    project.passes(&format!("chmod +x {name}"));
}

#[test]
fn a_user_s_wrapper_of_rustc_gets_the_counted_builds() {
    let project = program("wrapped", "[workspace]\n", "");
    project.write(".cargo/config.toml", "build.rustc-wrapper = \"./of-file\"");
    for (name, line) in [
        ("of-file", "cd src && cargo twincheck build"),
        ("of-variable", "RUSTC_WRAPPER=./of-variable cargo twincheck build"),
        ("of-flag", "cargo twincheck build --config 'build.rustc-wrapper=\"./of-flag\"'"),
    ] {
        logging_wrapper(&project, name);
        project.passes(&format!("touch src/lib.rs && {line}"));
        assert_says(project.read(&format!("{name}.log")), "sancov");
    }
}

#[test]
fn a_user_s_settings_for_a_package_hold_with_two_versions_of_it() {
    let more = "[dependencies]\none = { package = \"twice\", path = \"one\" }\ntwo = { package = \"twice\", path = \"two\" }\n\
                once = { path = \"once\" }\n[workspace]\nexclude = [\"one\", \"two\", \"once\"]\n\
                [profile.dev.package.twice]\ndebug-assertions = true\n";
    let project = program("overridden", more, "print!(\"{:?}\", [one::checks(), two::checks(), once::checks()])");
    for (folder, name) in [("one", "twice"), ("two", "twice"), ("once", "once")] {
        project.package(folder, name, "", "pub fn checks() -> bool { cfg!(debug_assertions) }");
    }
    project.edit("two/Cargo.toml", "1.0.0", "2.0.0");
    project.write(".cargo/config.toml", "profile.dev.package.\"once@1\".debug-assertions = true");
    assert_says(project.passes("cargo twincheck run"), "[true, true, true]");
    let built = project.passes("touch */src/lib.rs && cargo twincheck build -v");
    assert_eq!(built.matches("codegen-units=245").count(), 3, "{built}");
}

#[test]
fn a_dependency_s_checks_of_itself_are_not_counted_and_the_user_s_own_are() {
    let more = "[dependencies]\nwary = { path = \"wary\" }\n[workspace]\nexclude = [\"wary\"]\n";
    let project = program("asserting", more, "print!(\"{:?}\", [cfg!(debug_assertions), wary::checks()])");
    project.package("wary", "wary", "", "pub fn checks() -> bool { cfg!(debug_assertions) }");
    assert_says(project.passes("cargo twincheck run"), "[true, false]");
    assert_says(project.passes("cargo twincheck run --count wary"), "[true, true]");
}
