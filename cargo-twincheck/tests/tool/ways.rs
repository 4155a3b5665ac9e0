//! `cargo twincheck` on tests/ways: each way to do linear work, and cargo's own conventions.

use crate::project::{assert_says, root};
use std::path::Path;
use std::process::Command;

/// Whether it passed, and all that it printed.
fn counted(arguments: &[&str], variables: &[(&str, &str)]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-twincheck"));
    command.args(arguments).current_dir(root().join("tests/ways"));
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("ways"));
    let output = command.envs(variables.iter().copied()).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn every_way_in_the_manual_is_caught_at_every_level() {
    let table = include_str!("../../../docs/probes.md").split("## What is seen").nth(1).unwrap();
    let table = table.split("\n## ").next().unwrap();
    let listed: Vec<&str> = table.lines().filter_map(|row| row.strip_suffix("` |")?.rsplit('`').next()).collect();
    assert!(listed.len() >= 15, "{listed:?}");
    for level in [0, 1, 3] {
        let [ours, theirs] =
            ["ways", "far"].map(|name| format!("--config=profile.dev.package.{name}.opt-level={level}"));
        // The crate is a `cdylib` too, and its doctest is linked with flags of the user's own.
        let mut arguments = vec!["test", "--locked", &ours, &theirs, "--config=build.rustdocflags=['--cfg=ours']"];
        arguments.extend((level > 0).then_some("caught"));
        let (passed, output) = counted(&arguments, &[]);
        assert!(passed && (level > 0 || output.contains("test src/lib.rs - flagged")), "at level {level}: {output}");
        listed.iter().for_each(|way| assert_says(&output, &format!("test caught::{way} ... ok")));
    }
}

#[test]
fn a_static_libc_is_refused_and_a_locked_lockfile_stays() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::create_dir(dir.path().join("src")).unwrap();
    std::fs::write(dir.path().join("src/main.rs"), "fn main() {}").unwrap();
    std::fs::write(dir.path().join("Cargo.toml"), "[package]\nname = 'user'\nedition = '2024'\n").unwrap();
    let manifest = format!("--manifest-path={}", dir.path().join("Cargo.toml").display());
    let (passed, output) = counted(&["build", "--locked", "--count", "user", &manifest], &[]);
    assert!(!passed && output.contains("--locked") && !dir.path().join("Cargo.lock").exists(), "{output}");
    let (passed, output) = counted(&["build", "-qr", &manifest], &[("RUSTFLAGS", "-Ctarget-feature=+crt-static")]);
    assert!(!passed && output.contains("Build without `crt-static`"), "{output}");
}
