//! The end of each round: hard values, the offspring of cases that reached something new, and big states.

use super::Search;
use super::plan::{HARD, reserved};
use crate::data::{Churn, Order, Result};
use crate::drive::axes;
use crate::generate::{self, HARD_LENGTH, Recipe, rng_for};

/// The cases of one request.
const BATCH: usize = 64;
/// The cases of a round have indexes from here on, times the round's number.
const INDEXES: u64 = 1 << 32;

/// The largest state has a unit for each so many ops of a round, and none has fewer than this.
const OPS_FOR_A_UNIT: u64 = 5;
const LEAST_UNITS: usize = 100;
/// By how much each size is smaller than the largest, and how many cases have it.
const SIZES: [(usize, u64); 3] = [(16, 4), (4, 2), (1, 2)];
/// A size is left out if its cases would take more steps of work than this for each op of the round.
const WORK_FOR_AN_OP: u64 = 10_000;

impl Search<'_, '_> {
    pub(super) fn go_deeper(&mut self, round: u64, ops: u64) -> Result<()> {
        let seed = self.target().settings.seed;
        let first = round * INDEXES;
        let end = self.tally.ops + ops * HARD / 100;
        let mut indexes = first..;
        // A case that runs into a finding loses some of its ops, so there is a second lot to make that up.
        for _ in 0..2 {
            let count = end.saturating_sub(self.tally.ops).div_ceil(HARD_LENGTH as u64) as usize;
            let hard = Vec::from_iter(indexes.by_ref().take(count).map(|index| Recipe::Hard { seed, index }));
            self.run(&mut hard.chunks(count.div_ceil(4).clamp(1, BATCH)).map(<[_]>::to_vec))?;
        }

        // A generation starts once the last has been taken in, so the number of jobs changes nothing.
        let end = self.tally.ops + ops * (reserved() - HARD) / 100;
        let mut indexes = first..;
        while self.tally.ops < end && !self.is_over() {
            let before = self.tally.ops;
            let target = self.target();
            let cases = self.guide.generation(target, &mut indexes, end - before)?;
            self.run(&mut cases.chunks(cases.len().div_ceil(4)).map(<[_]>::to_vec))?;
            if self.tally.ops == before {
                break;
            }
        }
        self.big_states(first, ops)
    }

    fn big_states(&mut self, first: u64, ops: u64) -> Result<()> {
        let target = self.target();
        let largest = (ops / OPS_FOR_A_UNIT) as usize;
        // Ops that are steered round cannot be left out of a load.
        if largest < LEAST_UNITS * SIZES[0].0 || self.is_over() || self.steering.kinds().next().is_some() {
            return Ok(());
        }
        let pairs = self.churning.take().map_or_else(|| axes::churning(target), Ok)?;
        let mut rng = rng_for(&[target.settings.seed, first]);
        let mut indexes = first..;
        let mut works = vec![1.0, 1.0];
        for (divisor, count) in SIZES.into_iter().filter(|_| !pairs.is_empty()) {
            // If ops grow dearer with the state, they will go on doing so.
            let [.., earlier, last] = works[..] else { unreachable!("it starts with two") };
            let gain = if works.len() > 3 { f64::max(4.0, last / earlier) } else { 4.0 };
            if last * gain * count as f64 > (ops * WORK_FOR_AN_OP) as f64 {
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
            works.push(((self.tally.work - before) / count).max(1) as f64);
        }
        self.churning = Some(pairs);
        Ok(())
    }
}
