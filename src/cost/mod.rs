//! Every verdict on cost: a budget, a class, the diff of two profiles, and paired timing. It runs nothing.

mod budget;
mod choice;
mod climb;
mod confirm;
mod curve;
mod diff;
mod growth;
mod profile;
mod series;
#[cfg(feature = "cli")]
pub(crate) mod timing;

pub(crate) use budget::overrun;
pub(crate) use choice::{choose_leads, echoes, steep_ops, suspects};
pub(crate) use climb::{Climb, Measured, Rung};
pub(crate) use confirm::{Inquiry, most_telling};
pub(crate) use curve::{Curve, FLOOR, Reading};
#[cfg(feature = "cli")]
pub(crate) use diff::diff;
pub(crate) use diff::{Accepted, Change, HORIZON, Terms, Verdict, net};
pub(crate) use growth::{Aim, assess};
pub(crate) use profile::{Cell, Profile, Role, Row, Trial};
pub(crate) use series::{Trend, trends};
