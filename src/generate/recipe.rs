//! How to make a case: far less to send than the case itself.

use super::chance::Salt;
use super::{Avoid, Faulty, Sampled, case, hard, mutate, rng_for, trial};
use crate::data::{Axis, Case, Claim, Result};
use crate::subject::own_code;
use serde::{Deserialize, Serialize};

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
            Recipe::Mutated { seed, index, parents, only_goes_on } => {
                mutate::offspring(suite, parents, *only_goes_on, &mut rng_for(&[*seed, *index, Salt::Mutated as u64]))
            }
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
