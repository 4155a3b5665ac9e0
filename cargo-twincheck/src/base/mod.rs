//! Builds the working tree's suites against a base, in a copy of the workspace that cargo's target folder keeps.

mod audit;
mod dependency;
pub mod git;
mod layout;
mod leaks;
mod manifests;
mod overlay;
mod paths;
mod site;
mod tables;
mod tree;
mod twins;
mod workspace;

use crate::arguments::Arguments;
use crate::counting::{Builder, checkout};
use crate::packages::Site;
use crate::process::{Result, cargo};
use crate::verbs::Verb;
use crate::{packages, profile};
use audit::Audit;
use cargo_metadata::Metadata;
use dependency::Dependency;
use layout::Layout;
use overlay::Overlay;
use twincheck::__tool::{ACCEPTANCES, ACCEPTED};

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

/// Cargo's flags that choose targets, and the others that decide what is built.
const TARGETS: [&str; 6] = ["--lib", "--bins", "--examples", "--tests", "--benches", "--all-targets"];
const NAMED_TARGETS: [&str; 4] = ["--bin", "--example", "--test", "--bench"];
const SWITCHES: [&str; 10] = [
    "--release",
    "-r",
    "--all-features",
    "--no-default-features",
    "--workspace",
    "--all",
    "--quiet",
    "-q",
    "--verbose",
    "-v",
];
const OPTIONS: [&str; 10] =
    ["-p", "--package", "--exclude", "-F", "--features", "--profile", "--target", "-j", "--jobs", "--color"];

pub struct Base {
    pub programs: PathBuf,
    /// What the report's reader should know of how it was built.
    pub remark: String,
    /// Another run must not replace the programs while this one starts them.
    _lock: File,
}

/// It adds to `arguments` what both builds need.
pub fn build(name: &str, verb: Verb, arguments: &mut Arguments, builder: &Builder<'_>) -> Result<Base> {
    let ours = builder.ours;
    let folder = builder.folder().join(format!("base-{}", checkout(ours)));
    let lock = locked(&folder).map_err(|error| format!("cannot keep the base in {}: {error}", folder.display()))?;
    let dependency = Dependency::named(name, ours)?;
    let mut site = Site::new(arguments)?;
    let mut tree;
    let layout;
    let overlay;
    let mut acceptances = None;
    if let Some(dependency) = &dependency {
        tree = dependency.tree(ours, &folder)?;
        layout = Layout::unchanged(ours);
        overlay = Overlay::default();
    } else {
        tree = git::tree(name, ours.workspace_root.as_std_path(), &folder, builder.scratch)?;
        acceptances = Some(acceptances_in(&tree));
        layout = Layout::find(name, ours, &tree)?;
        site.configure(&mut tree, &layout)?;
        overlay = Overlay::lay(&mut tree, &layout)?;
    }
    paths::repoint(&mut tree, &layout);
    site.aim_at(&tree.in_copy(&layout.manifest_for(&current_manifest(arguments)?, &tree)));
    tree.write(name, || dependency.iter().try_for_each(|dependency| dependency.pin(&site)))?;

    if let Some(dependency) = dependency.as_ref().filter(|_| !arguments.is_a_comparison()) {
        arguments.deps.get_or_insert(arguments.counted.is_empty());
        arguments.counted.push(dependency.name.clone());
    }
    // A doctest cannot be started again as a worker.
    if verb == Verb::Test && arguments.pass_on(&TARGETS, &NAMED_TARGETS).is_empty() && !arguments.has("--doc") {
        arguments.add("--tests");
    }
    let theirs = packages::metadata(arguments, Some(&site)).map_err(|error| format!("the base `{name}`: {error}"))?;
    if let Some(dependency) = &dependency {
        dependency.is_used_by(&theirs)?;
    }
    let audit = Audit { base: name, ours, theirs: &theirs, tree: &tree, overlay: &overlay };
    audit.check_code()?;
    leaks::check(&audit, arguments)?;

    let remark = audit.remark();
    if !arguments.has("--quiet") && !arguments.has("-q") {
        eprintln!("{:>12} the base, {name}{}", "Building", overlay.summary(&tree));
    }
    for line in remark.lines().filter(|line| !line.is_empty()) {
        eprintln!("note: {line}");
    }
    let output = compile(verb, arguments, builder, &theirs, &site)?;
    let programs = folder.join("programs");
    let list = |count| {
        acceptances.iter().try_for_each(|names| std::fs::write(programs.join(ACCEPTANCES), names)).map(|()| count)
    };
    match twins::link(&output.stdout, &audit, &programs).and_then(list) {
        Err(error) => Err(format!("cannot keep the base's programs in {}: {error}", programs.display())),
        Ok(0) if !output.status.success() => Err(format!(
            "the suite does not compile against the base `{name}`; the compiler's errors are above. Call only what both \
             revisions have, and put new calls in a suite of their own"
        )),
        Ok(_) => Ok(Base { programs, remark, _lock: lock }),
    }
}

/// The names of their files, one on each line.
fn acceptances_in(tree: &tree::Tree) -> String {
    let files = tree.files.keys().filter(|path| path.extension().is_some_and(|extension| extension == ACCEPTED));
    files.filter_map(|path| Some(format!("{}\n", path.file_name()?.display()))).collect()
}

fn compile(verb: Verb, arguments: &Arguments, builder: &Builder<'_>, theirs: &Metadata, site: &Site) -> Result<Output> {
    let is_among = |metadata: &Metadata, wanted: &str| {
        metadata.workspace_packages().iter().any(|member| profile::fits(wanted, &member.name, &member.version))
    };
    let mut arguments = arguments.clone();
    // A new package without a suite is not in the base.
    arguments.retain_packages(|wanted| is_among(theirs, wanted) || !is_among(builder.ours, wanted));
    let mut command = builder.command(Verb::Build, &arguments, theirs)?;
    site.apply(&mut command);
    command
        .args(["--keep-going", "--message-format=json-render-diagnostics"])
        .args(arguments.pass_on(&TARGETS, &NAMED_TARGETS))
        .args(arguments.pass_on(&SWITCHES, &OPTIONS));
    if verb == Verb::Test && arguments.pass_on(&["--release", "-r"], &["--profile"]).is_empty() {
        command.arg("--profile=test");
    }
    command.stderr(Stdio::inherit()).output().map_err(|error| format!("cannot run cargo: {error}"))
}

fn locked(folder: &Path) -> io::Result<File> {
    std::fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    file.lock().map(|()| file)
}

/// The one that decides which packages cargo builds.
fn current_manifest(arguments: &Arguments) -> Result<PathBuf> {
    let mut command = cargo();
    command.args(["locate-project", "--message-format=plain"]).args(arguments.pass_on(&[], &["--manifest-path"]));
    let output = command.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}
