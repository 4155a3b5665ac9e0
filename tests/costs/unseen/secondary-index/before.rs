use std::collections::{BTreeMap, BTreeSet};

/// Orders by id, with an index by customer.
#[derive(Default)]
pub struct Orders {
    rows: BTreeMap<u32, u32>,
    by_customer: BTreeMap<u32, BTreeSet<u32>>,
}

impl Orders {
    pub fn put(&mut self, id: u32, customer: u32) {
        if let Some(old) = self.rows.insert(id, customer) {
            self.unlink(id, old);
        }
        self.by_customer.entry(customer).or_default().insert(id);
    }

    pub fn remove(&mut self, id: u32) -> Option<u32> {
        let customer = self.rows.remove(&id)?;
        self.unlink(id, customer);
        Some(customer)
    }

    pub fn customer_of(&self, id: u32) -> Option<u32> {
        self.rows.get(&id).copied()
    }

    /// A customer's first ten orders.
    pub fn first_orders(&self, customer: u32) -> Vec<u32> {
        self.by_customer.get(&customer).into_iter().flatten().take(10).copied().collect()
    }

    fn unlink(&mut self, id: u32, customer: u32) {
        if let Some(ids) = self.by_customer.get_mut(&customer) {
            ids.remove(&id);
        }
    }
}
