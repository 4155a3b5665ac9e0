//! Judges what ops cost against what they cost in the base.

use super::{Observation, failure};
use crate::data::{Cause, Class, Failure, Growth, Measurement, Place, counts_bytes, in_steps, is_level};
use serde::{Deserialize, Serialize};

/// One branch more in a getter is a large factor, and no regression.
const SLACK_IN_BLOCKS: f64 = 50.0;
/// A class is another only if the cost rises this many times as far. Otherwise both builds may lie at the edge of one.
const STEEPER: f64 = 2.0;

/// An op of this label that costs more than `factor` times what it does in the base.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rise {
    pub label: String,
    pub counter: String,
    pub factor: f64,
}

/// How many times `base` a cost is, once what is too little to matter has been taken off.
pub(crate) fn factor(counter: &str, base: f64, cost: f64) -> f64 {
    let in_blocks = counter.contains("blocks") && !counts_bytes(counter);
    let slack = if in_blocks { SLACK_IN_BLOCKS } else { super::most_allowed(counter, 0, 0.0) as f64 };
    (cost - slack) / base.max(1.0)
}

impl Rise {
    /// The first such op. `counter` is an index into the counts of an op.
    pub fn judge(&self, counter: usize, base: &[Vec<u64>], measured: &Measurement) -> Option<Failure> {
        let (step, (op, base)) = measured.ops.iter().zip(base).enumerate().find(|(_, (op, base))| {
            op.label.to_string() == self.label
                && factor(&self.counter, base[counter] as f64, op.counts[counter] as f64) > self.factor
        })?;
        let cause = Cause::Budget { counter: self.counter.clone(), allowed: base[counter], spent: op.counts[counter] };
        Some(Failure {
            size: Some(measured.size),
            answers: measured.ops.iter().map(|op| op.answer_start.clone()).collect(),
            notes: op.notes.clone(),
            ..failure(cause, Place::Op(step), Some(op.label.kind))
        })
    }
}

/// Whether, in one trial, `ours` is plainly in a worse class than `theirs`, with no answer to explain it.
/// A rise within `threshold` times theirs is the constant factor that the user allows.
pub(crate) fn is_steeper(ours: &Observation, theirs: &Observation, threshold: f64) -> bool {
    let (growth, other) = (ours.growth(), theirs.growth());
    let last = last_shared_size(growth, other);
    let rise = |growth: &Growth| growth.costs[last] - growth.costs[0];
    let excused = if ours.explained { Class::Linear } else { Class::Flat };
    ours.class > theirs.class.max(excused) && rise(growth) > STEEPER.max(threshold) * rise(other).max(0.0)
}

/// Whether the op has traded one kind of work for less of another: over all counters, it costs no more and rises no more.
pub(crate) fn is_trade(ours: &Growth, theirs: &Growth) -> bool {
    let last = last_shared_size(ours, theirs);
    let total = |growth: &Growth, size: usize| -> u64 {
        growth.curves().map(|(counter, costs)| in_steps(counter, costs[size] as u64)).sum()
    };
    let rise = |growth| total(growth, last).saturating_sub(total(growth, 0));
    !is_level(&ours.counter) && total(ours, last) <= total(theirs, last) && rise(ours) <= rise(theirs)
}

/// As an index.
fn last_shared_size(ours: &Growth, theirs: &Growth) -> usize {
    ours.sizes.iter().zip(&theirs.sizes).take_while(|(ours, theirs)| ours == theirs).count().max(1) - 1
}

/// Two builds gave these answers to op `step`.
#[cfg(feature = "cli")]
pub(crate) fn differing(place: Place, op_kind: &str, [base, ours]: [&crate::data::Written; 2]) -> Failure {
    use crate::data::table::Difference;
    use crate::data::{Mismatch, WholeAnswer};
    let whole = [base, ours].map(|answer| WholeAnswer { plain: format!("{answer:?}"), pretty: format!("{answer:#?}") });
    let mismatch = Mismatch::new(&whole[0].plain, &whole[1].plain, String::new());
    let mismatch = mismatch.with(Difference::first([base.tables(), ours.tables()], true));
    failure(
        Cause::Mismatch(Mismatch { whole: Some(whole), is_with_base: true, ..mismatch }.into()),
        place,
        Some(op_kind),
    )
}
