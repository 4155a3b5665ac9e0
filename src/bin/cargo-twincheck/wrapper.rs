//! Stands between cargo and rustc, and instruments the crates whose profile bears the mark.

use std::ffi::OsString;
use std::process::Command;

/// Holds the path of the runtime, and tells this program that cargo has started it as the wrapper.
pub const RUNTIME: &str = "CARGO_TWINCHECK_RUNTIME";

/// A number of codegen units that nobody chooses. Being in the profile, it gives an instrumented
/// crate file names of its own, so neither build can pick up the other's code. It changes whenever
/// the flags below do.
pub const MARK: u32 = 241;

const INSTRUMENT: [&str; 6] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-trace-pc-guard",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cdebuginfo=1",
    "-Cstrip=none",
];

/// Below level 2 a crate borrows copies of generic code, such as `contains`, from dependencies that
/// are not counted. This asks for level 2, and then runs none of its optimizations.
const OWN_GENERICS: [&str; 3] = ["-Copt-level=2", "-Cno-prepopulate-passes", "-Clto=off"];

pub fn rustc(runtime: OsString, mut arguments: impl Iterator<Item = OsString>) -> Command {
    let mut command = Command::new(arguments.next().unwrap_or_else(|| "rustc".into()));
    let arguments: Vec<OsString> = arguments.collect();
    let has = |start: &str| arguments.iter().any(|argument| argument.to_string_lossy().starts_with(start));
    let value_of = |flag: &str| arguments.windows(2).find(|pair| pair[0] == flag).and_then(|pair| pair[1].to_str());
    command.args(&arguments);

    let runs_in_the_build = value_of("--crate-type") == Some("proc-macro") || has("build_script_");
    if has(&format!("codegen-units={MARK}")) && !runs_in_the_build {
        command.args(INSTRUMENT);
        if !has("opt-level=") {
            command.args(OWN_GENERICS).args((!has("debug-assertions=")).then_some("-Cdebug-assertions=on"));
        }
    }
    // From an archive the linker takes the runtime only if something calls it.
    if has("--test") || value_of("--crate-type").is_some_and(|kind| kind != "lib" && kind != "rlib") {
        let mut link = OsString::from("-Clink-arg=");
        link.push(runtime);
        command.arg(link).arg(
            "-Clink-arg=-Wl,--export-dynamic-symbol=twincheck_blocks_1,--export-dynamic-symbol=twincheck_counted_1",
        );
    }
    command
}
