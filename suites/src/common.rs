//! What all three suites do alike.

use std::sync::LazyLock;
use twincheck::probe::{self, Probe};
use twincheck::{Cost, Env, Step};
use twincheck_reference::{Error, Fsync};

/// Whether `cargo twincheck` built this program.
pub(crate) static COUNTS_BLOCKS: LazyLock<bool> = LazyLock::new(|| probe::blocks().start().is_ok());

/// Holds an op to `classes` in all but its reads and writes of the file, which may be linear.
pub(crate) fn in_memory(classes: Cost) -> Cost {
    let counters = ["sqlite.rows", "sqlite.steps", "sqlite.pages", "alloc.calls", "alloc.bytes"];
    counters.into_iter().chain(COUNTS_BLOCKS.then_some("blocks")).fold(classes, Cost::on).and(Cost::linear())
}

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
