//! `cargo twincheck init`: writes a first suite for a type, and keeps of it what the compiler accepts.

mod api;
mod draft;
mod files;
mod types;
mod workflow;

use crate::process::{Result, cargo};
use crate::verbs::Init;
use cargo_metadata::{Message, Metadata, MetadataCommand, Package, diagnostic::DiagnosticLevel};
use draft::Draft;
use files::create;
use workflow::ADD;

pub fn init(asked: &Init) -> Result<()> {
    if asked.subject.is_some() || !asked.workflow {
        suite(&Project::find(&members(asked)?, asked)?, asked.subject.as_deref())?;
    }
    if asked.workflow {
        // It is read again, since a suite may just have been added.
        workflow::write(&members(asked)?, asked)?;
    } else {
        println!("For a CI workflow:  cargo twincheck init --workflow");
    }
    Ok(())
}

fn members(asked: &Init) -> Result<Metadata> {
    let mut command = MetadataCommand::new();
    if let Some(manifest) = &asked.manifest_path {
        command.manifest_path(manifest);
    }
    command.no_deps().exec().map_err(|error| format!("cargo could not read the workspace: {error}"))
}

struct Project<'a> {
    metadata: &'a Metadata,
    package: &'a Package,
    /// For every cargo command.
    flags: Vec<String>,
}

impl<'a> Project<'a> {
    fn find(metadata: &'a Metadata, asked: &Init) -> Result<Self> {
        let packages = metadata.workspace_packages();
        let here = std::env::current_dir().unwrap_or_default();
        let package = match (asked.package.as_deref(), &packages[..]) {
            (Some(name), _) => packages.iter().find(|package| package.name.as_str() == name),
            (None, [only]) => Some(only),
            (None, _) => {
                packages.iter().find(|package| package.manifest_path.parent().is_some_and(|folder| folder == here))
            }
        };
        let package = *package.ok_or("name one of the workspace's packages with -p")?;
        if package.dependencies.iter().all(|dependency| dependency.name != "twincheck") {
            return Err(format!("`{}` needs twincheck as a dev-dependency first: {ADD}", package.name));
        }
        let mut flags = asked.feature_flags();
        if asked.offline {
            flags.push("--offline".to_owned());
        }
        flags.extend(["--manifest-path".to_owned(), package.manifest_path.to_string()]);
        Ok(Project { metadata, package, flags })
    }

    /// The name of its library, and what rustdoc says of that.
    fn describe(&self) -> Result<(String, serde_json::Value)> {
        let is_library = |target: &&cargo_metadata::Target| target.is_lib() || target.is_rlib();
        let library = self.package.targets.iter().find(is_library).ok_or("only a library's types can be tested")?;
        // A folder of its own, since build scripts run again when this variable changes.
        let name = library.name.replace('-', "_");
        let folder = self.metadata.target_directory.join("twincheck/api");
        let mut command = cargo();
        command.args(["rustdoc", "--quiet", "--lib", "--target-dir", folder.as_str()]).args(&self.flags);
        command
            .args(["--", "-Zunstable-options", "--output-format=json", "--cap-lints=allow"])
            .env("RUSTC_BOOTSTRAP", &name);
        if !command.status().is_ok_and(|status| status.success()) {
            return Err(format!("`cargo rustdoc` failed on `{name}`; its errors are above"));
        }
        let file = folder.join(format!("doc/{name}.json"));
        let json = std::fs::read(&file).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        Ok((name, json.map_err(|error| format!("{file}: {error}"))?))
    }

    /// Each error in the test `name`, with its lines there. Warnings do not count.
    fn errors(&self, name: &str) -> Result<Vec<(Vec<usize>, String)>> {
        let mut command = cargo();
        command.args(["check", "--quiet", "--message-format=json", "--test", name]).args(&self.flags);
        let output = command.output().map_err(|error| format!("cannot run cargo: {error}"))?;
        let mut errors = Vec::new();
        for message in Message::parse_stream(&output.stdout[..]).flatten() {
            if let Message::CompilerMessage(said) = message
                && said.message.level == DiagnosticLevel::Error
            {
                if said.target.name != name {
                    return Err(format!("`{}` does not compile: {}", said.target.name, said.message));
                }
                let spans =
                    said.message.spans.iter().filter(|span| span.is_primary && span.line_start == span.line_end);
                errors.push((spans.map(|span| span.line_start).collect(), said.message.message));
            }
        }
        if errors.is_empty() && !output.status.success() {
            return Err(format!("cargo could not check the suite:\n{}", String::from_utf8_lossy(&output.stderr)));
        }
        Ok(errors)
    }

    /// Declares a test that cargo does not find by itself. It gives the manifest as it was.
    fn declare(&self, name: &str) -> Result<Option<String>> {
        let manifest = &self.package.manifest_path;
        let now = MetadataCommand::new().no_deps().manifest_path(manifest).exec().map_err(|error| error.to_string())?;
        let targets =
            now.packages.iter().filter(|package| package.id == self.package.id).flat_map(|package| &package.targets);
        if targets.into_iter().any(|target| target.is_test() && target.name == name) {
            return Ok(None);
        }
        let text = std::fs::read_to_string(manifest).map_err(|error| format!("{manifest}: {error}"))?;
        let longer = format!("{text}\n[[test]]\nname = {name:?}\npath = \"tests/{name}.rs\"\n");
        std::fs::write(manifest, longer).map(|()| Some(text)).map_err(|error| format!("{manifest}: {error}"))
    }
}

fn suite(project: &Project<'_>, wanted: Option<&str>) -> Result<()> {
    let (library, json) = project.describe()?;
    let subject = api::Crate::new(&library, &json).subject(wanted)?;
    let mut draft = Draft::new(&subject, &library, project.package.edition == cargo_metadata::Edition::E2015)?;
    let name = format!("twin_{}", draft.name);
    let path = project.package.manifest_path.with_file_name(format!("tests/{name}.rs"));
    create(path.as_ref(), "")?;
    let declared = project.declare(&name);
    let mut manifest = None;
    let outcome = declared.and_then(|before| {
        manifest = before;
        loop {
            std::fs::write(&path, draft.text()).map_err(|error| format!("{path}: {error}"))?;
            match &project.errors(&name)?[..] {
                [] => return Ok(()),
                errors => draft.give_way(errors)?,
            }
        }
    });
    if outcome.is_err() {
        drop(std::fs::remove_file(&path));
        drop(manifest.map(|text| std::fs::write(&project.package.manifest_path, text)));
        return outcome;
    }
    let declared = if manifest.is_some() { ", and declared it in Cargo.toml" } else { "" };
    println!("Wrote tests/{name}.rs with {} of the calls of `{}`{declared}.", draft.kept(), subject.name);
    draft.left_out().for_each(|line| println!("  left out {line}"));
    println!("Panics and hangs:   cargo test --test {name}");
    println!("Growth and blame:   TWINCHECK_SURVEY=1 cargo twincheck test --test {name}");
    Ok(())
}
