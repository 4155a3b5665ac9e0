//! The files of the base. Only those that have changed are written again, so cargo builds nothing twice.

use crate::content::Content;
use crate::path::normal;
use crate::process::Result;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};

const MOST_LINKS: usize = 8;

pub struct Tree {
    /// The folder of the working tree that it stands for.
    pub root: PathBuf,
    folder: PathBuf,
    /// By their paths in the working tree.
    pub files: BTreeMap<PathBuf, Content>,
}

impl Tree {
    /// It will be kept in `folder`.
    pub fn new(root: &Path, folder: &Path) -> Tree {
        Tree { root: root.to_owned(), folder: folder.to_owned(), files: BTreeMap::new() }
    }

    pub fn in_copy(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).map_or_else(|_| path.to_owned(), |within| self.folder.join("tree").join(within))
    }

    /// The same by a way that cargo does not take for part of the workspace.
    pub fn beside_copy(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).map_or_else(|_| path.to_owned(), |within| self.folder.join("beside").join(within))
    }

    /// The path in the working tree that a path in the copy stands for.
    pub fn original(&self, path: &Path) -> Option<PathBuf> {
        let within = ["tree", "beside"].iter().find_map(|way| path.strip_prefix(self.folder.join(way)).ok())?;
        Some(self.root.join(within))
    }

    pub fn shown(&self, path: &Path) -> String {
        format!("./{}", path.strip_prefix(&self.root).unwrap_or(path).display())
    }

    /// Through the links that lead to it.
    pub fn text(&self, path: &Path) -> Option<&str> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            match self.files.get(&path)? {
                Content::File { bytes, .. } => return str::from_utf8(bytes).ok(),
                Content::Link(target) => path = normal(&path.with_file_name(target)),
            }
        }
        None
    }

    pub fn toml(&self, path: &Path) -> Option<toml::Table> {
        self.text(path)?.parse().ok()
    }

    /// A file that says the same stays as it is, since a checksum may cover it.
    pub fn set_toml(&mut self, path: &Path, table: &toml::Table) {
        if self.toml(path).as_ref() != Some(table) {
            self.files.insert(path.to_owned(), Content::File { bytes: table.to_string().into(), is_executable: false });
        }
    }

    pub fn manifests(&self) -> Vec<PathBuf> {
        let is_vendored = |path: &Path| self.files.contains_key(&path.with_file_name(".cargo-checksum.json"));
        self.files.keys().filter(|path| path.ends_with("Cargo.toml") && !is_vendored(path)).cloned().collect()
    }

    /// Puts a file of the working tree at `to`, if it is there.
    pub fn take(&mut self, from: &Path, to: &Path) -> Result<()> {
        match Content::read(from) {
            Ok(content) => _ = self.files.insert(to.to_owned(), content),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(format!("cannot read {}: {error}", from.display())),
        }
        Ok(())
    }

    /// Brings the copy up to date. `resolve` is called if cargo has to be told again which versions to use.
    pub fn write(&self, base: &str, resolve: impl FnOnce() -> Result<()>) -> Result<()> {
        let failed = |error: io::Error| format!("cannot copy the base to {}: {error}", self.folder.display());
        let list = self.folder.join("written.json");
        let copy = self.folder.join("tree");
        let read = std::fs::read(&list).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        // With no list, an earlier run was stopped halfway.
        let before: BTreeMap<String, u64> = read.unwrap_or_default();
        drop(if before.is_empty() { std::fs::remove_dir_all(&copy) } else { std::fs::remove_file(&list) });

        // Cargo changes the lockfile, so it starts afresh whenever that may come out otherwise.
        let hasher = fnv::FnvBuildHasher::default();
        let for_cargo = |path: &Path| {
            path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock") || path.iter().any(|part| part == ".cargo")
        };
        let inputs = hasher.hash_one((base, Vec::from_iter(self.files.iter().filter(|(path, _)| for_cargo(path)))));
        let hash = |path: &Path, content| if path.ends_with("Cargo.lock") { inputs } else { hasher.hash_one(content) };
        let key = |path: &Path| self.in_copy(path).display().to_string();
        let mut now: BTreeMap<String, u64> =
            self.files.iter().map(|(path, content)| (key(path), hash(path, content))).collect();
        now.insert(String::new(), inputs);
        for (path, _) in before.iter().filter(|(path, hash)| now.get(*path) != Some(hash)) {
            drop(std::fs::remove_file(path));
            Path::new(path).ancestors().skip(1).take_while(|folder| std::fs::remove_dir(folder).is_ok()).for_each(drop);
        }
        for (path, content) in self.files.iter().filter(|(path, _)| self.in_copy(path).symlink_metadata().is_err()) {
            content.create(&self.in_copy(path)).map_err(failed)?;
        }
        if !self.folder.join("beside").exists() {
            Content::Link("tree".into()).create(&self.folder.join("beside")).map_err(failed)?;
        }
        if before.get("") != Some(&inputs) {
            resolve()?;
        }
        std::fs::write(list, serde_json::json!(now).to_string()).map_err(failed)
    }
}
