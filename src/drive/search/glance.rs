//! Reads the small sizes of a profile before the trials, and tries at once what looks like a scan.

use super::Search;
use crate::cost::{self, Climb, Role};
use crate::data::{Axis, Result};
use crate::drive::profile::Profiler;
use crate::generate::Recipe;
use std::collections::BTreeMap;

/// The trials of each axis that get a glance: one for each order of the kinds.
const TRIALS: u64 = 2;
/// A kind of op that only looks so is tried along at most this many axes. The trials see to the others.
const MOST_TRIES: usize = 2;
/// An axis has room for a glance if it is this long.
const LEAST_LARGEST: usize = 8_192;

impl Search<'_, '_> {
    pub(super) fn glance(&mut self, axes: &[Axis]) -> Result<()> {
        let target = self.target();
        let mut tries = BTreeMap::<&str, usize>::new();
        let long = axes.iter().filter(|axis| axis.largest >= LEAST_LARGEST && target.settings.shard.index == 0);
        let seed = target.settings.seed;
        let long = Vec::from_iter(long);
        let trials = (0..TRIALS)
            .flat_map(|number| long.iter().map(move |&axis| Recipe::Trial { seed, axis: axis.clone(), number }));
        for trials in Vec::from_iter(trials).chunks(target.settings.jobs) {
            let cases = trials.iter().map(|trial| trial.case(target.suite)).collect::<Result<Vec<_>>>()?;
            let climbs = cases.iter().map(|case| Climb::new(case.to_text(), Role::Side, 1));
            let mut profiler = Profiler::new(&[target], climbs.collect());
            profiler.by_contract = true;
            profiler.measure(|_, climb| climb.glance(0).err())?;
            for (case, climb) in cases.iter().zip(&profiler.climbs) {
                // The trials will report what has failed.
                let Ok(measured) = climb.glance(0) else { continue };
                self.tally.growth_ops += measured.iter().map(|at| (at.size + at.ops.len()) as u64).sum::<u64>();
                for kind in cost::suspects(&measured, climb.warm_up()) {
                    let count = tries.entry(kind).or_default();
                    *count += 1;
                    if *count <= MOST_TRIES {
                        let mut case = case.clone();
                        let found = self.findings.new_ones();
                        case.ops.retain(|op| op.kind == kind);
                        self.run(&mut [vec![Recipe::Given(case.to_text())]].into_iter())?;
                        *count += if self.findings.new_ones() > found { MOST_TRIES } else { 0 };
                    }
                }
                if self.is_over() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
