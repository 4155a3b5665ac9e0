//! Carries out typed requests, in worker processes or in this one.
//!
//! A process of its own gives a subject clean process-wide counters, lets a run survive its crash,
//! and asks no `Send` of it.

mod examine;
mod here;
mod interrupt;
mod pace;
mod process;
mod request;
mod requests;
#[cfg(unix)]
mod serve;
mod workers;

pub(crate) use examine::{Examiner, StepCost};
pub(crate) use here::Home;
pub(crate) use interrupt::{Patience, is_interrupted};
pub(crate) use pace::{Pace, Progress};
#[cfg(feature = "cli")]
pub(crate) use process::launch::wanted;
pub(crate) use process::launch::{VARIABLE, entry, is_doctest, is_worker, look_alikes, test_name};
pub(crate) use request::{Failed, Outcome, Replied, Reply, Request, Terms, Trouble};
pub(crate) use requests::answers::{RightAnswers, Transcribe};
pub(crate) use requests::check::{Check, CheckAll, Hit};
#[cfg(feature = "cli")]
pub(crate) use requests::compare::{CountAlone, CountBoth, Load, Time, Timed};
pub(crate) use requests::files::{KeepImage, ListFiles};
pub(crate) use requests::measure::{Blame, Measure, MeasureAll, ReferenceHolds};
#[cfg(unix)]
pub(crate) use serve::serve;
pub(crate) use workers::Workers;

#[cfg(not(unix))]
pub(crate) fn serve(_: &crate::subject::Identity, _: crate::data::Result<&crate::generate::Sampled>) -> ! {
    unreachable!("only Unix starts workers")
}
