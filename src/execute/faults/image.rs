//! The files that a crash would leave.

use super::page::{FilePage, PAGE, ZEROS};
use super::system;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One version of a file. Versions share the pages that are the same.
#[derive(Default, Hash, PartialEq)]
pub(super) struct Contents {
    pub length: u64,
    /// By their offsets.
    pages: BTreeMap<u64, Arc<FilePage>>,
}

impl Contents {
    pub fn read(file: &File, before: &Contents) -> io::Result<Contents> {
        let mut contents = Contents { length: file.metadata()?.len(), pages: BTreeMap::new() };
        system::read_data(file, contents.length, &mut |offset, read| {
            let mut bytes = *ZEROS;
            bytes[..read.len()].copy_from_slice(read);
            let same = before.pages.get(&offset).filter(|page| page.bytes == bytes).cloned();
            contents.pages.extend(same.or_else(|| FilePage::new(bytes)).map(|page| (offset, page)));
        })?;
        Ok(contents)
    }

    fn page(&self, offset: u64) -> &[u8; PAGE] {
        self.pages.get(&offset).map_or(ZEROS, |page| &page.bytes)
    }

    /// The offsets of the sectors in which `now` differs.
    pub(super) fn changes(&self, now: &Contents, sector: usize) -> Vec<u64> {
        let pages: BTreeSet<u64> = self.pages.keys().chain(now.pages.keys()).copied().collect();
        let changed = pages.into_iter().filter(|page| self.pages.get(page) != now.pages.get(page));
        let sectors = changed.flat_map(|page| {
            let both = self.page(page).chunks(sector).zip(now.page(page).chunks(sector));
            (page..).step_by(sector).zip(both).filter(|(_, (then, now))| then != now).map(|(offset, _)| offset)
        });
        sectors.filter(|offset| *offset < now.length).collect()
    }

    /// With these sectors as `now` has them.
    pub(super) fn with(&self, now: &Contents, sectors: &[u64], sector: usize, length: u64) -> Contents {
        let mut pages = self.pages.clone();
        let page_of = |offset: u64| offset / PAGE as u64 * PAGE as u64;
        for sectors in sectors.chunk_by(|ours, theirs| page_of(*ours) == page_of(*theirs)) {
            let page = page_of(sectors[0]);
            let mut bytes = *self.page(page_of(sectors[0]));
            for start in sectors.iter().map(|offset| (offset - page) as usize) {
                bytes[start..start + sector].copy_from_slice(&now.page(page)[start..start + sector]);
            }
            pages.remove(&page);
            pages.extend(FilePage::new(bytes).map(|bytes| (page, bytes)));
        }
        pages.retain(|offset, _| *offset < length);
        Contents { length, pages }
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let file = File::create_new(path)?;
        for (&offset, page) in &self.pages {
            system::write_at(&file, &page.bytes[..PAGE.min((self.length - offset) as usize)], offset)?;
        }
        let written = self.pages.keys().next_back().map_or(0, |last| last + PAGE as u64);
        if written < self.length { file.set_len(self.length) } else { Ok(()) }
    }
}

/// Files and folders have an index among those of a [`Snapshot`].
#[derive(Clone, Hash, PartialEq)]
pub(super) enum Node {
    Folder(usize),
    File(usize),
    Link(PathBuf),
}

/// A folder comes before what is in it.
pub(super) type Names = BTreeMap<PathBuf, Node>;

pub(super) struct Snapshot {
    pub names: Names,
    pub synced_names: Names,
    /// Of each file: what is synced, and what is written.
    pub versions: Vec<[Arc<Contents>; 2]>,
}

#[derive(Clone, Default, Hash)]
pub(crate) struct Image {
    pub(super) names: Names,
    pub(super) files: BTreeMap<usize, Arc<Contents>>,
}

impl Image {
    /// Makes `folder` hold this and nothing else.
    pub fn restore(&self, folder: &Path) -> io::Result<()> {
        for entry in folder.read_dir()? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                std::fs::remove_dir_all(entry.path())
            } else {
                std::fs::remove_file(entry.path())
            }?;
        }
        let mut written = BTreeMap::new();
        for (name, node) in &self.names {
            let path = folder.join(name);
            match node {
                Node::Folder(_) => std::fs::create_dir(path),
                Node::Link(target) => system::symlink(target, &path),
                Node::File(index) => match written.insert(index, path.clone()) {
                    Some(twin) => std::fs::hard_link(twin, path),
                    None => self.files[index].write(&path),
                },
            }?;
        }
        Ok(())
    }
}
