//! Gives the base's manifests what the working tree's suites need, and nothing else.

use super::layout::Layout;
use super::paths::{map_dependencies, map_targets};
use super::tables::{DEPENDENCIES, FOR_TESTS, ORDINARY, at};
use super::tree::Tree;
use crate::config::read_toml;
use crate::packages::{HARNESS, folder_of, is_harness};
use cargo_metadata::Package;
use std::collections::BTreeSet;
use std::path::Path;
use toml::{Table, Value};

/// What a workspace has beside its root package.
const OF_WORKSPACE: [&str; 4] = ["workspace", "patch", "replace", "profile"];

pub fn copy(key: &str, from: &Table, to: &mut Table) {
    match from.get(key) {
        Some(value) => to.insert(key.to_owned(), value.clone()),
        None => to.remove(key),
    };
}

/// The base's manifest in `folder`, with whole paths to its dependencies. It is empty if there is none.
pub fn theirs(tree: &Tree, folder: &Path) -> Table {
    let mut manifest = tree.toml(&folder.join("Cargo.toml")).unwrap_or_default();
    map_dependencies(&mut manifest, folder, &|place| place);
    manifest
}

/// The working tree's manifest in `folder`, with whole paths that lead to where the base has things.
pub fn ours(layout: &Layout<'_>, folder: &Path) -> Table {
    let mut manifest = read_toml(&folder.join("Cargo.toml"));
    map_dependencies(&mut manifest, folder, &|place| layout.home(&place));
    map_targets(&mut manifest, folder, &|place| match place.strip_prefix(folder) {
        Ok(within) => layout.home(folder).join(within),
        Err(_) => place,
    });
    manifest
}

/// The keys of the table for all platforms, and of those for one.
fn platforms(manifest: &Table) -> Vec<Vec<&str>> {
    let named = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::keys);
    [Vec::new()].into_iter().chain(named.map(|platform| vec!["target", platform])).collect()
}

/// Each dependency of one kind, with the keys of its platform.
fn entries<'a>(manifest: &'a Table, kind: &str) -> Vec<(Vec<&'a str>, &'a String, &'a Value)> {
    let mut entries = Vec::new();
    for keys in platforms(manifest) {
        let list = keys.iter().chain([&kind]).try_fold(manifest, |table, key| table.get(*key)?.as_table());
        entries.extend(list.into_iter().flatten().map(|(name, entry)| (keys.clone(), name, entry)));
    }
    entries
}

fn in_full(entry: &Value) -> Table {
    entry.as_table().cloned().unwrap_or_else(|| Table::from_iter([("version".to_owned(), entry.clone())]))
}

fn is_optional(entry: &Value) -> bool {
    entry.get("optional") == Some(&true.into())
}

pub fn is_the_harness(name: &str, entry: &Value) -> bool {
    is_harness(entry.get("package").and_then(Value::as_str).unwrap_or(name))
}

/// The names of the dependencies that `now` has otherwise than `before`, apart from the harness.
pub fn brought(before: &Table, now: &Table) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for kind in DEPENDENCIES {
        let before = entries(before, kind);
        for found in entries(now, kind).into_iter().filter(|found| !before.contains(found)) {
            let (_, name, entry) = found;
            if !is_the_harness(name, entry) {
                names.insert(name.clone());
            }
        }
    }
    names
}

/// The working tree's manifest, in the base's workspace.
pub fn whole(layout: &Layout<'_>, package: &Package, theirs: &Table) -> Table {
    let mut manifest = ours(layout, folder_of(package));
    if layout.ours.workspace_members.contains(&package.id) {
        OF_WORKSPACE.iter().for_each(|key| copy(key, theirs, &mut manifest));
        at(&mut manifest, &["package"]).remove("workspace");
    }
    manifest
}

