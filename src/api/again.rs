//! The command that runs this program again, as it was built.

use super::options::table::SETTINGS;
use crate::data::text::shell_word;
use crate::drive::cargo::Workspace;
use crate::report::Again;
use std::path::PathBuf;

/// What cargo has to be told to build this program.
#[derive(Default)]
struct Invocation {
    /// `run` or `test`, and the flag that picks the target.
    target: Option<(&'static str, String)>,
    flags: String,
}

impl Invocation {
    /// `None` unless cargo has started this program, in its workspace.
    fn of_this_program() -> Option<Invocation> {
        let program = std::env::current_exe().ok()?;
        let manifest = PathBuf::from(std::env::var_os("CARGO_MANIFEST_PATH")?);
        let workspace = Workspace::of(&manifest).ok()?;
        let package = workspace.packages.iter().find(|package| package.manifest_path == manifest)?;
        std::env::current_dir().ok().filter(|here| here.starts_with(&workspace.workspace_root))?;

        let stem = program.file_stem()?.to_str()?;
        let (verb, kind, name) = match program.parent()?.file_name()?.to_str() {
            Some("examples") => ("run", "example", stem),
            Some("deps") => ("test", "test", stem.rsplit_once('-')?.0),
            _ => ("run", "bin", stem),
        };
        let mut of_kind = package.targets.iter().filter(|target| target.kind.iter().any(|other| other == kind));
        let target = of_kind.find(|target| target.name.replace('-', "_") == name.replace('-', "_"));

        let mut flags = String::new();
        if !workspace.workspace_default_members.contains(&package.id) {
            flags += &format!(" -p {}", package.name);
        }
        for feature in target.iter().flat_map(|target| &target.required_features) {
            flags += &format!(" --features {feature}");
        }
        if program.ancestors().skip(1).take(2).any(|folder| folder.ends_with("release")) {
            flags += " --release";
        }
        flags.extend(crate::probe::build().find(" --").map(|start| &crate::probe::build()[start..]));
        Some(Invocation {
            target: target.map(|target| (verb, format!("--{kind} {}", shell_word(&target.name)))),
            flags,
        })
    }
}

fn cargo() -> &'static str {
    if crate::probe::instrumented() { "cargo twincheck" } else { "cargo" }
}

/// The words before the program's own arguments.
fn program() -> String {
    match Invocation::of_this_program() {
        Some(Invocation { target: Some((verb, target)), flags }) => format!("{} {verb} {target}{flags} --", cargo()),
        _ => shell_word(&std::env::args_os().next().unwrap_or_default().to_string_lossy()),
    }
}

/// For a suite that a test or a `main` runs.
pub(super) fn of_caller() -> Again {
    let needed = SETTINGS.iter().filter(|setting| setting.is_needed_again);
    let variables: String = needed
        .filter_map(|setting| {
            Some(format!("{}={} ", setting.variable(), shell_word(&setting.value()?.to_string_lossy())))
        })
        .collect();
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|argument| shell_word(&argument.to_string_lossy())).collect();
    let selection = match crate::worker::test_name() {
        Some(test) => {
            let is_ignored =
                arguments.iter().any(|argument| argument.starts_with("--") && argument.ends_with("ignored"));
            let flags = Invocation::of_this_program().unwrap_or_default().flags;
            let ignored = if is_ignored { " -- --include-ignored" } else { "" };
            Some(format!("{}{flags}{ignored}", shell_word(&test)))
        }
        None => crate::worker::is_doctest().then(|| "--doc".to_owned()),
    };
    let command = match &selection {
        Some(selection) => format!("{variables}{} test {selection}", cargo()),
        None => {
            format!("{variables}{} {}", program(), arguments.join(" ")).trim_end().trim_end_matches(" --").to_owned()
        }
    };
    let accept = match selection.filter(|_| crate::probe::instrumented()) {
        Some(selection) => format!("{variables}cargo twincheck accept {selection}"),
        None => format!("TWINCHECK_SURVEY=accept {command}"),
    };
    Again::Rerun { command, accept }
}

#[cfg(feature = "cli")]
pub(super) fn of_cli(settings: &crate::drive::Settings) -> Again {
    let corpus =
        settings.corpus_must_exist.then(|| format!(" --corpus {}", shell_word(&settings.corpus.to_string_lossy())));
    let limit = settings
        .hang_limit
        .map(|limit| format!(" --hang-limit {}", shell_word(&humantime::format_duration(limit).to_string())));
    let base = settings.base.as_ref().map(|base| format!("TWINCHECK_AGAINST={} ", shell_word(&base.name)));
    Again::Cli { program: base.unwrap_or_default() + &program(), flags: corpus.into_iter().chain(limit).collect() }
}
