//! The naive side of twincheck's bundled subsystems, and each subsystem's trait and data types.
//!
//! A reference reads like a specification: it keeps nothing derived, and looks at everything.

#[cfg(feature = "queue")]
pub mod queue;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "store")]
pub mod store;

mod file;

pub use file::{Error, Fsync, Result};
