//! Builds cases. Case *i* depends only on the suite, the seed and *i*.

pub(crate) mod amounts;
mod avoid;
mod churn;
pub(crate) mod derived;
mod domain;
mod hard;
mod interrupted;
mod mutate;
#[cfg(feature = "arbitrary-1")]
mod noise;
mod reuse;
mod sampled;
mod stream;
mod trial;

pub(crate) use avoid::{Avoid, key_of};
pub(crate) use churn::big_case;
pub(crate) use domain::{Domain, Seen};
pub(crate) use hard::LENGTH as HARD_LENGTH;
pub(crate) use interrupted::{Faulty, inject, switch_after, switching};
pub(crate) use mutate::{cross, mutate};
#[cfg(feature = "arbitrary-1")]
pub(crate) use noise::{arbitrary, from_noise};
pub(crate) use sampled::Sampled;
pub(crate) use trial::{WARM_UP, sizes, trial as trial_without_hits};

use crate::data::{Axis, Case, Claim, Result};
use crate::subject::own_code;
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use stream::Drawer;

/// The shortest and longest length of each band, as often as it is to be drawn.
const LENGTHS: [(usize, usize); 10] =
    [(4, 16), (4, 16), (4, 16), (16, 64), (16, 64), (16, 64), (16, 64), (64, 200), (64, 200), (200, 400)];
/// A slow suite has a small budget, which must still be enough for this many cases and their setups.
const LEAST_CASES: u64 = 40;
/// However small the budget, a case may be this long.
const LEAST_CAP: u64 = 16;
/// A shorter case has no room for a run and a look round.
const SHORTEST_FLOOD: usize = 48;

/// How to make a case: far less to send than the case itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Recipe {
    /// A case of the search, with no bystanders.
    Plain {
        seed: u64,
        index: u64,
    },
    Trial {
        seed: u64,
        axis: Axis,
        number: u64,
    },
    /// A long stream on one size of bystanders.
    Loaded {
        seed: u64,
        axis: Axis,
        number: u64,
    },
    /// A trial of one claim, which the others left unjudged.
    Focused {
        seed: u64,
        axis: Axis,
        claim: Box<Claim>,
        with_lead_up: bool,
    },
    /// With values at the edges of their types.
    Hard {
        seed: u64,
        index: u64,
    },
    /// A changed form of a case that reached something new, perhaps with a part of another.
    Mutated {
        seed: u64,
        index: u64,
        parents: Vec<Case<String>>,
        /// Ops are added at its end, and that is all.
        only_goes_on: bool,
    },
    Faulty(Box<Faulty>),
    Given(Case<String>),
    Avoiding(Box<Recipe>, Vec<Avoid>),
    /// Less the ops at these indexes.
    Without(Box<Recipe>, std::collections::BTreeSet<usize>),
}

impl Recipe {
    pub fn case(&self, suite: &Sampled) -> Result<Case> {
        own_code("the generator", || match self {
            Recipe::Plain { seed, index } => Ok(case(suite, *seed, *index)),
            Recipe::Trial { seed, axis, number } => {
                trial::with_hits(suite, *seed, *number, trial::trial(suite, *seed, axis, *number)?)
            }
            Recipe::Loaded { seed, axis, number } => trial::loaded(suite, *seed, axis, *number),
            Recipe::Focused { seed, axis, claim, with_lead_up } => {
                trial::focused(suite, *seed, axis, claim, *with_lead_up)
            }
            Recipe::Hard { seed, index } => Ok(hard::case(suite, *seed, *index)),
            Recipe::Mutated { seed, index, parents, only_goes_on } => mutate::offspring(
                suite,
                parents,
                *only_goes_on,
                &mut rng_for(&[*seed, *index, Purpose::Mutated as u64]),
            ),
            Recipe::Faulty(faulty) => Ok(faulty.case(suite)),
            Recipe::Given(case) => suite.parse(case),
            Recipe::Avoiding(recipe, avoided) => recipe.case(suite).map(|mut case| {
                avoided.iter().for_each(|avoid| avoid.apply(&mut case.ops));
                case
            }),
            Recipe::Without(recipe, ops) => Ok(recipe.case(suite)?.without(ops)),
        })?
    }
}

/// What a stream of randomness is for, which keeps it apart from the others of its seed.
#[derive(Clone, Copy)]
enum Purpose {
    Length = 1,
    Trial,
    OrderOfKinds,
    Loaded,
    Focused,
    Interrupted,
    Faulty,
    Hard,
    Big,
    Mutated,
    Hits,
}

/// Independent randomness for each list of numbers.
pub(crate) fn rng_for(numbers: &[u64]) -> Rng {
    numbers
        .iter()
        .fold(Rng::with_seed(0), |mut rng, number| Rng::with_seed(rng.u64(..) ^ Rng::with_seed(*number).u64(..)))
}

/// One of `options`. Listing one twice makes it twice as likely.
fn one_of<T: Copy>(options: &[T], rng: &mut Rng) -> T {
    options[rng.usize(..options.len())]
}

/// A chance, in 256ths.
#[derive(Clone, Copy)]
struct Chance(u8);

impl Chance {
    fn comes_up(self, rng: &mut Rng) -> bool {
        rng.u8(..) < self.0
    }
}

fn one_in(count: u8, rng: &mut Rng) -> bool {
    rng.u8(..count) == 0
}

/// The length of a case, known without drawing it so that a budget can be split among workers.
pub(crate) fn length(suite: &Sampled, seed: u64, index: u64) -> usize {
    let mut rng = rng_for(&[seed, index, Purpose::Length as u64]);
    let (shortest, longest) = LENGTHS[usize::from(rng.u8(..LENGTHS.len() as u8))];
    rng.usize(shortest.min(cap(suite) / 2)..=longest.min(cap(suite)))
}

fn cap(suite: &Sampled) -> usize {
    (suite.defaults.ops / LEAST_CASES).max(LEAST_CAP) as usize
}

/// Case `index` of the search.
pub(crate) fn case(suite: &Sampled, seed: u64, index: u64) -> Case {
    let mut rng = rng_for(&[seed, index]);
    let setup = Drawer::one(&suite.setups, rng.fork());
    let length = length(suite, seed, index);
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    // Of eight cases one is plain, three are floods and four are swarms.
    let ops = match rng.u8(..8) {
        0 => drawer.plain(length),
        1..4 if length >= SHORTEST_FLOOD => drawer.flood(length),
        _ => drawer.swarm(length),
    };
    Case { setup, bystanders: None, ops }
}
