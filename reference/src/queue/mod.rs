//! A sync queue: changes wait here until they have been pushed to a server.

mod model;
mod naive;

pub use model::ModelQueue;
pub use naive::NaiveQueue;

use crate::Result;
use serde::{Deserialize, Serialize};

/// Names an entry within its lane. Ids start at 1, rise, and are never reused.
pub type Id = i64;

/// A key with a text of more bytes is refused.
pub const LONGEST_TEXT: usize = 1_000_000_000;

/// One of the two queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lane {
    /// Changed fields of pages.
    Metadata,
    /// Deleted pages.
    Deletions,
}

/// What an entry is about. Any text is allowed, and several entries may share a key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key {
    /// A page and one of its fields.
    Field(String, String),
    /// A deleted page.
    Page(String),
}

impl Key {
    /// The lane that holds entries with this key.
    pub fn lane(&self) -> Lane {
        match self {
            Key::Field(..) => Lane::Metadata,
            Key::Page(_) => Lane::Deletions,
        }
    }
}

/// A pending change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its id within its lane.
    pub id: Id,
    /// What it is about.
    pub key: Key,
}

/// The calls of the queue. Each is atomic, and one that fails changes nothing.
pub trait SyncQueue {
    /// Adds a pending entry for each key, and returns their ids.
    fn enqueue(&mut self, keys: &[Key]) -> Result<Vec<Id>>;

    /// The oldest pending entries, at most `limit`. They stay pending until they are marked.
    fn dequeue(&mut self, lane: Lane, limit: usize) -> Result<Vec<Entry>>;

    /// Finishes those of `ids` that are pending, and says how many there were.
    fn mark_ids(&mut self, lane: Lane, ids: &[Id]) -> Result<usize>;

    /// The ids of the pending entries with this key, oldest first.
    fn find(&mut self, key: &Key) -> Result<Vec<Id>>;

    /// Finishes the pending entries with this key, and says how many there were.
    fn mark(&mut self, key: &Key) -> Result<usize>;

    /// Removes the finished entries, and says how many there were.
    fn purge(&mut self, lane: Lane) -> Result<usize>;
}
