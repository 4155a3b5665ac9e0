use std::collections::BTreeMap;

/// A set of bits, in words that exist only while they hold one.
#[derive(Default)]
pub struct Bitmap {
    words: BTreeMap<u32, u64>,
}

fn locate(bit: u32) -> (u32, u64) {
    (bit / 64, 1 << (bit % 64))
}

impl Bitmap {
    pub fn set(&mut self, bit: u32) -> bool {
        let (at, mask) = locate(bit);
        let word = self.words.entry(at).or_default();
        let fresh = *word & mask == 0;
        *word |= mask;
        fresh
    }

    pub fn clear(&mut self, bit: u32) -> bool {
        let (at, mask) = locate(bit);
        let Some(word) = self.words.get_mut(&at) else { return false };
        let present = *word & mask != 0;
        *word &= !mask;
        if *word == 0 {
            self.words.remove(&at);
        }
        present
    }

    pub fn contains(&self, bit: u32) -> bool {
        let (at, mask) = locate(bit);
        self.words.get(&at).is_some_and(|word| word & mask != 0)
    }

    pub fn count(&self) -> u64 {
        self.words.values().map(|word| u64::from(word.count_ones())).sum()
    }
}
