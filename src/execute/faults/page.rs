//! A page of a file, which its versions share.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

pub(super) const PAGE: usize = 4096;

pub(super) const HASHER: BuildHasherDefault<DefaultHasher> = BuildHasherDefault::new();

pub(super) struct FilePage {
    pub(super) hash: u64,
    pub(super) bytes: [u8; PAGE],
}

pub(super) const ZEROS: &[u8; PAGE] = &[0; PAGE];

impl FilePage {
    /// `None` if it is all zeros.
    pub(super) fn new(bytes: [u8; PAGE]) -> Option<Arc<FilePage>> {
        (bytes != *ZEROS).then(|| FilePage { hash: HASHER.hash_one(bytes), bytes }.into())
    }
}

impl PartialEq for FilePage {
    fn eq(&self, other: &FilePage) -> bool {
        self.hash == other.hash
    }
}

impl Hash for FilePage {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}
