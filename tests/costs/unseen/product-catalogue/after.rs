use std::cmp::Ordering;
use std::collections::BTreeMap;

/// A name that compares without case.
struct Name(String);

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.to_lowercase().cmp(&other.0.to_lowercase())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Name {}

/// Prices by name. Lookups ignore case, and the first spelling is kept.
#[derive(Default)]
pub struct Catalogue {
    items: BTreeMap<Name, u32>,
}

impl Catalogue {
    pub fn set(&mut self, name: String, price: u32) {
        self.items.insert(Name(name), price);
    }

    pub fn find(&self, name: String) -> Option<(String, u32)> {
        self.items.get_key_value(&Name(name)).map(|(name, &price)| (name.0.clone(), price))
    }

    pub fn remove(&mut self, name: String) -> bool {
        self.items.remove(&Name(name)).is_some()
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }
}
