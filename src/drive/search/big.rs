//! Big states, which are built and taken down again.

use super::Search;
use super::plan::Schedule;
use crate::data::{Churn, Order, Result};
use crate::drive::axes;
use crate::generate::{self, Recipe, rng_for};

/// The cases of a round have indexes from here on, times the round's number.
const INDEXES: u64 = 1 << 32;

/// The largest state has a unit for each so many ops of a round, and none has fewer than this.
const OPS_FOR_A_UNIT: u64 = 5;
const LEAST_UNITS: usize = 100;
/// By how much each size is smaller than the largest, and how many cases have it.
const SIZES: [(usize, u64); 3] = [(16, 4), (4, 2), (1, 2)];
/// How often a unit is put in or taken out, as a mean.
const OPS_OF_A_UNIT: f64 = 4.0;
/// The cases of one size may be this many times the work of a trial's largest.
const TRIALS_WORTH: u32 = 3;

impl Search<'_, '_> {
    fn churning(&mut self) -> Result<&[axes::PutAndRemove]> {
        let pairs = self.churning.take().map_or_else(|| axes::churning(self.target()), Ok)?;
        Ok(self.churning.insert(pairs))
    }

    /// `None` if a round is too short for any.
    fn largest_state(&self) -> Option<usize> {
        let largest = (self.target().suite.defaults.ops / OPS_FOR_A_UNIT) as usize;
        // Ops that are steered round cannot be left out of a load.
        (largest >= LEAST_UNITS * SIZES[0].0 && !self.is_over() && self.steering.kinds().next().is_none())
            .then_some(largest)
    }

    /// The smallest of them.
    pub(super) fn start_big_states(&mut self, plan: &Schedule<'_>) -> Result<()> {
        if plan.ops >= self.target().suite.defaults.ops / 8 { self.big_states(plan, 1) } else { Ok(()) }
    }

    /// Of the first few `sizes`.
    pub(super) fn big_states(&mut self, plan: &Schedule<'_>, sizes: usize) -> Result<()> {
        let target = self.target();
        let Some(largest) = self.largest_state() else { return Ok(()) };
        let pairs = self.churning()?.to_vec();
        let round = if sizes == 1 { u32::MAX.into() } else { plan.round };
        let first = target.settings.shard.nth(round).wrapping_mul(INDEXES);
        let mut rng = rng_for(&[target.settings.seed, first]);
        let mut indexes = first..;
        let for_an_op = self.tally.work.as_secs_f64() / (self.tally.ops + self.tally.growth_ops).max(1) as f64;
        // Of one case: the next size's is a guess, and the last size's is known.
        let mut next = for_an_op * OPS_OF_A_UNIT * (largest / SIZES[0].0) as f64;
        let mut last = f64::INFINITY;
        for (divisor, count) in SIZES.into_iter().take(sizes).filter(|_| !pairs.is_empty()) {
            if plan.is_time_up() || next * count as f64 > (TRIALS_WORTH * self.dearest).as_secs_f64() {
                break;
            }
            let mut cases = Vec::new();
            for (number, index) in (0..count as usize).zip(&mut indexes) {
                let orders = [Order::Rising, Order::Falling, Order::Scattered];
                let [fill, drain] = [(); 2].map(|()| orders[rng.usize(..orders.len())]);
                let percent = [100, 100, 90, 50][rng.usize(..4)];
                let refill = divisor > 1 && rng.bool();
                let drawn = |remove| Churn { fill, remove, refill, renew: Vec::new(), percent, drain };
                let axis = match number {
                    // The surest way to make every node split and merge.
                    0 => pairs[0].axis(|remove| Churn { percent: 100, drain: Order::Scattered, ..drawn(remove) }),
                    // Scattered keys leave nodes of every fullness, and a sweep then meets each border between two.
                    1 => pairs[0].axis(|remove| Churn {
                        fill: Order::Scattered,
                        renew: vec![Order::Rising, Order::Falling],
                        percent: if divisor > 1 { percent } else { 0 },
                        ..drawn(remove)
                    }),
                    _ => pairs[rng.usize(..pairs.len())].axis(drawn),
                };
                let size = (largest / divisor).min(axis.largest) * rng.usize(90..=100) / 100;
                let case = generate::big_case(target.suite, target.settings.seed, index, &axis, size)?;
                cases.push(vec![Recipe::Given(case.to_text())]);
            }
            let before = self.tally.work;
            self.run(&mut cases.into_iter())?;
            let work = (self.tally.work - before).as_secs_f64() / count as f64;
            // If ops grow dearer with the state, they will go on doing so.
            next = work * (work / last).max(4.0);
            last = work;
        }
        Ok(())
    }
}
