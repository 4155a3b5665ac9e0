//! The plain data through which the other layers meet. Nothing here does I/O or runs a subject.

mod act;
mod case;
mod cost;
mod counter;
mod datum;
mod error;
mod failure;
mod fault;
mod history;
mod measurement;
mod mismatch;
mod names;
mod notes;
mod pick;
pub(crate) mod rust;
pub(crate) mod table;
mod tally;
pub(crate) mod text;
mod transcript;
pub(crate) mod value;

pub(crate) use act::{Act, Build, Done};
pub(crate) use case::{
    Axis, Bystanders, Case, Churn, Derived, Order, Placement, Purpose, REPEATED, Scale, repeated_ops,
};
pub use cost::Cost;
pub(crate) use cost::{Class, Limit};
pub(crate) use counter::{Counter, Resource, Unit};
pub use datum::Data;
pub(crate) use datum::{Codec, Datum, ron_options};
pub use error::Error;
pub(crate) use error::{Result, bail};
pub use failure::Kind;
pub(crate) use failure::{Blamed, Cause, Failure, Growth, Judged, Place, Side};
pub use fault::Fault;
pub(crate) use fault::{Damage, Faults, Injected, Outage, Recovery};
pub(crate) use history::{Answer, Describe, Histories, History, Panic, Script, Stop, Times};
pub(crate) use measurement::{Label, MeasuredOp, Measurement, SCREEN, label_as_text};
pub(crate) use mismatch::{Mismatch, WholeAnswer};
pub(crate) use names::{Escape, leads_out};
pub(crate) use notes::{Notes, Weight};
pub use pick::Pick;
pub(crate) use tally::{Allowance, Claim, Fall, Reach, Tally};
pub use transcript::Equality;
pub(crate) use transcript::{ByTextAlone, Text, Transcript, Written};
