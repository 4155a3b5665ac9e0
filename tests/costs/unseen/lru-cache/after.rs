use std::collections::{HashMap, VecDeque};

/// Drops the least recently used entry when full.
pub struct Cache {
    capacity: usize,
    entries: HashMap<u64, u32>,
    order: VecDeque<u64>,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: HashMap::new(), order: VecDeque::new() }
    }

    /// Returns the evicted key, if any.
    pub fn put(&mut self, key: u64, value: u32) -> Option<u64> {
        if self.entries.insert(key, value).is_some() {
            self.touch(key);
        } else {
            self.order.push_back(key);
        }
        if self.entries.len() > self.capacity { self.evict() } else { None }
    }

    pub fn get(&mut self, key: u64) -> Option<u32> {
        let value = *self.entries.get(&key)?;
        self.touch(key);
        Some(value)
    }

    fn touch(&mut self, key: u64) {
        // Hot keys are near the back.
        if let Some(at) = self.order.iter().rposition(|&other| other == key) {
            self.order.remove(at);
        }
        self.order.push_back(key);
    }

    pub fn contains(&self, key: u64) -> bool {
        self.entries.contains_key(&key)
    }

    pub fn evict(&mut self) -> Option<u64> {
        let key = self.order.pop_front()?;
        self.entries.remove(&key);
        Some(key)
    }
}
