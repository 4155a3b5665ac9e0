//! The queue as two lists in memory.

use super::{Entry, Id, Key, LONGEST_TEXT, Lane, SyncQueue};
use crate::{Error, Result};
use std::collections::BTreeSet;

/// The reference queue. It has no file and no SQL, so it can share no mistake with a queue that has.
#[derive(Default)]
pub struct ModelQueue {
    metadata: List,
    deletions: List,
}

#[derive(Default)]
struct List {
    pending: Vec<Entry>,
    finished: usize,
    last_id: Id,
}

impl ModelQueue {
    /// The last id handed out in `lane`; 0 if there is none.
    pub fn last_id(&self, lane: Lane) -> Id {
        match lane {
            Lane::Metadata => self.metadata.last_id,
            Lane::Deletions => self.deletions.last_id,
        }
    }

    fn list(&mut self, lane: Lane) -> &mut List {
        match lane {
            Lane::Metadata => &mut self.metadata,
            Lane::Deletions => &mut self.deletions,
        }
    }
}

impl List {
    fn add(&mut self, key: &Key) -> Id {
        self.last_id += 1;
        self.pending.push(Entry { id: self.last_id, key: key.clone() });
        self.last_id
    }

    fn finish(&mut self, wanted: impl Fn(&Entry) -> bool) -> usize {
        let count = self.pending.extract_if(.., |entry| wanted(entry)).count();
        self.finished += count;
        count
    }
}

impl SyncQueue for ModelQueue {
    fn enqueue(&mut self, keys: &[Key]) -> Result<Vec<Id>> {
        let is_too_long = |key: &Key| match key {
            Key::Field(page, field) => page.len().max(field.len()) > LONGEST_TEXT,
            Key::Page(page) => page.len() > LONGEST_TEXT,
        };
        if keys.iter().any(is_too_long) {
            return Err(Error::new("the model", "a key is too long"));
        }
        Ok(keys.iter().map(|key| self.list(key.lane()).add(key)).collect())
    }

    fn dequeue(&mut self, lane: Lane, limit: usize) -> Result<Vec<Entry>> {
        Ok(self.list(lane).pending.iter().take(limit).cloned().collect())
    }

    fn mark_ids(&mut self, lane: Lane, ids: &[Id]) -> Result<usize> {
        let ids = BTreeSet::from_iter(ids);
        Ok(self.list(lane).finish(|entry| ids.contains(&entry.id)))
    }

    fn find(&mut self, key: &Key) -> Result<Vec<Id>> {
        Ok(self.list(key.lane()).pending.iter().filter(|entry| entry.key == *key).map(|entry| entry.id).collect())
    }

    fn mark(&mut self, key: &Key) -> Result<usize> {
        Ok(self.list(key.lane()).finish(|entry| entry.key == *key))
    }

    fn purge(&mut self, lane: Lane) -> Result<usize> {
        Ok(std::mem::take(&mut self.list(lane).finished))
    }
}
