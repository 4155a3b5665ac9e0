//! The fast side of twincheck's bundled subsystems.
//!
//! Each optimization can be switched off, as a database's planner options can. The answers stay
//! right and the cost goes wrong, which is how the suites prove that their contracts fire.

#[cfg(feature = "queue")]
pub mod queue;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "store")]
pub mod store;

#[cfg(any(feature = "queue", feature = "scan", feature = "store"))]
mod format;
#[cfg(any(feature = "queue", feature = "scan", feature = "store"))]
mod fsync;
#[cfg(any(feature = "queue", feature = "scan", feature = "store"))]
mod unnamed;
