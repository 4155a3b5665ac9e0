//! What each op on the queue may cost.

use super::{Answer, LANES, Op, QueueStep};
use crate::common::{BULK, in_memory};
use twincheck::Cost;

const STEPS_FOR_SCANNED: u64 = 12;

pub(super) fn contract(step: &QueueStep<'_>) -> Cost {
    let rows = size(step);
    // SQLite's steps for the call, and for each row. They do not depend on the depth of a tree.
    let (fixed, each) = match step.op() {
        Op::Find(_) | Op::Dequeue { .. } => (20, 8),
        Op::Enqueue(_) | Op::EnqueueMany { .. } | Op::EnqueueBatch { .. } | Op::EnqueueTooLong { .. } => (20, 80),
        Op::Mark(_) | Op::MarkIds { .. } | Op::MarkMany { .. } => (30, 70),
        Op::Purge(_) => (20, 40),
        // Closing moves to the file what earlier ops have left in the write-ahead log.
        Op::Reopen | Op::ReopenWith { .. } | Op::TakeTurns => return in_memory(Cost::log()),
        Op::ReadCopy(_) => return Cost::linear(),
    };
    // A lookup that scans is left to the class, whose finding says what it scans.
    let scanned = match step.op() {
        Op::Find(_) | Op::Dequeue { .. } | Op::Mark(_) | Op::MarkIds { .. } | Op::MarkMany { .. } => {
            LANES.map(|lane| step.reference().queue().last_id(lane).unsigned_abs()).iter().sum()
        }
        _ => 0,
    };
    let returned = if matches!(step.op(), Op::Find(_) | Op::Dequeue { .. }) { rows } else { 0 };
    if rows > BULK { Cost::linear() } else { Cost::log() }
        .and(Cost::at_most(fixed + each * rows + STEPS_FOR_SCANNED * scanned).on("sqlite.steps"))
        .and(Cost::at_most(returned + scanned).on("sqlite.rows"))
}

/// The rows that an op returned or changed, or that it named.
pub(super) fn size(step: &QueueStep<'_>) -> u64 {
    match (step.op(), step.answer()) {
        (Op::MarkMany { count, .. } | Op::EnqueueTooLong { count, .. }, _) => (*count).into(),
        (Op::MarkIds { ids, .. }, _) => ids.len() as u64,
        (_, Answer::Marked(rows) | Answer::Purged(rows)) => *rows as u64,
        (_, Answer::Ids(ids)) => ids.len() as u64,
        (_, Answer::Entries(entries)) => entries.len() as u64,
        _ => 0,
    }
}
