//! The rows of recent reads, within a budget of bytes.
//!
//! It never reads more than was asked for. Keeping rows takes time too, so past a small start it keeps only those of
//! a read that comes again.

use super::read::{Extent, GroupId, Read};
use fnv::{FnvBuildHasher, FnvHashMap};
use lru::LruCache;
use std::hash::BuildHasher;

/// What an entry takes beside its bytes: itself, its slot and the allocator's own.
const ENTRY_OVERHEAD: usize = 192;
/// Any read is kept until the cache has so many bytes, or a 64th of its budget.
const START: usize = 1 << 20;
const LENGTH: usize = size_of::<usize>();

/// Keys and values, each after its length.
#[derive(Default)]
pub(super) struct Rows(Vec<u8>);

impl Rows {
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let mut rest = &self.0[..];
        let mut next = move || {
            let (length, bytes) = rest.split_first_chunk()?;
            rest = bytes;
            rest.split_off(..usize::from_ne_bytes(*length))
        };
        std::iter::from_fn(move || next().zip(next()))
    }
}

struct Entry {
    group: GroupId,
    key: Box<[u8]>,
    extent: Extent,
    /// A range is right only until its group's next write.
    writes: u64,
    rows: Rows,
}

impl Entry {
    fn bytes(&self) -> usize {
        ENTRY_OVERHEAD + self.key.len() + self.rows.0.len()
    }
}

pub(super) struct Cache {
    /// By the hash of their reads.
    entries: LruCache<u64, Entry, FnvBuildHasher>,
    writes: FnvHashMap<GroupId, u64>,
    /// A bit for each hash that was missed lately, and how many are set.
    missed: Vec<u8>,
    misses: usize,
    bytes: usize,
    budget: usize,
}

pub(super) enum Lookup<'a> {
    Found(&'a Rows),
    WorthKeeping,
    Missed,
}

fn hash(read: Read<'_>) -> u64 {
    let hash = FnvBuildHasher::default().hash_one(read);
    hash ^ (hash >> 32)
}

impl Cache {
    pub fn new(budget: usize) -> Cache {
        let (entries, missed) =
            (LruCache::unbounded_with_hasher(<_>::default()), vec![0; (budget / 256).clamp(8, 1 << 18)]);
        Cache { entries, writes: <_>::default(), missed, misses: 0, bytes: 0, budget }
    }

    pub fn clear(&mut self) {
        *self = Cache::new(self.budget);
    }

    pub fn look_up(&mut self, read: Read<'_>) -> Lookup<'_> {
        if !self.fits(0) {
            return Lookup::Missed;
        }
        let hash = hash(read);
        let is_right = |entry: &Entry| {
            Read { group: entry.group, key: &entry.key, extent: entry.extent } == read && entry.writes == self.age(read)
        };
        if self.entries.peek(&hash).is_some_and(is_right) {
            return self.entries.get(&hash).map_or(Lookup::Missed, |entry| Lookup::Found(&entry.rows));
        }
        if self.was_missed(hash) || self.bytes < START.min(self.budget / 64) {
            Lookup::WorthKeeping
        } else {
            Lookup::Missed
        }
    }

    /// `rows` and one more, unless they would push out too much else.
    pub fn gather(&self, mut rows: Rows, key: &[u8], value: &[u8]) -> Option<Rows> {
        let more = 2 * LENGTH + key.len() + value.len();
        self.fits(rows.0.len() + more).then(|| {
            rows.0.reserve(more);
            for bytes in [&key.len().to_ne_bytes(), key, &value.len().to_ne_bytes(), value] {
                rows.0.extend_from_slice(bytes);
            }
            rows
        })
    }

    pub fn keep(&mut self, read: Read<'_>, mut rows: Rows) {
        rows.0.shrink_to_fit();
        let entry =
            Entry { group: read.group, key: read.key.into(), extent: read.extent, writes: self.age(read), rows };
        self.bytes += entry.bytes();
        self.bytes -= self.entries.put(hash(read), entry).map_or(0, |old| old.bytes());
        while self.bytes > self.budget
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.bytes();
        }
    }

    /// Forgets all that a write of this row could change.
    pub fn forget(&mut self, group: GroupId, key: &[u8]) {
        if !self.entries.is_empty() {
            *self.writes.entry(group).or_default() += 1;
            self.bytes -=
                self.entries.pop(&hash(Read { group, key, extent: Extent::Row })).map_or(0, |old| old.bytes());
        }
    }

    fn fits(&self, bytes: usize) -> bool {
        ENTRY_OVERHEAD + bytes <= self.budget / 4
    }

    fn age(&self, read: Read<'_>) -> u64 {
        if read.extent == Extent::Row { 0 } else { self.writes.get(&read.group).copied().unwrap_or(0) }
    }

    fn was_missed(&mut self, hash: u64) -> bool {
        // A read that comes again only after more than the cache holds would be pushed out before its next use.
        if self.misses > self.entries.len().max(self.missed.len() / 64) && self.bytes > self.budget / 2 {
            self.missed.fill(0);
            self.misses = 0;
        }
        let (byte, bit) = ((hash >> 3) as usize % self.missed.len(), 1 << (hash & 7));
        let was_missed = self.missed[byte] & bit != 0;
        self.missed[byte] |= bit;
        self.misses += usize::from(!was_missed);
        was_missed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(key: &[u8]) -> Read<'_> {
        Read { group: 0, key, extent: Extent::Row }
    }

    #[test]
    fn it_holds_as_many_reads_as_its_budget_has_room_for() {
        let each = ENTRY_OVERHEAD + 1 + 2 * LENGTH + 1 + 5;
        let mut cache = Cache::new(4 * each);
        for key in (0..9).flat_map(|key| [[key]; 2]) {
            cache.keep(row(&key), cache.gather(Rows::default(), &key, b"value").unwrap());
        }
        let kept = (0..9).filter(|&key| matches!(cache.look_up(row(&[key])), Lookup::Found(_)));
        assert_eq!(Vec::from_iter(kept), [5, 6, 7, 8]);
        assert_eq!(cache.bytes, 4 * each);
        assert!(cache.gather(Rows::default(), b"k", b"values!").is_none(), "past a quarter of the budget");
    }

    #[test]
    fn it_keeps_few_reads_that_come_only_once() {
        let (mut cache, mut kept) = (Cache::new(1 << 20), 0);
        for key in (0..100_000u32).map(u32::to_be_bytes) {
            if matches!(cache.look_up(row(&key)), Lookup::WorthKeeping) {
                cache.keep(row(&key), Rows::default());
                kept += 1;
            }
        }
        // At most a sixth of the bits are ever set: one for each entry that fits.
        assert!((100..100_000 / 6).contains(&kept), "{kept}");
    }
}
