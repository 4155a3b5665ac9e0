//! Stands between cargo and rustc, and instruments the crates whose profile bears a mark.

use crate::archives;
use crate::process::Result;
use std::ffi::OsString;
use std::process::Command;

/// Holds the path of the runtime, and tells this program that cargo has started it as the wrapper.
pub const RUNTIME: &str = "CARGO_TWINCHECK_RUNTIME";
/// Holds the path of what makes a build script instrument its C.
pub const C_FLAGS: &str = "CARGO_TWINCHECK_C_FLAGS";
/// Holds the user's own wrapper of rustc, such as sccache, or nothing.
pub const RUSTC_WRAPPER: &str = "CARGO_TWINCHECK_RUSTC_WRAPPER";
/// Holds the user's own rustdoc, or nothing.
pub const RUSTDOC: &str = "CARGO_TWINCHECK_RUSTDOC";

/// Numbers of codegen units that nobody chooses. Being in the profile, one gives an instrumented
/// crate file names of its own, so neither build can pick up the other's code. They change whenever
/// the flags below do.
pub const MARK: u32 = 247;
pub const LIBRARY_MARK: u32 = 245;

const INSTRUMENT: [&str; 4] =
    ["-Cpasses=sancov-module", "-Cllvm-args=-sanitizer-coverage-level=3", "-Cdebuginfo=1", "-Cstrip=none"];
const EACH_BLOCK_APART: [&str; 2] =
    ["-Cllvm-args=-sanitizer-coverage-trace-pc-guard", "-Cllvm-args=-sanitizer-coverage-pc-table"];
const ALL_BLOCKS_TOGETHER: &str = "-Cllvm-args=-sanitizer-coverage-trace-pc";

/// Below level 2 a crate borrows copies of generic code, such as `contains`, from dependencies that
/// are not counted. So the wrapper asks for level 2, and in place of level 0 runs none of its optimizations.
const OWN_GENERICS: &str = "-Copt-level=2";
const UNOPTIMIZED: [&str; 2] = ["-Cno-prepopulate-passes", "-Clto=off"];

pub fn rustc(runtime: OsString, arguments: impl Iterator<Item = OsString>) -> Result<Command> {
    let mut arguments = users_own(RUSTC_WRAPPER).into_iter().chain(arguments);
    let mut command = Command::new(arguments.next().unwrap_or_else(|| "rustc".into()));
    let given: Vec<OsString> = arguments.collect();
    let arguments: Vec<_> = given.iter().map(|argument| argument.to_string_lossy()).collect();
    let values = |flag: &'static str| arguments.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1]);
    let setting = |name: &str| {
        let settings = arguments.iter().map(|argument| argument.trim_start_matches("-C"));
        settings.rev().find_map(|setting| setting.strip_prefix(name)?.strip_prefix('='))
    };

    let mark = values("-C").find_map(|setting| setting.strip_prefix("codegen-units=")?.parse::<u32>().ok());
    let mark = mark.filter(|mark| [MARK, LIBRARY_MARK].contains(mark));
    let is_script = values("--crate-name").any(|name| name.starts_with("build_script_"));
    let runs_in_the_build = is_script || values("--crate-type").any(|kind| kind == "proc-macro");
    let is_linked = arguments.iter().any(|argument| argument == "--test")
        || values("--crate-type").any(|kind| !["lib", "rlib"].contains(&kind));
    let counts_its_c = is_script && mark.is_some();
    let mark = mark.filter(|_| !runs_in_the_build);
    // Only a build that is not incremental inlines calls before blocks are counted. So the level alone decides which it is.
    let is_unoptimized = matches!(setting("opt-level"), None | Some("0"));
    let incremental = arguments.windows(2).position(|pair| pair[0] == "-C" && pair[1].starts_with("incremental="));
    let dropped = incremental.filter(|_| mark.is_some() && !is_unoptimized).map_or(0..0, |at| at..at + 2);
    command.args(&given[..dropped.start]).args(&given[dropped.end..]);
    let is_local = values("--cap-lints").next().is_none();
    if let Some(out) = values("--out-dir").next().filter(|_| mark == Some(MARK) && is_unoptimized && is_local) {
        command.args(incremental.is_none().then(|| format!("-Cincremental={out}/../incremental")));
    }
    match mark {
        Some(MARK) => {
            let features = || arguments.iter().filter(|argument| argument.contains("target-feature="));
            let is_static = features().any(|features| features.contains("+crt-static"))
                || (values("--target").any(|target| target.contains("musl"))
                    && !features().any(|features| features.contains("-crt-static")));
            if is_static {
                return Err("`cargo twincheck` cannot count in a program that links libc statically, since the \
                            harness looks its counters up by name. Build without `crt-static`"
                    .to_owned());
            }
            command.args(INSTRUMENT).args(EACH_BLOCK_APART);
            match setting("opt-level") {
                None | Some("0") => {
                    command.arg(OWN_GENERICS).args(UNOPTIMIZED);
                    command.args(setting("debug-assertions").is_none().then_some("-Cdebug-assertions=on"))
                }
                Some(level) => command.args(["1", "s", "z"].contains(&level).then_some(OWN_GENERICS)),
            };
        }
        Some(_) => _ = command.args(INSTRUMENT).arg(ALL_BLOCKS_TOGETHER),
        None => {}
    }
    if is_linked {
        command.args(link_arguments(runtime));
    }
    if let Some(c_flags) = std::env::var_os(C_FLAGS).filter(|_| counts_its_c) {
        command.arg(link_argument(c_flags)).arg(link_argument("-Wl,--undefined=twincheck_c_flags"));
    }
    Ok(command)
}

/// A doctest is linked by rustdoc, which does not go through the wrapper of rustc.
pub fn rustdoc(runtime: OsString, arguments: impl Iterator<Item = OsString>) -> Command {
    let mut command = Command::new(users_own(RUSTDOC).unwrap_or_else(|| "rustdoc".into()));
    command.args(arguments).args(link_arguments(runtime));
    command
}

fn users_own(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|program| !program.is_empty())
}

fn link_arguments(runtime: OsString) -> [OsString; 3] {
    let wraps: String = archives::wrapped().map(|name| format!(",--wrap={name}")).collect();
    let exports = ["runtime", "counted", "build"].map(|name| format!(",--export-dynamic-symbol=twincheck_{name}_3"));
    // The runtime calls libc, which a linker that reads its inputs in order must then see again.
    [link_argument(runtime), link_argument(format!("-Wl{wraps}{}", exports.concat())), link_argument("-lc")]
}

fn link_argument(argument: impl Into<OsString>) -> OsString {
    OsString::from_iter(["-Clink-arg=".into(), argument.into()])
}
