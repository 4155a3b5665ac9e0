//! `cargo twincheck`: runs a cargo command with counting switched on.

mod archives;
mod arguments;
mod base;
mod config;
mod content;
mod counting;
#[cfg(target_os = "linux")]
mod guardian;
mod init;
mod packages;
mod profile;
#[path = "../../api/programs.rs"]
mod programs;
mod report;
mod source;
mod wrapper;

use arguments::Arguments;
use config::Config;
use counting::Builder;
#[cfg(target_os = "linux")]
use guardian::guarded;
use report::Report;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode};

const USAGE: &str = "\
Runs a cargo command with counting on, so that twincheck sees work that no other probe does and names its lines.

Usage: cargo twincheck <test|run|build> [--count CRATE]... [--deps|--no-deps] [--against BASE] [CARGO ARGUMENTS]
       cargo twincheck accept [--against BASE] [THE ARGUMENTS OF test]
       cargo twincheck init [TYPE] [--workflow] [-p PACKAGE] [--features FEATURES]

The workspace's own crates are counted as `blocks`, and their dependencies and C code as `library.blocks`.
Your usual build is not touched: `build` puts its programs in target/twincheck/latest.

  --count CRATE  Counts a dependency like the workspace's own crates, and blames its lines. The others are then left out.
  --deps         Counts the other dependencies all the same.
  --no-deps      Leaves the dependencies out, so that none is built again.

  --seed N       Searches with this seed.
  --ops N        Searches this many ops, and --time 5m for that long.
  --first        Stops at the first finding.
  --deny-warnings  Fails a run that has a warning.
  --survey       Prints the growth of every op, and judges nothing.

  --against BASE  Judges the working tree against a git revision, or against CRATE@VERSION of a dependency.
  --threshold N   An op may cost N times what it does in the base. The default is 2.
  --way-back      The base must also open what the working tree has stored.
  --report FILE   Writes the results as Markdown, with the verdict on top.
  --faults LIST   Injects faults: some of kill, power, names and errors.
  --images DIR    Keeps the files that each fault of a finding has left.

`accept` writes the cost record. With --against it accepts the dearer ops and changed answers of this change instead.
`init` writes a first suite for a public type, from its methods, and with --workflow a CI workflow. It overwrites nothing.";

type Result<T> = std::result::Result<T, String>;

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let is_for_cargo = arguments
        .peek()
        .is_some_and(|first| !["twincheck", "test", "run", "build", "accept", "init"].iter().any(|ours| first == ours));
    let outcome = match std::env::var_os(wrapper::RUNTIME).filter(|_| is_for_cargo) {
        Some(runtime) if arguments.peek().is_some_and(|first| first.as_encoded_bytes().starts_with(b"-")) => {
            run(wrapper::rustdoc(runtime, arguments))
        }
        Some(runtime) => wrapper::rustc(runtime, arguments).and_then(run),
        None => {
            arguments.next_if(|first| first == "twincheck");
            obey(arguments)
        }
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        2
    }))
}

/// Its exit status.
fn run(mut command: Command) -> Result<u8> {
    let status =
        command.status().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    Ok(status.code().unwrap_or(2) as u8)
}

fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

fn obey(mut arguments: impl Iterator<Item = OsString>) -> Result<u8> {
    let verb = arguments.next().unwrap_or_default();
    match verb.to_str() {
        Some("test" | "run" | "build" | "accept") => {}
        Some("init") => return init::init(&Arguments::parse(arguments)?).map(|()| 0),
        Some(flag @ ("--help" | "-h" | "--version" | "-V")) => {
            println!(
                "{}",
                if flag.contains('h') { USAGE } else { concat!("cargo-twincheck ", env!("CARGO_PKG_VERSION")) }
            );
            return Ok(0);
        }
        _ => return Err(format!("expected `test`, `run`, `build`, `accept` or `init`\n\n{USAGE}")),
    }
    let (verb, implied) = if verb == "accept" { ("test".into(), Some("--survey=accept".into())) } else { (verb, None) };
    let arguments = Arguments::parse(implied.into_iter().chain(arguments))?;
    let job = |scratch: &Path| {
        let report = Report::new(&arguments, scratch);
        report.start()?;
        let outcome = build_and_run(&verb, arguments.clone(), scratch, &report);
        report.finish(outcome, &verb, &arguments)
    };
    guarded(job, |scratch| drop(Report::new(&arguments, scratch).unfinished()))
}

#[cfg(not(target_os = "linux"))]
fn guarded(_: impl FnOnce(&Path) -> Result<u8>, _: impl FnOnce(&Path)) -> Result<u8> {
    Err("block counts work on Linux only".to_owned())
}

fn build_and_run(verb: &OsStr, mut arguments: Arguments, scratch: &Path, report: &Report) -> Result<u8> {
    let ours = packages::metadata(&arguments, None)?;
    let builder = Builder { ours: &ours, scratch, config: Config::read(&arguments) };
    let name = arguments.setting("--against").map(|name| name.display().to_string());
    let base = name.map(|name| base::build(&name, verb, &mut arguments, &builder)).transpose()?;
    let mut command = builder.command(verb, &arguments, &ours)?;
    command.args(&arguments.rest).envs(&arguments.variables).env(programs::PAGES, &report.pages);
    if let Some(base) = &base {
        command.env(base::PROGRAMS, &base.programs);
        report.remark(&base.remark)?;
    }
    if verb == "build" {
        builder.mark_as_latest()?;
    }
    run(command)
}
