//! Says how far a cost record still holds for its suite, and for this build.

use super::failures::failure;
use crate::corpus::{self, Record};
use crate::cost::{Cell, Changes, Profile};
use crate::data::text::listed;
use crate::data::{Cause, Counter, Failure, Label, Place};
use crate::generate::Sampled;
use crate::probe::is_automatic;
use std::collections::BTreeSet;

/// The suite's counters that a record lacks, and those of the record that the suite lacks.
fn unshared_counters(suite: &Sampled, record: &Record) -> [BTreeSet<String>; 2] {
    let recorded = BTreeSet::from_iter(record.profiles.iter().flat_map(|profile| profile.counters.clone()));
    let counted = BTreeSet::from_iter(suite.counters.iter().map(|counter| counter.name.clone()));
    [&counted - &recorded, &recorded - &counted]
}

/// Why it has to be written again, if it has.
pub(crate) fn why_stale(suite: &Sampled, record: &Record) -> Option<String> {
    for trial in record.profiles.iter().flat_map(|profile| &profile.trials) {
        if let Err(why) = corpus::fits(trial, suite) {
            return Some(format!("a trial along `{}` no longer fits the suite: {why}", trial.axis()));
        }
    }
    let own = |names: BTreeSet<String>| Vec::from_iter(names.into_iter().filter(|name| !is_automatic(name)));
    let [new, gone] = unshared_counters(suite, record).map(own);
    if !new.is_empty() && !gone.is_empty() {
        return Some(format!("it is about {}, and the suite now counts {}", listed(gone), listed(new)));
    }
    record.lost_row.as_ref().map(|(op, axis)| format!("a row of `{op}` in `{axis}` is missing"))
}

/// What the record and the suite do not have in common.
pub(crate) fn left_out(suite: &Sampled, record: &Record) -> Vec<String> {
    let [new, absent] = unshared_counters(suite, record);
    let has_row = |kind: &str, axis: Option<&str>| {
        let mut rows = record.profiles.iter().flat_map(Profile::rows);
        rows.any(|(along, row)| row.op.kind == kind && axis.is_none_or(|axis| along == axis))
    };
    // A suite with probes of its own did not always have the others.
    let is_missed = |counter: &&Counter| {
        new.contains(&counter.name) && !counter.is_level() && (counter.is_budgeted || record.seed.is_some())
    };
    let mut lacking = Vec::from_iter(suite.counters.iter().filter(is_missed).map(|counter| format!("`{counter}`")));
    for kind in suite.ops.kinds.iter().map(|kind| kind.name).filter(|kind| record.kinds.contains(*kind)) {
        let axes = suite.axes.iter().filter(|axis| !has_row(kind, Some(&axis.name)));
        if has_row(kind, None) {
            lacking.extend(axes.map(|axis| format!("`{kind}` in `{}`", axis.name)));
        } else {
            lacking.push(format!("`{kind}`"));
        }
    }
    let absent = (!absent.is_empty())
        .then(|| format!("cost record: not checked, since this build does not count them: {}", listed(&absent)));
    absent
        .into_iter()
        .chain((!lacking.is_empty()).then(|| format!("cost record: no row for {}", lacking.join(", "))))
        .collect()
}

/// Whether any row but a leak's has a count.
pub(crate) fn has_counts(record: &Record) -> bool {
    let trials = record.profiles.iter().flat_map(|profile| &profile.trials).filter(|trial| !trial.case.is_steady());
    trials.flat_map(|trial| &trial.rows).any(|row| row.cells.values().any(Cell::has_counted))
}

/// A failure for each kind of op that is new since the record was written.
pub(crate) fn unrecorded(suite: &Sampled, record: &Record) -> Vec<Failure> {
    let new = suite.ops.kinds.iter().filter(|kind| !record.kinds.contains(kind.name));
    new.map(|kind| failure(Cause::Unrecorded, Place::Open, Some(kind.name))).collect()
}

/// Keeps only the classes of what another build counts otherwise. It gives a warning if there was any such cost.
pub(crate) fn fit_to_build(profile: &mut Profile, counters: &[Counter], build: &str) -> Option<String> {
    let varies = |counter: &Counter| counter.depends_on_build && profile.counters.contains(&counter.name);
    // Version 1 does not say, and has only classes.
    if [build, ""].contains(&&*profile.build) || !counters.iter().any(varies) {
        return None;
    }
    profile.loosen(counters);
    Some(format!(
        "cost record: of CPU and memory only the classes were compared, since it is of the build `{}` and this is `{build}`",
        profile.build
    ))
}

/// How many rows were checked, and the op and axis of a recorded one that no trial has measured.
pub(crate) fn checked_rows(changes: &Changes) -> (usize, Option<(Label, &str)>) {
    let rows = |side: usize| {
        let trials = changes.trials.values().map(move |trials| &trials[side]);
        trials.flat_map(|trial| trial.rows.iter().map(|row| (row, trial.axis())))
    };
    let checked = Vec::from_iter(rows(1).filter(|(row, _)| !row.cells.is_empty()).map(|(row, axis)| (row.op, axis)));
    (checked.len(), rows(0).map(|(row, axis)| (row.op, axis)).find(|row| !checked.contains(row)))
}
