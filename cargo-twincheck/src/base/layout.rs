//! Finds the working tree's packages in the base, where they may have other folders.

use super::tree::Tree;
use crate::packages::{folder_of, is_harness};
use crate::path::normal;
use crate::process::Result;
use cargo_metadata::{Metadata, Package};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use toml::Value;

/// Where a new package goes, if the base has no room for it in its own folder.
const ANNEX: &str = "twincheck-new";

pub struct Layout<'a> {
    pub ours: &'a Metadata,
    /// The top of the base's workspace.
    pub workspace: PathBuf,
    /// The working tree's packages that are in the repository.
    pub local: Vec<&'a Package>,
    /// For the folder of each, its folder in the base.
    homes: BTreeMap<&'a Path, PathBuf>,
    /// The folders of those that the base does not have.
    new: Vec<&'a Path>,
}

impl<'a> Layout<'a> {
    pub fn unchanged(ours: &'a Metadata) -> Layout<'a> {
        let workspace = ours.workspace_root.clone().into();
        Layout { ours, workspace, local: Vec::new(), homes: BTreeMap::new(), new: Vec::new() }
    }

    pub fn find(revision: &str, ours: &'a Metadata, tree: &Tree) -> Result<Layout<'a>> {
        let mut layout = Layout::unchanged(ours);
        let is_local = |package: &&Package| package.source.is_none() && folder_of(package).starts_with(&tree.root);
        layout.local = ours.packages.iter().filter(is_local).collect();
        let theirs = packages(tree);
        let mut workspaces = Vec::new();
        for &package in &layout.local {
            let Some(home) = namesake(package, &theirs, tree)? else {
                layout.new.push(folder_of(package));
                continue;
            };
            if ours.workspace_members.contains(&package.id) && !is_harness(&package.name) {
                workspaces.push(workspace_of(&home, tree));
            }
            layout.homes.insert(folder_of(package), home);
        }
        if !workspaces.contains(&layout.workspace) {
            // The outermost is the likeliest to hold the others.
            layout.workspace = workspaces.into_iter().min_by_key(|folder| folder.iter().count()).ok_or_else(|| {
                format!("`{revision}` has none of the workspace's packages, so there is nothing to compare with")
            })?;
        }
        for &package in &layout.local {
            let folder = folder_of(package);
            let is_taken = theirs.contains_key(folder) || !folder.starts_with(&layout.workspace);
            if layout.new.contains(&folder) && is_taken && ours.workspace_members.contains(&package.id) {
                layout.homes.insert(folder, layout.workspace.join(ANNEX).join(package.name.as_str()));
            }
        }
        Ok(layout)
    }

    /// Where the base has the package that the working tree has in `folder`, or is to get it.
    pub fn home(&self, folder: &Path) -> PathBuf {
        self.homes.get(folder).cloned().unwrap_or_else(|| folder.to_owned())
    }

    pub fn is_new(&self, package: &Package) -> bool {
        self.new.contains(&folder_of(package))
    }

    /// The manifest on which cargo builds in the base what it builds on `current` in the working tree.
    pub fn manifest_for(&self, current: &Path, tree: &Tree) -> PathBuf {
        let package = self.ours.packages.iter().find(|package| package.manifest_path == current);
        let package = package.filter(|package| !is_harness(&package.name));
        let manifest = package.map(|package| self.home(folder_of(package)).join("Cargo.toml"));
        manifest.filter(|path| tree.files.contains_key(path)).unwrap_or_else(|| self.workspace.join("Cargo.toml"))
    }
}

/// The folders of the base's packages, with their names.
fn packages(tree: &Tree) -> BTreeMap<PathBuf, String> {
    let named = |manifest: PathBuf| {
        let name = tree.toml(&manifest)?.get("package")?.get("name")?.as_str()?.to_owned();
        Some((manifest.parent()?.to_owned(), name))
    };
    tree.manifests().into_iter().filter_map(named).collect()
}

/// The folder of the base's package of the same name.
fn namesake(package: &Package, theirs: &BTreeMap<PathBuf, String>, tree: &Tree) -> Result<Option<PathBuf>> {
    let mut folders: Vec<&PathBuf> = theirs.keys().filter(|folder| theirs[*folder] == *package.name).collect();
    if folders.iter().any(|folder| *folder == folder_of(package)) {
        return Ok(Some(folder_of(package).to_owned()));
    }
    // Of several, it is one that has left its folder.
    let has_left = |folder: &&PathBuf| {
        let manifest = crate::config::read_toml(&folder.join("Cargo.toml"));
        manifest.get("package").and_then(|package| package.get("name")?.as_str()) != Some(package.name.as_str())
    };
    if folders.iter().any(has_left) {
        folders.retain(has_left);
    }
    match folders[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.clone())),
        [first, second, ..] => Err(format!(
            "the package `{}` has moved, and the base has one of that name in both {} and {}. Move it in a change of \
             its own",
            package.name,
            tree.shown(first),
            tree.shown(second)
        )),
    }
}

/// The top of the workspace that the base's package in `folder` belongs to.
fn workspace_of(folder: &Path, tree: &Tree) -> PathBuf {
    let holds_it = |top: &&Path| {
        let manifest = tree.toml(&top.join("Cargo.toml")).unwrap_or_default();
        let Some(workspace) = manifest.get("workspace") else { return false };
        let lists = |key: &str| {
            let paths = workspace.get(key).and_then(Value::as_array).into_iter().flatten();
            paths.filter_map(Value::as_str).any(|path| folder.starts_with(normal(&top.join(path))))
        };
        !lists("exclude") || lists("members")
    };
    folder.ancestors().find(holds_it).unwrap_or(folder).to_owned()
}
