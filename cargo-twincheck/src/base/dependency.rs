//! A base that is the working tree with another version of one dependency.

use super::tables::{at, each_list};
use super::tree::Tree;
use crate::content::Content;
use crate::packages::Site;
use crate::packages::folder_of;
use crate::process::{Result, cargo};
use cargo_metadata::semver::{Version, VersionReq};
use cargo_metadata::{Metadata, Package};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use toml::{Table, Value};

pub struct Dependency {
    pub name: String,
    version: Version,
    /// What the working tree has, if that is from a registry.
    current: Option<Version>,
}

impl Dependency {
    /// `None` unless `base` is CRATE@VERSION of a crate that the workspace has. It may be a tag of git.
    pub fn named(base: &str, metadata: &Metadata) -> Result<Option<Dependency>> {
        let Some((name, version)) = base.split_once('@') else { return Ok(None) };
        let is_direct = |name: &str, version| {
            metadata
                .workspace_packages()
                .iter()
                .flat_map(|member| &member.dependencies)
                .any(|used| used.name == name && used.req.matches(version))
        };
        let namesakes =
            metadata.packages.iter().filter(|package| package.name.replace('-', "_") == name.replace('-', "_"));
        // Of several versions that are used side by side, the nearest is meant.
        let distance = |to: &Version| {
            let from: Version = version.parse().ok()?;
            Some([from.major.abs_diff(to.major), from.minor.abs_diff(to.minor), from.patch.abs_diff(to.patch)])
        };
        let Some(package) = namesakes
            .max_by_key(|package| (is_direct(&package.name, &package.version), Reverse(distance(&package.version))))
        else {
            return Ok(None);
        };
        if metadata.workspace_members.contains(&package.id) || version.starts_with('{') {
            return Ok(None);
        }
        let version = version
            .parse()
            .map_err(|error| format!("`{base}` needs a whole version, such as {name}@{}: {error}", package.version))?;
        let current =
            package.source.as_ref().filter(|source| !source.repr.starts_with("git+")).map(|_| package.version.clone());
        Ok(Some(Dependency { name: package.name.to_string(), version, current }))
    }

    /// The workspace's manifests, among links to all its other files.
    pub fn tree(&self, metadata: &Metadata, folder: &Path) -> Result<Tree> {
        let root = metadata.workspace_root.as_std_path();
        let mut tree = Tree::new(root, folder);
        let members = metadata.workspace_packages();
        let packages = || members.iter().map(|member| folder_of(member)).chain([root]);
        let folders: BTreeSet<&Path> =
            packages().flat_map(Path::ancestors).filter(|folder| folder.starts_with(root)).collect();
        for within in &folders {
            let entries = within.read_dir().map_err(|error| format!("cannot read {}: {error}", within.display()))?;
            let paths = entries
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| !folders.contains(&**path) && !folder.starts_with(path));
            tree.files.extend(paths.map(|path| (path.clone(), Content::Link(path))));
        }
        for path in packages().map(|folder| folder.join("Cargo.toml")).chain([root.join("Cargo.lock")]) {
            tree.files.remove(&path);
            tree.take(&path, &path)?;
            if let Some(mut manifest) = tree.toml(&path).filter(|_| path.ends_with("Cargo.toml")) {
                at(&mut manifest, &["patch", "crates-io"]).remove(&self.name);
                each_list(&mut manifest, &mut |list| self.widen(list));
                tree.set_toml(&path, &manifest);
            }
        }
        Ok(tree)
    }

    /// Lets both versions fit. Only `cargo update` can then choose one that has been yanked.
    fn widen(&self, list: &mut Table) {
        let requirement = match &self.current {
            Some(current) => format!(">={}, <={}", current.min(&self.version), current.max(&self.version)),
            None => format!("={}", self.version),
        };
        for (name, entry) in list.iter_mut() {
            let asked = entry.get("version").unwrap_or(entry).as_str().and_then(|text| VersionReq::parse(text).ok());
            let is_it = entry.get("package").and_then(Value::as_str).unwrap_or(name) == self.name
                && asked.zip(self.current.as_ref()).is_none_or(|(asked, current)| asked.matches(current));
            match entry {
                Value::Table(entry) if is_it && !entry.contains_key("workspace") => {
                    entry.retain(|key, _| !["path", "git", "branch", "tag", "rev"].contains(&key));
                    entry.insert("version".to_owned(), requirement.clone().into());
                }
                Value::String(entry) if is_it => entry.clone_from(&requirement),
                _ => {}
            }
        }
    }

    /// A patch that is not in a manifest would put the working tree's code back.
    pub fn is_used_by(&self, theirs: &Metadata) -> Result<()> {
        let is_it = |package: &Package| package.name.as_str() == self.name && package.version == self.version;
        let is_published =
            |package: &Package| package.source.as_ref().is_some_and(|from| !from.repr.starts_with("git+"));
        if theirs.packages.iter().any(|package| is_it(package) && is_published(package)) {
            return Ok(());
        }
        Err(format!(
            "cargo does not take the published {}@{} for the base. If a `[patch]` in cargo's configuration replaces it, \
             move that to Cargo.toml",
            self.name, self.version
        ))
    }

    pub fn pin(&self, site: &Site) -> Result<()> {
        let Some(current) = &self.current else { return Ok(()) };
        let mut command = cargo();
        site.apply(command.arg("update"));
        command.arg(format!("{}@{current}", self.name)).arg(format!("--precise={}", self.version));
        let output = command.output().map_err(|error| format!("cannot run cargo: {error}"))?;
        let why = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            Ok(())
        } else {
            Err(format!("cargo cannot use {}@{}:\n{}", self.name, self.version, why.trim_end()))
        }
    }
}
