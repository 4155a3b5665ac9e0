//! The command line. Our own flags may stand anywhere among cargo's, which are passed on as they are.

use crate::arguments::{Arguments, Counting};
use crate::process::Result;
use clap::{Arg, Args, Command, FromArgMatches, value_parser};
use std::ffi::OsString;
use twincheck::__tool::{JOBS, SETTINGS, SURVEY, Setting};

const ABOUT: &str = "Runs a cargo command with counting on, so that twincheck sees work that no other probe does and names its lines.\n\n\
    The workspace's own crates are counted as `blocks`, and their dependencies and C code as `library.blocks`. Your usual build is not touched.";
const ACCEPT: &str = "accept";
const INIT: &str = "init";
const FOR_CARGO: &str = "cargo";

/// The command that cargo is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Test,
    Run,
    Build,
}

impl Verb {
    pub fn name(self) -> &'static str {
        match self {
            Verb::Test => "test",
            Verb::Run => "run",
            Verb::Build => "build",
        }
    }
}

#[derive(Args)]
pub struct Init {
    /// A public type of the library, such as `Inbox` or `Map<u64, String>` [default: list them]
    #[arg(value_name = "TYPE")]
    pub subject: Option<String>,
    /// Write a CI workflow
    #[arg(long)]
    pub workflow: bool,
    /// The package, in a workspace
    #[arg(short, long)]
    pub package: Option<String>,
    /// Features to turn on
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn all features on
    #[arg(long)]
    all_features: bool,
    /// Turn the default features off
    #[arg(long)]
    no_default_features: bool,
    /// Do without the network
    #[arg(long)]
    pub offline: bool,
    /// The Cargo.toml of the package or its workspace
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<std::path::PathBuf>,
}

impl Init {
    /// As cargo takes them.
    pub fn feature_flags(&self) -> Vec<String> {
        let switches = [("--all-features", self.all_features), ("--no-default-features", self.no_default_features)];
        let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned());
        switches
            .chain(self.features.iter().flat_map(|list| ["--features".to_owned(), list.replace(' ', ",")]))
            .collect()
    }
}

pub enum Request {
    Init(Init),
    Cargo(Verb, Arguments),
}

/// `--jobs` is cargo's.
fn settings() -> impl Iterator<Item = &'static Setting> {
    SETTINGS.into_iter().filter(|setting| setting.flag != JOBS.flag)
}

pub fn grammar() -> Command {
    let through_cargo = |name: &'static str, about: &'static str| {
        let rest = Arg::new(FOR_CARGO).value_name("CARGO ARGUMENTS").help("All other arguments are cargo's");
        let rest = rest.num_args(1..).value_parser(value_parser!(OsString));
        let command = Counting::augment_args(Command::new(name)).args(settings().map(Setting::arg));
        command.arg(rest).about(about).args_override_self(true)
    };
    let init = Init::augment_args(Command::new(INIT));
    Command::new("cargo-twincheck")
        .bin_name("cargo twincheck")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([
            through_cargo(Verb::Test.name(), "Run the tests, with their work counted"),
            through_cargo(Verb::Run.name(), "Run a program, with its work counted"),
            through_cargo(Verb::Build.name(), "Build programs that count, and put them in target/twincheck/latest"),
            through_cargo(
                ACCEPT,
                "Write the cost record; with --against, accept this change's dearer ops and changed answers",
            ),
            init.about(
                "Write a first suite for a public type, from its methods, or a CI workflow; it overwrites nothing",
            ),
        ])
}

