//! Makes failures of the trends that exceed their class.

use super::failures::failure;
use crate::cost::{self, Curve, FLOOR, Reading, Trend};
use crate::data::{Bystanders, Cause, Counter, Failure, Growth, Measurement, Place, SCREEN, Tally, Unit};
use crate::subject::Parts;
use serde::{Deserialize, Serialize};

/// A shrunk case must keep this share of the original's rise.
const SHARE_OF_RISE: f64 = 0.25;
/// Most scans are as plain at sizes this many times smaller, if that leaves the first one large enough.
const DIVISOR: usize = 16;
const LEAST_SIZE: usize = 8;

/// The quick test that shrinking uses: is a growth that is already confirmed still plain at the small sizes?
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Screen {
    pub op_kind: String,
    pub counter: String,
    pub least_increment: f64,
    /// The sizes are divided by this.
    pub divisor: usize,
}

impl Screen {
    /// Those that may show this growth, the cheapest first.
    pub fn all_for(failure: &Failure) -> Vec<Screen> {
        let Some(growth) = failure.growth() else { return Vec::new() };
        let rise = Curve { sizes: &growth.sizes, costs: &growth.costs }.increment(SCREEN - 1) * SHARE_OF_RISE;
        let op_kind = failure.op_kind.clone().unwrap_or_default();
        let counter = growth.counter.name.clone();
        let full = Screen { op_kind, counter, least_increment: rise, divisor: 1 };
        let small = Screen { divisor: DIVISOR, least_increment: (rise / DIVISOR as f64).max(FLOOR), ..full.clone() };
        if growth.sizes[0] >= LEAST_SIZE * DIVISOR { vec![small, full] } else { vec![full] }
    }

    pub fn judge(&self, counters: &[Counter], measured: &[Measurement], warm_up: usize) -> Option<Failure> {
        let is_plain = |trend: &&Trend<'_>| {
            (trend.series.label.kind, &counters[trend.series.counter].name) == (&self.op_kind, &self.counter)
                && trend.curve().read(trend.series.allowed, false) != Reading::Within
                && trend.curve().increment(SCREEN - 1) >= self.least_increment
        };
        cost::trends(&Vec::from_iter(measured), warm_up).iter().find(is_plain).map(|trend| evidence(counters, trend))
    }
}

/// Of the trends along `axis` that exceed their class, the plainest: the one in the worst class that grew by the most.
pub(crate) fn against_contract(
    counters: &[Counter],
    axis: &str,
    trends: &[Trend<'_>],
    tally: &mut Tally,
) -> Option<Failure> {
    note_judged(axis, trends.iter(), tally);
    let exceeding = trends.iter().filter(|trend| trend.exceeds).map(|trend| evidence(counters, trend));
    exceeding.max_by_key(|failure| failure.growth().map(Growth::plainness))
}

pub(crate) fn note_judged<'t, 'm: 't>(axis: &str, trends: impl Iterator<Item = &'t Trend<'m>>, tally: &mut Tally) {
    for trend in trends {
        tally.judged.insert((axis.to_owned(), trend.series.label));
        tally.judge_to(axis, trend.sizes[trend.sizes.len() - 1]);
    }
}

/// Notes the trends that were rising like a scan where their axis ended.
pub(crate) fn note_cut_short(suite: &Parts, along: &Bystanders, trends: &[Trend<'_>], tally: &mut Tally) {
    for trend in trends.iter().filter(|trend| !trend.exceeds && trend.is_at_end) {
        let counter = &suite.counters[trend.series.counter];
        // Noise on the others would often look so.
        if trend.curve().is_cut_short(trend.series.allowed) && counter.unit != Unit::Byte && counter.is_budgeted {
            tally.cut_short.insert((along.axis.clone(), trend.series.label, counter.name.clone()));
        }
    }
}

/// The curves and the dearest op, as a growth finding shows them.
pub(crate) fn evidence(counters: &[Counter], trend: &Trend<'_>) -> Failure {
    let series = trend.series;
    let dearest = trend.dearest_op();
    let top = &trend.measurements[trend.sizes.len() - 1].ops;
    let others = counters.iter().enumerate().filter(|(index, _)| *index != series.counter);
    let growth = Growth {
        counter: counters[series.counter].clone(),
        allowed: series.allowed,
        found: trend.curve().class(),
        sizes: trend.sizes.clone(),
        costs: trend.costs.clone(),
        others: others.map(|(index, counter)| (counter.name.clone(), trend.costs_on(index))).collect(),
        dearest: trend.measurements.iter().map(|at| at.ops[dearest].counts[series.counter]).collect(),
    };
    Failure {
        answers: top.iter().map(|op| op.answer_start.clone()).collect(),
        notes: top[dearest].notes.clone(),
        ..failure(Cause::Growth(growth.into()), Place::Op(dearest), Some(series.label.kind))
    }
}
