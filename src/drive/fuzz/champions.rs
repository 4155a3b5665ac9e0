//! The dearest stream so far for each kind of op and counter.
//!
//! libFuzzer shares its time among thousands of inputs, and keeps one only for a new mark. A cost
//! that must be built up step by step needs more turns than that, and needs every small gain kept.

use crate::data::{Case, Label};
use crate::worker::StepCost;
use fastrand::Rng;
use std::collections::BTreeMap;

/// By label and counter: a cost, and the stream up to the op that had it.
#[derive(Default)]
pub(super) struct Champions(BTreeMap<(Label, usize), (f64, Case)>);

impl Champions {
    pub fn challenge(&mut self, case: &Case, steps: &[StepCost]) {
        let mut dearest = BTreeMap::<(Label, usize), (f64, usize)>::new();
        for (index, step) in steps.iter().enumerate() {
            for (counter, cost) in super::feedback::costs(step).enumerate().filter(|(_, cost)| *cost > 0.0) {
                let best = dearest.entry((step.label, counter)).or_default();
                *best = if cost > best.0 { (cost, index + 1) } else { *best };
            }
        }
        for ((label, counter), (cost, length)) in dearest {
            let key = (label, counter);
            // A tie goes to the shorter stream, which has more room to grow.
            if self.0.get(&key).is_none_or(|(held, holder)| (cost, holder.ops.len()) >= (*held, length)) {
                self.0.insert(key, (cost, case.with_ops(case.ops[..length].to_vec())));
            }
        }
    }

    pub fn choose(&self, rng: &mut Rng) -> Option<&Case> {
        rng.choice(self.0.values()).map(|(_, case)| case)
    }
}
