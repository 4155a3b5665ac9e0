//! Reads the store's own meter.

use std::sync::{Arc, LazyLock};
use twincheck::probe::Probe;
use twincheck_optimized::store::{Meter, Sweep};

pub(super) const VISITS: &str = "store.visits";
pub(super) const COLD_LOADS: &str = "store.cold_loads";
pub(super) const ROWS: &str = "store.rows";
pub(super) const SWEEPS: &str = "store.sweeps";

/// Shared by all candidates, of which a worker runs one at a time.
pub(super) static METER: LazyLock<Arc<Meter>> = LazyLock::new(|| Arc::new(Meter::traced()));

/// Counts only sweeps that are both metered and traced, so that any other is not allowed for.
#[derive(Default)]
pub(super) struct StoreProbe {
    traced: u64,
    latest: Vec<Sweep>,
}

impl Probe for StoreProbe {
    fn name(&self) -> &str {
        "store"
    }

    fn counters(&self) -> Vec<String> {
        [VISITS, COLD_LOADS, ROWS, SWEEPS].map(String::from).into()
    }

    fn read(&mut self, totals: &mut [u64]) {
        self.latest = METER.take_sweeps();
        self.traced += self.latest.len() as u64;
        totals.copy_from_slice(&[METER.visits(), METER.cold_loads(), METER.rows(), self.traced.min(METER.sweeps())]);
    }

    fn notes(&mut self) -> Vec<String> {
        self.latest.iter().take(3).map(|sweep| format!("swept for {:?}: {}", sweep.prefix, sweep.reason)).collect()
    }
}
