//! The harness through its public API. One binary, to link once.

mod actions;
mod answers;
mod arrow;
#[cfg(feature = "tokio-1")]
mod asynchronous;
mod budgets;
mod calls;
mod changes;
#[cfg(target_os = "linux")]
mod confined;
mod conventions;
mod corpus;
mod cost;
mod counters;
mod depth;
mod faults;
mod fragile;
mod frozen;
#[cfg(target_os = "linux")]
mod full_disk;
mod growth;
#[cfg(target_os = "linux")]
mod holding;
mod interrupts;
mod kit;
mod layers;
#[cfg(unix)]
mod length;
mod marks;
mod mistakes;
mod no_reference;
mod opaque;
mod properties;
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
mod survey;
mod toy;
mod trust;
mod unchecked;
mod under_test;
mod workers;
mod worn;

#[global_allocator]
static ALLOCATOR: twincheck::probe::CountingAllocator = twincheck::probe::CountingAllocator::new(std::alloc::System);
