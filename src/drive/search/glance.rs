//! Reads the small sizes of a profile before the trials, and tries at once what looks like a scan.

use super::Search;
use crate::cost::{self, Climb, Role};
use crate::data::{Axis, Result};
use crate::drive::profile::Profiler;
use crate::generate::Recipe;
use crate::judge;
use std::collections::BTreeMap;

/// The trials of each axis that get a glance: one for each order of the kinds.
const TRIALS: u64 = 2;
/// A kind of op that only looks so is tried along at most this many axes. The trials see to the others.
const MOST_TRIES: usize = 2;
/// Trials are measured this many at a time, so that the first are judged however little time there is.
const TOGETHER: usize = 2;

/// On a shorter axis, the trials themselves are small.
pub(super) fn has_room(axis: &Axis) -> bool {
    axis.largest >= 8_192
}

impl Search<'_, '_> {
    pub(super) fn glance(&mut self, axes: &[Axis]) -> Result<()> {
        let target = self.target();
        let mut tries = BTreeMap::<&str, usize>::new();
        let seed = target.settings.seed;
        let long = Vec::from_iter(
            axes.iter().filter(|axis| (has_room(axis) || axis.wear.is_some()) && target.settings.shard.index == 0),
        );
        let trials = (0..TRIALS)
            .flat_map(|number| long.iter().map(move |&axis| Recipe::Trial { seed, axis: axis.clone(), number }));
        for trials in Vec::from_iter(trials).chunks(TOGETHER) {
            let cases = trials.iter().map(|trial| trial.case(target.suite)).collect::<Result<Vec<_>>>()?;
            let climbs = cases.iter().map(|case| Climb::new(case.to_text(), Role::Side, 1));
            let mut profiler = Profiler::new(&[target], climbs.collect());
            profiler.by_contract = true;
            profiler.measure(|_, climb| climb.glance(0).err())?;
            profiler.whole()?;
            profiler.tally.largest.iter().for_each(|(axis, &size)| self.tally.reach(axis, size));
            for (case, climb) in cases.iter().zip(&profiler.climbs) {
                // The trials will report what has failed.
                let Ok(measured) = climb.glance(0) else { continue };
                self.tally.growth_ops += measured.iter().map(|at| (at.size + at.ops.len()) as u64).sum::<u64>();
                let suspects = cost::suspects(&measured, climb.warm_up());
                let trends = cost::trends(&measured, climb.warm_up());
                let plain = trends.iter().filter(|trend| !suspects.contains(&trend.series.label.kind));
                judge::note_judged(
                    case.axis(),
                    plain.filter(|_| case.bystanders.iter().all(|it| it.wear.is_none())),
                    &mut self.growth.glanced,
                );

                for kind in suspects {
                    let count = tries.entry(kind).or_default();
                    *count += 1;
                    if *count <= MOST_TRIES {
                        let mut case = case.clone();
                        let found = self.findings.new_ones();
                        case.ops.retain(|op| op.kind == kind);
                        self.growth.suspect = Some((kind, case.axis().to_owned()));
                        self.run(&mut [vec![Recipe::Given(case.to_text())]].into_iter())?;
                        self.growth.suspect = None;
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
