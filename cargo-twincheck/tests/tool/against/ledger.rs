//! The code under test. Each change that is judged is an edit of this text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub struct Ledger {
    file: PathBuf,
    amounts: HashMap<u32, u8>,
}

impl Ledger {
    pub fn open(folder: &Path) -> Ledger {
        let file = folder.join("ledger");
        let entry = |entry: &[u8]| (u32::from_le_bytes(entry[..4].try_into().unwrap()), entry[4]);
        let amounts = std::fs::read(&file).unwrap_or_default().chunks(5).map(entry).collect();
        Ledger { file, amounts }
    }

    pub fn put(&mut self, account: u32, amount: u8) {
        self.amounts.insert(account, amount);
    }

    pub fn get(&self, account: u32) -> Option<u8> {
        self.amounts.get(&account).copied()
    }

    pub fn digest(&self, rounds: u8) -> u32 {
        (0..100).map(|round: u32| round % 100 * u32::from(rounds)).max().unwrap()
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        let entries = self.amounts.iter().flat_map(|(account, amount)| account.to_le_bytes().into_iter().chain([*amount]));
        std::fs::write(&self.file, Vec::from_iter(entries)).unwrap();
    }
}
