//! Makes room for the working tree's suites in the base's workspace and lockfile.

use super::layout::Layout;
use super::manifests::{copy, is_the_harness, ours, theirs};
use super::tables::at;
use super::tree::Tree;
use crate::config::read_toml;
use crate::packages::{folder_of, is_harness};
use crate::process::Result;
use cargo_metadata::Package;
use std::collections::BTreeSet;
use std::path::Path;
use toml::{Table, Value};

/// `members` are the working tree's that the copy has, and `brought` the dependencies that came with the suites.
pub fn merge_manifest(tree: &mut Tree, layout: &Layout<'_>, members: &[&Package], brought: &BTreeSet<&String>) {
    let mut theirs = theirs(tree, &layout.workspace);
    let mut ours = ours(layout, layout.ours.workspace_root.as_std_path());
    // Counts are comparable only between builds with the same optimization.
    copy("profile", &ours, &mut theirs);
    // These do nothing until a manifest asks for them.
    for key in ["dependencies", "package", "lints"] {
        for (name, value) in at(&mut ours, &["workspace", key]).iter() {
            let list = at(&mut theirs, &["workspace", key]);
            if !list.contains_key(name) || is_the_harness(name, value) {
                list.insert(name.clone(), value.clone());
            }
        }
    }
    // A patch reaches every user of a crate, so the base gets only those that cannot touch its own code.
    let locked = locked_versions(tree, layout);
    let is_of_suites =
        |name: &String| brought.contains(name) && !locked.is_empty() && locked.iter().all(|(other, _)| other != name);
    for (registry, patches) in at(&mut ours, &["patch"]).iter() {
        for (name, entry) in patches.as_table().into_iter().flatten() {
            if is_the_harness(name, entry) || (is_of_suites(name) && entry.get("package").is_none()) {
                at(&mut theirs, &["patch", registry]).insert(name.clone(), entry.clone());
            }
        }
    }

    let listed = |package: &&Package| {
        let within = Path::new(".").join(layout.home(folder_of(package)).strip_prefix(&layout.workspace).ok()?);
        Some(Value::from(within.components().as_path().display().to_string()))
    };
    let workspace = at(&mut theirs, &["workspace"]);
    if let Value::Array(own) = workspace.entry("members").or_insert(Value::Array(Vec::new())) {
        own.extend(members.iter().filter_map(listed));
    }
    let defaults = members.iter().filter(|package| layout.ours.workspace_default_members.contains(&package.id));
    let defaults: Vec<Value> = defaults.filter_map(listed).collect();
    if !defaults.is_empty() {
        workspace.insert("default-members".to_owned(), defaults.into());
    }
    tree.set_toml(&layout.workspace.join("Cargo.toml"), &theirs);
}

fn locked(lockfile: &Table) -> Vec<Value> {
    lockfile.get("package").and_then(Value::as_array).cloned().unwrap_or_default()
}

fn field(package: &Value, key: &str) -> String {
    package.get(key).and_then(Value::as_str).unwrap_or_default().to_owned()
}

/// The names and versions in the base's lockfile.
pub fn locked_versions(tree: &Tree, layout: &Layout<'_>) -> BTreeSet<(String, String)> {
    let lockfile = tree.toml(&layout.workspace.join("Cargo.lock")).unwrap_or_default();
    locked(&lockfile).iter().map(|package| (field(package, "name"), field(package, "version"))).collect()
}

/// The base keeps its own versions, and gets the working tree's of the crates that it has none of.
pub fn merge_lockfile(tree: &mut Tree, layout: &Layout<'_>) -> Result<()> {
    let ours = layout.ours.workspace_root.as_std_path().join("Cargo.lock");
    let path = layout.workspace.join("Cargo.lock");
    let Some(mut theirs) = tree.toml(&path) else { return tree.take(&ours, &path) };
    let mut kept = locked(&theirs);
    kept.retain(|package| !is_harness(&field(package, "name")));
    let names: Vec<String> = kept.iter().map(|package| field(package, "name")).collect();
    kept.extend(locked(&read_toml(&ours)).into_iter().filter(|package| !names.contains(&field(package, "name"))));
    theirs.insert("package".to_owned(), kept.into());
    tree.set_toml(&path, &theirs);
    Ok(())
}
