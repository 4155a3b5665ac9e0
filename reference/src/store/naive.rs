//! The store in memory, with nothing derived. Every read checks every row of every group.

use super::{Address, BString, Conflict, Field, Fields, Name, Shelf, Store};
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU16;

#[derive(Clone)]
enum Row {
    Number(u64),
    Record(Name, Fields),
    Entry(u64, BString),
    Conflict(u8, u8, BString),
}

/// The reference store.
pub struct NaiveStore {
    groups: Vec<BTreeMap<Vec<u8>, Row>>,
    largest_value: usize,
}

impl NaiveStore {
    /// An empty store of so many groups.
    pub fn new(groups: NonZeroU16) -> NaiveStore {
        NaiveStore { groups: vec![BTreeMap::new(); groups.get().into()], largest_value: usize::MAX }
    }

    /// Refuses a call that would write a longer value.
    pub fn largest_value(self, largest_value: usize) -> NaiveStore {
        NaiveStore { largest_value, ..self }
    }

    fn allow(&self, bytes: usize) -> Result<()> {
        if bytes > self.largest_value { Err(Error::new("the reference", "a value is too long")) } else { Ok(()) }
    }

    fn group_of(&mut self, key: &[u8]) -> &mut BTreeMap<Vec<u8>, Row> {
        let mut hasher = DefaultHasher::new();
        key.split(|&byte| byte == b'/').next().hash(&mut hasher);
        let index = hasher.finish() as usize % self.groups.len();
        &mut self.groups[index]
    }

    fn write(&mut self, key: Vec<u8>, row: Row) {
        self.group_of(&key).insert(key, row);
    }

    /// Adds one to a header or a count, and returns what it was.
    fn count_up(&mut self, key: Vec<u8>) -> u64 {
        let before = if let Some(Row::Number(number)) = self.group_of(&key).get(&key) { *number } else { 0 };
        self.write(key, Row::Number(before + 1));
        before
    }

    fn sweep(&self, prefix: &[u8]) -> BTreeMap<&[u8], &Row> {
        let rows = self.groups.iter().filter(|group| !group.is_empty()).flatten();
        rows.filter(|(key, _)| key.starts_with(prefix)).map(|(key, row)| (&key[..], row)).collect()
    }
}

impl Store for NaiveStore {
    fn put(&mut self, shelf: &Shelf, records: &[(Name, Fields)]) -> Result<()> {
        for (_, fields) in records {
            self.allow(fields.iter().map(|field| 4 + field.len()).sum())?;
        }
        for (name, fields) in records {
            self.write(record_key(shelf, name), Row::Record(name.clone(), fields.clone()));
            self.count_up(key(&shelf.molecule, "h/", &[]));
        }
        Ok(())
    }

    fn delete(&mut self, Address(shelf, name): &Address) -> Result<bool> {
        let record = record_key(shelf, name);
        let existed = self.group_of(&record).remove(&record).is_some();
        if existed {
            self.count_up(key(&shelf.molecule, "h/", &[]));
        }
        Ok(existed)
    }

    fn show(&mut self, record @ Address(shelf, name): &Address) -> Result<Option<Vec<Field>>> {
        let own = record_key(shelf, name);
        let Some(Row::Record(_, values)) = self.sweep(&own).get(&own[..]).copied() else { return Ok(None) };
        let mut fields: Vec<Field> =
            values.iter().map(|value| Field { value: value.clone(), conflicts: Vec::new() }).collect();
        for row in self.sweep(&conflicts_prefix(record)).into_values() {
            if let Row::Conflict(field, origin, value) = row
                && let Some(field) = fields.get_mut(usize::from(*field))
            {
                field.conflicts.push((*origin, value.clone()));
                field.conflicts.sort();
            }
        }
        Ok(Some(fields))
    }

