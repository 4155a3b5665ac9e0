//! The jobs: check, replay, survey, compare, export and fuzz. They choose what to run, and leave the verdicts to `judge` and `cost`.

mod axes;
mod base;
mod blame;
pub(crate) mod cargo;
mod ceilings;
mod check;
#[cfg(feature = "cli")]
pub(crate) mod compare;
pub(crate) mod export;

mod findings;
pub(crate) mod fuzz;
mod image;
mod length;
mod memo;
#[cfg(feature = "cli")]
pub(crate) mod night;
mod profile;
mod run;

mod record;
pub(crate) mod replay;
mod search;
mod settings;
mod settle;
pub(crate) mod survey;

pub(crate) use check::check;
pub(crate) use run::{Audience, Run};
pub use settings::Settings;
pub(crate) use settings::{Base, Length};

use run::{REPEATS, Target};
