//! What can be asked of a worker.

pub(super) mod all;
pub(super) mod answers;
pub(super) mod check;
#[cfg(feature = "cli")]
pub(super) mod compare;
pub(super) mod files;
pub(super) mod measure;
