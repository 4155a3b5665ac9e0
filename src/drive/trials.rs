//! The trials of a survey. A check of the cost record runs the same ones again.

use super::Target;
use super::findings::Findings;
use crate::data::{Axis, Case, Result, Tally};
use crate::generate::Recipe;
use crate::judge::{Expected, Observation};
use crate::worker::{Observe, Reply};

/// Along each axis: one for each order of the kinds.
const LEAST_TRIALS: u64 = 2;

pub(super) fn draw(target: Target<'_>, seed: u64, axes: &[Axis]) -> Result<Vec<Case>> {
    let along = |axis: &Axis| {
        // Each placement of a derived axis has trials of its own.
        let trials = target.suite.defaults.trials.div_ceil(if axis.derived.is_some() { 2 } else { 1 });
        let axis = axis.clone();
        (0..trials.max(LEAST_TRIALS)).map(move |number| Recipe::Trial { seed, axis: axis.clone(), number })
    };
    axes.iter().flat_map(along).map(|recipe| recipe.case(target.suite)).collect()
}

pub(super) fn axis_of<T>(case: &Case<T>) -> &str {
    case.bystanders.as_ref().map_or("", |bystanders| &bystanders.axis)
}

/// A trial as it ran in the end, and what it showed.
pub(super) type Trial = (Case, Vec<Observation>);

#[derive(Default)]
pub(super) struct Observed {
    pub trials: Vec<Trial>,
    /// What was left out, and why.
    pub remarks: Vec<String>,
    pub tally: Tally,
}

/// `expected` is asked for each axis.
pub(super) fn observe(
    target: Target<'_>,
    findings: &mut Findings<'_>,
    cases: Vec<Case>,
    expected: &dyn Fn(&str) -> Option<Expected>,
) -> Result<Observed> {
    observe_while(target, findings, cases, expected, &mut |_| true)
}

/// After each trial, `goes_on` is shown it. If it says no, those under way are dropped.
pub(super) fn observe_while(
    target: Target<'_>,
    findings: &mut Findings<'_>,
    cases: Vec<Case>,
    expected: &dyn Fn(&str) -> Option<Expected>,
    goes_on: &mut dyn FnMut(&Trial) -> bool,
) -> Result<Observed> {
    let mut observed = Observed::default();
    let request = |case: &Case| Observe { case: case.to_text(), expected: expected(axis_of(case)) };
    for (case, (_, reply)) in cases.iter().zip(target.workers.all(target.terms, cases.iter().map(request))) {
        let (mut case, Reply { tally, mut outcome }) = (case.clone(), reply?);
        observed.tally.merge(tally);
        // The kind of op at fault goes, so that the others are still measured.
        while let Err(failed) = &outcome {
            let kind = failed.failure.step().map(|step| case.ops[step].kind);
            let what = kind.map_or_else(|| "was given up".to_owned(), |kind| format!("went without `{kind}`"));
            let why =
                if findings.count_as_known(&case, &failed.failure)? || findings.count_as_earlier(&failed.failure, "") {
                    "That is known.".to_owned()
                } else {
                    target.caseless(failed.failure.clone()).headline()
                };
            let remark = format!("A trial along `{}` {what}. {why}", axis_of(&case));
            observed.remarks.extend((!observed.remarks.contains(&remark)).then_some(remark));
            let Some(kind) = kind else { break };
            case.ops.retain(|op| op.kind != kind);
            outcome = target.ask(request(&case))?.outcome;
        }
        observed.trials.push((case, outcome.unwrap_or_default()));
        target.progress("surveying", observed.trials.len() as f64 / cases.len() as f64);
        if !observed.trials.last().is_some_and(&mut *goes_on) {
            break;
        }
    }
    Ok(observed)
}