/// The base's manifest, with the working tree's tests. `named` has the crates that those name.
pub fn with_suites(theirs: &Table, ours: &Table, named: &BTreeSet<String>) -> Table {
    let mut merged = theirs.clone();
    for (kind, found_alone) in [("test", "autotests"), ("example", "autoexamples"), ("bench", "autobenches")] {
        copy(kind, ours, &mut merged);
        if let Some(Value::Table(package)) = ours.get("package") {
            copy(found_alone, package, at(&mut merged, &["package"]));
        }
    }
    for keys in platforms(theirs) {
        at(&mut merged, &keys).remove(FOR_TESTS);
    }
    let own = entries(theirs, ORDINARY);
    let own = |name: &str| own.iter().find(|(_, other, _)| *other == name);
    let mut wanted = entries(ours, ORDINARY);
    // A suite may use a new dependency of the package's, which the base's own code then does not see.
    wanted.retain(|(_, name, entry)| {
        let is_there = own(name).is_some_and(|(_, _, own)| !is_optional(own) || is_optional(entry));
        is_the_harness(name, entry) || (!is_there && named.contains(&name.replace('-', "_")))
    });
    wanted.extend(entries(ours, FOR_TESTS));
    let as_before = entries(theirs, FOR_TESTS);
    for found in wanted {
        let is_as_before = as_before.contains(&found);
        let (keys, name, entry) = found;
        let mut wanted = in_full(entry);
        wanted.retain(|key, _| !["optional", "public"].contains(&key));
        match own(name) {
            Some((keys, _, own)) if is_the_harness(name, entry) => {
                let mut harness = wanted.clone();
                copy("optional", &in_full(own), &mut harness);
                add_features(&mut harness, &in_full(own));
                at(at(&mut merged, keys), &[ORDINARY]).insert(name.clone(), harness.into());
            }
            // The version is the base's to choose.
            Some((_, _, own)) if !is_as_before => {
                let mut own = in_full(own);
                own.retain(|key, _| !["optional", "public", "features"].contains(&key));
                add_features(&mut own, &wanted);
                if !wanted.contains_key("workspace") && wanted.get("default-features") != Some(&false.into()) {
                    own.insert("default-features".to_owned(), true.into());
                }
                wanted = own;
            }
            _ => {}
        }
        let list = at(at(&mut merged, &keys), &[FOR_TESTS]);
        if let Some(earlier) = list.get(name) {
            add_features(&mut wanted, &in_full(earlier));
        }
        list.insert(name.clone(), if wanted == in_full(entry) { entry.clone() } else { wanted.into() });
    }
    merged
}

fn add_features(to: &mut Table, from: &Table) {
    for feature in from.get("features").and_then(Value::as_array).into_iter().flatten() {
        if let Value::Array(features) = to.entry("features").or_insert(Value::Array(Vec::new()))
            && !features.contains(feature)
        {
            features.push(feature.clone());
        }
    }
}

/// Lets the base accept the features that are new in `package`, and gives their names. They turn on nothing but
/// features of the harness.
pub fn accept_features(theirs: &mut Table, package: &Package) -> Vec<String> {
    let own = at(theirs, &["features"]).clone();
    let has_optional = |name: &str| {
        let mut all = DEPENDENCIES.iter().flat_map(|kind| entries(theirs, kind));
        all.any(|(_, other, entry)| other == name && is_optional(entry))
    };
    // An optional dependency is a feature, unless a feature names it with `dep:`.
    let is_implied = |name: &str| {
        let mut items = own.values().filter_map(Value::as_array).flatten();
        has_optional(name) && !items.any(|item| item.as_str() == Some(&format!("dep:{name}")))
    };
    let new: Vec<String> =
        package.features.keys().filter(|name| !own.contains_key(*name) && !is_implied(name)).cloned().collect();
    let has_harness = entries(theirs, FOR_TESTS).iter().any(|(_, name, _)| *name == HARNESS);
    for name in &new {
        let items = package.features[name].iter().map(|item| item.replace("?/", "/"));
        let items: Vec<String> = items.filter(|item| has_harness && item.starts_with("twincheck/")).collect();
        at(theirs, &["features"]).insert(name.clone(), items.into());
    }
    new
}
