//! Order logs. The count key says which entries exist, so they are addressed and never searched for.

use super::Options;
use super::groups::{Groups, Space};
use super::keys::{self, Key};
use crate::unnamed::Result;
use std::collections::BTreeMap;
use twincheck_reference::store::BString;

fn entry_key(molecule: &[u8], number: u64) -> Key {
    Key::of(molecule, "l:").closed(&number.to_be_bytes())
}

fn count(groups: &mut Groups, molecule: &[u8]) -> Result<u64> {
    Ok(groups.get(Space::Rows, &Key::of(molecule, "n/"), keys::number)?.unwrap_or(0))
}

pub(super) fn append(groups: &mut Groups, molecule: &[u8], entry: &[u8]) -> Result<u64> {
    let number = count(groups, molecule)?;
    groups.write(Space::Rows, &entry_key(molecule, number), Some(entry))?;
    groups.write(Space::Rows, &Key::of(molecule, "n/"), Some(&(number + 1).to_be_bytes()))?;
    Ok(number)
}

pub(super) fn read(
    groups: &mut Groups,
    options: &Options,
    molecule: &[u8],
    from: u64,
    limit: usize,
) -> Result<Vec<BString>> {
    if options.addressed_logs {
        let numbers = (from..count(groups, molecule)?).take(limit);
        let entry = |number| {
            Ok(groups
                .get(Space::Rows, &entry_key(molecule, number), |entry| Ok(entry.into()))?
                .ok_or("a log entry is missing")?)
        };
        return numbers.map(entry).collect();
    }
    let mut entries = BTreeMap::new();
    groups.sweep(&Key::of(molecule, "l:"), "a log is read by its prefix", |number, entry| {
        entries.insert(keys::opened(number), BString::from(entry));
    })?;
    Ok(entries.split_off(&from.to_be_bytes()[..]).into_values().take(limit).collect())
}
