//! twincheck's suites for its bundled subsystems. They use the harness's public API only.

#[cfg(feature = "queue")]
pub mod queue;

/// Every suite in this build.
pub fn all() -> Vec<twincheck::Suite> {
    Vec::from([
        #[cfg(feature = "queue")]
        queue::suite().build(),
    ])
}
