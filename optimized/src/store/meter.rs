//! Counts the store's work, and traces its sweeps.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use twincheck_reference::store::BString;

/// Running totals of the stores that were given this meter.
#[derive(Debug, Default)]
pub struct Meter {
    pub(super) visits: AtomicU64,
    pub(super) cold_loads: AtomicU64,
    pub(super) rows: AtomicU64,
    sweeps: AtomicU64,
    trace: Option<Mutex<Vec<Sweep>>>,
}

/// A read that fell back to every group.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sweep {
    /// The prefix, which names no partition.
    pub prefix: BString,
    /// What the read was for.
    pub reason: &'static str,
}

impl Meter {
    /// A meter that also records each sweep, until [`take_sweeps`](Meter::take_sweeps).
    pub fn traced() -> Meter {
        Meter { trace: Some(Mutex::default()), ..Meter::default() }
    }

    /// Reads of a group and writes to one, cached or not.
    pub fn visits(&self) -> u64 {
        self.visits.load(Relaxed)
    }

    /// Reads that went to the engine.
    pub fn cold_loads(&self) -> u64 {
        self.cold_loads.load(Relaxed)
    }

    /// Rows that reads examined. The row that ends a range is not counted: whether there is one is up to the hash.
    pub fn rows(&self) -> u64 {
        self.rows.load(Relaxed)
    }

    /// Reads that fell back to every group.
    pub fn sweeps(&self) -> u64 {
        self.sweeps.load(Relaxed)
    }

    /// The sweeps traced since the last call.
    pub fn take_sweeps(&self) -> Vec<Sweep> {
        let take = |trace: &Mutex<_>| std::mem::take(&mut *trace.lock().unwrap_or_else(PoisonError::into_inner));
        self.trace.as_ref().map(take).unwrap_or_default()
    }

    pub(super) fn sweep(&self, prefix: &[u8], reason: &'static str) {
        self.sweeps.fetch_add(1, Relaxed);
        if let Some(trace) = &self.trace {
            trace.lock().unwrap_or_else(PoisonError::into_inner).push(Sweep { prefix: prefix.into(), reason });
        }
    }
}
