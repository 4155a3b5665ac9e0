//! twincheck's suites for its bundled subsystems. They use the harness's public API only.

#[cfg(feature = "queue")]
pub mod queue;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "store")]
pub mod store;

#[cfg(any(feature = "queue", feature = "store", feature = "scan"))]
mod common;
#[cfg(any(feature = "queue", feature = "store"))]
mod damage;

#[cfg(any(feature = "queue", feature = "store"))]
pub use damage::Damage;
