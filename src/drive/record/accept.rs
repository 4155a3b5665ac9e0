//! Writes the profile of a survey to the cost record.

use crate::corpus::{self, Record};
use crate::cost::{self, Change, Climb, Leeway, Profile, Trial};
use crate::data::text::measured;
use crate::data::{Result, bail};
use crate::drive::Target;
use crate::drive::findings::Findings;
use crate::drive::profile::{Confirm, Profiler};
use crate::probe::{build, is_automatic};
use crate::report::Survey;
use std::collections::BTreeSet;
use std::time::Duration;

/// Checking a record may be this many times the work of a trial's largest size.
const CHECK_IN_SIZES: u32 = 12;
/// So many changes are listed.
const SHOWN: usize = 24;

/// The record that is to be replaced. One that cannot be read is replaced all the same, and `remarks` says so.
pub(in crate::drive) fn earlier(target: Target<'_>, remarks: &mut Vec<String>) -> Result<Option<Record>> {
    let path = super::file::path(target);
    if !corpus::exists(&path)? {
        return Ok(None);
    }
    let read = Record::read_to_replace(&path, target.suite)?;
    Ok(read.inspect_err(|error| remarks.push(format!("The earlier record could not be read: {error}"))).ok())
}

pub(in crate::drive) fn accept(
    profiler: &mut Profiler<'_>,
    findings: &mut Findings<'_>,
    earlier: Option<Record>,
    survey: &mut Survey,
) -> Result<()> {
    if survey.rows.is_empty() {
        bail!("the survey of suite `{}` has no row to record. {}", survey.suite, survey.remarks.join(" "));
    }
    let target = profiler.target();
    let suite = profiler.target().run.suite;
    let all = Vec::from_iter(profiler.climbs.iter().filter_map(|climb| trial(target, climb, survey)));
    let count = all.len();
    let trials = cost::within(all, CHECK_IN_SIZES * target.settings.dearest());
    if trials.len() < count {
        survey
            .remarks
            .push(format!("The record has {} of the {count} trials, so that its check fits a run.", trials.len()));
    }
    let is_measured =
        |name: &String| trials.iter().flat_map(|trial| &trial.rows).any(|row| row.cells.contains_key(name));
    let counters = Vec::from_iter(suite.counters.iter().map(|counter| counter.name.clone()).filter(is_measured));
    let mut profiles = vec![Profile { build: build().to_owned(), counters, trials }];
    for (index, mut profile) in earlier.into_iter().flat_map(|record| record.profiles).enumerate() {
        profile.trials.retain(|trial| corpus::fits(trial, suite).is_ok());
        if index == 0 {
            survey.remarks.extend(changes(profiler, findings, profile.clone())?);
        }
        // Counters that this build lacks, such as blocks, are kept as they were.
        profile.retain(|name| is_automatic(name) && suite.counter_index(name).is_none());
        if !profile.trials.is_empty() {
            profiles.push(profile);
        }
    }
    let kinds = suite.ops.kinds.iter().map(|kind| kind.name.to_owned()).collect();
    let path = super::file::path(target);
    Record::new(kinds, survey.seed, profiles).write(&path)?;
    survey.record = Some(path);
    Ok(())
}

/// With the work of measuring it. No class is worse than the survey has confirmed.
fn trial(target: Target<'_>, climb: &Climb, survey: &Survey) -> Option<(Trial, Duration)> {
    let height = climb.usual_height().ok().filter(|_| climb.failure.is_none())?;
    let measured = climb.pass(0, 0, height).ok()?;
    let mut trial = climb.trial(&climb.rows(height).ok()?, &target.suite.counters, &measured, false);
    for row in &mut trial.rows {
        for (counter, cell) in &mut row.cells {
            cell.settle(survey.class_of(row.op, climb.case.axis(), counter).filter(|_| !row.explained));
        }
    }
    (!trial.rows.is_empty()).then(|| (trial, measured.iter().map(|at| at.work).sum()))
}

/// What differs from the earlier record, the worse first.
fn changes(profiler: &mut Profiler<'_>, findings: &mut Findings<'_>, mut earlier: Profile) -> Result<Vec<String>> {
    let suite = profiler.target().run.suite;
    if earlier.build != build() {
        earlier.loosen(&suite.counters);
    }
    let recorded = |climb: &Climb| {
        let same = earlier.trials.iter().find(|trial| trial.case == climb.case);
        same.cloned().unwrap_or_else(|| earlier.classes_for(&climb.case))
    };
    let recorded = Vec::from_iter(profiler.climbs.iter().map(recorded));
    let terms = Leeway { counters: &suite.counters, tolerance: suite.defaults.tolerance, accepted: &[] };
    let mut changes = profiler.changes(findings, Some(&recorded), terms, Confirm::OneOfEachSort)?.confirmed;
    changes.sort_by_key(|(_, change)| (!change.is_a_rise(), !change.changes_class()));
    let mut said = BTreeSet::new();
    changes.retain(|(_, it)| said.insert((it.op, it.axis.clone(), it.resource.clone(), it.is_a_rise())));
    if changes.is_empty() {
        return Ok(vec!["No class or cost differs from the earlier record.".to_owned()]);
    }
    let mut lines = vec!["Against the earlier record:".to_owned()];
    lines.extend(changes.iter().take(SHOWN).map(|(_, change)| line(change)));
    if changes.len() > SHOWN {
        lines.push(format!("  … and {} more", changes.len() - SHOWN));
    }
    Ok(lines)
}

fn line(change: &Change) -> String {
    let Change { op, axis, counter, resource, classes, costs, .. } = change;
    if change.changes_class() {
        let word = if change.is_a_rise() { "worse" } else { "better" };
        format!(
            "  {word}: `{op}` in `{axis}` on `{counter}`, from {} to {}",
            classes[0].adjective(),
            classes[1].adjective()
        )
    } else {
        format!("  dearer: `{op}` in `{axis}` on {resource}, from {} to {}", measured(costs[0]), measured(costs[1]))
    }
}
