//! The harness through its public API. One binary, to link once.

mod actions;
#[cfg(target_os = "linux")]
mod against;
mod answers;
mod arrow;
#[cfg(feature = "tokio-1")]
mod asynchronous;
#[cfg(target_os = "linux")]
mod blame;
mod budgets;
#[cfg(target_os = "linux")]
mod building;
mod calls;
mod changes;
#[cfg(target_os = "linux")]
mod confined;
mod conventions;
mod corpus;
#[cfg(target_os = "linux")]
mod cost;
mod counters;
mod depth;
#[cfg(target_os = "linux")]
mod export;
mod faults;
mod fragile;
mod frozen;
#[cfg(target_os = "linux")]
mod full_disk;
mod growth;
#[cfg(target_os = "linux")]
mod guidance;
#[cfg(target_os = "linux")]
mod holding;
#[cfg(target_os = "linux")]
mod init;
mod interrupts;
mod kit;
mod layers;
#[cfg(unix)]
mod marks;
mod mistakes;
mod no_reference;
mod opaque;
#[cfg(target_os = "linux")]
mod project;
mod properties;
#[cfg(target_os = "linux")]
mod readme;
mod record;
#[cfg(target_os = "linux")]
mod recovery;
mod reopen;
mod search;
mod several;
mod shrinking;
mod sources;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(target_os = "linux")]
mod stopping;
mod survey;
mod toy;
mod trust;
mod unchecked;
mod under_test;
#[cfg(target_os = "linux")]
mod ways;
mod workers;
#[cfg(target_os = "linux")]
mod workflow;

#[global_allocator]
static ALLOCATOR: twincheck::probe::CountingAllocator = twincheck::probe::CountingAllocator::new(std::alloc::System);
