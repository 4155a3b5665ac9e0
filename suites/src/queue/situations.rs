//! Inputs that broke other queues, which a run must reach.

use super::ops::PAST_PARAMETER_LIMIT;
use super::{Answer, Op, QueueStep};
use twincheck_reference::queue::Lane;

type Reached = fn(&QueueStep<'_>) -> bool;

pub(super) const SITUATIONS: [(&str, Reached); 8] = [
    ("a read made again after a write", |step| {
        matches!(step.op(), Op::Find(_) | Op::Dequeue { .. }) && crate::common::has_changed(step)
    }),
    ("a dequeue of over 8,192", |step| matches!(step.answer(), Answer::Entries(entries) if entries.len() > 8_192)),
    ("a long history and little pending", long_history),
    ("20 enqueues in a row", many_enqueues),
    (
        "several entries for one key",
        |step| matches!((step.op(), step.answer()), (Op::Find(_), Answer::Ids(ids)) if ids.len() > 1),
    ),
    ("enqueued again before its mark", enqueued_again),
    (
        "more ids than SQLite has parameters",
        |step| matches!(step.op(), Op::MarkMany { count, .. } if *count >= PAST_PARAMETER_LIMIT),
    ),
    (
        "a NUL in a key that is found",
        |step| matches!((step.op(), step.answer()), (Op::Find(key), Answer::Ids(ids)) if !ids.is_empty() && format!("{key:?}").contains("\\0")),
    ),
];

fn lane(op: &Op) -> Option<Lane> {
    match op {
        Op::Enqueue(key) | Op::Find(key) | Op::Mark(key) | Op::EnqueueMany { like: key, .. } => Some(key.lane()),
        Op::Dequeue { lane, .. } | Op::MarkIds { lane, .. } | Op::MarkMany { lane, .. } | Op::Purge(lane) => {
            Some(*lane)
        }
        _ => None,
    }
}

fn long_history(step: &QueueStep<'_>) -> bool {
    let (Op::Dequeue { limit: 3.., .. }, Answer::Entries(pending)) = (step.op(), step.answer()) else { return false };
    let since_purge = step
        .history()
        .rev()
        .filter(|(op, _)| lane(op) == lane(step.op()))
        .take_while(|(op, _)| !matches!(op, Op::Purge(_)));
    let finished = since_purge.map(|(_, answer)| if let Answer::Marked(count) = answer { *count } else { 0 });
    pending.len() < 3 && finished.sum::<usize>() >= 100
}

fn many_enqueues(step: &QueueStep<'_>) -> bool {
    let is_enqueue = |op: &Op| matches!(op, Op::Enqueue(_));
    is_enqueue(step.op()) && step.history().rev().take(19).take_while(|(op, _)| is_enqueue(op)).count() == 19
}

/// An entry is dequeued, its key is enqueued again, and then the entry is marked by its id.
fn enqueued_again(step: &QueueStep<'_>) -> bool {
    let (Op::MarkIds { ids, .. }, Answer::Marked(1..)) = (step.op(), step.answer()) else { return false };
    let mut enqueued = Vec::new();
    for (op, answer) in step.history().rev().filter(|(op, _)| lane(op) == lane(step.op())) {
        match (op, answer) {
            (Op::Enqueue(key), _) => enqueued.push(key),
            (_, Answer::Entries(entries)) => {
                return entries
                    .iter()
                    .any(|entry| ids.iter().any(|id| id.get() == Some(&entry.id)) && enqueued.contains(&&entry.key));
            }
            (_, Answer::Marked(1..)) => return false,
            _ => {}
        }
    }
    false
}
