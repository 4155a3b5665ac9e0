//! Finds the source lines behind a cost, by watching one op closely.

mod lines;
mod samples;
mod stack;
mod watch;

pub(crate) use lines::{growing, hottest};
pub(super) use samples::note;
pub(super) use stack::{Frame, frames};
use stack::{Hot, Profile, Resolver};
pub(super) use watch::hook;

use super::event::Event;
use super::instrumented;

/// Whether this build can name the lines behind a counter.
pub(crate) fn is_possible(counter: &str) -> bool {
    instrumented()
        || matches!(Event::behind(counter), Some((Event::SqliteRows | Event::SqliteSteps | Event::SqlitePages, _)))
}

/// Starts or stops watching for what `counter` counts. A counter of the user's own is put down to blocks.
pub(crate) fn set_watching(counter: &str, watching: bool) {
    match Event::behind(counter) {
        Some(event) => samples::set(Some(event).filter(|_| watching)),
        None => watch::set(watching),
    }
}

/// What was seen since the last call.
pub(crate) fn take(counter: &str) -> Profile {
    set_watching(counter, false);
    if Event::behind(counter).is_some() { samples::take() } else { watch::take(counter) }
}
