//! The queue's ops, and their generator.

use crate::Damage;
use quickcheck::{Arbitrary, Gen};
use serde::{Deserialize, Serialize};
use twincheck::Pick;
use twincheck_reference::queue::{Id, Key, Lane};

/// An op on the queue. Picks are among all ids handed out in the lane, pending or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the arguments of `SyncQueue`'s methods")]
pub enum Op {
    /// Enqueues one entry.
    Enqueue(Key),
    /// Finds the pending ids of a key.
    Find(Key),
    /// Marks by key.
    Mark(Key),
    /// Reads the oldest pending entries.
    Dequeue { lane: Lane, limit: u64 },
    /// Marks by ids.
    MarkIds { lane: Lane, ids: Vec<Pick<Id>> },
    /// Enqueues `count` keys made from `like` by numbering its last part.
    EnqueueMany { like: Key, count: u32 },
    /// Marks `count` consecutive ids that end at `last`, whether or not they all exist.
    MarkMany { lane: Lane, last: Pick<Id>, count: u32 },
    /// Removes finished entries.
    Purge(Lane),
    /// Closes the file and opens it again.
    Reopen,
    /// Enqueues these keys, of either lane, so many times over in one call.
    EnqueueBatch { keys: Vec<Key>, times: u32 },
    /// Reopens with other options. An index that the file has stays.
    ReopenWith { key_index: bool, pending_index: bool },
    /// Goes on through a second connection, or through the first again. Both stay open.
    TakeTurns,
    /// Reads the oldest entries of a copy of the file.
    ReadCopy(Damage),
    /// Enqueues as `EnqueueMany` does, with a last key that is too long.
    EnqueueTooLong { like: Key, count: u32 },
}

/// More ids than one SQLite statement takes parameters.
pub(super) const PAST_PARAMETER_LIMIT: u32 = 32_767;

/// The page that most keys name.
pub(super) const BUSY_PAGE: &str = "a";

fn below(noise: &mut Gen, end: u32) -> u32 {
    // `u32::arbitrary` favours the extremes.
    let bytes: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    let mut byte = || u32::from(*noise.choose(&bytes).expect("not empty"));
    (byte() << 16 | byte() << 8 | byte()) % end
}

fn one_of<T: Copy>(noise: &mut Gen, choices: &[T]) -> T {
    *noise.choose(choices).expect("not empty")
}

/// Mostly a few, and now and then more than any usual batch.
fn count(noise: &mut Gen) -> u32 {
    match below(noise, 200) {
        0 => 8_192 + below(noise, 300),
        1..5 => 1_024 + below(noise, 300),
        5..40 => below(noise, 300),
        _ => below(noise, 12),
    }
}

fn text(noise: &mut Gen) -> String {
    // Pairs that a careless query would take for equal, and text that would break out of one.
    const AWKWARD: [&str; 12] = ["", "A", "a ", "a\0", "a\0b", "%", "_", "'", "\"; --", "é", "1", "01"];
    match below(noise, 18) {
        0..7 => BUSY_PAGE.to_owned(),
        7..10 => "b".to_owned(),
        10..15 => one_of(noise, &AWKWARD).to_owned(),
        15..17 => "p".repeat(one_of(noise, &[70, 70, 300, 300, 1_100])) + one_of(noise, &["", "x", "y"]),
        _ => String::arbitrary(noise),
    }
}

fn key(noise: &mut Gen) -> Key {
    if bool::arbitrary(noise) { Key::Field(text(noise), text(noise)) } else { Key::Page(text(noise)) }
}

impl Arbitrary for Op {
    fn arbitrary(noise: &mut Gen) -> Op {
        let lane = if bool::arbitrary(noise) { Lane::Metadata } else { Lane::Deletions };
        match below(noise, 200) {
            0..60 => Op::Enqueue(key(noise)),
            60 => Op::EnqueueTooLong { like: key(noise), count: count(noise) },
            61 => Op::ReadCopy(Damage::Torn),
            62..90 => Op::Find(key(noise)),
            90..116 => Op::Mark(key(noise)),
            116..148 => {
                let limits = [0, 1, 1, 2, 2, 3, 3, 5, 5, 10, 10, 50, 50, 1_025, 8_193, u64::MAX];
                Op::Dequeue { lane, limit: one_of(noise, &limits) }
            }
            148..170 => Op::MarkIds { lane, ids: (0..below(noise, 5)).map(|_| Pick::arbitrary(noise)).collect() },
            170..174 => Op::EnqueueMany { like: key(noise), count: count(noise) },
            174..178 => {
                let keys = (0..below(noise, 4)).map(|_| key(noise)).collect();
                Op::EnqueueBatch { keys, times: count(noise) }
            }
            178..186 => {
                let count = match below(noise, 100) {
                    0 => PAST_PARAMETER_LIMIT + below(noise, 100),
                    1..5 => 1_024 + below(noise, 300),
                    _ => below(noise, 400),
                };
                Op::MarkMany { lane, last: Pick::arbitrary(noise), count }
            }
            186..192 => Op::Purge(lane),
            192..195 => Op::Reopen,
            195 => Op::ReopenWith { key_index: bool::arbitrary(noise), pending_index: bool::arbitrary(noise) },
            196..199 => Op::TakeTurns,
            _ => Op::ReadCopy(one_of(noise, &Damage::SAMPLES)),
        }
    }
}
