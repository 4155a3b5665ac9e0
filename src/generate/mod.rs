//! Builds cases. Case *i* depends only on the suite, the seed and *i*.

pub(crate) mod amounts;
mod avoid;
mod chance;
mod churn;
pub(crate) mod derived;
mod domain;
mod hard;
mod interrupted;
mod mutate;
#[cfg(feature = "arbitrary-1")]
mod noise;
mod plain;
mod recipe;
mod reuse;
mod sampled;
mod stream;
mod trial;
mod turnover;
mod varied;
pub(crate) mod wear;

pub(crate) use avoid::{Avoid, key_of};
pub(crate) use chance::rng_for;
use chance::{Chance, Salt, one_in, one_of};
pub(crate) use churn::big_case;
pub(crate) use domain::{Domain, Seen};
pub(crate) use hard::LENGTH as HARD_LENGTH;
pub(crate) use interrupted::{Faulty, inject, switch_after, switching};
pub(crate) use mutate::{cross, mutate};
#[cfg(feature = "arbitrary-1")]
pub(crate) use noise::{arbitrary, from_noise};
use plain::{LEAST_CASES, cap};
pub(crate) use plain::{case, is_long, length, long_length};
pub(crate) use recipe::Recipe;
pub(crate) use sampled::Sampled;
pub(crate) use trial::{WARM_UP, sizes, trial as trial_without_hits};
pub(crate) use varied::LENGTH as VARIED_LENGTH;
