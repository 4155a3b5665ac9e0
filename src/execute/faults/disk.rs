//! What a folder holds now, and what of that is synced. Files are read, not rebuilt from calls, so nothing is missed.

use super::image::{Contents, Names, Node, Snapshot};
use super::system;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A synced folder may hold a name of one that now holds it.
const MOST_DEPTH: usize = 32;

/// A file or a folder.
struct Inode {
    /// So that its number is not given out again. Closing it sooner would also drop the subject's locks.
    handle: File,
    now: Arc<Contents>,
    synced: Arc<Contents>,
    synced_names: Vec<(OsString, Node)>,
    was_synced: bool,
    /// A call has changed it since it was last read.
    expects_change: bool,
    /// What it was called when it changed with no call.
    mapped_as: Option<String>,
}

pub(super) struct Disk {
    pub folder: PathBuf,
    indexes: HashMap<(u64, u64), usize>,
    /// The folder itself is the first.
    inodes: Vec<Inode>,
}

impl Disk {
    /// What is there counts as synced.
    pub fn new(folder: &Path) -> io::Result<Disk> {
        let mut disk = Disk { folder: folder.to_owned(), indexes: HashMap::new(), inodes: Vec::new() };
        disk.index(folder)?;
        disk.sync_all()?;
        disk.inodes.iter_mut().for_each(|inode| inode.was_synced = false);
        Ok(disk)
    }

    fn index(&mut self, path: &Path) -> io::Result<usize> {
        let key = system::inode(&path.metadata()?);
        if let Some(&index) = self.indexes.get(&key) {
            return Ok(index);
        }
        let handle = File::open(path)?;
        self.inodes.push(Inode {
            handle,
            now: Default::default(),
            synced: Default::default(),
            synced_names: Default::default(),
            was_synced: false,
            expects_change: true,
            mapped_as: None,
        });
        Ok(*self.indexes.entry(key).or_insert(self.inodes.len() - 1))
    }

    pub fn expect_change(&mut self, path: &Path) {
        if let Some(&index) = path.metadata().ok().and_then(|metadata| self.indexes.get(&system::inode(&metadata))) {
            self.inodes[index].expects_change = true;
        }
    }

    fn read(&mut self, index: usize, path: &Path) -> io::Result<()> {
        let inode = &mut self.inodes[index];
        let now = Contents::read(&inode.handle, &inode.now)?;
        if !std::mem::take(&mut inode.expects_change) && now != *inode.now {
            let path = path.read_link().unwrap_or(path.to_owned());
            inode.mapped_as = Some(path.strip_prefix(&self.folder).unwrap_or(&path).display().to_string());
        }
        if now != *inode.now {
            inode.now = now.into();
        }
        Ok(())
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<(OsString, Node)>> {
        let mut names = Vec::new();
        for entry in folder.read_dir()? {
            let entry = entry?;
            let node = match entry.file_type()? {
                kind if kind.is_symlink() => Node::Link(entry.path().read_link()?),
                kind if kind.is_dir() => Node::Folder(self.index(&entry.path())?),
                kind if kind.is_file() => Node::File(self.index(&entry.path())?),
                _ => continue,
            };
            names.push((entry.file_name(), node));
        }
        Ok(names)
    }

    pub fn sync(&mut self, path: &Path) -> io::Result<()> {
        let index = self.index(path)?;
        if path.is_dir() {
            self.inodes[index].synced_names = self.list(path)?;
        } else {
            self.read(index, path)?;
        }
        let inode = &mut self.inodes[index];
        inode.synced = inode.now.clone();
        inode.was_synced = true;
        Ok(())
    }

    pub fn sync_all(&mut self) -> io::Result<()> {
        let folder = self.folder.clone();
        let all = self
            .names()?
            .into_iter()
            .filter(|(_, node)| !matches!(node, Node::Link(_)))
            .map(|(name, _)| folder.join(name));
        all.chain([folder.clone()]).try_for_each(|path| self.sync(&path))
    }

    fn names(&mut self) -> io::Result<Names> {
        let mut names = Names::new();
        let mut open = vec![PathBuf::new()];
        while let Some(within) = open.pop() {
            for (name, node) in self.list(&self.folder.join(&within))? {
                if matches!(node, Node::Folder(_)) {
                    open.push(within.join(&name));
                }
                names.insert(within.join(name), node);
            }
        }
        Ok(names)
    }

    fn synced_names(&self) -> Names {
        let mut names = Names::new();
        let mut open = vec![(PathBuf::new(), 0)];
        while let Some((within, index)) = open.pop() {
            for (name, node) in self.inodes[index].synced_names.iter().filter(|_| within.iter().count() < MOST_DEPTH) {
                if let Node::Folder(index) = node {
                    open.push((within.join(name), *index));
                }
                names.insert(within.join(name), node.clone());
            }
        }
        names
    }

    pub fn snapshot(&mut self) -> io::Result<Snapshot> {
        let names = self.names()?;
        for (name, node) in &names {
            if let Node::File(index) = node {
                self.read(*index, &self.folder.join(name))?;
            }
        }
        let versions = self.inodes.iter().map(|inode| [inode.synced.clone(), inode.now.clone()]).collect();
        Ok(Snapshot { names, synced_names: self.synced_names(), versions })
    }

    /// The files that were written through a mapping. One that is never synced is taken for locks or an index.
    pub fn mapped(&self) -> impl Iterator<Item = (String, bool)> {
        self.inodes.iter().filter_map(|inode| Some((inode.mapped_as.clone()?, inode.was_synced)))
    }
}
