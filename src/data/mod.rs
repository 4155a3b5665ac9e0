//! The plain data through which the other layers meet. Nothing here does I/O or runs a subject.

mod act;
mod case;
mod cost;
mod datum;
mod error;
mod failure;
mod fault;
mod history;
mod measurement;
mod mismatch;
mod names;
mod pick;
pub(crate) mod rust;
mod tally;
pub(crate) mod text;
mod transcript;
pub(crate) mod value;

pub(crate) use act::{Act, Build, Done};
pub(crate) use case::{Axis, Bystanders, Case, Churn, Derived, Order, Placement};
pub use cost::Cost;
pub(crate) use cost::{Class, Limit, Scope};
pub use datum::Data;
pub(crate) use datum::{Codec, Datum, ron_options};
pub use error::Error;
pub(crate) use error::{Result, bail};
pub use failure::Kind;
pub(crate) use failure::{Blamed, Cause, Failure, Growth, Judged, Place, Side};
pub use fault::Fault;
pub(crate) use fault::{Damage, Faults, Injected, Outage, Recovery};
pub(crate) use history::{Answer, Histories, History, Panic, Script, Stop, Times};
pub(crate) use measurement::{Costs, LEVELS, Label, MeasuredOp, Measurement, SCREEN, counts_bytes, in_steps, is_level};
pub(crate) use mismatch::{Mismatch, WholeAnswer};
pub(crate) use names::{Escape, leads_out};
pub use pick::Pick;
pub(crate) use tally::{Claim, Reach, Tally};
pub(crate) use transcript::{Transcript, Written};
