//! Every verdict but those on cost: what has failed, which failures are one, and what a pass has left unchecked.
//!
//! It knows of no process and reads no file.

mod answers;
mod brief;
pub(crate) mod coverage;
mod failures;
pub(crate) mod identity;
pub(crate) mod record;
pub(crate) mod recovery;
mod review;
mod rise;
pub(crate) mod saved;
mod sought;
pub(crate) mod survey;
#[cfg(all(test, feature = "arbitrary-1"))]
mod tests;
mod trends;

pub(crate) use answers::{by_text_alone, varies, written};
pub(crate) use brief::{Brief, Lenience, Standard};
#[cfg(feature = "cli")]
pub(crate) use failures::differing;
#[cfg(unix)]
pub(crate) use failures::ended;
pub(crate) use failures::{blind, held, leaked, left_running, unless_dropped};
pub(crate) use review::Review;
pub(crate) use rise::{Rise, dearer_first};
pub(crate) use sought::{Excess, Sought};
pub(crate) use trends::{Screen, against_contract, note_cut_short, note_judged};
