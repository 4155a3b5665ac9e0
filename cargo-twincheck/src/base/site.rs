//! How cargo is started on the copy, so that it reads the base's own configuration.

use super::git;
use super::layout::Layout;
use super::paths::{destination, map_dependencies, map_path};
use super::tables::at;
use super::tree::Tree;
use crate::arguments::Arguments;
use crate::config::{files_of, read_toml};
use crate::content::Content;
use crate::packages::{Site, is_harness};
use crate::process::{Result, rustc};
use std::path::{Path, PathBuf};
use std::process::Command;
use toml::{Table, Value};

/// The keys of cargo's configuration that decide which code is built.
const OF_CODE: [&str; 4] = ["patch", "paths", "env", "include"];

impl Site {
    pub fn new(arguments: &Arguments) -> Result<Site> {
        let start = std::env::current_dir().map_err(|error| format!("cannot find the current folder: {error}"))?;
        let mut options = Vec::new();
        for value in arguments.values("--config") {
            let file = start.join(value);
            options.push("--config".to_owned());
            options.push(if file.is_file() { file.display().to_string() } else { value.to_owned() });
        }
        if arguments.has("--offline") || arguments.has("--frozen") {
            options.push("--offline".to_owned());
        }
        Ok(Site { start, options, variables: Vec::new() })
    }

    pub fn aim_at(&mut self, manifest: &Path) {
        self.options.push(format!("--manifest-path={}", manifest.display()));
    }

    pub fn apply(&self, command: &mut Command) {
        command.current_dir(&self.start).args(&self.options).envs(self.variables.clone());
    }

    /// Cargo reads the configuration of each folder above it, and the copy is in the working tree as a rule. So if the
    /// repository configures its code, cargo starts above the repository, and is handed each file.
    pub fn configure(&mut self, tree: &mut Tree, layout: &Layout<'_>) -> Result<()> {
        let root = tree.root.clone();
        let outermost_first = |folder: &Path| {
            let folders: Vec<&Path> = folder.ancestors().take_while(|folder| folder.starts_with(&root)).collect();
            Vec::from_iter(folders.into_iter().rev().map(Path::to_owned))
        };
        let mut files = Vec::new();
        let mut configures_code = false;
        let mut vendored = Vec::new();
        for folder in outermost_first(&self.start) {
            let Some(file) = files_of(&folder).into_iter().find(|file| file.is_file()) else { continue };
            // It is the machine's, and no revision's.
            if git::is_ignored(&root, &file) {
                files.push(file);
                continue;
            }
            let mut ours = read_toml(&file);
            let mut of_code = split_off_code(&mut ours);
            configures_code |= !of_code.is_empty();
            vendored.extend(vendor_folders(&of_code, &folder));
            copy_harness_patches(&mut of_code, &mut ours);
            map_dependencies(&mut ours, &folder, &|place| place);
            let file = file.with_file_name("working-tree.toml");
            tree.set_toml(&file, &ours);
            files.push(tree.in_copy(&file));
        }
        let start =
            if self.start == layout.ours.workspace_root { layout.workspace.clone() } else { layout.home(&self.start) };
        for folder in outermost_first(&start) {
            let Some(mut theirs) = files_of(&folder).iter().find_map(|file| tree.toml(file)) else { continue };
            let mut theirs = split_off_code(&mut theirs);
            configures_code |= !theirs.is_empty();
            if let Some(vendor) = vendor_folders(&theirs, &folder).first() {
                vendored.iter().for_each(|ours| add_vendored(tree, ours, vendor));
            }
            let map = |place| destination(place, tree, layout);
            map_dependencies(&mut theirs, &folder, &map);
            for path in theirs.get_mut("paths").and_then(Value::as_array_mut).into_iter().flatten() {
                map_path(Some(path), &folder, &|place| tree.in_copy(&place));
            }
            for (_, patches) in at(&mut theirs, &["patch"]).iter_mut() {
                patches.as_table_mut().into_iter().for_each(|patches| patches.retain(|name, _| !is_harness(name)));
            }
            let file = folder.join(".cargo/base.toml");
            tree.set_toml(&file, &theirs);
            files.push(tree.in_copy(&file));
        }
        if configures_code {
            self.start = root.parent().ok_or("a base needs a repository that is not in `/`")?.to_owned();
            self.options.splice(..0, files.iter().map(|file| format!("--config={}", file.display())));
            self.keep_toolchain()?;
        }
        Ok(())
    }

