//! Finds the source lines behind a cost, by watching one op closely.

mod lines;
mod samples;
mod watch;

pub(crate) use lines::{growing, hottest};
pub(super) use samples::note;
pub(super) use watch::hit;

use super::event::Event;
use super::instrumented;
use std::collections::BTreeMap;

/// The hot spots of one op, under numbers that are the same in every run of this process.
pub(crate) type Profile = BTreeMap<u64, Hot>;

/// A block that ran often, or a line that caused many events.
pub(crate) struct Hot {
    count: u64,
    /// From the innermost outwards.
    frames: Vec<Frame>,
}

/// A place in the source.
#[derive(Clone, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Frame {
    pub file: std::path::PathBuf,
    pub line: u32,
    pub function: String,
}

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

/// The source of the call that returns to `address`, inlined functions first.
pub(super) fn frames(address: usize) -> Vec<Frame> {
    let mut frames = Vec::new();
    backtrace::resolve(std::ptr::without_provenance_mut(address), |symbol| {
        frames.push(Frame {
            file: symbol.filename().map(Into::into).unwrap_or_default(),
            line: symbol.lineno().unwrap_or(0),
            function: symbol.name().map(|name| format!("{name:#}")).unwrap_or_default(),
        });
    });
    frames
}

/// Turns stacks into frames, looking each address up once.
#[derive(Default)]
struct Resolver(std::collections::HashMap<usize, Vec<Frame>>);

impl Resolver {
    /// Without the frames of whatever did the counting.
    fn frames(&mut self, stack: &[usize]) -> Vec<Frame> {
        const COUNTING: [&str; 5] =
            ["__sanitizer_cov", "__wrap_", "twincheck::probe::", "__rust_alloc", "__rust_realloc"];
        let mut all = Vec::new();
        for &address in stack {
            all.extend_from_slice(self.0.entry(address).or_insert_with(|| frames(address)));
        }
        let is_counting = |frame: &Frame| {
            COUNTING.iter().any(|name| frame.function.contains(name)) && !frame.function.contains("CountedKey")
        };
        all.split_off(all.iter().rposition(is_counting).map_or(0, |last| last + 1))
    }
}
