//! Every verdict on cost: a budget, a class, the diff of two profiles, and paired timing. It runs nothing.

mod budget;
mod change;
mod changes;
mod choice;
mod climb;
mod confirm;
mod curve;
mod diff;
mod growth;
mod net;
mod profile;
mod series;
mod sweeps;
#[cfg(feature = "cli")]
pub(crate) mod timing;
#[cfg(feature = "cli")]
mod totals;

pub(crate) use budget::overrun;
pub(crate) use change::{Accepted, Change, Verdict};
pub(crate) use changes::Changes;
pub(crate) use choice::{choose_leads, echoes, steep_ops, suspects, within};
pub(crate) use climb::{Climb, FOR_DOUBT, Measured, Rung};
pub(crate) use confirm::{Inquiry, most_telling};
pub(crate) use curve::{Curve, FLOOR, Reading};
pub(crate) use diff::Leeway;
pub(crate) use growth::{Aim, assess};
pub(crate) use net::net;
pub(crate) use profile::{Cell, Profile, Role, Row, Trial};
pub(crate) use series::{Trend, trends};
pub(crate) use sweeps::{Sweep, sweeps};
#[cfg(feature = "cli")]
pub(crate) use totals::changed_totals;
