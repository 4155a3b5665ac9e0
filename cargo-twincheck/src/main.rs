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
mod path;
mod process;
mod profile;
mod report;
mod source;
mod verbs;
mod wrapper;

use arguments::Arguments;
use config::Config;
use counting::Builder;
#[cfg(target_os = "linux")]
use guardian::guarded;
use process::{Result, run};
use report::Report;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use twincheck::__tool::{AGAINST, PAGES, PROGRAMS};
use verbs::{Request, Verb};

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let is_for_cargo =
        arguments.peek().is_some_and(|first| first != "twincheck" && verbs::grammar().find_subcommand(first).is_none());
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

fn obey(words: impl Iterator<Item = OsString>) -> Result<u8> {
    let (verb, arguments) = match verbs::parse(words)? {
        Request::Init(asked) => return init::init(&asked).map(|()| 0),
        Request::Cargo(verb, arguments) => (verb, arguments),
    };
    let job = |scratch: &Path| {
        let report = Report::new(&arguments, scratch);
        report.start()?;
        let outcome = build_and_run(verb, arguments.clone(), scratch, &report);
        report.finish(outcome, verb, &arguments)
    };
    guarded(job, |scratch| drop(Report::new(&arguments, scratch).unfinished()))
}

#[cfg(not(target_os = "linux"))]
fn guarded(_: impl FnOnce(&Path) -> Result<u8>, _: impl FnOnce(&Path)) -> Result<u8> {
    Err("block counts work on Linux only".to_owned())
}

fn build_and_run(verb: Verb, mut arguments: Arguments, scratch: &Path, report: &Report) -> Result<u8> {
    let ours = packages::metadata(&arguments, None)?;
    let builder = Builder { ours: &ours, scratch, config: Config::read(&arguments) };
    let name = arguments.setting(&AGAINST).map(|name| name.display().to_string());
    let base = name.map(|name| base::build(&name, verb, &mut arguments, &builder)).transpose()?;
    let mut command = builder.command(verb, &arguments, &ours)?;
    command.args(&arguments.rest).envs(&arguments.variables).env(PAGES, &report.pages);
    if let Some(base) = &base {
        command.env(PROGRAMS, &base.programs);
        report.remark(&base.remark)?;
    }
    if verb == Verb::Build {
        builder.mark_as_latest()?;
    }
    run(command)
}
