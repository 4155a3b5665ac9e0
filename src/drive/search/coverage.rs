//! Checks that a search could have found what it did not. What it left out fails the run, or is shown.

use crate::data::text::{clip, counted, grouped, listed};
use crate::data::{Axis, ByTextAlone, Claim, Fall, REPEATED, Tally};
use crate::drive::Target;
use crate::judge;
use crate::report::Report;
use std::collections::BTreeSet;

/// `is_left_out` says that a finding stood in the way of a kind of op, which is no second reason to fail.
pub(super) fn review(
    target: Target<'_>,
    tally: &Tally,
    axes: &[Axis],
    is_left_out: &dyn Fn(&str) -> bool,
    report: &mut Report,
) {
    let suite = target.suite;
    if tally.ops == 0 && tally.dropped.is_empty() {
        let advice = if tally.cases == 0 { "; raise its budget" } else { "" };
        report.unjudged.push(format!("the run of suite `{}` executed no op, so it shows nothing{advice}", suite.name));
        return;
    }
    let untold = format!("the base did not get through {} of {}", grouped(tally.untold), counted(tally.told, "run"));
    match tally.untold {
        _ if suite.has_reference() => {}
        _ if tally.told == 0 => {
            report.warnings.push("answers were not compared, since there is no reference".to_owned())
        }
        0 => {}
        _ if tally.untold == tally.told => report.unjudged.push(format!("{untold}, so it cannot be the reference")),
        _ => report.warnings.push(format!("{untold}, so their last answers were not compared")),
    }
    by_text_alone(&tally.by_text, report);
    match dropped(tally) {
        Ok(warning) => report.warnings.extend(warning),
        Err(too_many) => report.unjudged.push(format!("{too_many}. Say with `.valid(…)` which ops are allowed")),
    }
    let unrun: Vec<&str> = suite.ops.kinds.iter().map(|kind| kind.name).filter(|kind| !has_run(tally, kind)).collect();
    report.warnings.extend((!unrun.is_empty()).then(|| format!("no case ran {}", listed(unrun))));
    if suite.defaults.trials > 0 {
        growth(tally, axes, is_left_out, report);
    } else if !tally.claims.is_empty() {
        report.warnings.push("growth not checked, since the suite has `.trials(0)`".to_owned());
    }
    for name in suite.required.iter().filter(|name| !tally.situations.contains_key(*name)) {
        report.unjudged.push(format!("suite `{}` must reach the situation `{name}`, and no op did", suite.name));
    }
    report.warnings.extend(tally.short_axes());
    if !tally.unsettled.is_empty() {
        report.warnings.push(format!("some budgets were not judged: {}", judge::left_running(&tally.unsettled)));
    }
    falls(&tally.fell, report);
    report.warnings.extend(tally.excused.iter().map(|error| {
        format!(
            "an inner loop returned {} at the end of a stream, which was let pass; return `Ok` there",
            clip(error, 80)
        )
    }));
    report.findings.extend(suite.meter.borrow().silent(&tally.moved).map(|blind| target.caseless(judge::blind(blind))));
}

/// Such an op seems to cost nothing, which any bound allows.
fn falls(falls: &BTreeSet<Fall>, report: &mut Report) {
    for counter in BTreeSet::from_iter(falls.iter().map(|fall| &fall.counter)) {
        let own = || falls.iter().filter(|fall| fall.counter == *counter);
        let kinds = listed(BTreeSet::from_iter(own().map(|fall| &fall.op_kind)));
        let lines = if own().any(|fall| fall.is_bounded) { &mut report.unjudged } else { &mut report.warnings };
        lines.push(format!(
            "`{counter}` went down during some ops, so the cost of {kinds} is not known. It must be a running total. If \
             the candidate starts it again in some ops, name those with `.restarts({counter:?}, |op| …)`"
        ));
    }
}

/// The base's answers can only be had as `Debug` text.
fn by_text_alone(ByTextAlone { hidden, unknown }: &ByTextAlone, report: &mut Report) {
    if !hidden.is_empty() {
        report.unjudged.push(format!(
            "the answers to {} could not be compared in full with the base's: some that differ have the same `Debug` text. \
             Answer with what they hold, such as their bytes, or add a reference",
            listed(hidden)
        ));
    }
    if !unknown.is_empty() {
        report
            .warnings
            .push(format!("the answers to {} were compared only as far as `Debug` shows them", listed(unknown)));
    }
}

fn has_run(tally: &Tally, kind: &str) -> bool {
    tally.kinds.iter().any(|(known, _)| known == kind)
}

/// A warning if some cases were dropped, and an error if too many were.
fn dropped(tally: &Tally) -> Result<Option<String>, String> {
    let (dropped, all) = (tally.dropped_cases(), tally.cases + tally.trials);
    let what = format!(
        "{} of {} dropped, since the reference failed after a changed op",
        grouped(dropped),
        counted(all, "case")
    );
    let lost: Vec<&String> = tally.dropped.keys().filter(|kind| !kind.is_empty() && !has_run(tally, kind)).collect();
    if !lost.is_empty() {
        return Err(format!("no {} was checked: {what}", listed(lost)));
    }
    if 2 * dropped > all {
        Err(format!("most cases were not checked: {what}"))
    } else {
        Ok((dropped > 0).then_some(what))
    }
}

/// A claim that no axis has judged fails the run.
fn growth(tally: &Tally, axes: &[Axis], is_left_out: &dyn Fn(&str) -> bool, report: &mut Report) {
    let axes: BTreeSet<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
    let is_judged = |claim: &Claim, axis: &str| {
        tally.largest.get(axis).is_some_and(|&size| size > 0)
            // What is held is no one op's.
            && (axis.contains(REPEATED) || tally.judged.contains(&(axis.to_owned(), claim.label.clone())))
    };
    let (mut in_part, mut not_at_all) = (BTreeSet::new(), BTreeSet::new());
    for claim in &tally.claims {
        let along = claim.axis.as_deref().map_or_else(|| axes.clone(), |axis| [axis].into());
        let missed: Vec<&str> = along.iter().copied().filter(|axis| !is_judged(claim, axis)).collect();
        let which =
            if missed.len() == along.len() && !is_left_out(&claim.kind) { &mut not_at_all } else { &mut in_part };
        which.extend((!missed.is_empty()).then(|| format!("`{}` along {}", claim.label, listed(missed))));
    }
    let joined = |claims: BTreeSet<String>| (!claims.is_empty()).then(|| Vec::from_iter(claims).join("; "));
    report.warnings.extend(joined(in_part).map(|claims| format!("growth not checked: {claims}")));
    report.unjudged.extend(joined(not_at_all).map(|claims| {
        format!(
            "no trial could judge the growth of {claims}. The axis must add data, and the contract must give \
             the op a class at every size"
        )
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_every_op_of_a_kind_fails_however_few_cases_that_is() {
        let dropping = |kind: &str| Tally {
            cases: 100,
            kinds: vec![("Put".into(), 9)],
            dropped: [(kind.into(), 2)].into(),
            ..Tally::default()
        };
        assert!(dropped(&dropping("Put")).unwrap().unwrap().starts_with("2 of 100 cases dropped"));
        assert!(dropped(&dropping("Get")).unwrap_err().starts_with("no `Get` was checked"));
    }
}
