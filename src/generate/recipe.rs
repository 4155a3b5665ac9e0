//! How to make a case: far less to send than the case itself.

use super::chance::Salt;
use super::{Avoid, Faulty, Sampled, case, hard, mutate, plain, rng_for, trial, varied};
use crate::data::{Axis, Case, Claim, Doing, Result};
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
    Long {
        seed: u64,
        index: u64,
    },
    /// A run of ops, and the same with one value changed.
    Varied {
        seed: u64,
        index: u64,
    },
    /// An input that the fuzzer has kept, and then more ops than it would try.
    Continued {
        seed: u64,
        start: Case<String>,
    },
    Faulty(Box<Faulty>),
    Given(Case<String>),
    Avoiding(Box<Recipe>, Vec<Avoid>),
    /// Less the ops at these indexes.
    Without(Box<Recipe>, std::collections::BTreeSet<usize>),
}

impl Recipe {
    /// What the time that it takes is put down to.
    pub fn doing(&self) -> Doing {
        match self {
            Recipe::Trial { .. } | Recipe::Loaded { .. } | Recipe::Focused { .. } => Doing::Measuring,
            Recipe::Given(case) if case.bystanders.is_some() => Doing::Measuring,
            Recipe::Faulty(_) => Doing::Injecting,
            Recipe::Avoiding(recipe, _) | Recipe::Without(recipe, _) => recipe.doing(),
            _ => Doing::Searching,
        }
    }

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
            Recipe::Long { seed, index } => {
                Ok(plain::of_length(suite, *seed, *index, plain::long_length(suite, *seed, *index)))
            }
            Recipe::Varied { seed, index } => Ok(varied::case(suite, *seed, *index)),
            Recipe::Continued { seed, start } => {
                mutate::continued(suite, start, &mut rng_for(&[*seed, Salt::Continued as u64]))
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
