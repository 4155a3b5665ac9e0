//! Turns counts into the time that they stand for, which is then the same on every machine.
//!
//! The prices are those of a debug build on a server core. They only decide how far a run gets.

use crate::data::{Counter, Resource, Unit};
use std::time::Duration;

/// In picoseconds, as all below.
const BLOCK: u64 = if cfg!(debug_assertions) { 3_500 } else { 1_500 };
const BYTE: u64 = 100;
const SYSTEM_CALL: u64 = 1_500_000;
/// Where the blocks of some code are not counted, these stand for the work that usually comes with them.
const FOR_AN_ALLOCATION: u64 = if cfg!(debug_assertions) { 1_200_000 } else { 150_000 };
const FOR_A_SYSTEM_CALL: u64 = 5_000_000;
const FOR_AN_ITEM: u64 = 2_000;

pub(super) fn of<'a>(counts: impl Iterator<Item = (&'a Counter, u64)>) -> Duration {
    let [mut blocks, mut stand_ins, mut rest] = [0u64; 3];
    let add = |total: &mut u64, count: u64, price: u64| *total = total.saturating_add(count.saturating_mul(price));
    for (counter, count) in counts.filter(|(counter, _)| counter.takes_time) {
        match (&counter.resource, counter.unit) {
            (Resource::Cpu, Unit::Block) => add(&mut blocks, count, BLOCK),
            // Those of one crate are among all.
            (_, Unit::Block) | (Resource::HeldMemory | Resource::HeldDisk, _) => {}
            (_, Unit::Byte) => add(&mut rest, count, BYTE),
            (Resource::Cpu, _) => add(&mut stand_ins, count, FOR_AN_ALLOCATION),
            (Resource::Counter(_), _) => add(&mut stand_ins, count, FOR_AN_ITEM),
            (Resource::Reads | Resource::Writes | Resource::Syncs, _) => {
                add(&mut rest, count, SYSTEM_CALL);
                add(&mut stand_ins, count, FOR_A_SYSTEM_CALL);
            }
        }
    }
    Duration::from_nanos(blocks.max(stand_ins).saturating_add(rest) / 1_000)
}
