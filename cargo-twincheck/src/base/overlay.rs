//! Lays the working tree's suites over the files of a revision, and keeps account of what that has brought in.

use super::layout::Layout;
use super::tree::Tree;
use super::{manifests, workspace};
use crate::packages::{HARNESS, folder_of, is_harness};
use crate::path::normal;
use crate::process::Result;
use crate::source::Source;
use cargo_metadata::{Dependency, Package, Target};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Where a package keeps what is not the code under test.
const FOLDERS: [&str; 3] = ["tests", "examples", "benches"];

/// How a package says that none of it is code under test.
pub const ONLY_SUITES: &str = "`suites = true` under `[package.metadata.twincheck]`";

#[derive(Default)]
pub struct Overlay {
    /// The folders and files that are the working tree's.
    places: Vec<PathBuf>,
    pub files: BTreeMap<PathBuf, Taken>,
    /// The packages that the base does not have.
    pub new: BTreeSet<String>,
    /// For each package, the dependencies that it has otherwise than it had.
    pub brought: BTreeMap<String, BTreeSet<String>>,
    /// For each package, the features that it did not have. They do nothing.
    pub idle_features: BTreeMap<String, Vec<String>>,
    /// The names and versions in the base's own lockfile.
    pub locked: BTreeSet<(String, String)>,
}

/// How a file of the working tree stands to the base's.
#[derive(Clone, Copy, PartialEq)]
pub enum Taken {
    Same,
    Changed,
    New,
}

pub fn has_only_suites(package: &Package) -> bool {
    package.metadata[HARNESS]["suites"] == true
}

/// What its manifest calls it.
pub fn key_of(dependency: &Dependency) -> &String {
    dependency.rename.as_ref().unwrap_or(&dependency.name)
}

fn uses_harness(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| dependency.name == HARNESS)
}

fn may_be_a_suite(target: &&Target) -> bool {
    target.is_test() || target.is_example() || target.is_bench()
}

impl Overlay {
    pub fn lay(tree: &mut Tree, layout: &Layout<'_>) -> Result<Overlay> {
        let mut overlay = Overlay { locked: workspace::locked_versions(tree, layout), ..Overlay::default() };
        let is_member = |package: &Package| layout.ours.workspace_members.contains(&package.id);
        let has_suites = |package: &Package| is_member(package) && uses_harness(package);
        let local: Vec<&Package> = layout.local.iter().copied().filter(|package| !is_harness(&package.name)).collect();
        // A new package comes only if it has suites, or they need it.
        let mut wanted = local.clone();
        wanted.retain(|package| !layout.is_new(package) || has_suites(package));
        let mut done = 0;
        while let Some(&package) = wanted.get(done) {
            done += 1;
            let brought = overlay.lay_package(tree, layout, package, has_suites(package))?;
            for dependency in package.dependencies.iter().filter(|dependency| brought.contains(key_of(dependency))) {
                let is_it = |other: &&&Package| dependency.path.as_ref().is_some_and(|path| path == folder_of(other));
                if let Some(needed) = local.iter().find(is_it).filter(|needed| !wanted.contains(needed)) {
                    wanted.push(needed);
                }
            }
            overlay.brought.insert(package.name.to_string(), brought);
        }
        wanted.retain(|package| is_member(package));
        workspace::merge_manifest(tree, layout, &wanted, &overlay.brought.values().flatten().collect());
        workspace::merge_lockfile(tree, layout)?;
        Ok(overlay)
    }

    /// It gives the dependencies that this has brought in.
    fn lay_package(
        &mut self,
        tree: &mut Tree,
        layout: &Layout<'_>,
        package: &Package,
        has_suites: bool,
    ) -> Result<BTreeSet<String>> {
        let folder = folder_of(package);
        let home = layout.home(folder);
        let before = manifests::theirs(tree, &home);
        let mut now = before.clone();
        if layout.is_new(package) {
            self.new.insert(package.name.to_string());
        }
        if layout.is_new(package) || has_only_suites(package) {
            self.replace(tree, folder, &home)?;
            now = manifests::whole(layout, package, &before);
        } else {
            if has_suites {
                let named = self.take_suites(tree, package, &home)?;
                now = manifests::with_suites(&before, &manifests::ours(layout, folder), &named);
            }
            self.idle_features.insert(package.name.to_string(), manifests::accept_features(&mut now, package));
        }
        tree.set_toml(&home.join("Cargo.toml"), &now);
        Ok(manifests::brought(&before, &now))
    }

    /// It gives the crates that they name.
    fn take_suites(&mut self, tree: &mut Tree, package: &Package, home: &Path) -> Result<BTreeSet<String>> {
        let folder = folder_of(package);
        let in_base =
            |path: &Path| path.strip_prefix(folder).map_or_else(|_| path.to_owned(), |within| home.join(within));
        let mut places: Vec<PathBuf> =
            FOLDERS.iter().map(|name| folder.join(name)).filter(|path| path.is_dir()).collect();
        let roots: Vec<PathBuf> =
            package.targets.iter().filter(may_be_a_suite).map(|target| normal(target.src_path.as_ref())).collect();
        for root in &roots {
            if root.starts_with(&tree.root) && !places.iter().any(|place| root.starts_with(place)) {
                places.push(root.clone());
            }
        }
        for place in places {
            // A package of its own is not this one's suite.
            if !place.join("Cargo.toml").exists() {
                self.replace(tree, &place, &in_base(&place))?;
            }
        }
        let read = |path: &Path| tree.text(path).map(str::to_owned).or_else(|| std::fs::read_to_string(path).ok());
        Ok(roots.iter().flat_map(|root| Source::of_test(&in_base(root), home, &read).names).collect())
    }

    /// Puts the working tree's `from` in place of the base's `to`. Other packages within it stay as they are.
    fn replace(&mut self, tree: &mut Tree, from: &Path, to: &Path) -> Result<()> {
        if self.places.iter().any(|place| place == to) {
            return Ok(());
        }
        self.places.push(to.to_owned());
        let mut kept: Vec<PathBuf> = tree.manifests().iter().map(|manifest| manifest.with_file_name("")).collect();
        kept.retain(|other| other.starts_with(to) && other != to);
        kept.extend(["Cargo.lock", ".cargo", ".git"].map(|name| to.join(name)));
        let is_kept = |path: &Path| kept.iter().any(|other| path.starts_with(other));
        let before: BTreeMap<_, _> =
            tree.files.extract_if(.., |path, _| path.starts_with(to) && !is_kept(path)).collect();
        let mut open = vec![(from.to_owned(), to.to_owned())];
        while let Some((path, place)) = open.pop() {
            let is_another = path != from && ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).exists());
            if is_another || is_kept(&place) {
                continue;
            }
            if let Some(entries) = path.read_dir().ok().filter(|_| !path.is_symlink()) {
                open.extend(entries.flatten().map(|entry| (entry.path(), place.join(entry.file_name()))));
                continue;
            }
            tree.take(&path, &place)?;
            let taken = match before.get(&place) {
                None => Taken::New,
                same if same == tree.files.get(&place) => Taken::Same,
                Some(_) => Taken::Changed,
            };
            self.files.entry(place).or_insert(taken);
        }
        Ok(())
    }

    pub fn summary(&self, tree: &Tree) -> String {
        let places: Vec<String> = self.places.iter().map(|place| tree.shown(place)).collect();
        if places.is_empty() { String::new() } else { format!(", with the working tree's {}", places.join(", ")) }
    }
}
