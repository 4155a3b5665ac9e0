use std::collections::BTreeMap;

const MEMTABLE_ROWS: usize = 256;

// Sorted by key. `None` marks a delete.
type Run = Vec<(u64, Option<u32>)>;

#[derive(Default)]
pub struct Lsm {
    memtable: BTreeMap<u64, Option<u32>>,
    runs: Vec<Run>,
}

fn merge(older: Run, newer: Run) -> Run {
    let mut rows = Vec::with_capacity(older.len() + newer.len());
    let mut older = older.into_iter().peekable();
    for row in newer {
        while let Some(old) = older.next_if(|old| old.0 <= row.0) {
            if old.0 < row.0 {
                rows.push(old);
            }
        }
        rows.push(row);
    }
    rows.extend(older);
    rows
}

impl Lsm {
    pub fn put(&mut self, key: u64, value: u32) {
        self.write(key, Some(value));
    }

    pub fn delete(&mut self, key: u64) {
        self.write(key, None);
    }

    pub fn get(&self, key: u64) -> Option<u32> {
        if let Some(&value) = self.memtable.get(&key) {
            return value;
        }
        self.runs.iter().rev().find_map(|run| run.binary_search_by_key(&key, |row| row.0).ok().map(|at| run[at].1))?
    }

    fn write(&mut self, key: u64, value: Option<u32>) {
        self.memtable.insert(key, value);
        if self.memtable.len() < MEMTABLE_ROWS {
            return;
        }
        let mut run: Run = std::mem::take(&mut self.memtable).into_iter().collect();
        while let Some(older) = self.runs.pop_if(|older| older.len() <= run.len()) {
            run = merge(older, run);
        }
        self.runs.push(run);
    }
}
