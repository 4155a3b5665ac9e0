//! What a run has covered.

use crate::execute::Trace;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// Cases without bystanders, and the ops that the candidate took in them.
    pub cases: u64,
    pub ops: u64,
    /// Ops in runs with bystanders, loading included.
    pub growth_ops: u64,
    /// A list, as this is counted for every op and kinds are few.
    pub kinds: Vec<(Cow<'static, str>, u64)>,
    pub largest: BTreeMap<String, usize>,
    pub situations: BTreeMap<String, u64>,
    /// For each counter, whether it ever moved.
    pub moved: Vec<bool>,
    /// Whether a contract has asked for a growth class.
    pub asked_growth: bool,
    /// The axes that a contract has named, in a suite that declares none.
    pub derived_axes: BTreeSet<Cow<'static, str>>,
}

impl Tally {
    pub fn add_run(&mut self, trace: &Trace, with_bystanders: bool) {
        self.note_moved(&trace.moved);
        let taken = (trace.agreed() + usize::from(trace.fault.is_some())).min(trace.ops.len());
        if with_bystanders {
            self.growth_ops += taken as u64;
            return;
        }
        self.cases += 1;
        self.ops += taken as u64;
        for op in &trace.ops[..taken] {
            // A kind's name nearly always has one address, which is quicker to compare than its text.
            match self.kinds.iter_mut().find(|(known, _)| std::ptr::eq(&**known, op.kind)) {
                Some((_, total)) => *total += 1,
                None => self.count(Cow::Borrowed(op.kind), 1),
            }
        }
    }

    pub fn reach(&mut self, axis: &str, size: usize) {
        let largest = self.largest.entry(axis.to_owned()).or_default();
        *largest = size.max(*largest);
    }

    pub fn merge(&mut self, other: Tally) {
        self.cases += other.cases;
        self.ops += other.ops;
        self.growth_ops += other.growth_ops;
        self.asked_growth |= other.asked_growth;
        self.derived_axes.extend(other.derived_axes);
        self.note_moved(&other.moved);
        other.kinds.into_iter().for_each(|(kind, count)| self.count(kind, count));
        other.largest.iter().for_each(|(axis, &size)| self.reach(axis, size));
        other.situations.into_iter().for_each(|(name, count)| *self.situations.entry(name).or_default() += count);
    }

    fn count(&mut self, kind: Cow<'static, str>, count: u64) {
        match self.kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, total)) => *total += count,
            None => self.kinds.push((kind, count)),
        }
    }

    fn note_moved(&mut self, moved: &[bool]) {
        self.moved.resize(self.moved.len().max(moved.len()), false);
        self.moved.iter_mut().zip(moved).for_each(|(ever, now)| *ever |= now);
    }
}
