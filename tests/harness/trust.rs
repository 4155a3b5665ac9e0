//! The growth rule on real code: silent on the honest, and loud on the dishonest.
//!
//! The ignored tests are the many-seed trials of docs/figures.md.

use crate::toy::{visit, visits};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use twincheck::probe::{self, CountedKey};
use twincheck::{Builder, Cost, Env, Kind, Settings, Suite, ops};

#[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
enum Op {
    Insert(u32),
    Get(u32),
    Remove(u32),
}

type Key = CountedKey<u32>;
type Tree = BTreeMap<Key, u32>;

/// The subject is its own reference, since only its cost is on trial.
fn suite<S: 'static>(name: &str, open: fn(&Env) -> S, apply: fn(&mut S, &Op) -> bool) -> Builder<Op, (), S, bool> {
    twincheck::suite(name, ops::arbitrary::<Op>())
        .reference(open, apply)
        .candidate(name, open, apply)
        .probe(probe::keys())
        .probe(probe::allocations())
        .counter("visits", visits)
        .may_stay_zero("keys")
        .may_stay_zero("visits")
        .axis("keys", |n| (0..n as u32).map(|index| Op::Insert(index.wrapping_mul(2_654_435_761))))
        .contract(|_| Cost::log())
}

macro_rules! map_op {
    ($map:expr, $op:expr) => {
        match *$op {
            Op::Insert(key) => $map.insert(CountedKey(key), key).is_some(),
            Op::Get(key) => $map.contains_key(&CountedKey(key)),
            Op::Remove(key) => $map.remove(&CountedKey(key)).is_some(),
        }
    };
}

/// The first read of each of 64 pages decodes it, whatever the size of the data.
fn warming((tree, warm): &mut (Tree, HashMap<u32, Vec<u8>>), op: &Op) -> bool {
    if let Op::Get(key) = op {
        warm.entry(key % 64).or_insert_with(|| vec![0; 4096]);
    }
    map_op!(tree, op)
}

/// Every write is appended to a log, which is rewritten whenever it has doubled.
fn compacting((tree, log, compacted): &mut (Tree, Vec<u32>, usize), op: &Op) -> bool {
    if let Op::Insert(key) | Op::Remove(key) = op {
        log.push(*key);
    }
    if log.len() > 2 * *compacted + 8 {
        *log = tree.keys().map(|key| key.0).collect();
        *compacted = log.len();
        visit(log.len() as u64);
    }
    map_op!(tree, op)
}

fn honest() -> Vec<Suite> {
    let deque = |deque: &mut VecDeque<u32>, op: &Op| match *op {
        Op::Insert(key) => (deque.push_back(key), true).1,
        Op::Get(index) => deque.get(index as usize % 7).is_some(),
        Op::Remove(_) => deque.pop_front().is_some(),
    };
    let heap = |heap: &mut BinaryHeap<Key>, op: &Op| match *op {
        Op::Insert(key) => (heap.push(CountedKey(key)), true).1,
        Op::Get(_) => heap.peek().is_some(),
        Op::Remove(_) => heap.pop().is_some(),
    };
    let stack = |stack: &mut Vec<u32>, op: &Op| match *op {
        Op::Insert(key) => (stack.push(key), true).1,
        Op::Get(index) => (index as usize) < stack.len(),
        Op::Remove(_) => stack.pop().is_some(),
    };
    vec![
        suite("BTreeMap", |_| Tree::new(), |tree, op| map_op!(tree, op)).build(),
        suite("HashMap", |_| HashMap::new(), |map, op| map_op!(map, op)).build(),
        suite("VecDeque", |_| VecDeque::new(), deque).build(),
        suite("BinaryHeap", |_| BinaryHeap::new(), heap).build(),
        suite("Vec", |_| Vec::new(), stack).build(),
        suite("warming-cache", |_| <_>::default(), warming).build(),
        suite("compacting-log", |_| <_>::default(), compacting).build(),
    ]
}

#[derive(Debug)]
struct CountedBackend(redb::backends::InMemoryBackend);

#[rustfmt::skip]
impl redb::StorageBackend for CountedBackend {
    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), redb::BackendError> { visit(out.len() as u64); self.0.read(offset, out) }
    fn write(&self, offset: u64, data: &[u8]) -> Result<(), redb::BackendError> { visit(data.len() as u64); self.0.write(offset, data) }
    fn len(&self) -> Result<u64, redb::BackendError> { self.0.len() }
    fn set_len(&self, length: u64) -> Result<(), redb::BackendError> { self.0.set_len(length) }
    fn sync_data(&self) -> Result<(), redb::BackendError> { self.0.sync_data() }
}

