//! An lsm-tree against a `BTreeMap`. Both studies of that crate use it.

use ::serde::{Deserialize, Serialize};
use lsm_tree::*;
use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};
use twincheck::{Builder, ops};

type Key = Vec<u8>;
type Rows = Vec<(Key, u8)>;

#[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
pub enum Op {
    Insert(Key, u8),
    Remove(Key),
    Get(Key),
    Range(Bound<Key>, Bound<Key>),
    Prefix(Key),
    Flush,
    Compact,
}

/// Keys must not be empty, nor ranges run backwards.
fn is_valid(op: &Op) -> bool {
    use Bound::*;
    match op {
        Op::Insert(key, _) | Op::Remove(key) | Op::Get(key) | Op::Prefix(key) => !key.is_empty(),
        Op::Range(Included(from) | Excluded(from), Included(to) | Excluded(to)) if from >= to => false,
        Op::Range(from, to) => {
            ![from, to].iter().any(|end| matches!(end, Included(key) | Excluded(key) if key.is_empty()))
        }
        Op::Flush | Op::Compact => true,
    }
}

fn model(rows: &mut BTreeMap<Key, u8>, op: &Op) -> Rows {
    let those = |wanted: &dyn Fn(&Key) -> bool| {
        rows.iter().filter(|row| wanted(row.0)).map(|row| (row.0.clone(), *row.1)).collect()
    };
    match op {
        Op::Get(key) => return those(&|other| other == key),
        Op::Range(from, to) => return those(&|key| (from.as_ref(), to.as_ref()).contains(key)),
        Op::Prefix(prefix) => return those(&|key| key.starts_with(prefix)),
        Op::Insert(key, value) => _ = rows.insert(key.clone(), *value),
        Op::Remove(key) => _ = rows.remove(key),
        Op::Flush | Op::Compact => {}
    }
    Vec::new()
}

fn apply((tree, clock): &mut (Tree, SequenceNumberCounter), op: &Op) -> Rows {
    let row = |row: Result<(UserKey, UserValue)>| row.map(|(key, value)| (key.to_vec(), value[0])).unwrap();
    match op {
        Op::Get(key) => return Vec::from_iter(tree.get(key).unwrap().map(|value| (key.clone(), value[0]))),
        Op::Range(from, to) => return tree.range((from.clone(), to.clone())).map(row).collect(),
        Op::Prefix(prefix) => return tree.prefix(prefix).map(row).collect(),
        Op::Insert(key, value) => _ = tree.insert(key, [*value], clock.next()),
        Op::Remove(key) => _ = tree.remove(key, clock.next()),
        Op::Flush => _ = tree.flush_active_memtable().unwrap(),
        Op::Compact => tree.compact(std::sync::Arc::new(compaction::Levelled::default())).unwrap(),
    }
    Vec::new()
}

pub fn suite(name: &str, is_wanted: fn(&Op) -> bool) -> Builder<Op, (), BTreeMap<Key, u8>, Rows> {
    twincheck::suite(name, ops::arbitrary::<Op>().valid(move |op| is_valid(op) && is_wanted(op)))
        .reference(|_| BTreeMap::new(), model)
        .candidate("lsm-tree", |env| (Config::new(env.dir()).open().unwrap(), Default::default()), apply)
}
