//! What all three suites do alike.

use std::fmt::Debug;
use std::sync::LazyLock;
use twincheck::probe::{self, Probe};
use twincheck::{Builder, Data, Env, Step};
use twincheck_reference::{Error, Fsync};

/// Whether `cargo twincheck` built this program.
pub(crate) static COUNTS_BLOCKS: LazyLock<bool> = LazyLock::new(|| probe::blocks().start().is_ok());

static COUNTS_ALLOCATIONS: LazyLock<bool> = LazyLock::new(|| probe::allocations().start().is_ok());

/// Adds the probes that see a fast side from outside, as far as this program can count.
pub(crate) fn witnessed<Op: Data, Setup: Data, R: 'static, A: Debug + 'static>(
    mut suite: Builder<Op, Setup, R, A>,
) -> Builder<Op, Setup, R, A> {
    suite = suite.probe(probe::sqlite());
    if *COUNTS_ALLOCATIONS {
        suite = suite.probe(probe::allocations());
    }
    if *COUNTS_BLOCKS {
        suite = suite.probe(probe::blocks().of_crate("twincheck-optimized"));
    }
    suite
}

/// Holds an op to `classes` in all but its reads and writes of the file, which may be linear.
#[cfg(any(feature = "queue", feature = "store"))]
pub(crate) fn in_memory(classes: twincheck::Cost) -> twincheck::Cost {
    let counters = ["sqlite.rows", "sqlite.steps", "sqlite.pages"].into_iter();
    let counters = counters.chain(["alloc.calls", "alloc.bytes"].into_iter().filter(|_| *COUNTS_ALLOCATIONS));
    counters.chain(COUNTS_BLOCKS.then_some("blocks")).fold(classes, twincheck::Cost::on).and(twincheck::Cost::linear())
}

/// An op on more rows than this outweighs the smaller sizes of an axis, where even a logarithm then looks linear.
/// Its budgets hold, and the class is left to smaller ops of its kind.
#[cfg(any(feature = "queue", feature = "store"))]
pub(crate) const BULK: u64 = 200;

/// Syncs take time and change no answer, so they are made only where a crash will follow.
pub(crate) fn fsync<Setup>(env: &Env<Setup>) -> Fsync {
    if env.has_faults() { Fsync::On } else { Fsync::Off }
}

/// Each side words its errors in its own way, so an answer says only that there was one. A finding shows what is printed.
pub(crate) fn failed<Answer>(answer: Answer) -> impl FnOnce(Error) -> Answer {
    |error| {
        eprintln!("{error}");
        answer
    }
}

/// Keeps a field out of a saved case, if it can be left out.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The same op had another answer a short while ago. If it is a read, a stale cache would show.
pub(crate) fn has_changed<Op: PartialEq + 'static, Setup: 'static, Reference: 'static, Answer: PartialEq + 'static>(
    step: &Step<'_, Op, Setup, Reference, Answer>,
) -> bool {
    let last_time = step.history().rev().take(32).find(|(op, _)| *op == step.op());
    last_time.is_some_and(|(_, answer)| answer != step.answer())
}
