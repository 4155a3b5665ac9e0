//! The plain data through which the other layers meet. Nothing here does I/O or runs a subject.

mod act;
mod case;
mod cost;
mod counter;
mod datum;
mod doing;
mod error;
mod failure;
mod fault;
mod growth;
mod history;
mod manner;
mod measurement;
mod mismatch;
mod names;
mod notes;
mod pick;
mod place;
pub(crate) mod rust;
pub(crate) mod table;
mod tally;
pub(crate) mod text;
mod transcript;
pub(crate) mod value;
mod written;

pub(crate) use act::{Act, Build, Done};
pub(crate) use case::{
    Axis, Bystanders, Case, Churn, DRAINED, Derived, FIRST_SIZE, Order, Placement, Purpose, REPEATED, SCREEN, Scale,
    Wear, repeated_ops,
};
pub use cost::Cost;
pub(crate) use cost::{Class, Limit};
pub(crate) use counter::{Counter, Resource, Unit};
pub use datum::Data;
pub(crate) use datum::{Codec, Datum, one_line, ron_options};
pub(crate) use doing::{Cut, Doing};
pub use error::Error;
pub(crate) use error::{Result, bail, in_time};
pub use failure::Kind;
pub(crate) use failure::{Cause, Damage, Failure, Judged, Recovery};
pub use fault::Fault;
pub(crate) use fault::{Faults, Injected, Outage};
pub(crate) use growth::{Blamed, Growth};
pub(crate) use history::{Answer, Describe, Histories, History, Panic, Script, Stop, Times};
pub(crate) use measurement::{Label, MeasuredOp, Measurement, label_as_text};
pub(crate) use mismatch::{Mismatch, WholeAnswer};
pub(crate) use names::{Escape, leads_out};
pub(crate) use notes::{Notes, Weight};
pub use pick::Pick;
pub(crate) use place::{Place, Side};
pub(crate) use tally::{Allowance, Claim, Fall, Tally};
pub use transcript::Equality;
pub(crate) use transcript::{ByTextAlone, Transcript};
pub(crate) use written::{Text, Written};
