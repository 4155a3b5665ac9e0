//! Conflicts, and showing a record with them. Each molecule keeps a list of its unresolved ones.

use super::Options;
use super::groups::{Groups, Space};
use super::keys::{self, Key};
use crate::unnamed::Result;
use twincheck_reference::store::{Address, Conflict, Field};

fn rows(molecule: &[u8]) -> Key {
    Key::of(molecule, "c:")
}

fn list(molecule: &[u8]) -> Key {
    Key::of(molecule, "u/")
}

fn complete(molecule: &[u8]) -> Key {
    Key::of(molecule, "k/")
}

fn record(Address(shelf, name): &Address) -> Key {
    keys::record(shelf, &keys::name_bytes(name))
}

pub(super) fn mark_complete(groups: &mut Groups, molecule: &[u8]) -> Result<()> {
    groups.write(Space::Derived, &complete(molecule), Some(b"")).map(drop)
}

pub(super) fn raise(groups: &mut Groups, conflict: &Conflict, value: &[u8]) -> Result<bool> {
    Ok(groups.has(Space::Rows, &record(&conflict.record))? && write(groups, conflict, Some(value))?)
}

pub(super) fn write(groups: &mut Groups, conflict: &Conflict, value: Option<&[u8]>) -> Result<bool> {
    let molecule = &conflict.record.0.molecule;
    groups.write(Space::Derived, &keys::conflict(list(molecule), conflict), value.and(Some(b"")))?;
    groups.write(Space::Rows, &keys::conflict(rows(molecule), conflict), value)
}

pub(super) fn forget_list(groups: &mut Groups, molecule: &[u8]) -> Result<()> {
    for id in groups.listed(&list(molecule), None, usize::MAX)? {
        groups.write(Space::Derived, &list(molecule).raw(&id), None)?;
    }
    groups.write(Space::Derived, &complete(molecule), None).map(drop)
}

pub(super) fn show(groups: &mut Groups, options: &Options, address: &Address) -> Result<Option<Vec<Field>>> {
    let Some(fields) = groups.get(Space::Rows, &record(address), keys::fields)? else { return Ok(None) };
    let mut fields: Vec<Field> = fields.into_iter().map(|value| Field { value, conflicts: Vec::new() }).collect();
    if options.conflict_lists {
        flag_listed(groups, address, &mut fields)
    } else {
        flag_swept(groups, address, &mut fields)
    }?;
    // Escaping changes the order of keys.
    fields.iter_mut().for_each(|field| field.conflicts.sort());
    Ok(Some(fields))
}

fn flag_listed(groups: &mut Groups, address: &Address, fields: &mut [Field]) -> Result<()> {
    let molecule = &address.0.molecule;
    if !groups.has(Space::Derived, &complete(molecule))? {
        groups.transaction(|groups| heal(groups, molecule))?;
    }
    for id in groups.listed(&keys::conflicts_of(list(molecule), address), None, usize::MAX)? {
        let [number, _, origin] = keys::opened(&id)[..] else { return Err("the conflict list is damaged".into()) };
        if let Some(field) = fields.get_mut(usize::from(number)) {
            let value = groups
                .get(Space::Rows, &keys::conflicts_of(rows(molecule), address).raw(&id), |value| Ok(value.into()))?;
            field.conflicts.push((origin, value.ok_or("the conflict list names a missing conflict")?));
        }
    }
    Ok(())
}

fn heal(groups: &mut Groups, molecule: &[u8]) -> Result<()> {
    let mut ids = Vec::new();
    groups.sweep(&rows(molecule), "the molecule has no conflict list yet", |id, _| ids.push(id.to_vec()))?;
    for id in ids {
        groups.write(Space::Derived, &list(molecule).raw(&id), Some(b""))?;
    }
    mark_complete(groups, molecule)
}

fn flag_swept(groups: &mut Groups, address: &Address, fields: &mut [Field]) -> Result<()> {
    for (number, field) in (0..=u8::MAX).zip(fields) {
        let prefix = keys::conflicts_of(rows(&address.0.molecule), address).escaped(&[number]).raw(b":");
        groups.sweep(&prefix, "each field asks whether it has conflicts", |origin, value| {
            field.conflicts.extend(keys::opened(origin).first().map(|&origin| (origin, value.into())));
        })?;
    }
    Ok(())
}
