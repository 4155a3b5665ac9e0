//! The bundled suites, and the command line over them. One binary, to link once.

#[cfg(feature = "queue")]
mod cli;
#[cfg(any(feature = "queue", feature = "store", feature = "scan"))]
mod common;
#[cfg(feature = "queue")]
mod compare;
#[cfg(feature = "queue")]
mod docs;
#[cfg(all(target_os = "linux", any(feature = "queue", feature = "store", feature = "scan")))]
mod faults;
#[cfg(any(feature = "queue", feature = "store", feature = "scan"))]
mod frozen;
#[cfg(feature = "queue")]
mod pages;
#[cfg(feature = "queue")]
mod queue;
#[cfg(any(feature = "queue", feature = "store"))]
mod records;
#[cfg(feature = "scan")]
mod scan;
#[cfg(feature = "scan")]
mod scan_table;
#[cfg(feature = "store")]
mod store;
#[cfg(feature = "store")]
mod store_file;
#[cfg(feature = "scan")]
mod streams;

#[global_allocator]
static ALLOCATOR: twincheck::probe::CountingAllocator = twincheck::probe::CountingAllocator::new(std::alloc::System);
