//! Builds the working tree's suites against a base, in a copy of the workspace that cargo's target folder keeps.

mod dependency;
mod git;
mod manifests;
mod overlay;
mod tree;

use crate::arguments::Arguments;
use crate::{Result, cargo, counting, packages, programs};
use cargo_metadata::{Message, Metadata};
use dependency::Dependency;
use std::ffi::OsStr;
use std::fs::File;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

/// Holds the folder of the base's programs.
pub const PROGRAMS: &str = "TWINCHECK__BASE";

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
    /// Another run must not replace the programs while this one starts them.
    _lock: File,
}

/// It adds to `arguments` what both builds need.
pub fn build(name: &str, verb: &OsStr, arguments: &mut Arguments, ours: &Metadata) -> Result<Base> {
    let own = counting::folder(arguments, ours)?;
    let folder = own.join(format!("base-{:x}", fnv::FnvBuildHasher::default().hash_one(&ours.workspace_root)));
    let cannot_keep = |error| format!("cannot keep the base in {}: {error}", folder.display());
    let (lock, wrapper) = (locked(&folder).map_err(cannot_keep)?, own_wrapper(&folder).map_err(cannot_keep)?);
    let dependency = Dependency::named(name, ours)?;
    let mut tree = match &dependency {
        Some(dependency) => dependency.tree(ours, &folder)?,
        None => overlay::tree(name, ours, &folder)?,
    };
    manifests::repoint(&mut tree, ours);
    manifests::drop_shared_libraries(&mut tree);
    let manifest = tree.in_copy(&current_manifest(arguments)?);
    tree.write(name, || {
        dependency.iter().try_for_each(|dependency| dependency.pin(&packages::in_copy(arguments, &manifest)))
    })?;

    if let Some(dependency) = dependency.filter(|_| !arguments.is_a_comparison()) {
        arguments.deps.get_or_insert(arguments.counted.is_empty());
        arguments.counted.push(dependency.name);
    }
    // A doctest cannot be started again as a worker.
    if verb == "test" && arguments.pass_on(&TARGETS, &NAMED_TARGETS).is_empty() && !arguments.has("--doc") {
        arguments.add("--tests");
    }
    let theirs =
        packages::metadata(arguments, Some(&manifest)).map_err(|error| format!("the base `{name}`: {error}"))?;
    let mut command = counting::command("build".as_ref(), arguments, &theirs, &own)?;
    let has_profile = ["--profile", "--release", "-r"].iter().any(|flag| arguments.has(flag));
    command
        .args(["--keep-going", "--message-format=json-render-diagnostics", "--target-dir"])
        // The package's own programs, which a suite may start, stay apart from the working tree's.
        .arg(folder.join("target"))
        .env("CARGO_BUILD_BUILD_DIR", own.parent().expect("it is in the target folder"))
        .args(packages::in_copy(arguments, &manifest))
        .args(arguments.pass_on(&TARGETS, &NAMED_TARGETS))
        .args(arguments.pass_on(&SWITCHES, &OPTIONS))
        .args((verb == "test" && !has_profile).then_some("--profile=test"))
        .env("RUSTC_WORKSPACE_WRAPPER", wrapper);
    if !arguments.has("--quiet") && !arguments.has("-q") {
        eprintln!("{:>12} the base, {name}{}", "Building", tree.remark());
    }
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| format!("cannot run cargo: {error}"))?;
    let programs = folder.join("programs");
    match link(&output.stdout, &theirs, &programs) {
        Err(error) => Err(format!("cannot keep the base's programs in {}: {error}", programs.display())),
        Ok(0) if !output.status.success() => Err(format!(
            "the suite does not compile against the base `{name}`; the compiler's errors are above. Call only what both \
             revisions have, and put new calls in a suite of their own"
        )),
        Ok(_) => Ok(Base { programs, _lock: lock }),
    }
}

fn locked(folder: &Path) -> io::Result<File> {
    std::fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    file.lock().map(|()| file)
}

/// A wrapper that does nothing. Its path is part of cargo's file names, which keeps this copy's crates apart from the
/// working tree's and from another checkout's base, while all share their dependencies.
fn own_wrapper(folder: &Path) -> io::Result<PathBuf> {
    let wrapper = folder.join("env");
    if !wrapper.exists() {
        tree::create(&wrapper, &tree::Content::Link("/usr/bin/env".into()))?;
    }
    Ok(wrapper)
}

/// The one that decides which packages cargo builds.
fn current_manifest(arguments: &Arguments) -> Result<PathBuf> {
    let mut command = cargo();
    command.args(["locate-project", "--message-format=plain"]).args(arguments.pass_on(&[], &["--manifest-path"]));
    let output = command.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}

/// Links to the programs that cargo has built, and says how many there are. The working tree's will get their names.
fn link(messages: &[u8], metadata: &Metadata, programs: &Path) -> io::Result<usize> {
    if programs.exists() {
        std::fs::remove_dir_all(programs)?;
    }
    std::fs::create_dir(programs)?;
    for message in Message::parse_stream(messages) {
        let Message::CompilerArtifact(artifact) = message? else { continue };
        let Some(program) = artifact.executable else { continue };
        let link = programs.join(programs::key(&metadata[&artifact.package_id].name, program.as_std_path()));
        if !link.exists() {
            std::fs::hard_link(program, link)?;
        }
    }
    Ok(programs.read_dir()?.count())
}
