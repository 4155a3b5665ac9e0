//! Counts comparisons and hashes, by wrapping the key.

use super::Probe;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static COMPARISONS: AtomicU64 = AtomicU64::new(0);
static HASHES: AtomicU64 = AtomicU64::new(0);

/// A key that counts how often it is compared and hashed, for [`keys`]. Use it as the key type of a
/// generic collection.
#[derive(Clone, Copy, Debug, Default)]
pub struct CountedKey<K>(pub K);

impl<K: PartialEq> PartialEq for CountedKey<K> {
    fn eq(&self, other: &Self) -> bool {
        COMPARISONS.fetch_add(1, Relaxed);
        self.0 == other.0
    }
}

impl<K: Eq> Eq for CountedKey<K> {}

impl<K: PartialOrd> PartialOrd for CountedKey<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        COMPARISONS.fetch_add(1, Relaxed);
        self.0.partial_cmp(&other.0)
    }
}

impl<K: Ord> Ord for CountedKey<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        COMPARISONS.fetch_add(1, Relaxed);
        self.0.cmp(&other.0)
    }
}

impl<K: Hash> Hash for CountedKey<K> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        HASHES.fetch_add(1, Relaxed);
        self.0.hash(hasher);
    }
}

/// Counts `keys.comparisons` and `keys.hashes` of every [`CountedKey`].
pub fn keys() -> impl Probe {
    Keys
}

struct Keys;

impl Probe for Keys {
    fn name(&self) -> &str {
        "keys"
    }

    fn counters(&self) -> Vec<String> {
        ["keys.comparisons", "keys.hashes"].map(String::from).into()
    }

    fn read(&mut self, totals: &mut [u64]) {
        totals.copy_from_slice(&[COMPARISONS.load(Relaxed), HASHES.load(Relaxed)]);
    }
}
