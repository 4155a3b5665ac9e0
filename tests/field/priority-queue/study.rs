//! priority-queue's `DoublePriorityQueue` against a map that is searched for its extremes.

use priority_queue::DoublePriorityQueue;
use std::collections::BTreeMap;
use twincheck::ops;

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Push { item: u32, priority: u32 },
    ChangePriority { item: u32, priority: u32 },
    Remove(u32),
    PeekMin,
    PeekMax,
    PopMin,
    PopMax,
}

/// The item breaks ties, whose order the crate leaves open.
type Rank = (u32, u32);

fn model(ranks: &mut BTreeMap<u32, Rank>, op: &Op) -> Option<Rank> {
    let (least, most) = (ranks.values().min().copied(), ranks.values().max().copied());
    match *op {
        Op::Push { item, priority } => ranks.insert(item, (priority, item)),
        Op::ChangePriority { item, priority } => Some(std::mem::replace(ranks.get_mut(&item)?, (priority, item))),
        Op::Remove(item) => ranks.remove(&item),
        Op::PeekMin => least,
        Op::PeekMax => most,
        Op::PopMin => ranks.remove(&least?.1),
        Op::PopMax => ranks.remove(&most?.1),
    }
}

fn apply(queue: &mut DoublePriorityQueue<u32, Rank>, op: &Op) -> Option<Rank> {
    match *op {
        Op::Push { item, priority } => queue.push(item, (priority, item)),
        Op::ChangePriority { item, priority } => queue.change_priority(&item, (priority, item)),
        Op::Remove(item) => Some(queue.remove(&item)?.1),
        Op::PeekMin => Some(*queue.peek_min()?.1),
        Op::PeekMax => Some(*queue.peek_max()?.1),
        Op::PopMin => Some(queue.pop_min()?.1),
        Op::PopMax => Some(queue.pop_max()?.1),
    }
}

#[test]
fn study() {
    twincheck::suite("priority-queue", ops::arbitrary::<Op>())
        .reference(|_| BTreeMap::new(), model)
        .candidate("double", |_| DoublePriorityQueue::new(), apply)
        .check();
}
