//! The files of the base. Only those that have changed are written again, so cargo builds nothing twice.

use crate::Result;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Hash)]
pub enum Content {
    File { bytes: Vec<u8>, is_executable: bool },
    Link(PathBuf),
}

pub struct Tree {
    /// The folder of the working tree that it stands for.
    pub root: PathBuf,
    folder: PathBuf,
    /// By their paths in the working tree.
    pub files: BTreeMap<PathBuf, Content>,
    /// What of it is the working tree's and not the base's.
    pub taken: Vec<PathBuf>,
}

impl Tree {
    /// It will be kept in `folder`.
    pub fn new(root: &Path, folder: &Path) -> Tree {
        Tree { root: root.to_owned(), folder: folder.to_owned(), files: BTreeMap::new(), taken: Vec::new() }
    }

    pub fn in_copy(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).map_or_else(|_| path.to_owned(), |within| self.folder.join("tree").join(within))
    }

    /// The same by a way that cargo does not take for part of the workspace.
    pub fn beside_copy(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).map_or_else(|_| path.to_owned(), |within| self.folder.join("beside").join(within))
    }

    pub fn remark(&self) -> String {
        let shown = |path: &PathBuf| format!("./{}", path.strip_prefix(&self.root).unwrap_or(path).display());
        let taken: Vec<String> = self.taken.iter().map(shown).collect();
        if taken.is_empty() { String::new() } else { format!(", with the working tree's {}", taken.join(", ")) }
    }

    pub fn toml(&self, path: &Path) -> Option<toml::Table> {
        let Content::File { bytes, .. } = self.files.get(path)? else { return None };
        toml::from_slice(bytes).ok()
    }

    pub fn set_toml(&mut self, path: &Path, table: &toml::Table) {
        self.files.insert(path.to_owned(), Content::File { bytes: table.to_string().into(), is_executable: false });
    }

    /// Takes a file from the working tree, if it is there.
    pub fn take(&mut self, path: &Path) -> Result<()> {
        let read = || match path.is_symlink() {
            true => path.read_link().map(Content::Link),
            false => std::fs::read(path).map(|bytes| Content::File { bytes, is_executable: false }),
        };
        match read() {
            Ok(content) => _ = self.files.insert(path.to_owned(), content),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
        }
        Ok(())
    }

    /// Brings the copy up to date. `resolve` is called if cargo has to be told again which versions to use.
    pub fn write(&self, base: &str, resolve: impl FnOnce() -> Result<()>) -> Result<()> {
        let failed = |error: io::Error| format!("cannot copy the base to {}: {error}", self.folder.display());
        let (list, copy) = (self.folder.join("written.json"), self.folder.join("tree"));
        let read = std::fs::read(&list).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        // With no list, an earlier run was stopped halfway.
        let before: BTreeMap<String, u64> = read.unwrap_or_default();
        drop(if before.is_empty() { std::fs::remove_dir_all(&copy) } else { std::fs::remove_file(&list) });

        // Cargo changes the lockfile, so it starts afresh whenever that may come out otherwise.
        let hasher = fnv::FnvBuildHasher::default();
        let for_cargo = |path: &Path| path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock");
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
            create(&self.in_copy(path), content).map_err(failed)?;
        }
        if !self.folder.join("beside").exists() {
            create(&self.folder.join("beside"), &Content::Link("tree".into())).map_err(failed)?;
        }
        if before.get("") != Some(&inputs) {
            resolve()?;
        }
        std::fs::write(list, serde_json::json!(now).to_string()).map_err(failed)
    }
}

#[cfg(unix)]
pub fn create(path: &Path, content: &Content) -> io::Result<()> {
    use std::os::unix::fs::{OpenOptionsExt, symlink};
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    match content {
        Content::Link(target) => symlink(target, path),
        Content::File { bytes, is_executable } => {
            let mode = if *is_executable { 0o777 } else { 0o666 };
            io::Write::write_all(
                &mut std::fs::OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?,
                bytes,
            )
        }
    }
}

#[cfg(not(unix))]
pub fn create(_: &Path, _: &Content) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
