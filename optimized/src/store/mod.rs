//! The partitioned store on disk, with reads that name their partition.

mod cache;
mod conflicts;
mod engine;
mod groups;
mod keys;
mod logs;
mod meter;
mod options;
mod pages;
mod pieces;
mod read;

pub use meter::{Meter, Sweep};
pub use options::Options;

use crate::unnamed;
use groups::{Groups, Space};
use std::path::{Path, PathBuf};
use twincheck_reference::store::{Address, BString, Conflict, Field, Fields, Name, Shelf, Store};
use twincheck_reference::{Error, Result};

/// The store in one SQLite file, which it locks until it is dropped.
pub struct AnchoredStore {
    path: PathBuf,
    groups: Groups,
    options: Options,
}

impl AnchoredStore {
    /// Opens the store in `path`, or creates it if there is no such file.
    ///
    /// # Errors
    /// The file is in use, is not a store, or is cut short. It is left as it was.
    pub fn open(path: &Path, options: Options) -> Result<AnchoredStore> {
        let groups = Groups::open(path, &options).map_err(|cause| Error::new(path, cause))?;
        Ok(AnchoredStore { path: path.to_owned(), groups, options })
    }

    fn read<T>(&mut self, work: impl FnOnce(&mut Groups, &Options) -> unnamed::Result<T>) -> Result<T> {
        work(&mut self.groups, &self.options).map_err(|cause| Error::new(&self.path, cause))
    }

    fn write<T>(&mut self, work: impl FnOnce(&mut Groups) -> unnamed::Result<T>) -> Result<T> {
        self.read(|groups, _| groups.transaction(work))
    }
}

impl Store for AnchoredStore {
    fn put(&mut self, shelf: &Shelf, records: &[(Name, Fields)]) -> Result<()> {
        self.write(|groups| pages::put(groups, shelf, records))
    }

    fn delete(&mut self, record: &Address) -> Result<bool> {
        self.write(|groups| pages::delete(groups, record))
    }

    fn show(&mut self, record: &Address) -> Result<Option<Vec<Field>>> {
        self.read(|groups, options| conflicts::show(groups, options, record))
    }

    fn list(&mut self, shelf: &Shelf, after: Option<&Name>, limit: usize) -> Result<Vec<(Name, Fields)>> {
        self.read(|groups, options| pages::list(groups, options, shelf, after, limit))
    }

    fn append(&mut self, molecule: &[u8], entry: &[u8]) -> Result<u64> {
        self.write(|groups| logs::append(groups, molecule, entry))
    }

    fn read_log(&mut self, molecule: &[u8], from: u64, limit: usize) -> Result<Vec<BString>> {
        self.read(|groups, options| logs::read(groups, options, molecule, from, limit))
    }

    fn raise(&mut self, conflict: &Conflict, value: &[u8]) -> Result<bool> {
        self.write(|groups| conflicts::raise(groups, conflict, value))
    }

    fn resolve(&mut self, conflict: &Conflict) -> Result<bool> {
        self.write(|groups| conflicts::write(groups, conflict, None))
    }

    fn scan(&mut self, prefix: &[u8]) -> Result<Vec<(BString, BString)>> {
        self.read(|groups, _| {
            let row = |rest: &[u8], value: &[u8]| ([prefix, rest].concat().into(), value.into());
            if prefix.contains(&keys::SEPARATOR) {
                return groups.anchored(Space::Rows, prefix, None, usize::MAX, |rest, value| Ok(row(rest, value)));
            }
            let mut rows = Vec::new();
            groups.sweep(prefix, "the prefix names no partition", |rest, value| rows.push(row(rest, value)))?;
            rows.sort_unstable();
            Ok(rows)
        })
    }

    fn drop_cache(&mut self) {
        self.groups.drop_cache();
    }

    fn forget_conflict_list(&mut self, molecule: &[u8]) -> Result<()> {
        self.write(|groups| conflicts::forget_list(groups, molecule))
    }

    fn spoil_marker(&mut self, molecule: &[u8]) -> Result<()> {
        self.write(|groups| pages::spoil_marker(groups, molecule))
    }
}
