//! Keeps the paths in the base's manifests right, now that they are in a copy.

use super::layout::Layout;
use super::tables::{at, each_list};
use super::tree::Tree;
use crate::packages::{folder_of, is_harness};
use crate::path::normal;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// Replaces a path that starts from `folder`, by what `map` makes of the place that it leads to.
pub fn map_path(value: Option<&mut Value>, folder: &Path, map: &dyn Fn(PathBuf) -> PathBuf) {
    if let Some(Value::String(path)) = value {
        *path = map(normal(&folder.join(&*path))).display().to_string();
    }
}

pub fn map_dependencies(manifest: &mut Table, folder: &Path, map: &dyn Fn(PathBuf) -> PathBuf) {
    each_list(manifest, &mut |list| {
        list.iter_mut().for_each(|(_, entry)| map_path(entry.get_mut("path"), folder, map))
    });
}

pub fn map_targets(manifest: &mut Table, folder: &Path, map: &dyn Fn(PathBuf) -> PathBuf) {
    for key in ["lib", "bin", "test", "example", "bench"] {
        match manifest.get_mut(key) {
            Some(Value::Array(all)) => all.iter_mut().for_each(|target| map_path(target.get_mut("path"), folder, map)),
            Some(target) => map_path(target.get_mut("path"), folder, map),
            None => {}
        }
    }
}

/// Where cargo is to find the package that the base has at `place`. That is in the copy if the base has its own, and in
/// the working tree if not. Both builds have the working tree's harness.
pub fn destination(place: PathBuf, tree: &Tree, layout: &Layout<'_>) -> PathBuf {
    let is_there = |package: &&cargo_metadata::Package| layout.home(folder_of(package)) == place;
    let mut same = layout.ours.packages.iter().filter(is_there);
    if let Some(harness) = same.clone().find(|package| is_harness(&package.name)) {
        folder_of(harness).to_owned()
    } else if !tree.files.contains_key(&place.join("Cargo.toml")) {
        place
    } else if same.any(|package| !layout.ours.workspace_members.contains(&package.id)) {
        tree.beside_copy(&place)
    } else {
        tree.in_copy(&place)
    }
}

pub fn repoint(tree: &mut Tree, layout: &Layout<'_>) {
    for path in tree.manifests() {
        let Some(mut manifest) = tree.toml(&path) else { continue };
        let folder = path.parent().expect("a manifest is in a folder");
        map_dependencies(&mut manifest, folder, &|place| destination(place, tree, layout));
        map_targets(&mut manifest, folder, &|place| match place.strip_prefix(folder) {
            Ok(within) => within.to_owned(),
            Err(_) => tree.in_copy(&place),
        });
        drop_shared_library(&mut manifest);
        if folder == layout.workspace {
            // Or cargo would look for a workspace above the copy.
            at(&mut manifest, &["workspace"]);
            evict_harness(&mut manifest, layout);
        }
        tree.set_toml(&path, &manifest);
    }
}

/// Cargo leaves the hash out of the file names of a package with a shared library, so the base's build and the working
/// tree's would replace each other. A suite links the `rlib` in any case.
fn drop_shared_library(manifest: &mut Table) {
    let Some(library) = manifest.get_mut("lib").and_then(Value::as_table_mut) else { return };
    library.retain(|key, types| {
        let is_shared = |name: &Value| matches!(name.as_str(), Some("cdylib" | "dylib"));
        !["crate-type", "crate_type"].contains(&key) || !types.as_array().into_iter().flatten().any(is_shared)
    });
}

/// Takes the base's own harness out of its workspace, which cannot have two.
fn evict_harness(top: &mut Table, layout: &Layout<'_>) {
    for harness in layout.ours.packages.iter().filter(|package| is_harness(&package.name)) {
        let home = layout.home(folder_of(harness));
        let Ok(within) = home.strip_prefix(&layout.workspace) else { continue };
        let workspace = at(top, &["workspace"]);
        for key in ["members", "default-members"] {
            if let Some(Value::Array(members)) = workspace.get_mut(key) {
                members
                    .retain(|member| member.as_str().is_none_or(|path| normal(&layout.workspace.join(path)) != home));
            }
        }
        if home == layout.workspace {
            top.retain(|key, _| ["workspace", "patch", "replace", "profile"].contains(&key));
        } else if let Value::Array(excluded) = workspace.entry("exclude").or_insert(Value::Array(Vec::new())) {
            excluded.push(within.display().to_string().into());
        }
    }
}
