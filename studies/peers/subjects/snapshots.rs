//! The snapshot-store challenge of nesevis/shrinking-challenge, written from its description.

use super::{Answer, Subject, bug, ops};
use std::collections::BTreeMap;

// A snapshot is named by its place among the live ones, oldest first, wrapping round.
ops!(Op { Put(key <= 9, value <= 9), Get(key <= 9), Snapshot, Read(key <= 9, snapshot <= 9), Release(snapshot <= 9), Compact });

#[derive(Default)]
pub struct Versioned {
    /// For each key, its versions and values, oldest first.
    keys: BTreeMap<u32, Vec<(u32, u32)>>,
    version: u32,
    live: Vec<u32>,
}

fn among<T>(live: &[T], snapshot: u32) -> Option<usize> {
    (snapshot as usize).checked_rem(live.len())
}

impl Subject for Versioned {
    type Op = Op;
    type Model = (BTreeMap<u32, u32>, Vec<BTreeMap<u32, u32>>);

    fn model((now, live): &mut Self::Model, op: &Op) -> Answer {
        match *op {
            Op::Put(key, value) => _ = now.insert(key, value),
            Op::Get(key) => return Vec::from_iter(now.get(&key).copied()),
            Op::Snapshot => live.push(now.clone()),
            Op::Read(key, snapshot) => {
                return Vec::from_iter(among(live, snapshot).and_then(|index| live[index].get(&key).copied()));
            }
            Op::Release(snapshot) => _ = among(live, snapshot).map(|index| live.remove(index)),
            Op::Compact => {}
        }
        Vec::new()
    }

    fn apply(&mut self, op: &Op) -> Answer {
        let read = |key, at: u32| Some(self.keys.get(&key)?.iter().rfind(|(version, _)| *version <= at)?.1);
        match *op {
            Op::Get(key) => return Vec::from_iter(read(key, self.version)),
            Op::Read(key, snapshot) => {
                return Vec::from_iter(among(&self.live, snapshot).and_then(|index| read(key, self.live[index])));
            }
            Op::Put(key, value) => {
                self.version += 1;
                self.keys.entry(key).or_default().push((self.version, value));
            }
            Op::Snapshot => self.live.push(self.version),
            Op::Release(snapshot) => _ = among(&self.live, snapshot).map(|index| self.live.remove(index)),
            Op::Compact => {
                let horizon =
                    *if bug("snapshots") { self.live.last() } else { self.live.first() }.unwrap_or(&self.version);
                for versions in self.keys.values_mut() {
                    versions.drain(..versions.iter().rposition(|(version, _)| *version <= horizon).unwrap_or(0));
                }
            }
        }
        Vec::new()
    }
}
