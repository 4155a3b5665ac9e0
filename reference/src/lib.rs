//! The naive side of twincheck's bundled subsystems, and each subsystem's trait and data types.
//!
//! A reference reads like a specification: it keeps nothing derived, and looks at everything.
//!
//! The enums that an implementation must handle in full, such as lanes and comparisons, are closed.
//! The feature `scan` means Arrow 59 and DataFusion 55, here and in the crates that build on this one.

#[cfg(feature = "queue")]
pub mod queue;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "store")]
pub mod store;

mod file;

pub use file::{Error, Fsync, Result};