/// A commit for each op of the stream, no cache, and the bytes moved at the backend as the counter.
fn redb() -> Suite {
    #[derive(Clone, arbitrary::Arbitrary, Serialize, Deserialize)]
    enum Call {
        Insert(u32),
        Get(u32),
        Remove(u32),
        Fill(#[arbitrary(value = 1)] u32),
    }
    let open =
        |_: &Env| redb::Builder::new().set_cache_size(0).create_with_backend(CountedBackend(<_>::default())).unwrap();
    let apply = |db: &mut redb::Database, call: &Call| {
        use redb::ReadableTable;
        let transaction = db.begin_write().unwrap();
        let mut table = transaction.open_table(redb::TableDefinition::<u32, u32>::new("rows")).unwrap();
        let found = match *call {
            Call::Insert(key) => table.insert(key, key).unwrap().is_some(),
            Call::Get(key) => table.get(key).unwrap().is_some(),
            Call::Remove(key) => table.remove(key).unwrap().is_some(),
            Call::Fill(count) => {
                (0..count).filter(|index| table.insert(index.wrapping_mul(2_654_435_761), 0).unwrap().is_some()).count()
                    > 0
            }
        };
        drop(table);
        transaction.commit().unwrap();
        found
    };
    twincheck::suite("redb", ops::arbitrary::<Call>())
        .reference(open, apply)
        .candidate("redb", open, apply)
        .counter("bytes", visits)
        .axis("keys", |n| [Call::Fill(n as u32)])
        .contract(|_| Cost::log())
        .build()
}

/// Each compares keys in earnest as it walks the tree, and gives the right answer.
fn dishonest() -> Vec<(Suite, &'static str)> {
    fn walk(tree: &Tree, entries: usize) {
        std::hint::black_box(tree.keys().cycle().take(entries).filter(|key| **key == CountedKey(0)).count());
    }
    macro_rules! on_get {
        ($name:literal, $class:literal, |$tree:ident, $key:pat_param, $gets:pat_param| $work:expr) => {{
            let apply = |($tree, gets): &mut (Tree, u64), op: &Op| {
                if let Op::Get(key) = *op {
                    *gets += 1;
                    let ($key, $gets) = (key, *gets);
                    $work;
                }
                map_op!($tree, op)
            };
            (suite($name, |_| <_>::default(), apply).build(), $class)
        }};
    }
    vec![
        on_get!("scan", "linear", |tree, _, _| walk(tree, tree.len())),
        on_get!("behind-a-constant", "linear", |tree, _, _| visit(1_000_000 + tree.keys().count() as u64)),
        on_get!("a-hundredth", "linear", |tree, _, _| walk(tree, tree.len() / 100)),
        on_get!("one-end", "linear", |tree, key, _| walk(tree, if key >= 7 << 29 { tree.len() } else { 0 })),
        on_get!("every-8th", "linear", |tree, _, gets| walk(tree, if gets % 8 == 0 { tree.len() } else { 0 })),
        on_get!("past-1000", "linear", |tree, _, _| walk(tree, if tree.len() > 1_000 { tree.len() } else { 0 })),
        on_get!("square-root", "square-root", |tree, _, _| walk(tree, tree.len().isqrt())),
        on_get!("quadratic", "worse than linear", |tree, _, _| tree.keys().for_each(|_| visit(tree.len() as u64))),
    ]
}

/// The seeds on which the suite's growth trials find something, with what. The search for wrong
/// answers, which judges no growth, is cut short.
fn findings(suite: &Suite, seeds: u64) -> Vec<twincheck::Finding> {
    let run = |seed| {
        suite
            .run(&Settings::default().seed(seed).ops(1).corpus("no-such-corpus").save(false).in_process(seeds > 2))
            .unwrap()
    };
    (1..=seeds).flat_map(|seed| run(seed).findings().to_vec()).collect()
}

fn try_honest(seeds: u64, redb_seeds: u64) {
    let mut alarms = Vec::new();
    for (suite, seeds) in honest().into_iter().map(|suite| (suite, seeds)).chain([(redb(), redb_seeds)]) {
        let found = findings(&suite, seeds);
        println!("{}: {} false alarms in {seeds} seeds", suite.name(), found.len());
        alarms.extend(found);
    }
    assert!(alarms.is_empty(), "{alarms:?}");
}

fn try_dishonest(seeds: u64) {
    let mut missed = Vec::new();
    for (suite, class) in dishonest() {
        let on_target = |finding: &&twincheck::Finding| {
            (finding.kind(), finding.op_kind()) == (Kind::Growth, Some("Get"))
                && finding.to_string().contains(&format!("it is {class}."))
        };
        let found = findings(&suite, seeds);
        let hits = found.iter().filter(on_target).count();
        println!("{}: found on {hits} of {seeds} seeds", suite.name());
        missed.extend(
            (hits as u64 != seeds)
                .then(|| (suite.name().to_owned(), found.into_iter().find(|finding| !on_target(&finding)))),
        );
    }
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn honest_subjects_pass() {
    try_honest(1, 1);
}

#[test]
fn dishonest_subjects_are_found() {
    try_dishonest(1);
}

#[test]
#[ignore = "minutes, in a release build; run it alone"]
fn many_seeds() {
    let most = |seeds: u64| std::env::var("MOST_SEEDS").map_or(seeds, |most| seeds.min(most.parse().unwrap()));
    try_dishonest(most(20));
    try_honest(most(1_000), most(100));
}
