//! Starts worker processes, watches them, and leaves nothing of them behind.

#[cfg(unix)]
mod child;
#[cfg(unix)]
pub(super) mod guardian;
pub(super) mod launch;
#[cfg(unix)]
pub(super) mod pool;
