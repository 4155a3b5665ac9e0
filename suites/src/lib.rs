//! twincheck's suites for its bundled subsystems. They use the harness's public API only.

#[cfg(feature = "queue")]
pub mod queue;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "store")]
pub mod store;

/// For the queue suite, which counts allocations. Until a probe starts, it only passes calls on.
#[cfg(feature = "queue")]
#[global_allocator]
static ALLOCATOR: twincheck::probe::CountingAllocator = twincheck::probe::CountingAllocator::new(std::alloc::System);

/// Every suite in this build.
pub fn all() -> Vec<twincheck::Suite> {
    Vec::from([
        #[cfg(feature = "queue")]
        queue::suite().build(),
        #[cfg(feature = "store")]
        store::suite().build(),
        #[cfg(feature = "scan")]
        scan::suite().build(),
    ])
}
