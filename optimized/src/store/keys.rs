//! Keys and values as bytes. The layout of rows is documented with the `Store` trait.
//!
//! Derived data, in its own keyspace, is pinned to one partition for each molecule and purpose:
//!
//! | Key | Value |
//! |---|---|
//! | `{molecule}:m/` | The page index's marker: the header that it is right for, and the last that it was repaired at |
//! | `{molecule}:i/name` | Nothing: a hash-only record exists |
//! | `{molecule}:k/` | Nothing: the conflict list is complete |
//! | `{molecule}:u/rest of a conflict's key` | Nothing: the conflict is unresolved |

use crate::unnamed::Result;
use twincheck_reference::store::{Address, Conflict, Fields, Name, Shelf};

pub(super) const SEPARATOR: u8 = b'/';
const DAMAGED: &str = "a row is damaged";

/// A key under construction.
pub(super) struct Key(Vec<u8>);

impl Key {
    pub fn of(molecule: &[u8], kind: &str) -> Key {
        Key(Vec::with_capacity(64)).escaped(molecule).raw(b":").raw(kind.as_bytes())
    }

    pub fn raw(mut self, bytes: &[u8]) -> Key {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn escaped(mut self, bytes: &[u8]) -> Key {
        for &byte in bytes {
            match byte {
                b'%' => self.0.extend_from_slice(b"%25"),
                b'/' => self.0.extend_from_slice(b"%2F"),
                b':' => self.0.extend_from_slice(b"%3A"),
                _ => self.0.push(byte),
            }
        }
        self
    }

    /// Adds the last part of a key that is a partition of its own.
    pub fn closed(self, bytes: &[u8]) -> Key {
        self.escaped(bytes).raw(&[SEPARATOR])
    }
}

impl std::ops::Deref for Key {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// Undoes [`Key::closed`].
pub(super) fn opened(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match text {
            [] | [SEPARATOR, ..] => return bytes,
            [b'%', b'2', b'5', rest @ ..] => (b'%', rest),
            [b'%', b'2', b'F', rest @ ..] => (b'/', rest),
            [b'%', b'3', b'A', rest @ ..] => (b':', rest),
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

pub(super) fn header(molecule: &[u8]) -> Key {
    Key::of(molecule, "h/")
}

pub(super) fn shelf(shelf: &Shelf) -> Key {
    match &shelf.partition {
        Some(partition) => Key::of(&shelf.molecule, "p:").closed(partition),
        None => Key::of(&shelf.molecule, "r:"),
    }
}

pub(super) fn record(on: &Shelf, name: &[u8]) -> Key {
    if on.partition.is_some() { shelf(on).raw(name) } else { shelf(on).closed(name) }
}

/// Adds what all conflicts of a record have in common to `start`.
pub(super) fn conflicts_of(start: Key, Address(shelf, name): &Address) -> Key {
    start.escaped(&record(shelf, &name_bytes(name))).raw(b":")
}

pub(super) fn conflict(start: Key, Conflict { record, field, origin }: &Conflict) -> Key {
    conflicts_of(start, record).escaped(&[*field]).raw(b":").closed(&[*origin])
}

/// Bytes that sort as the name does.
pub(super) fn name_bytes(Name(sort, key): &Name) -> Vec<u8> {
    [&sort.to_be_bytes(), &key[..]].concat()
}

pub(super) fn name(bytes: &[u8]) -> Result<Name> {
    let (sort, key) = bytes.split_first_chunk().ok_or(DAMAGED)?;
    Ok(Name(u32::from_be_bytes(*sort), key.into()))
}

pub(super) fn number(bytes: &[u8]) -> Result<u64> {
    Ok(u64::from_be_bytes(bytes.try_into().map_err(|_| DAMAGED)?))
}

pub(super) fn fields_bytes(fields: &Fields) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for field in fields {
        bytes.extend(u32::try_from(field.len()).map_err(|_| "a field is longer than 4 GiB")?.to_be_bytes());
        bytes.extend_from_slice(field);
    }
    Ok(bytes)
}

pub(super) fn fields(mut bytes: &[u8]) -> Result<Fields> {
    let mut fields = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk().ok_or(DAMAGED)?;
        let (field, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize).ok_or(DAMAGED)?;
        fields.push(field.into());
        bytes = rest;
    }
    Ok(fields)
}
