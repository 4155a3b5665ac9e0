//! The `twincheck` command, for the bundled suites.

use twincheck::probe::CountingAllocator;

/// For the queue suite. Until a probe starts, it only passes calls on.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::new(std::alloc::System);

fn main() -> std::process::ExitCode {
    twincheck::cli([
        #[cfg(feature = "queue")]
        twincheck_suites::queue::suite().build(),
        #[cfg(feature = "store")]
        twincheck_suites::store::suite().build(),
        #[cfg(feature = "scan")]
        twincheck_suites::scan::suite().build(),
    ])
}
