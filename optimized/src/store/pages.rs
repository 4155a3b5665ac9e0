//! Records, and pages of them. Hash-only records are paged through an index in one partition.

use super::groups::{Groups, Space};
use super::keys::{self, Key};
use super::{Options, conflicts};
use crate::unnamed::Result;
use std::collections::BTreeMap;
use twincheck_reference::store::{Address, Fields, Name, Shelf};

type Page = Vec<(Name, Fields)>;

/// Both numbers are headers. No header is 0.
#[derive(Default)]
struct Marker {
    right_for: u64,
    repaired_at: u64,
}

impl Marker {
    fn read(groups: &mut Groups, molecule: &[u8]) -> Result<Marker> {
        let decode = |bytes: &[u8]| {
            let (first, second) = bytes.split_at(bytes.len() / 2);
            Ok(Marker { right_for: keys::number(first)?, repaired_at: keys::number(second)? })
        };
        Ok(groups.get(Space::Derived, &Key::of(molecule, "m/"), decode)?.unwrap_or_default())
    }

    fn write(&self, groups: &mut Groups, molecule: &[u8]) -> Result<()> {
        let bytes = [self.right_for, self.repaired_at].map(u64::to_be_bytes).concat();
        groups.write(Space::Derived, &Key::of(molecule, "m/"), Some(&bytes)).map(drop)
    }
}

fn index(molecule: &[u8]) -> Key {
    Key::of(molecule, "i/")
}

fn header(groups: &mut Groups, molecule: &[u8]) -> Result<u64> {
    Ok(groups.get(Space::Rows, &keys::header(molecule), keys::number)?.unwrap_or(0))
}

pub(super) fn put(groups: &mut Groups, shelf: &Shelf, records: &[(Name, Fields)]) -> Result<()> {
    for (name, fields) in records {
        write(groups, shelf, name, Some(&keys::fields_bytes(fields)?))?;
    }
    advance_header(groups, &shelf.molecule, records.len() as u64)
}

pub(super) fn delete(groups: &mut Groups, Address(shelf, name): &Address) -> Result<bool> {
    let existed = write(groups, shelf, name, None)?;
    advance_header(groups, &shelf.molecule, existed.into())?;
    Ok(existed)
}

fn write(groups: &mut Groups, shelf: &Shelf, name: &Name, value: Option<&[u8]>) -> Result<bool> {
    let name = keys::name_bytes(name);
    if shelf.partition.is_none() {
        groups.write(Space::Derived, &index(&shelf.molecule).raw(&name), value.and(Some(b"")))?;
    }
    groups.write(Space::Rows, &keys::record(shelf, &name), value)
}

/// A marker that was right moves along with the header. A wrong one waits for a read to repair it.
fn advance_header(groups: &mut Groups, molecule: &[u8], changes: u64) -> Result<()> {
    if changes == 0 {
        return Ok(());
    }
    let (before, marker) = (header(groups, molecule)?, Marker::read(groups, molecule)?);
    groups.write(Space::Rows, &keys::header(molecule), Some(&(before + changes).to_be_bytes()))?;
    if marker.right_for == before {
        Marker { right_for: before + changes, ..marker }.write(groups, molecule)?;
    }
    // A conflict needs a record, so a molecule with its first record has none.
    if before == 0 { conflicts::mark_complete(groups, molecule) } else { Ok(()) }
}

pub(super) fn spoil_marker(groups: &mut Groups, molecule: &[u8]) -> Result<()> {
    let marker = Marker::read(groups, molecule)?;
    // The index loses a record, and names one that may not exist.
    if marker.repaired_at != header(groups, molecule)? {
        for name in groups.listed(&index(molecule), None, 1)? {
            groups.write(Space::Derived, &index(molecule).raw(&name), None)?;
        }
        groups.write(Space::Derived, &index(molecule).raw(&keys::name_bytes(&Name(0, "gone".into()))), Some(b""))?;
    }
    Marker { right_for: 0, ..marker }.write(groups, molecule)
}

pub(super) fn list(
    groups: &mut Groups,
    options: &Options,
    shelf: &Shelf,
    after: Option<&Name>,
    limit: usize,
) -> Result<Page> {
    let after = after.map(keys::name_bytes);
    match shelf.partition {
        Some(_) if options.anchored_scans => {
            groups.anchored(Space::Rows, &keys::shelf(shelf), after.as_deref(), limit, decoded)
        }
        None if options.page_index => indexed(groups, options, shelf, after.as_deref(), limit),
        _ => swept(groups, shelf, after.as_deref(), limit),
    }
}

fn decoded(name: &[u8], value: &[u8]) -> Result<(Name, Fields)> {
    Ok((keys::name(name)?, keys::fields(value)?))
}

fn indexed(groups: &mut Groups, options: &Options, shelf: &Shelf, after: Option<&[u8]>, limit: usize) -> Result<Page> {
    let molecule = &shelf.molecule;
    let (header, marker) = (header(groups, molecule)?, Marker::read(groups, molecule)?);
    if marker.right_for != header {
        groups.transaction(|groups| {
            // The index is a function of the keys, so a second repair at one header would change nothing.
            if marker.repaired_at != header || !options.repair_budget {
                repair(groups, shelf)?;
            }
            Marker { right_for: header, repaired_at: header }.write(groups, molecule)
        })?;
    }
    let names = groups.listed(&index(molecule), after, limit)?;
    let record = |name: &Vec<u8>| {
        let record = groups.get(Space::Rows, &keys::record(shelf, name), |value| decoded(name, value))?;
        Ok(record.ok_or("the page index names a missing record")?)
    };
    names.iter().map(record).collect()
}

/// Writes only where the index differs from the records.
fn repair(groups: &mut Groups, shelf: &Shelf) -> Result<()> {
    let indexed = groups.listed(&index(&shelf.molecule), None, usize::MAX)?;
    let mut differences: BTreeMap<Vec<u8>, Option<&[u8]>> = indexed.into_iter().map(|name| (name, None)).collect();
    groups.sweep(&keys::shelf(shelf), "the page index's marker is wrong", |name, _| {
        let name = keys::opened(name);
        if differences.remove(&name).is_none() {
            differences.insert(name, Some(b""));
        }
    })?;
    for (name, value) in differences {
        groups.write(Space::Derived, &index(&shelf.molecule).raw(&name), value)?;
    }
    Ok(())
}

/// Walks all of the molecule's records of one kind, and keeps the first `limit`.
fn swept(groups: &mut Groups, shelf: &Shelf, after: Option<&[u8]>, limit: usize) -> Result<Page> {
    let (own, mut page) = (keys::shelf(shelf), BTreeMap::<Vec<u8>, Vec<u8>>::new());
    let (kind, reason) = match shelf.partition {
        Some(_) => (Key::of(&shelf.molecule, "p:"), "a molecule-wide walk for one partition"),
        None => (keys::shelf(shelf), "hash-only records share no partition"),
    };
    groups.sweep(&kind, reason, |rest, value| {
        let Some(name) = rest.strip_prefix(&own[kind.len()..]) else { return };
        let name = if shelf.partition.is_some() { name.to_vec() } else { keys::opened(name) };
        let has_room = page.len() < limit || page.last_key_value().is_some_and(|(last, _)| name < *last);
        if Some(&name[..]) > after && has_room {
            page.insert(name, value.to_vec());
            if page.len() > limit {
                page.pop_last();
            }
        }
    })?;
    page.iter().map(|(name, value)| decoded(name, value)).collect()
}
