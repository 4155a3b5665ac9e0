//! The ops, and what they mean.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};
use twincheck::Pick;

pub type Key = Vec<u8>;
pub type Span = (Bound<Key>, Bound<Key>);
/// Keys, each with the length of its value.
pub type Rows = Vec<(Key, usize)>;

/// A value is given by a number, from which [`value`] makes it.
#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
pub enum Op {
    Put(Key, u8),
    Remove(Key),
    /// One commit, in which `None` removes.
    Batch(BTreeMap<Key, Option<u8>>),
    /// As `Batch`, by the store's way of loading in bulk.
    Ingest(BTreeMap<Key, Option<u8>>),
    RemoveRange(Span),
    Clear,
    Get(Key),
    /// Takes a row from the front for each `false`, and from the back for each `true`.
    Range(Span, Vec<bool>),
    First,
    Last,
    Snapshot,
    ReadAt(Pick, Span),
    Save,
    Restore,
    Flush,
    /// Like `Reopen`, it first drops the snapshots and the savepoint.
    Compact,
    Reopen,
}

impl Op {
    /// Keys must not be empty, nor ranges run backwards.
    pub fn is_valid(&self) -> bool {
        use Bound::*;
        match self {
            Op::Put(key, _) | Op::Remove(key) | Op::Get(key) => !key.is_empty(),
            Op::Batch(rows) | Op::Ingest(rows) => !rows.contains_key(&[][..]),
            Op::RemoveRange(span) | Op::Range(span, _) | Op::ReadAt(_, span) => {
                !matches!(span, (Included(from) | Excluded(from), Included(to) | Excluded(to)) if from >= to)
            }
            _ => true,
        }
    }
}

/// Up to four pages long.
pub fn value(number: u8) -> Vec<u8> {
    vec![number; usize::from(number).pow(2) / 4]
}

/// # Panics
/// If `bytes` is not a value that was written.
pub fn row(key: &[u8], bytes: &[u8]) -> (Key, usize) {
    assert_eq!(bytes, value(bytes.first().copied().unwrap_or(0)));
    (key.to_vec(), bytes.len())
}

pub fn from_both_ends<T>(mut rows: impl DoubleEndedIterator<Item = T>, ends: &[bool]) -> impl Iterator<Item = T> {
    ends.iter().map_while(move |&back| if back { rows.next_back() } else { rows.next() })
}

#[derive(Default)]
pub struct Model {
    rows: BTreeMap<Key, u8>,
    snapshots: Vec<BTreeMap<Key, u8>>,
    saved: Option<BTreeMap<Key, u8>>,
}

impl Model {
    pub fn apply(&mut self, op: &Op) -> Rows {
        let shown = |(key, number): (&Key, &u8)| (key.clone(), value(*number).len());
        match op {
            Op::Get(key) => return Vec::from_iter(self.rows.get_key_value(key).map(shown)),
            Op::Range(span, ends) => return from_both_ends(self.rows.range(span.clone()), ends).map(shown).collect(),
            Op::First => return Vec::from_iter(self.rows.first_key_value().map(shown)),
            Op::Last => return Vec::from_iter(self.rows.last_key_value().map(shown)),
            Op::ReadAt(pick, span) => {
                return pick
                    .among(&self.snapshots)
                    .into_iter()
                    .flat_map(|rows| rows.range(span.clone()))
                    .map(shown)
                    .collect();
            }
            Op::Put(key, number) => _ = self.rows.insert(key.clone(), *number),
            Op::Remove(key) => _ = self.rows.remove(key),
            Op::Batch(rows) | Op::Ingest(rows) => {
                for (key, number) in rows {
                    self.apply(&number.map_or(Op::Remove(key.clone()), |number| Op::Put(key.clone(), number)));
                }
            }
            Op::RemoveRange(span) => self.rows.retain(|key, _| !span.contains(key)),
            Op::Clear => self.rows.clear(),
            Op::Snapshot => self.snapshots.push(self.rows.clone()),
            Op::Save => self.saved = Some(self.rows.clone()),
            Op::Restore => self.saved.iter().for_each(|saved| self.rows.clone_from(saved)),
            Op::Flush => {}
            Op::Compact | Op::Reopen => (self.snapshots, self.saved) = Default::default(),
        }
        Vec::new()
    }
}
