use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

// A slot is a key and a total, 8 bytes each.
const SLOT: usize = 16;

pub struct Counters {
    file: File,
    offsets: BTreeMap<u64, u64>,
}

fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(bytes[..8].try_into().unwrap())
}

impl Counters {
    pub fn open(dir: &Path) -> Self {
        let path = dir.join("counters");
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path).expect("open");
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).expect("load");
        let offsets = bytes.chunks_exact(SLOT).map(word).zip((0..).step_by(SLOT)).collect();
        Self { file, offsets }
    }

    pub fn add(&mut self, key: u64, amount: u16) -> u64 {
        let total = self.total(key).unwrap_or(0).saturating_add(amount.into());
        let end = (self.offsets.len() * SLOT) as u64;
        let at = *self.offsets.entry(key).or_insert(end);
        let slot = [key.to_le_bytes(), total.to_le_bytes()];
        self.file.seek(SeekFrom::Start(at)).expect("seek");
        self.file.write_all(slot.as_flattened()).expect("write");
        total
    }

    pub fn total(&mut self, key: u64) -> Option<u64> {
        let at = *self.offsets.get(&key)?;
        let mut total = [0; 8];
        self.file.seek(SeekFrom::Start(at + 8)).expect("seek");
        self.file.read_exact(&mut total).expect("read");
        Some(word(&total))
    }
}
