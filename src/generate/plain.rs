//! The cases of the search, which have no bystanders.

use super::Sampled;
use super::chance::{Salt, one_in, rng_for};
use super::stream::Drawer;
use crate::data::Case;

/// The shortest and longest length of each band, as often as it is to be drawn.
const LENGTHS: [(usize, usize); 10] =
    [(4, 16), (4, 16), (4, 16), (16, 64), (16, 64), (16, 64), (16, 64), (64, 200), (64, 200), (200, 400)];
/// A slow suite has a small budget, which must still be enough for this many cases and their setups.
pub(super) const LEAST_CASES: u64 = 40;

/// However small the budget, a case may be this long.
const LEAST_CAP: u64 = 16;
const LONGEST_CAP: usize = 1_250;

/// A shorter case has no room for a run and a look round.
const SHORTEST_FLOOD: usize = 48;

/// The length of a case, known without drawing it so that a budget can be split among workers.
pub(crate) fn length(suite: &Sampled, seed: u64, index: u64) -> usize {
    let mut rng = rng_for(&[seed, index, Salt::Length as u64]);
    let (shortest, longest) = LENGTHS[usize::from(rng.u8(..LENGTHS.len() as u8))];
    rng.usize(shortest.min(cap(suite) / 2)..=longest.min(cap(suite)))
}

pub(super) fn cap(suite: &Sampled) -> usize {
    (suite.defaults.ops / LEAST_CASES).max(LEAST_CAP) as usize
}

/// Whether a case is to be long, once the first round is over. Those then have about half of the ops.
pub(crate) fn is_long(seed: u64, index: u64) -> bool {
    one_in(24, &mut rng_for(&[seed, index, Salt::Long as u64]))
}

/// From a quarter of the cap to four times that, with each doubling as likely as the next.
pub(crate) fn long_length(suite: &Sampled, seed: u64, index: u64) -> usize {
    let mut rng = rng_for(&[seed, index, Salt::Length as u64]);
    let least = cap(suite).min(LONGEST_CAP) << rng.u8(..4) >> 2;
    rng.usize(least..=2 * least)
}

/// Case `index` of the search.
pub(crate) fn case(suite: &Sampled, seed: u64, index: u64) -> Case {
    of_length(suite, seed, index, length(suite, seed, index))
}

pub(super) fn of_length(suite: &Sampled, seed: u64, index: u64, length: usize) -> Case {
    let mut rng = rng_for(&[seed, index]);
    let setup = Drawer::one(&suite.setups, rng.fork());
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    // Of eight cases one is plain, three are floods and four are swarms.
    let ops = match rng.u8(..8) {
        0 => drawer.plain(length),
        1..4 if length >= SHORTEST_FLOOD => drawer.flood(length),
        _ => drawer.swarm(length),
    };
    Case { setup, bystanders: None, ops }
}
