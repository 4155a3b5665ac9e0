//! Whole groups in memory, within a budget of bytes.

use super::engine::GroupId;
use fnv::{FnvBuildHasher, FnvHashSet};
use lru::LruCache;
use std::collections::BTreeMap;

/// What a row and a group take beside their bytes: tree nodes and the allocator's own.
const ROW_OVERHEAD: usize = 80;
const GROUP_OVERHEAD: usize = 128;

#[derive(Default)]
pub(super) struct Group {
    pub rows: BTreeMap<Box<[u8]>, Box<[u8]>>,
    pub bytes: usize,
}

pub(super) fn weight(key: &[u8], value: &[u8]) -> usize {
    key.len() + value.len() + ROW_OVERHEAD
}

pub(super) struct Cache {
    groups: LruCache<GroupId, Group, FnvBuildHasher>,
    /// Groups that would push out too much else. They are read from the engine, a range at a time.
    too_large: FnvHashSet<GroupId>,
    bytes: usize,
    budget: usize,
}

impl Cache {
    pub fn new(budget: usize) -> Cache {
        Cache { groups: LruCache::unbounded_with_hasher(<_>::default()), too_large: <_>::default(), bytes: 0, budget }
    }

    pub fn clear(&mut self) {
        *self = Cache::new(self.budget);
    }

    pub fn fits(&self, bytes: usize) -> bool {
        bytes + GROUP_OVERHEAD <= self.budget / 4
    }

    pub fn should_load(&self, id: GroupId) -> bool {
        !self.groups.contains(&id) && !self.too_large.contains(&id)
    }

    pub fn get(&mut self, id: GroupId) -> Option<&Group> {
        self.groups.get(&id)
    }

    pub fn insert(&mut self, id: GroupId, group: Group) {
        if !self.fits(group.bytes) {
            self.too_large.insert(id);
            return;
        }
        self.bytes += group.bytes + GROUP_OVERHEAD;
        self.groups.put(id, group);
        while self.bytes > self.budget
            && let Some((_, oldest)) = self.groups.pop_lru()
        {
            self.bytes -= oldest.bytes + GROUP_OVERHEAD;
        }
    }

    /// Follows a write to the engine, if the group is here.
    pub fn write(&mut self, id: GroupId, key: &[u8], value: Option<&[u8]>) {
        let Some(mut group) = self.groups.pop(&id) else { return };
        self.bytes -= group.bytes + GROUP_OVERHEAD;
        let old = match value {
            Some(value) => group.rows.insert(key.into(), value.into()),
            None => group.rows.remove(key),
        };
        group.bytes += value.map_or(0, |value| weight(key, value));
        group.bytes -= old.map_or(0, |old| weight(key, &old));
        self.insert(id, group);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_as_many_groups_as_its_budget_has_room_for() {
        let each = GROUP_OVERHEAD + ROW_OVERHEAD + 3 + 5;
        let mut cache = Cache::new(4 * each);
        for id in 0..9 {
            cache.insert(id, Group::default());
            cache.write(id, b"key", Some(b"old"));
            cache.write(id, b"key", Some(b"value"));
        }
        assert_eq!((0..9).filter(|&id| cache.get(id).is_some()).collect::<Vec<_>>(), [5, 6, 7, 8]);
        assert_eq!(cache.bytes, 4 * each);

        // One byte past a quarter of the budget.
        cache.write(8, b"key", Some(b"values"));
        assert!(cache.get(8).is_none() && !cache.should_load(8) && cache.should_load(0));
    }
}
