use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

// A record is a key (8 bytes), a kind (1), a length (8), the body and a newline.
const HEAD: usize = 17;

pub struct Log {
    file: File,
    end: usize,
    index: BTreeMap<u64, (usize, usize)>,
}

fn encode(key: u64, kind: u8, body: &[u8]) -> Vec<u8> {
    [&key.to_le_bytes()[..], &[kind], &(body.len() as u64).to_le_bytes(), body, b"\n"].concat()
}

impl Log {
    pub fn open(dir: &Path) -> Self {
        let mut file = File::options().read(true).append(true).create(true).open(dir.join("log")).expect("open");
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).expect("replay");
        let (mut end, mut index) = (0, BTreeMap::new());
        while let Some(head) = bytes.get(end..end + HEAD) {
            let key = u64::from_le_bytes(head[..8].try_into().unwrap());
            let len = u64::from_le_bytes(head[9..].try_into().unwrap()) as usize;
            if len >= bytes.len() - end - HEAD {
                break;
            }
            index.insert(key, (end, len));
            end += HEAD + len + 1;
        }
        file.set_len(end as u64).expect("drop a torn tail");
        Self { file, end, index }
    }

    pub fn append(&mut self, key: u64, kind: u8, body: Vec<u8>) {
        self.file.write_all(&encode(key, kind, &body)).expect("append");
        self.index.insert(key, (self.end, body.len()));
        self.end += HEAD + body.len() + 1;
    }

    /// The kind and body of the newest record with this key.
    pub fn latest(&self, key: u64) -> Option<(u8, Vec<u8>)> {
        let &(at, len) = self.index.get(&key)?;
        let mut record = vec![0; HEAD + len];
        self.file.read_exact_at(&mut record, at as u64).expect("read");
        Some((record[8], record.split_off(HEAD)))
    }
}