    /// Rustup, too, goes by the folder.
    fn keep_toolchain(&mut self) -> Result<()> {
        if std::env::var_os("RUSTUP_TOOLCHAIN").is_none() {
            let output = rustc().args(["--print", "sysroot"]).output();
            let output = output.map_err(|error| format!("cannot run rustc: {error}"))?;
            self.variables.push(("RUSTUP_TOOLCHAIN", String::from_utf8_lossy(&output.stdout).trim().to_owned()));
        }
        Ok(())
    }
}

/// What is left is how to build: profiles, linkers, registries and the like.
fn split_off_code(config: &mut Table) -> Table {
    let mut of_code = Table::new();
    // Any other source is a mirror.
    let is_vendored = !vendor_folders(config, Path::new("")).is_empty();
    for key in OF_CODE.into_iter().chain(Some("source").filter(|_| is_vendored)) {
        if let Some(value) = config.remove(key) {
            of_code.insert(key.to_owned(), value);
        }
    }
    let platforms: Vec<String> = at(config, &["target"]).keys().cloned().collect();
    for keys in platforms.iter().map(|platform| vec!["target", platform]).chain([vec!["build"]]) {
        if let Some(flags) = at(config, &keys).remove("rustflags") {
            at(&mut of_code, &keys).insert("rustflags".to_owned(), flags);
        }
    }
    of_code
}

fn copy_harness_patches(from: &mut Table, to: &mut Table) {
    for (registry, patches) in at(from, &["patch"]).iter() {
        for (name, entry) in patches.as_table().into_iter().flatten().filter(|(name, _)| is_harness(name)) {
            at(to, &["patch", registry]).insert(name.clone(), entry.clone());
        }
    }
}

fn vendor_folders(config: &Table, folder: &Path) -> Vec<PathBuf> {
    let sources = config.get("source").and_then(Value::as_table).into_iter().flatten();
    sources
        .filter_map(|(_, source)| Some(crate::path::normal(&folder.join(source.get("directory")?.as_str()?))))
        .collect()
}

/// The suite may need crates that the base has not vendored. Its lockfile keeps the base to its own.
fn add_vendored(tree: &mut Tree, ours: &Path, theirs: &Path) {
    for entry in ours.read_dir().into_iter().flatten().flatten() {
        let version = |manifest: Table| manifest.get("package")?.get("version").cloned();
        let own = tree.toml(&theirs.join(entry.file_name()).join("Cargo.toml")).and_then(version);
        if own != version(read_toml(&entry.path().join("Cargo.toml"))) {
            let link = theirs.join(format!("{}.new", entry.file_name().display()));
            tree.files.insert(link, Content::Link(entry.path()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_and_vendored_sources_are_the_base_s_own_and_linkers_and_mirrors_are_not() {
        let split = |text: &str| split_off_code(&mut text.parse().unwrap());
        let of_code =
            "build.rustflags = ['--cfg=a']\ntarget.b.rustflags = ['--cfg=b']\nsource.c.directory = 'vendor'\n";
        let of_machine = "build.jobs = 1\ntarget.b.linker = 'clang'\nprofile.dev.opt-level = 1\n";
        assert_eq!(split(&[of_code, of_machine].concat()), of_code.parse().unwrap());
        assert_eq!(split("source.mirror.registry = 'sparse+https://example.com'"), Table::new());
    }
}
