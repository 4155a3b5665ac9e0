//! The store, and the designs that the changes start from.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};

pub type Row = (u32, u16);

/// A key, a value, and whether the key is there.
const ENTRY: usize = 7;

/// A design keeps only some of these up to date.
pub struct Store {
    design: Design,
    pub(crate) tree: BTreeMap<u32, u16>,
    pub(crate) hash: HashMap<u32, u16>,
    pub(crate) list: Vec<Row>,
    pub(crate) is_indexed: bool,
    pub(crate) calls: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) path: PathBuf,
    file: Option<File>,
}

#[derive(Clone, Copy)]
pub struct Design {
    pub put: fn(&mut Store, u32, u16),
    pub get: fn(&mut Store, u32) -> Option<u16>,
    pub remove: fn(&mut Store, u32),
    pub page: fn(&mut Store, u32) -> Vec<u32>,
    pub total: fn(&mut Store) -> u64,
}

pub const TREE: Design = Design {
    put: |it, key, value| _ = it.tree.insert(key, value),
    get: |it, key| it.tree.get(&key).copied(),
    remove: |it, key| _ = it.tree.remove(&key),
    page: |it, from| it.tree.range(from..).take(10).map(|(key, _)| *key).collect(),
    total: |it| it.tree.len() as u64,
};

pub const HASH: Design = Design {
    put: |it, key, value| _ = it.hash.insert(key, value),
    get: |it, key| it.hash.get(&key).copied(),
    remove: |it, key| _ = it.hash.remove(&key),
    page: |_, _| Vec::new(),
    total: |it| it.hash.len() as u64,
};

pub const SORTED: Design = Design {
    put: |it, key, value| match it.place(key) {
        Ok(at) => it.list[at].1 = value,
        Err(at) => it.list.insert(at, (key, value)),
    },
    get: |it, key| it.place(key).ok().map(|at| it.list[at].1),
    remove: |it, key| _ = it.place(key).map(|at| it.list.remove(at)),
    page: |_, _| Vec::new(),
    total: |it| it.list.len() as u64,
};

/// A tree, with each write added to a file.
pub const LOGGED: Design = Design {
    put: |it, key, value| {
        it.log(&entry(key, Some(value)));
        it.tree.insert(key, value);
    },
    remove: |it, key| {
        it.log(&entry(key, None));
        it.tree.remove(&key);
    },
    ..TREE
};

pub fn entry(key: u32, value: Option<u16>) -> [u8; ENTRY] {
    let ([a, b, c, d], [e, f]) = (key.to_le_bytes(), value.unwrap_or(0).to_le_bytes());
    [a, b, c, d, e, f, value.is_some().into()]
}

impl Store {
    pub fn open(design: Design, folder: &Path) -> Store {
        let path = folder.join("log");
        let mut tree = BTreeMap::new();
        for entry in std::fs::read(&path).unwrap_or_default().as_chunks::<ENTRY>().0 {
            let [a, b, c, d, e, f, is_there] = *entry;
            let key = u32::from_le_bytes([a, b, c, d]);
            _ = if is_there == 1 { tree.insert(key, u16::from_le_bytes([e, f])) } else { tree.remove(&key) };
        }
        Store::with(design, path, tree)
    }

    pub fn with(design: Design, path: PathBuf, tree: BTreeMap<u32, u16>) -> Store {
        let list = Vec::from_iter(tree.clone());
        let hash = list.iter().copied().collect();
        Store { design, tree, hash, list, is_indexed: true, calls: 0, bytes: vec![7; 1 << 14], path, file: None }
    }

    pub fn put(&mut self, key: u32, value: u16) {
        (self.design.put)(self, key, value);
    }

    pub fn get(&mut self, key: u32) -> Option<u16> {
        (self.design.get)(self, key)
    }

    pub fn remove(&mut self, key: u32) {
        (self.design.remove)(self, key);
    }

    pub fn page(&mut self, from: u32) -> Vec<u32> {
        (self.design.page)(self, from)
    }

    pub fn total(&mut self) -> u64 {
        (self.design.total)(self)
    }

    pub(crate) fn place(&self, key: u32) -> Result<usize, usize> {
        self.list.binary_search_by_key(&key, |row| row.0)
    }

    pub(crate) fn file(&mut self) -> &File {
        self.file.get_or_insert_with(|| File::options().read(true).append(true).create(true).open(&self.path).unwrap())
    }

    pub(crate) fn log(&mut self, bytes: &[u8]) {
        self.file().write_all(bytes).unwrap();
    }

    /// A CRC of so many bytes, a bit at a time.
    pub(crate) fn checksum(&self, length: usize) {
        let mut crc = u32::MAX;
        for byte in &black_box(&self.bytes)[..length] {
            crc ^= u32::from(*byte);
            for _ in 0..8 {
                crc = if crc & 1 == 1 { crc >> 1 ^ 0xedb8_8320 } else { crc >> 1 };
            }
        }
        black_box(!crc);
    }

    /// Looks at so many rows of the tree.
    pub(crate) fn walk(&self, rows: usize) {
        black_box(self.tree.values().take(rows).fold(0_u16, |sum, value| sum.wrapping_add(*value)));
    }
}
