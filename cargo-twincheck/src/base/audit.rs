//! Refuses a comparison in which the code under test is the same in both builds, only because it was copied.

use super::overlay::{ONLY_SUITES, Overlay, Taken, has_only_suites, key_of};
use super::tree::Tree;
use crate::packages::{HARNESS, folder_of, is_harness};
use crate::path::normal;
use crate::process::Result;
use crate::source::Source;
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package, Target};
use std::path::{Path, PathBuf};

pub struct Audit<'a> {
    pub base: &'a str,
    pub ours: &'a Metadata,
    pub theirs: &'a Metadata,
    pub tree: &'a Tree,
    pub overlay: &'a Overlay,
}

pub fn is_library(target: &Target) -> bool {
    !(target.is_bin() || target.is_test() || target.is_example() || target.is_bench() || target.is_custom_build())
}

impl Audit<'_> {
    /// Whether all of it is the working tree's.
    pub fn is_taken(&self, package: &Package) -> bool {
        self.is_in_copy(package) && (has_only_suites(package) || self.overlay.new.contains(package.name.as_str()))
    }

    /// Whether this dependency is the working tree's, and the base had it otherwise or not at all.
    pub fn is_brought(&self, package: &Package, dependency: &Dependency) -> bool {
        let keys = self.overlay.brought.get(package.name.as_str()).filter(|_| self.is_in_copy(package));
        (dependency.kind == DependencyKind::Development || self.is_taken(package))
            && keys.is_some_and(|keys| keys.contains(key_of(dependency)))
    }

    fn is_in_copy(&self, package: &Package) -> bool {
        self.tree.original(folder_of(package)).is_some()
    }

    fn differs(&self, file: &Path) -> bool {
        self.overlay.files.get(file).is_some_and(|taken| *taken != Taken::Same)
    }

    fn source(&self, package: &Package, target: &Target, is_test: bool) -> Source {
        let original = |path: &Path| self.tree.original(&normal(path)).unwrap_or_default();
        let read = |path: &Path| self.tree.text(path).map(str::to_owned);
        let of = if is_test { Source::of_test } else { Source::of_code };
        of(&original(target.src_path.as_ref()), &original(folder_of(package)), &read)
    }

    /// The packages that are built as the base has them.
    fn own_packages(&self) -> impl Iterator<Item = &Package> {
        self.theirs.packages.iter().filter(|package| self.is_in_copy(package) && !self.is_taken(package))
    }

    /// The base's libraries and programs must not include a file that has come with the suites.
    pub fn check_code(&self) -> Result<()> {
        if !self.overlay.files.keys().any(|file| self.differs(file)) {
            return Ok(());
        }
        for package in self.own_packages() {
            for target in package.targets.iter().filter(|target| is_library(target) || target.is_bin()) {
                if let Some(file) = self.source(package, target, false).files.iter().find(|file| self.differs(file)) {
                    return Err(format!(
                        "`{}` includes {}, which has changed since `{}`. That file is taken from the working tree with \
                         the suites, so the change would not be compared. Move it to `src`",
                        package.name,
                        self.tree.shown(file),
                        self.base
                    ));
                }
            }
        }
        Ok(())
    }

    /// A program that has changed must run some code of the base's own, and no package that is new.
    pub fn check_program(&self, package: &Package, target: &Target) -> Result<()> {
        if !self.is_taken(package) && (is_library(target) || target.is_bin()) {
            return Ok(());
        }
        let mut copied = None;
        let mut runs_the_base = false;
        let mut crates = vec![(package, target)];
        let mut done = 0;
        while let Some(&(package, target)) = crates.get(done) {
            done += 1;
            let source = self.source(package, target, true);
            let is_own_module = |file: &PathBuf| {
                let is_rust = file.extension().is_some_and(|extension| extension == "rs");
                is_rust && self.tree.files.contains_key(file) && !self.overlay.files.contains_key(file)
            };
            runs_the_base |= source.files.iter().any(is_own_module);
            runs_the_base |= source.starts_a_program && !self.is_taken(package);
            copied = copied.or(source.files.iter().find(|file| self.differs(file)).map(|file| self.tree.shown(file)));
            for used in self.named_by(package, &source) {
                if self.is_taken(used) && !has_only_suites(used) {
                    return Err(format!(
                        "the suite uses the package `{}`, which `{}` does not have, so its code would be compared with \
                         itself. If it is no code under test, give its Cargo.toml {ONLY_SUITES}. Otherwise leave this \
                         suite out until the base has that package",
                        used.name, self.base
                    ));
                } else if self.is_taken(used) {
                    let library = used.targets.iter().find(|target| is_library(target)).map(|target| (used, target));
                    crates.extend(library.filter(|library| !crates.contains(library)));
                } else if self.is_in_copy(used) || self.ours.packages.iter().all(|ours| ours.id != used.id) {
                    runs_the_base = true;
                } else {
                    let mut entries = package.dependencies.iter().filter(|entry| entry.name == *used.name);
                    if entries.all(|entry| self.is_brought(package, entry)) {
                        copied.get_or_insert_with(|| format!("the dependency `{}`", used.name));
                    }
                }
            }
        }
        match copied {
            Some(copied) if !runs_the_base => Err(format!(
                "this suite runs no code that is the base's own, so it would be compared with itself. Both builds take \
                 {copied} from the working tree, and `{}` has it otherwise or not at all. Put the code under test in \
                 `src`, or its crate in `[dependencies]`",
                self.base
            )),
            _ => Ok(()),
        }
    }

    /// The packages whose crates `source` names, apart from the harness.
    fn named_by<'a>(&'a self, package: &'a Package, source: &Source) -> Vec<&'a Package> {
        let mut named = Vec::new();
        if package.targets.iter().any(|target| is_library(target) && source.names.contains(&target.name)) {
            named.push(package);
        }
        let nodes = self.theirs.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let used = nodes.filter(|node| node.id == package.id).flat_map(|node| &node.deps);
        named.extend(used.filter(|used| source.names.contains(&used.name)).map(|used| &self.theirs[&used.pkg]));
        named.retain(|package| !is_harness(&package.name));
        named
    }

    /// What has changed and is not compared, or may be a suite and is. Each is a paragraph.
    pub fn remark(&self) -> String {
        let mut remark = String::new();
        let is_changed_code = |(file, taken): &(&PathBuf, &Taken)| {
            **taken == Taken::Changed && file.extension().is_some_and(|extension| extension == "rs")
        };
        let changed: Vec<String> =
            self.overlay.files.iter().filter(is_changed_code).map(|(file, _)| self.tree.shown(file)).collect();
        if !changed.is_empty() {
            remark +=
                &format!("Both builds have the changes to {}, so those are not compared.\n\n", changed.join(", "));
        }
        for package in self.own_packages().filter(|package| self.has_changed_a_suite_in_src(package)) {
            remark += &format!(
                "`{}` has a changed suite in `src`, which the base builds as it was. If that package has no code under \
                 test, give its Cargo.toml {ONLY_SUITES}.\n\n",
                package.name
            );
        }
        remark
    }

    fn has_changed_a_suite_in_src(&self, package: &Package) -> bool {
        let Some(home) = self.tree.original(folder_of(package)) else { return false };
        let Some(ours) = self.ours.workspace_packages().into_iter().find(|ours| ours.name == package.name) else {
            return false;
        };
        let has_changed = |file: &PathBuf| {
            let now = file.strip_prefix(&home).map(|within| std::fs::read_to_string(folder_of(ours).join(within)).ok());
            now.is_ok_and(|now| now.as_deref() != self.tree.text(file))
        };
        let is_changed_suite = |target: &Target| {
            let source = self.source(package, target, false);
            let has_suite =
                |text: &str| ["twincheck::cli", "twincheck::suite", "calls!"].iter().any(|call| text.contains(call));
            source.files.iter().filter_map(|file| self.tree.text(file)).any(has_suite)
                && source.files.iter().any(has_changed)
        };
        package.dependencies.iter().any(|used| used.name == HARNESS && used.kind == DependencyKind::Normal)
            && package.targets.iter().filter(|target| is_library(target) || target.is_bin()).any(is_changed_suite)
    }
}
