use std::collections::{BTreeMap, HashMap};

/// Drops the least recently used entry when full.
pub struct Cache {
    capacity: usize,
    clock: u64,
    entries: HashMap<u64, (u32, u64)>,
    order: BTreeMap<u64, u64>,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, clock: 0, entries: HashMap::new(), order: BTreeMap::new() }
    }

    /// Returns the evicted key, if any.
    pub fn put(&mut self, key: u64, value: u32) -> Option<u64> {
        self.clock += 1;
        if let Some((_, stamp)) = self.entries.insert(key, (value, self.clock)) {
            self.order.remove(&stamp);
        }
        self.order.insert(self.clock, key);
        if self.entries.len() > self.capacity { self.evict() } else { None }
    }

    pub fn get(&mut self, key: u64) -> Option<u32> {
        let (value, stamp) = self.entries.get_mut(&key)?;
        self.order.remove(stamp);
        self.clock += 1;
        *stamp = self.clock;
        self.order.insert(self.clock, key);
        Some(*value)
    }

    pub fn contains(&self, key: u64) -> bool {
        self.entries.contains_key(&key)
    }

    pub fn evict(&mut self) -> Option<u64> {
        let (_, key) = self.order.pop_first()?;
        self.entries.remove(&key);
        Some(key)
    }
}
