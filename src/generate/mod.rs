//! Builds cases. Case *i* depends only on the suite, the seed and *i*.

pub(crate) mod derived;
mod domain;
mod mutate;
mod reuse;
mod stream;
mod trial;

pub(crate) use domain::{Domain, Seen};
pub(crate) use mutate::{cross, mutate};
pub(crate) use trial::{WARM_UP, aimed_trial, ladder, loaded_case, trial};

use crate::case::Case;
use crate::suite::Parts;
use fastrand::Rng;
use stream::Drawer;

/// Independent randomness for each list of numbers.
pub(crate) fn rng_for(numbers: &[u64]) -> Rng {
    numbers
        .iter()
        .fold(Rng::with_seed(0), |mut rng, number| Rng::with_seed(rng.u64(..) ^ Rng::with_seed(*number).u64(..)))
}

/// The length of a case, known without drawing it so that a budget can be split among workers.
pub(crate) fn length(suite: &Parts, seed: u64, index: u64) -> usize {
    let mut rng = rng_for(&[seed, index, 1]);
    let (shortest, longest) = match rng.u8(..10) {
        0..3 => (4, 16),
        3..7 => (16, 64),
        7..9 => (64, 200),
        _ => (200, 400),
    };
    // A slow suite has a small budget, which must still reach many setups.
    let cap = (suite.defaults.ops / 40).max(16) as usize;
    rng.usize(shortest.min(cap / 2)..=longest.min(cap))
}

/// Case `index` of the search.
pub(crate) fn case(suite: &Parts, seed: u64, index: u64) -> Case {
    let mut rng = rng_for(&[seed, index]);
    let setup = Drawer::new(&suite.setups, rng.fork()).generated();
    let length = length(suite, seed, index);
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    let ops = match rng.u8(..8) {
        0 => drawer.plain(length),
        1..4 if length >= 48 => drawer.flood(length),
        _ => drawer.swarm(length),
    };
    Case { setup, bystanders: None, ops }
}
