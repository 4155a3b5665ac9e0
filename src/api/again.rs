//! The command that runs this program again, as it was built.

use crate::data::text::shell_word;
use crate::report::Again;
use cargo_metadata::{MetadataCommand, TargetKind};
use std::path::PathBuf;

/// The variables that decide what a test replays, and on what.
const CARRIED: [&str; 9] =
    ["FAULTS", "AGAINST", "THRESHOLD", "WAY_BACK", "CORPUS", "CANDIDATE", "REPLAY", "HANG_LIMIT", "IN_PROCESS"];

/// What cargo has to be told to build this program.
#[derive(Default)]
struct Build {
    /// `run` or `test`, and the flag that picks the target.
    target: Option<(&'static str, String)>,
    flags: String,
}

impl Build {
    /// `None` unless cargo has started this program, in its workspace.
    fn of_this_program() -> Option<Build> {
        let (program, manifest) =
            (std::env::current_exe().ok()?, PathBuf::from(std::env::var_os("CARGO_MANIFEST_PATH")?));
        let metadata = MetadataCommand::new().manifest_path(&manifest).no_deps().exec().ok()?;
        let package = metadata.packages.iter().find(|package| package.manifest_path == manifest)?;
        std::env::current_dir().ok().filter(|here| here.starts_with(&metadata.workspace_root))?;
        let (stem, is_in) = (program.file_stem()?.to_str()?, |name: &str| {
            program.parent().is_some_and(|folder| folder.ends_with(name))
        });
        let (kind, verb, flag) = match () {
            () if is_in("examples") => (TargetKind::Example, "run", "example"),
            () if is_in("deps") => (TargetKind::Test, "test", "test"),
            () => (TargetKind::Bin, "run", "bin"),
        };
        let name = if kind == TargetKind::Test { stem.rsplit_once('-')?.0 } else { stem }.replace('-', "_");
        let target =
            package.targets.iter().find(|target| target.kind.contains(&kind) && target.name.replace('-', "_") == name);

        let mut flags = String::new();
        if metadata.workspace_default_packages().iter().all(|default| default.id != package.id) {
            flags += &format!(" -p {}", package.name);
        }
        flags.extend(
            target.iter().flat_map(|target| &target.required_features).map(|feature| format!(" --features {feature}")),
        );
        flags.extend(
            program.ancestors().skip(1).take(2).any(|folder| folder.ends_with("release")).then_some(" --release"),
        );
        flags.extend(crate::probe::build().find(" --").map(|start| &crate::probe::build()[start..]));
        Some(Build { target: target.map(|target| (verb, format!("--{flag} {}", shell_word(&target.name)))), flags })
    }
}

fn cargo() -> &'static str {
    if crate::probe::instrumented() { "cargo twincheck" } else { "cargo" }
}

/// The words before the program's own arguments.
fn program() -> String {
    match Build::of_this_program() {
        Some(Build { target: Some((verb, target)), flags }) => format!("{} {verb} {target}{flags} --", cargo()),
        _ => shell_word(&std::env::args_os().next().unwrap_or_default().to_string_lossy()),
    }
}

/// For a suite that a test or a `main` runs.
pub(super) fn of_caller() -> Again {
    let set =
        |suffix| Some((suffix, std::env::var_os(format!("TWINCHECK_{suffix}")).filter(|value| !value.is_empty())?));
    let variables: String = CARRIED
        .into_iter()
        .filter_map(set)
        .map(|(suffix, value)| format!("TWINCHECK_{suffix}={} ", shell_word(&value.to_string_lossy())))
        .collect();
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|argument| shell_word(&argument.to_string_lossy())).collect();
    let command = match crate::worker::test_name() {
        Some(test) => {
            let is_ignored =
                arguments.iter().any(|argument| argument.starts_with("--") && argument.ends_with("ignored"));
            let (flags, ignored) = (
                Build::of_this_program().unwrap_or_default().flags,
                if is_ignored { " -- --include-ignored" } else { "" },
            );
            format!("{} test {}{flags}{ignored}", cargo(), shell_word(&test))
        }
        None if crate::worker::is_doctest() => {
            format!("{} test --doc", cargo())
        }
        None => format!("{} {}", program(), arguments.join(" ")).trim_end().trim_end_matches(" --").to_owned(),
    };
    Again::Rerun(variables + &command)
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
