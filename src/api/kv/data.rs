//! The ops and the answers of the kit. Saved cases depend on the bytes that they stand for.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::hash::BuildHasher;
use std::ops::Bound;

/// An op on an ordered store.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Op<Own = NoOps> {
    /// Sets a key's value.
    Put(Vec<u8>, Value),
    /// Reads it.
    Get(Vec<u8>),
    /// Removes it.
    Remove(Vec<u8>),
    /// Reads rows in the order of their keys.
    Range {
        /// The lower bound.
        from: Bound<Vec<u8>>,
        /// The upper one.
        to: Bound<Vec<u8>>,
        /// Which of the rows.
        take: Take,
    },
    /// Puts numbered rows, whose keys of four bytes are spread evenly.
    Fill {
        /// The number of the first.
        first: u32,
        /// How many.
        rows: u16,
    },
    /// The maintenance call of this name.
    Maintain(String),
    /// One of your own.
    Do(Own),
}

/// The own ops of a suite that has none.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum NoOps {}

/// A recipe for a value.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Value {
    /// In bytes.
    pub length: u16,
    /// Decides the bytes. With 0, all are zero.
    pub seed: u8,
}

impl Value {
    /// No page of it is like the next, so one that is misplaced shows.
    pub fn bytes(self) -> Vec<u8> {
        (0..self.length).map(|at| self.seed.wrapping_mul((at % 251) as u8 + 1)).collect()
    }
}

/// Which rows of a range are read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Take {
    /// So many from the front.
    First(u8),
    /// So many from the back.
    Last(u8),
    /// So many from the front and the back in turn.
    InTurn(u8),
    /// All, forwards.
    All,
}

/// What an op returns. It prints as what it holds.
#[derive(PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// Of a write.
    Done,
    /// Of a `Get`.
    Value(Option<Bytes>),
    /// Of a `Range`, in the order in which they were read.
    Rows(Vec<(Bytes, Bytes)>),
    /// Of one of your own, as `Debug` wrote it.
    Own(String),
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Answer::Done => f.write_str("()"),
            Answer::Value(value) => value.fmt(f),
            Answer::Rows(rows) => rows.fmt(f),
            Answer::Own(text) => f.write_str(text),
        }
    }
}

/// A key or a value. A long one prints as its start, its length and a hash.
#[derive(PartialEq)]
pub struct Bytes(pub Vec<u8>);

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 12;
        f.write_str("0x")?;
        self.0.iter().take(SHOWN).try_for_each(|byte| write!(f, "{byte:02x}"))?;
        if self.0.len() > SHOWN {
            write!(f, "…({}B/{:x})", self.0.len(), fnv::FnvBuildHasher::default().hash_one(&self.0))?;
        }
        Ok(())
    }
}

/// Reversed bits spread the first n numbers evenly, whatever n is.
pub(super) fn filled_key(row: u32) -> Vec<u8> {
    row.reverse_bits().to_be_bytes().into()
}

pub(super) fn filled(first: u32, rows: u16) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
    (0..rows).map(move |row| first.wrapping_add(row.into())).map(|row| (filled_key(row), row.to_le_bytes().repeat(2)))
}

/// What each of the store's closures returns. An error is a finding, as a panic is.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The state of the reference.
pub type Model = BTreeMap<Vec<u8>, Vec<u8>>;

pub(super) type Apply<S, Own> = Box<dyn Fn(&mut S, &Own) -> Result<String>>;