    fn list(&mut self, shelf: &Shelf, after: Option<&Name>, limit: usize) -> Result<Vec<(Name, Fields)>> {
        let mut records = BTreeMap::new();
        for row in self.sweep(&shelf_prefix(shelf)).into_values() {
            if let Row::Record(name, fields) = row
                && Some(name) > after
            {
                records.insert(name, fields);
            }
        }
        Ok(records.into_iter().take(limit).map(|(name, fields)| (name.clone(), fields.clone())).collect())
    }

    fn append(&mut self, molecule: &[u8], entry: &[u8]) -> Result<u64> {
        self.allow(entry.len())?;
        let number = self.count_up(key(molecule, "n/", &[]));
        self.write(key(molecule, "l:", &[&escaped(&number.to_be_bytes()), b"/"]), Row::Entry(number, entry.into()));
        Ok(number)
    }

    fn read_log(&mut self, molecule: &[u8], from: u64, limit: usize) -> Result<Vec<BString>> {
        let mut entries = BTreeMap::new();
        for row in self.sweep(&key(molecule, "l:", &[])).into_values() {
            if let Row::Entry(number, entry) = row
                && *number >= from
            {
                entries.insert(number, entry.clone());
            }
        }
        Ok(entries.into_values().take(limit).collect())
    }

    fn raise(&mut self, conflict: &Conflict, value: &[u8]) -> Result<bool> {
        let record = record_key(&conflict.record.0, &conflict.record.1);
        let exists = self.group_of(&record).contains_key(&record);
        if exists {
            self.allow(value.len())?;
            self.write(conflict_key(conflict), Row::Conflict(conflict.field, conflict.origin, value.into()));
        }
        Ok(exists)
    }

    fn resolve(&mut self, conflict: &Conflict) -> Result<bool> {
        let key = conflict_key(conflict);
        Ok(self.group_of(&key).remove(&key).is_some())
    }

    fn scan(&mut self, prefix: &[u8]) -> Result<Vec<(BString, BString)>> {
        let value = |row: &Row| match row {
            Row::Number(number) => number.to_be_bytes().into(),
            Row::Record(_, fields) => {
                fields.iter().flat_map(|field| [&(field.len() as u32).to_be_bytes(), &field[..]].concat()).collect()
            }
            Row::Entry(_, bytes) | Row::Conflict(_, _, bytes) => bytes.clone(),
        };
        Ok(self.sweep(prefix).into_iter().map(|(key, row)| (key.into(), value(row))).collect())
    }
}

fn escaped(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for byte in bytes {
        if b"%/:".contains(byte) { text.extend(format!("%{byte:02X}").bytes()) } else { text.push(*byte) }
    }
    text
}

fn key(molecule: &[u8], kind: &str, rest: &[&[u8]]) -> Vec<u8> {
    [&escaped(molecule), &b":"[..], kind.as_bytes(), &rest.concat()].concat()
}

fn shelf_prefix(shelf: &Shelf) -> Vec<u8> {
    match &shelf.partition {
        Some(partition) => key(&shelf.molecule, "p:", &[&escaped(partition), b"/"]),
        None => key(&shelf.molecule, "r:", &[]),
    }
}

fn record_key(shelf: &Shelf, Name(sort, key): &Name) -> Vec<u8> {
    let name = [&sort.to_be_bytes(), &key[..]].concat();
    match shelf.partition {
        Some(_) => [shelf_prefix(shelf), name].concat(),
        None => [shelf_prefix(shelf), escaped(&name), b"/".into()].concat(),
    }
}

fn conflicts_prefix(Address(shelf, name): &Address) -> Vec<u8> {
    key(&shelf.molecule, "c:", &[&escaped(&record_key(shelf, name)), b":"])
}

fn conflict_key(Conflict { record, field, origin }: &Conflict) -> Vec<u8> {
    [&conflicts_prefix(record)[..], &escaped(&[*field]), b":", &escaped(&[*origin]), b"/"].concat()
}
