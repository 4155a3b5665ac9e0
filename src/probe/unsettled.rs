//! Work that an op has left running for longer than it was waited for. The clock would decide which op pays for it.

use std::cell::Cell;

thread_local! {
    static IS_UNSETTLED: Cell<bool> = const { Cell::new(false) };
}

/// On the thread that runs the ops.
#[cfg(any(feature = "tokio-1", feature = "sqlite"))]
pub(crate) fn note() {
    IS_UNSETTLED.set(true);
}

/// Whether that has happened since this was last asked.
#[inline]
pub(crate) fn take() -> bool {
    IS_UNSETTLED.replace(false)
}
