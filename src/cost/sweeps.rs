//! Finds the ops that are flat, and yet far dearer than the others.

use crate::data::{Counter, Label, MeasuredOp, Unit};
use std::collections::BTreeMap;

/// An op that costs this many times what the others do is pointed out.
const HUGE: u64 = 200;
/// In words. A bulk op has a right to be dear.
const SMALL_ANSWER: u64 = 32;

pub(crate) struct Sweep<'a> {
    pub label: Label,
    pub counter: &'a Counter,
    pub cost: u64,
    /// Of the other ops.
    pub usual: u64,
}

/// Among `ops`, which have run on almost empty subjects.
pub(crate) fn sweeps<'a>(counters: &'a [Counter], ops: &[&MeasuredOp]) -> Vec<Sweep<'a>> {
    let mut sweeps = Vec::new();
    for (index, counter) in counters.iter().enumerate().filter(|(_, it)| it.unit != Unit::Byte && it.is_budgeted) {
        let mut costs = BTreeMap::<Label, Vec<u64>>::new();
        for op in ops.iter().filter(|op| op.answer_size <= SMALL_ANSWER) {
            costs.entry(op.label).or_default().push(op.counts[index]);
        }
        // High enough to catch a sweep that only some setups have, and not the one freak.
        let high = |(label, mut costs): (_, Vec<u64>)| {
            costs.sort_unstable();
            (label, costs[costs.len() * 9 / 10])
        };
        let highs = Vec::from_iter(costs.into_iter().map(high).filter(|(_, cost)| *cost > 0));
        let mut sorted = Vec::from_iter(highs.iter().map(|(_, cost)| *cost));
        sorted.sort_unstable();
        let Some(&usual) = sorted.get(sorted.len().saturating_sub(1) / 3) else { continue };
        let huge = highs.into_iter().filter(|(_, cost)| cost / usual >= HUGE);
        sweeps.extend(huge.map(|(label, cost)| Sweep { label, counter, cost, usual }));
    }
    sweeps
}

#[test]
fn an_op_is_a_sweep_unless_its_answer_is_long() {
    let counters = [Counter::own("rows", Unit::Item)];
    let op = |kind, cost, answer_size| MeasuredOp {
        label: Label::new(kind, ""),
        counts: vec![cost],
        answer_size,
        ..MeasuredOp::default()
    };
    let ops = [op("Get", 2, 1), op("Put", 300, 1), op("Count", 4_096, 1), op("Export", 9_000, 900)];
    let found = sweeps(&counters, &ops.each_ref());
    assert_eq!(Vec::from_iter(found.iter().map(|it| (it.label.kind, it.cost, it.usual))), [("Count", 4_096, 2)]);
}
