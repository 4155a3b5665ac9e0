//! A log-structured map: a memtable over flushed runs, with tombstones.

use super::{Answer, Subject, bug, ops, seek, visit};
use std::collections::BTreeMap;

ops!(Op { Put(key <= 31, value <= 9), Delete(key <= 31), Get(key <= 31), Range(from <= 31, to <= 31), Flush, Compact, Clear });

type Run = BTreeMap<u32, Option<u32>>;
const MEMTABLE: usize = 16;

#[derive(Default)]
pub struct Lsm {
    memtable: Run,
    /// Oldest first.
    runs: Vec<Run>,
}

impl Lsm {
    fn write(&mut self, key: u32, value: Option<u32>) {
        self.memtable.insert(key, value);
        if self.memtable.len() == MEMTABLE {
            if bug("spill-loses-entry") {
                self.memtable.pop_first();
            }
            let spilled = std::mem::take(&mut self.memtable);
            match self.runs.last_mut() {
                Some(newest) => newest.extend(spilled),
                None => self.runs.push(spilled),
            }
        }
    }
}

impl Subject for Lsm {
    type Op = Op;
    type Model = BTreeMap<u32, u32>;

    fn model(map: &mut Self::Model, op: &Op) -> Answer {
        match *op {
            Op::Put(key, value) => _ = map.insert(key, value),
            Op::Delete(key) => _ = map.remove(&key),
            Op::Get(key) => return Vec::from_iter(map.get(&key).copied()),
            Op::Range(from, to) => {
                return map.range(from..to.max(from)).flat_map(|(key, value)| [*key, *value]).collect();
            }
            Op::Clear => map.clear(),
            Op::Flush | Op::Compact => {}
        }
        Vec::new()
    }

    fn apply(&mut self, op: &Op) -> Answer {
        seek(self.size());
        match *op {
            Op::Put(key, value) => self.write(key, Some(value)),
            Op::Delete(key) => {
                if bug("delete-hides-next") && self.memtable.contains_key(&(key + 1)) {
                    self.memtable.insert(key + 1, None);
                }
                if bug("delete-scans-past-500") && self.size() > 500 {
                    visit(self.size());
                }
                self.write(key, None);
            }
            Op::Get(key) => {
                let found = self.runs.iter().chain([&self.memtable]).rev().find_map(|run| run.get(&key));
                if bug("miss-scans") && found.is_none() {
                    visit(self.size());
                }
                return Vec::from_iter(found.copied().flatten());
            }
            Op::Range(from, to) => {
                let flushed = self
                    .runs
                    .iter()
                    .flat_map(|run| run.range(from..(to + u32::from(bug("range-includes-end"))).max(from)));
                let merged: Run =
                    flushed.chain(self.memtable.range(from..to.max(from))).map(|(key, value)| (*key, *value)).collect();
                if bug("range-walks-on") {
                    visit(self.runs.iter().chain([&self.memtable]).map(|run| run.range(from..).count()).sum());
                }
                return merged.into_iter().filter_map(|(key, value)| Some([key, value?])).flatten().collect();
            }
            Op::Flush if self.memtable.is_empty() => {}
            Op::Flush => {
                if bug("flush-drops-tombstone") {
                    self.memtable.retain(|_, value| value.is_some());
                }
                self.runs.push(std::mem::take(&mut self.memtable));
            }
            Op::Compact => {
                visit(self.size());
                if bug("compaction-keeps-oldest") && self.runs.len() >= 3 {
                    self.runs.swap(0, 1);
                }
                let merged: Run = self.runs.drain(..).flatten().collect();
                self.runs.extend((!merged.is_empty()).then_some(merged));
            }
            Op::Clear => *self = Lsm::default(),
        }
        Vec::new()
    }

    fn size(&self) -> usize {
        self.memtable.len() + self.runs.iter().map(Run::len).sum::<usize>()
    }

    fn bystander(index: u32) -> Option<Op> {
        Some(Op::Put(1000 + index, 0))
    }

    fn may_scan(op: &Op) -> bool {
        *op == Op::Compact
    }
}
