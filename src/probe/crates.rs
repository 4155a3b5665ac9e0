//! Tells which crate a piece of code belongs to, from the names of its functions.

use super::blame::{Frame, frames};
use std::sync::Mutex;

/// What the counter of one crate's blocks starts with.
pub(super) const PREFIX: &str = "blocks.";

/// A crate's name as it stands in paths.
#[derive(Clone, PartialEq)]
pub(crate) struct CratePath(String);

impl CratePath {
    pub fn new(name: &str) -> CratePath {
        CratePath(name.replace('-', "_"))
    }

    /// The crates that `cargo twincheck` instrumented.
    pub fn counted() -> Vec<CratePath> {
        super::runtime::counted_crates().map(CratePath::new).collect()
    }

    /// The crate whose blocks `counter` counts, if it is about one.
    pub fn of_counter(counter: &str) -> Option<CratePath> {
        counter.strip_prefix(PREFIX).map(CratePath::new)
    }

    pub fn owns(&self, frame: &Frame) -> bool {
        self.is_in(&frame.function)
    }

    /// Whether the name of a function mentions the crate.
    pub fn is_in(&self, function: &str) -> bool {
        let mut paths = function.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
        paths.any(|path| path.strip_prefix(&self.0).is_some_and(|rest| rest.starts_with("::")))
    }

    /// Whether the function is the crate's own, and not merely about one of its types.
    pub(super) fn defines(&self, frame: &Frame) -> bool {
        frame.function.strip_prefix(&self.0).is_some_and(|rest| rest.starts_with("::"))
    }

    /// Whether the code at `address` is a function of this crate, or is inlined into one.
    pub(super) fn holds(&self, address: usize) -> bool {
        frames(address + 1).iter().any(|frame| self.owns(frame))
    }
}

/// Slot 0 is for blocks that nobody has sorted, and slot 1 for those of no named crate.
pub(super) const FIRST_NAMED: usize = 2;

pub(super) static NAMED: Mutex<Vec<CratePath>> = Mutex::new(Vec::new());
