use std::collections::{BTreeMap, BTreeSet};

/// Jobs by priority. The lowest priority runs first, then the lowest id.
#[derive(Default)]
pub struct Queue {
    priorities: BTreeMap<u32, u16>,
    order: BTreeSet<u64>,
}

// The id is the low half.
fn rank(priority: u16, id: u32) -> u64 {
    (u64::from(priority) << 32) | u64::from(id)
}

impl Queue {
    pub fn schedule(&mut self, id: u32, priority: u16) {
        if let Some(old) = self.priorities.insert(id, priority) {
            if old == priority {
                return;
            }
            self.order.remove(&rank(old, id));
        }
        self.order.insert(rank(priority, id));
    }

    pub fn cancel(&mut self, id: u32) -> bool {
        self.priorities.remove(&id).is_some_and(|priority| self.order.remove(&rank(priority, id)))
    }

    pub fn peek(&self) -> Option<u32> {
        self.order.first().map(|&rank| rank as u32)
    }

    pub fn pop(&mut self) -> Option<u32> {
        let id = self.order.pop_first()? as u32;
        self.priorities.remove(&id);
        Some(id)
    }
}
