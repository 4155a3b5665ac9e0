//! Holds the counts of a comparison to those that an earlier build saved.

use super::diff::diff;
use super::timing::Metric;
use super::{Cell, Change, Leeway, Role, Row, Trial};
use crate::data::{Case, Class};

/// Each change in what `ops` ops cost, with the two totals of its counter.
pub(crate) fn changed_totals(
    earlier: &[Metric],
    now: &[Metric],
    ops: usize,
    terms: Leeway<'_>,
) -> Vec<(Change, [f64; 2])> {
    // A count that varies must be worse in every run.
    let trials = [trial(earlier, f64::max, ops), trial(now, f64::min, ops)];
    let with_totals = |change: Change| {
        let totals = trials.each_ref().map(|trial| trial.rows[0].cells[&change.counter].costs[0] * ops as f64);
        (change, totals)
    };
    diff(&trials[0], &trials[1], terms).into_iter().map(with_totals).collect()
}

/// The candidate's counts, as one row at one size.
fn trial(counters: &[Metric], choose: fn(f64, f64) -> f64, ops: usize) -> Trial {
    let cell = |metric: &Metric| {
        let total = metric.candidate.iter().copied().reduce(choose).unwrap_or(0.0);
        (metric.name.clone(), Cell::new(Class::Flat, vec![total / ops as f64]))
    };
    let row = Row { cells: counters.iter().map(cell).collect(), ..Row::default() };
    let case = Case { setup: String::new(), bystanders: None, ops: Vec::new() };
    Trial { case, role: Role::Lead, sizes: vec![0], rows: vec![row] }
}

#[test]
fn a_count_that_varies_is_dearer_only_if_it_is_in_every_run() {
    let counters = [crate::data::Counter::own("rows", crate::data::Unit::Item)];
    let terms = Leeway { counters: &counters, tolerance: None, accepted: &[] };
    let metric = |totals: &[f64]| [Metric { name: "rows".into(), baseline: Vec::new(), candidate: totals.into() }];
    let verdicts = |now: &[f64]| {
        let changes = changed_totals(&metric(&[900.0, 1_000.0]), &metric(now), 10, terms);
        Vec::from_iter(changes.into_iter().map(|(change, totals)| (change.verdict, totals)))
    };
    assert_eq!(verdicts(&[3_000.0, 4_000.0]), [(super::Verdict::Dearer, [1_000.0, 3_000.0])]);
    assert_eq!(verdicts(&[1_100.0, 4_000.0]), []);
}
