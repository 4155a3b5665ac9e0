use std::collections::BTreeMap;

/// Prices by name. Lookups ignore case, and the first spelling is kept.
#[derive(Default)]
pub struct Catalogue {
    items: BTreeMap<String, (String, u32)>,
}

impl Catalogue {
    pub fn set(&mut self, name: String, price: u32) {
        self.items.entry(name.to_lowercase()).or_insert((name, price)).1 = price;
    }

    pub fn find(&self, name: String) -> Option<(String, u32)> {
        self.items.get(&name.to_lowercase()).cloned()
    }

    pub fn remove(&mut self, name: String) -> bool {
        self.items.remove(&name.to_lowercase()).is_some()
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }
}
