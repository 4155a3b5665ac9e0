//! Who is to run a case, and how closely that is watched.

use std::path::Path;

/// One of a suite's implementations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Who {
    Reference,
    Candidate(usize),
}

/// How the candidate is watched. Probes slow what they count, so a run is never both counted and timed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Watch<'a> {
    /// By the counters that are cheap to read.
    Counted,
    /// By all counters.
    Measured,
    /// And in this op of the stream, for the lines behind this counter.
    Profiled(usize, &'a str),
    Timed,
}

#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    pub candidate: usize,
    /// Whose answers the candidate is to be held to.
    pub leader: Option<Who>,
    pub watch: Watch<'a>,
    pub checks_invariants: bool,
    /// A data folder, of which each candidate starts on its own copy.
    pub from: Option<&'a Path>,
}

/// Whether the other threads of this process are the subjects', or may be other tests.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Process {
    Own,
    Shared,
}
