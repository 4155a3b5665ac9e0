//! Splits the measurements of a stream into series, whose mean costs are judged.

use super::{Curve, FLOOR};
use crate::data::{Class, Label, Measurement};
use std::collections::BTreeMap;

/// The ops of one label that are held to one class on one counter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Series {
    pub label: Label,
    pub counter: usize,
    pub allowed: Class,
    /// Their answers grow with the bystanders.
    pub explained: bool,
}

/// A series at rising sizes.
pub(crate) struct Trend<'a> {
    pub series: Series,
    /// Its ops, as indexes into the stream.
    pub ops: Vec<usize>,
    pub measurements: Vec<&'a Measurement>,
    pub sizes: Vec<usize>,
    pub costs: Vec<f64>,
    /// Every pass agrees that it is past the class allowed.
    pub exceeds: bool,
    /// Its trial could go no further up.
    pub is_at_end: bool,
}

impl<'a> Trend<'a> {
    /// It is not yet known to exceed its class.
    pub fn new(series: Series, ops: Vec<usize>, measurements: &[&'a Measurement]) -> Trend<'a> {
        let sizes = measurements.iter().map(|at| at.size).collect();
        let costs = measurements.iter().map(|at| at.mean(&ops, series.counter)).collect();
        Trend { series, ops, measurements: measurements.to_vec(), sizes, costs, exceeds: false, is_at_end: false }
    }

    pub fn curve(&self) -> Curve<'_> {
        Curve { sizes: &self.sizes, costs: &self.costs }
    }

    pub fn class(&self) -> Class {
        if self.exceeds { self.curve().class() } else { self.curve().class_within(self.series.allowed) }
    }

    /// The mean cost of its ops at each size, on any counter.
    pub fn costs_on(&self, counter: usize) -> Vec<f64> {
        self.measurements.iter().map(|at| at.mean(&self.ops, counter)).collect()
    }

    /// The op whose cost rose the most.
    pub fn dearest_op(&self) -> usize {
        let cost = |at: usize, op: usize| self.measurements[at].ops[op].counts[self.series.counter];
        let rise = |&&op: &&usize| (cost(self.sizes.len() - 1, op).saturating_sub(cost(0, op)), cost(0, op));
        *self.ops.iter().rev().max_by_key(rise).expect("a series has ops")
    }
}

/// How much the answer to an op grew in the last step but one, and in the last.
fn answer_steps(measurements: &[&Measurement], op: usize) -> [f64; 2] {
    let size = |back: usize| measurements[measurements.len().saturating_sub(back)].ops[op].answer_size as f64;
    [size(2) - size(3), size(1) - size(2)]
}

/// The ops of a stream past the first `warm_up` of each kind, each with whether its answer is still growing.
pub(super) fn judged_ops(measurements: &[&Measurement], warm_up: usize) -> Vec<(usize, bool)> {
    let mut judged = Vec::new();
    let mut sightings = BTreeMap::<&str, usize>::new();
    for (index, op) in measurements[measurements.len() - 1].ops.iter().enumerate() {
        let seen = sightings.entry(op.label.kind).or_default();
        *seen += 1;
        if *seen > warm_up {
            // A full page may hold a few more words than it did.
            let [before, last] = answer_steps(measurements, index);
            judged.push((index, last > 0.0 && last >= before / 2.0));
        }
    }
    judged
}

/// Whether an answer still grows, but no longer as the data does. At the next size it will have stopped.
pub(super) fn answers_bend(measurements: &[&Measurement], warm_up: usize) -> bool {
    judged_ops(measurements, warm_up).into_iter().any(|(op, explained)| {
        let [before, last] = answer_steps(measurements, op);
        let is_bounded = measurements[0].ops[op].allowed.iter().flatten().any(|class| *class < Class::Linear);
        explained && is_bounded && before >= FLOOR && last < 3.0 * before
    })
}

/// The series in `measurements`, which are of one stream at rising sizes.
pub(crate) fn trends<'a>(measurements: &[&'a Measurement], warm_up: usize) -> Vec<Trend<'a>> {
    let mut all = BTreeMap::<Series, Vec<usize>>::new();
    for (index, explained) in judged_ops(measurements, warm_up) {
        let op = &measurements[measurements.len() - 1].ops[index];
        let across = || measurements.iter().map(|at| &at.ops[index]);
        // How much a longer answer may cost cannot be known, so it excuses all linear growth.
        let least = if explained { Class::Linear } else { Class::Flat };
        for counter in 0..op.allowed.len() {
            if let Some(allowed) = across().try_fold(least, |loosest, at| Some(loosest.max(at.allowed[counter]?))) {
                all.entry(Series { label: op.label, counter, allowed, explained }).or_default().push(index);
            }
        }
    }
    all.into_iter().map(|(series, ops)| Trend::new(series, ops, measurements)).collect()
}
