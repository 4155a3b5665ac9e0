//! The `twincheck` command, for the bundled suites.

use twincheck::Fault;
use twincheck::probe::CountingAllocator;

/// Until a probe starts, it only passes calls on.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::new(std::alloc::System);

/// Only Linux can inject them.
const FAULTS: &[Fault] = if cfg!(target_os = "linux") { &[Fault::Kill, Fault::Power, Fault::Errors] } else { &[] };

fn main() -> std::process::ExitCode {
    twincheck::cli([
        #[cfg(feature = "queue")]
        twincheck_suites::queue::suite().faults(FAULTS.to_vec()).fault_cases(24).build(),
        #[cfg(feature = "store")]
        twincheck_suites::store::suite().faults(FAULTS.to_vec()).fault_cases(24).build(),
        #[cfg(feature = "scan")]
        twincheck_suites::scan::suite().faults(FAULTS.to_vec()).fault_cases(12).build(),
    ])
}
