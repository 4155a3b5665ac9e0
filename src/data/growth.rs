//! The evidence of a cost that grows: its curves, and the lines behind it.

use super::{Class, Counter, Unit};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Growth {
    pub counter: Counter,
    pub allowed: Class,
    pub found: Class,
    pub sizes: Vec<usize>,
    /// The mean cost at each size.
    pub costs: Vec<f64>,
    /// The same for each of the other counters.
    pub others: Vec<(String, Vec<f64>)>,
    /// What the dearest op cost at each size.
    pub dearest: Vec<u64>,
}

impl Growth {
    /// Each counter with its costs, the one at fault first.
    pub fn curves(&self) -> impl Iterator<Item = (&String, &Vec<f64>)> {
        std::iter::once((&self.counter.name, &self.costs))
            .chain(self.others.iter().map(|(counter, costs)| (counter, costs)))
    }

    /// The counter at fault, and the others whose cost at least doubles.
    pub fn growing_counters(&self) -> impl Iterator<Item = &String> {
        let doubles = |costs: &[f64]| costs[costs.len() - 1] >= 2.0 * costs[0].max(1.0);
        self.curves()
            .filter(move |(counter, costs)| **counter == self.counter.name || doubles(costs))
            .map(|(counter, _)| counter)
    }

    /// Of several counters that grow, the one to name is the highest in this order.
    pub fn plainness(&self) -> impl Ord + use<> {
        (self.found, self.counter.is_budgeted, self.counter.unit != Unit::Byte, self.rise() as u64)
    }

    /// How much the mean cost rose from the first size to the last.
    pub fn rise(&self) -> f64 {
        self.costs[self.costs.len() - 1] - self.costs[0]
    }

    /// The cost of one more unit, between the last two sizes.
    pub fn slope(&self) -> f64 {
        let top = self.sizes.len() - 1;
        (self.costs[top] - self.costs[top - 1]) / (self.sizes[top] - self.sizes[top - 1]).max(1) as f64
    }
}

/// Lines of source that a cost is charged to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Blamed {
    pub file: String,
    /// The first and the last.
    pub lines: (u32, u32),
    pub function: String,
    /// How often its hottest block ran: for each unit in a growth finding, or else in all.
    pub count: f64,
}
