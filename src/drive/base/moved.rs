//! Keeps work that has moved from one op to another from passing for a worse class.

use crate::data::{Case, Result, SCREEN};
use crate::drive::Target;
use crate::judge::Observation;
use crate::worker::Measure;

/// The trial without the other ops that have saved much of what the op of `seen` now costs.
///
/// One of them may have filled a cache in the base. Without it, the base pays in the same op as the working tree.
pub(super) fn without_savers(builds: [Target<'_>; 2], case: &Case, seen: &Observation) -> Result<Case> {
    let (growth, mut case) = (seen.growth(), case.clone());
    let counter = builds[0].suite.counters.iter().position(|counter| *counter == growth.counter);
    let Some(counter) = counter.filter(|_| !crate::data::is_level(&growth.counter)) else { return Ok(case) };
    let least = growth.dearest[SCREEN - 1].saturating_sub(growth.dearest[0]) / 2;
    loop {
        let mut loaded = case.to_text();
        loaded.bystanders.iter_mut().for_each(|bystanders| bystanders.sizes = vec![growth.sizes[SCREEN - 1]]);
        let [before, after] = builds.map(|build| build.ask(Measure(loaded.clone())));
        let (Ok(before), Ok(after)) = (before?.outcome, after?.outcome) else { return Ok(case) };
        let savers = before.iter().zip(&after).filter(|(then, now)| then.counts[counter] > now.counts[counter] + least);
        let savers: Vec<&String> = savers.map(|(_, now)| &now.label).filter(|label| **label != seen.label).collect();
        if savers.is_empty() {
            return Ok(case);
        }
        // The next op of such a label would only take over.
        let kept = case.ops.iter().zip(&after).filter(|(_, now)| !savers.contains(&&now.label));
        case.ops = kept.map(|(op, _)| op.clone()).collect();
    }
}
