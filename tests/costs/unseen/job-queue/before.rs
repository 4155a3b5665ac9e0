use std::collections::{BTreeMap, BTreeSet};

/// Jobs by priority. The lowest priority runs first, then the lowest id.
#[derive(Default)]
pub struct Queue {
    priorities: BTreeMap<u32, u16>,
    order: BTreeSet<(u16, u32)>,
}

impl Queue {
    pub fn schedule(&mut self, id: u32, priority: u16) {
        if let Some(old) = self.priorities.insert(id, priority) {
            self.order.remove(&(old, id));
        }
        self.order.insert((priority, id));
    }

    pub fn cancel(&mut self, id: u32) -> bool {
        self.priorities.remove(&id).is_some_and(|priority| self.order.remove(&(priority, id)))
    }

    pub fn peek(&self) -> Option<u32> {
        self.order.first().map(|&(_, id)| id)
    }

    pub fn pop(&mut self) -> Option<u32> {
        let (_, id) = self.order.pop_first()?;
        self.priorities.remove(&id);
        Some(id)
    }
}
