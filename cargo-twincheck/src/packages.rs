//! Chooses the packages to instrument.

use crate::arguments::Arguments;

use crate::process::{Result, rustc};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package, PackageId};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// It holds what the callbacks call, and so is never instrumented.
pub const HARNESS: &str = "twincheck";
/// The harness depends on these only to watch the subjects that use them.
const WATCHED: [&str; 4] = ["arrow", "datafusion-physical-plan", "object_store", "parquet"];

pub fn is_harness(name: &str) -> bool {
    [HARNESS, "twincheck-macros", "cargo-twincheck"].contains(&name)
}

pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().expect("a manifest is in a folder").as_std_path()
}

/// How cargo is started on a copy of the workspace.
pub struct Site {
    /// The folder to start in.
    pub start: PathBuf,
    pub options: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

/// Of the working tree, or else of `copy`, whose lockfile cargo may change.
pub fn metadata(arguments: &Arguments, copy: Option<&Site>) -> Result<Metadata> {
    let mut command = MetadataCommand::new();
    if let Some(folder) = &arguments.target_dir {
        command.env("CARGO_TARGET_DIR", folder);
    }
    let mut options = match copy {
        Some(copy) => {
            command.current_dir(&copy.start);
            for (name, value) in &copy.variables {
                command.env(name, value);
            }
            copy.options.clone()
        }
        None => arguments.pass_on(&["--locked", "--offline", "--frozen"], &["--manifest-path", "--config"]),
    };
    if !arguments.counted.is_empty() {
        options.push("--all-features".to_owned());
    } else {
        options.extend(arguments.pass_on(&["--all-features"], &["--features", "-F"]));
    }
    // Or cargo would download the crates of every other system.
    let host = rustc().args(["--print", "host-tuple"]).output();
    let host = host.map_err(|error| format!("cannot run rustc: {error}"))?.stdout;
    options.push(format!("--filter-platform={}", String::from_utf8_lossy(&host).trim()));
    let read = command.verbose(true).other_options(options).exec();
    read.map_err(|error| format!("cargo could not read the workspace: {error}"))
}

/// The packages of `metadata` whose blocks are told apart: its members, those of the working tree, and those named.
pub fn counted(ours: &Metadata, metadata: &Metadata, named: &[String]) -> Result<Vec<String>> {
    let name = |package: &Package| package.name.to_string();
    let mut names: Vec<String> = ours.workspace_packages().into_iter().map(name).collect();
    for member in metadata.workspace_packages().into_iter().map(name) {
        if !names.contains(&member) {
            names.push(member);
        }
    }
    for wanted in named {
        let found = ours.packages.iter().map(name).find(|name| name.replace('-', "_") == wanted.replace('-', "_"));
        names.push(
            found.ok_or_else(|| format!("--count {wanted}: the workspace does not depend on a crate of that name"))?,
        );
    }
    names.retain(|name| name != HARNESS && name != env!("CARGO_PKG_NAME"));
    Ok(names)
}

/// The other packages that a subject may run. What the harness itself runs on is left out, so that it is neither
/// slowed nor built again.
pub fn libraries<'a>(metadata: &'a Metadata, counted: &[String]) -> Vec<&'a Package> {
    let Some(resolve) = &metadata.resolve else { return Vec::new() };
    let packages: BTreeMap<&PackageId, &Package> =
        metadata.packages.iter().map(|package| (&package.id, package)).collect();
    let nodes: BTreeMap<_, _> = resolve.nodes.iter().map(|node| (&node.id, node)).collect();
    let reach = |is_root: &dyn Fn(&Package) -> bool, kinds: &[DependencyKind], stop_at: &[&str]| {
        let mut open: Vec<&PackageId> = nodes.keys().copied().filter(|id| is_root(packages[id])).collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = open.pop() {
            let package = packages[id];
            let is_macro = package.targets.iter().any(|target| target.is_proc_macro());
            if !is_macro && !stop_at.contains(&package.name.as_str()) && reached.insert(id) {
                let linked =
                    nodes[id].deps.iter().filter(|dep| dep.dep_kinds.iter().any(|dep| kinds.contains(&dep.kind)));
                open.extend(linked.map(|dep| &dep.pkg));
            }
        }
        reached
    };
    let is_member =
        |package: &Package| metadata.workspace_members.contains(&package.id) && package.name != env!("CARGO_PKG_NAME");
    let used = reach(&is_member, &[DependencyKind::Normal, DependencyKind::Development], &[HARNESS]);
    let of_harness = reach(&|package| package.name.as_str() == HARNESS, &[DependencyKind::Normal], &WATCHED);
    let others = used.difference(&of_harness).map(|id| packages[id]);
    others.filter(|package| !counted.contains(&package.name)).collect()
}
