//! The queue's ops, and their generator.

use quickcheck::{Arbitrary, Gen};
use serde::{Deserialize, Serialize};
use twincheck::Pick;
use twincheck_reference::queue::{Id, Key, Lane};

/// An op on the queue. Picks are among all ids handed out in the lane, pending or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

fn text(noise: &mut Gen) -> String {
    // Pairs that a careless query would take for equal, and text that would break out of one.
    const AWKWARD: [&str; 12] = ["", "A", "a ", "a\0", "a\0b", "%", "_", "'", "\"; --", "é", "1", "01"];
    match below(noise, 16) {
        0..7 => BUSY_PAGE.to_owned(),
        7..10 => "b".to_owned(),
        10..15 => (*noise.choose(&AWKWARD).expect("not empty")).to_owned(),
        _ => String::arbitrary(noise),
    }
}

fn key(noise: &mut Gen) -> Key {
    if bool::arbitrary(noise) { Key::Field(text(noise), text(noise)) } else { Key::Page(text(noise)) }
}

impl Arbitrary for Op {
    fn arbitrary(noise: &mut Gen) -> Op {
        let lane = if bool::arbitrary(noise) { Lane::Metadata } else { Lane::Deletions };
        match below(noise, 100) {
            0..34 => Op::Enqueue(key(noise)),
            34..48 => Op::Find(key(noise)),
            48..62 => Op::Mark(key(noise)),
            62..78 => {
                Op::Dequeue { lane, limit: *noise.choose(&[0, 1, 1, 2, 3, 5, 10, 50, u64::MAX]).expect("not empty") }
            }
            78..89 => Op::MarkIds { lane, ids: (0..below(noise, 5)).map(|_| Pick::arbitrary(noise)).collect() },
            89..91 => {
                let most = if below(noise, 5) == 0 { 300 } else { 12 };
                Op::EnqueueMany { like: key(noise), count: below(noise, most) }
            }
            91..95 => {
                let count =
                    if below(noise, 100) == 0 { PAST_PARAMETER_LIMIT + below(noise, 100) } else { below(noise, 400) };
                Op::MarkMany { lane, last: Pick::arbitrary(noise), count }
            }
            95..98 => Op::Purge(lane),
            _ => Op::Reopen,
        }
    }
}
