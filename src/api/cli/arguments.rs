//! The command line's grammar, from the verbs and the settings.

use super::compare::Compare;
use super::output::{Format, Output};
use crate::api::options::table::{SETTINGS, SURVEY, Setting, TIME};
use crate::api::options::{Options, Verb};
use crate::data::Result;
use crate::drive::Settings;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use std::path::PathBuf;

const VERBS: [Verb; 8] =
    [Verb::List, Verb::Compare, Verb::Run, Verb::Replay, Verb::Shrink, Verb::Export, Verb::Fuzz, Verb::Survey];
const ABOUT: &str = "Same answers, less work: runs candidates against their reference, for results and for cost.\n\n\
    With no command, `run` is meant. Exit status: 0 nothing found, 1 a finding, 2 could not run.";

/// What was typed.
pub(super) struct Arguments {
    pub verb: Verb,
    matches: ArgMatches,
}

fn settings_of(verb: Verb) -> impl Iterator<Item = &'static Setting> {
    SETTINGS.into_iter().filter(move |setting| setting.verbs.contains(&verb))
}

fn with_flags(command: Command, verb: Verb) -> Command {
    Output::augment_args(command).args(settings_of(verb).map(Setting::arg))
}

fn subcommand(verb: Verb) -> Command {
    let suites = Arg::new("suites").value_name("SUITE").num_args(1..).help("The suites to take [default: all]");
    let paths = Arg::new("paths").value_parser(value_parser!(PathBuf));
    let command = with_flags(Command::new(verb.name()), verb);
    let command = match verb {
        Verb::List => {
            let format = Arg::new("format").long("format").value_name("FORMAT").help("The form of the list");
            Command::new(verb.name()).arg(format.value_parser(value_parser!(Format)).default_value("text"))
        }
        Verb::Run => command.arg(suites),
        Verb::Replay => {
            command.arg(paths.value_name("PATH").num_args(1..).help("Files or folders [default: the whole corpus]"))
        }
        Verb::Shrink | Verb::Export => command.arg(paths.value_name("FILE").required(true)),
        Verb::Survey => {
            let accept = Arg::new("accept").long("accept").action(ArgAction::SetTrue);
            command
                .arg(suites)
                .arg(accept.help("Write the result to the suite's cost record, which later runs are held to"))
        }
        Verb::Fuzz => {
            let project = Arg::new("fuzz-dir").long("fuzz-dir").value_name("DIR").help("The cargo-fuzz project");
            let project = project.value_parser(value_parser!(PathBuf)).default_value("fuzz");
            command.arg(suites).arg(project).mut_arg(TIME.flag, |time| time.required(true))
        }
        Verb::Compare => Compare::augment_args(command),
    };
    command.about(verb.help())
}

fn grammar() -> Command {
    let command = with_flags(Command::new("twincheck"), Verb::Run).version(env!("CARGO_PKG_VERSION")).about(ABOUT);
    command.args_conflicts_with_subcommands(true).subcommands(VERBS.map(subcommand))
}

impl Arguments {
    /// It ends the process on a mistake, or once it has shown the help.
    pub fn parse() -> Arguments {
        let mut all = grammar().get_matches();
        let Some((name, matches)) = all.remove_subcommand() else { return Arguments { verb: Verb::Run, matches: all } };
        Arguments { verb: VERBS.into_iter().find(|verb| verb.name() == name).expect("each command is a verb"), matches }
    }

    /// There are none if the verb does not take them.
    pub fn values<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Vec<T> {
        self.matches.try_get_many(name).ok().flatten().into_iter().flatten().cloned().collect()
    }

    pub fn group<T: FromArgMatches>(&self) -> T {
        T::from_arg_matches(&self.matches).unwrap_or_else(|error| error.exit())
    }

    /// Unlike a test, the command line uses every core, and saves findings in CI too.
    pub fn options(&self) -> Result<Options> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut flags = Vec::new();
        for setting in settings_of(self.verb) {
            flags.extend(setting.given(&self.matches).into_iter().map(|value| (setting, value)));
        }
        if self.verb == Verb::Survey {
            let accepts =
                self.values::<bool>("accept") == [true] || SURVEY.value().is_some_and(|value| value == "accept");
            flags.push((&SURVEY, if accepts { "accept" } else { "1" }.into()));
        }
        Options::read(Settings::of_this_machine().jobs(cores).save(true), &flags)
    }
}

#[test]
fn the_grammar_is_sound() {
    grammar().debug_assert();
}
