//! Probes read counters of work around each op of a candidate.

mod allocations;
mod automatic;
pub(crate) mod blame;
mod blocks;
pub(crate) mod coverage;
mod crates;
mod event;
mod functions;
mod held;
mod io;
mod keys;
mod linked;
mod meter;
#[cfg(feature = "object-store-0_13")]
mod objects;
#[cfg(feature = "datafusion-55")]
mod plan;
mod price;
mod runtime;
#[cfg(feature = "sqlite")]
mod sqlite;
mod uncounted;
pub(crate) mod unsettled;
mod wakeups;

/// The probe for `object_store` 0.13.
#[cfg(feature = "object-store-0_13")]
pub mod object_store_0_13 {
    pub use super::objects::Objects;
}

/// The probe for DataFusion 55.
#[cfg(feature = "datafusion-55")]
pub mod datafusion_55 {
    pub use super::plan::PlanMetrics;
}

pub use allocations::{CountingAllocator, allocations};
pub(crate) use automatic::{depends_on_build, fit, is_automatic};
pub use blocks::{Blocks, blocks};
pub use held::held;
pub(crate) use held::{bytes_in, memory_in_use};
pub use io::io;
pub use keys::{CountedKey, keys};
pub(crate) use meter::{Blind, Meter};
pub(crate) use runtime::{build, instrumented};
#[cfg(feature = "sqlite")]
pub use sqlite::sqlite;
#[cfg(all(target_os = "linux", not(miri)))]
pub(crate) use uncounted::read_uncounted;

use crate::data::{Counter, Unit};

/// Reads one or more counters. For a single running total, [`Builder::counter`](crate::Builder::counter)
/// is shorter.
///
/// A worker process runs one subject at a time, so totals may be process-wide.
pub trait Probe: 'static {
    /// The name that a `blind-probe` finding uses.
    fn name(&self) -> &str;

    /// The names of the counters, in the order that [`read`](Probe::read) fills them in.
    fn counters(&self) -> Vec<String>;

    /// What each of those counters measures.
    #[doc(hidden)]
    fn typed_counters(&self) -> Vec<Counter> {
        self.counters().into_iter().map(|name| Counter::own(name, Unit::Item)).collect()
    }

    /// Installs the probe and tests it, once in each process before any subject opens.
    ///
    /// # Errors
    /// Why the probe cannot see, and what to do about it. That is a `blind-probe` finding.
    fn start(&mut self) -> Result<(), String> {
        Ok(())
    }

    /// Writes the running total of each counter. An op costs the difference between two reads.
    fn read(&mut self, totals: &mut [u64]);

    /// Called before each op, to forget what is kept for one op only, such as notes.
    fn before_op(&mut self) {}

    /// What a finding should say about the op that just ended, one line each.
    fn notes(&mut self) -> Vec<String> {
        Vec::new()
    }
}

fn names(probe: &dyn Probe) -> Vec<String> {
    probe.typed_counters().into_iter().map(|counter| counter.name).collect()
}

/// One running total that the user reads.
pub(crate) struct Total<F> {
    pub name: String,
    pub read: F,
}

impl<F: Fn() -> u64 + 'static> Probe for Total<F> {
    fn name(&self) -> &str {
        &self.name
    }

    fn counters(&self) -> Vec<String> {
        vec![self.name.clone()]
    }

    fn read(&mut self, totals: &mut [u64]) {
        totals[0] = (self.read)();
    }
}