/// It ends the process on a mistake that clap explains, or once it has shown the help.
pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Request> {
    let mut grammar = grammar().no_binary_name(true);
    grammar.build();
    let words = ours_first(&grammar, words)?;
    let (name, matches) = grammar.get_matches_from(words).remove_subcommand().expect("one is required");
    if name == INIT {
        return Init::from_arg_matches(&matches).map(Request::Init).map_err(|error| error.to_string());
    }

    let counting = Counting::from_arg_matches(&matches).map_err(|error| error.to_string())?;
    let mut arguments = Arguments::new(counting, matches.get_many(FOR_CARGO).into_iter().flatten().cloned().collect());
    for setting in settings() {
        if let Some(value) = setting.given(&matches).into_iter().reduce(|list, item| [list, item].join(",".as_ref())) {
            arguments.variables.insert(setting.variable(), value);
        }
    }
    if name == ACCEPT {
        arguments.variables.insert(SURVEY.variable(), ACCEPT.into());
    }
    let verb = [Verb::Run, Verb::Build].into_iter().find(|verb| verb.name() == name);
    Ok(Request::Cargo(verb.unwrap_or(Verb::Test), arguments))
}

/// Moves cargo's arguments behind a `--`, since clap refuses a flag that it does not know.
fn ours_first(grammar: &Command, words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut words = words.peekable();
    let Some(command) = words.peek().filter(|verb| *verb != INIT).and_then(|verb| grammar.find_subcommand(verb)) else {
        return Ok(words.collect());
    };
    let mut ours = Vec::from_iter(words.next());
    let mut cargos = vec![OsString::from("--")];
    while let Some(word) = words.next_if(|word| word != "--") {
        let text = word.to_string_lossy().into_owned();
        let long = text.strip_prefix("--").and_then(|flag| flag.split('=').next());
        let is_it = |arg: &&Arg| arg.get_long().is_some_and(|own| Some(own) == long || (own, &*text) == ("help", "-h"));
        let Some(arg) = command.get_arguments().find(is_it) else {
            cargos.push(word);
            continue;
        };
        if text == "--survey" && words.peek().is_some_and(|next| next == ACCEPT) {
            return Err("cargo would take `accept` for the name of a test. Write `--survey=accept`".to_owned());
        }
        ours.push(word);
        if !text.contains('=') && arg.get_num_args().is_some_and(|count| count.min_values() > 0) {
            ours.extend(words.next());
        }
    }
    Ok(ours.into_iter().chain(cargos).chain(words).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Arguments {
        let Ok(Request::Cargo(_, arguments)) = parse(line.split(' ').map(OsString::from)) else { panic!("{line}") };
        arguments
    }

    #[test]
    fn cargo_flags_are_read_in_every_spelling() {
        for (line, profile) in [
            ("-qr", "release"),
            ("-rp redb", "release"),
            ("-predb", "dev"),
            ("--profile=ci -q", "ci"),
            ("-- -r", "dev"),
        ] {
            assert_eq!(parsed(&format!("test {line}")).profile(), profile, "{line}");
        }
    }

    #[test]
    fn our_flags_are_taken_out_from_among_cargo_s() {
        let arguments = parsed("run --locked --count a -qFx --no-deps --features=y --count=b --jobs 1 -- --count c");
        assert_eq!(
            arguments.pass_on(&["--locked", "--frozen"], &["-F", "--features"]).join(" "),
            "--locked -F x --features y"
        );
        assert_eq!(arguments.counted, ["a", "b"]);
        assert_eq!(arguments.deps, Some(false));
        assert_eq!(arguments.rest.join(" ".as_ref()), "--locked -qFx --features=y --jobs 1 -- --count c");
    }

    #[test]
    fn a_flag_sets_its_variable() {
        let arguments = parsed("accept --first name --candidate a --hang-limit=5s --candidate b --seed 1 --seed 2");
        let set = arguments.variables.iter().map(|(name, value)| format!("{name}={}", value.display()));
        assert_eq!(
            Vec::from_iter(set).join(" ").replace("TWINCHECK_", ""),
            "CANDIDATE=a,b FIRST=1 HANG_LIMIT=5s SEED=2 SURVEY=accept"
        );
        assert_eq!(arguments.rest, ["name"]);
    }
}
