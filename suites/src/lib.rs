//! twincheck's suites for its bundled subsystems. They use the harness's public API only.

#[cfg(feature = "queue")]
pub mod queue;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "store")]
pub mod store;
