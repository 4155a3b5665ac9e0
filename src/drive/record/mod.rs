//! Holds a run to the cost record.

mod accept;

pub(super) use accept::{accept, earlier};

use super::findings::Findings;
use super::profile::{Confirm, Profiler};
use super::{Run, Target};
use crate::corpus::{self, Record};
use crate::cost::{Cell, Climb, Profile, Terms};
use crate::data::text::{counted, listed};
use crate::data::{Class, Counter, Error, Result};
use crate::judge::{self, Lenience};
use crate::probe::{build, is_automatic};
use crate::report::{Finding, Report};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A record stays where it is, under a former name of the suite.
fn path(target: Target<'_>) -> PathBuf {
    let of_folder = |folder: &PathBuf| Record::path(folder, target.name());
    target.folders().iter().map(of_folder).find(|path| path.exists()).unwrap_or_else(|| of_folder(&target.folder()))
}

/// The candidate's record. One that runs by name only and has none gets the first candidate's.
fn find(target: Target<'_>, report: &mut Report) -> Result<Option<PathBuf>> {
    let of = |candidate: usize| path(target.target(candidate));
    let mut strays = Record::all_in(&target.folders())?;
    strays.retain(|stray| (0..target.suite.candidates.len()).all(|candidate| of(candidate) != *stray));
    let candidate = target.terms.candidate;
    for path in std::iter::once(candidate).chain(target.suite.candidates[candidate].by_name_only.then_some(0)).map(of) {
        if corpus::exists(&path)? {
            report.warnings.extend(
                strays.iter().map(|stray| format!("{}: not checked, since it is of no candidate", stray.display())),
            );
            return Ok(Some(path));
        }
    }
    let Some(stray) = strays.first() else { return Ok(None) };
    let (name, accept) = (target.name(), how_to_accept(target));
    Err(Error::at(
        stray,
        format_args!("it is of no candidate, and `{name}` has no record. Rename the file, or run: {accept}"),
    ))
}

fn how_to_accept(target: Target<'_>) -> String {
    target.again().accept(&target.suite.name, target.name())
}

fn stale(target: Target<'_>, path: &Path, why: impl std::fmt::Display) -> Error {
    Error::at(path, format_args!("{why}. To write a new record: {}", how_to_accept(target)))
}

/// The suite's counters that a record lacks, and those of the record that the suite lacks.
fn unshared_counters(target: Target<'_>, record: &Record) -> [BTreeSet<String>; 2] {
    let recorded = BTreeSet::from_iter(record.profiles.iter().flat_map(|profile| profile.counters.clone()));
    let counted = BTreeSet::from_iter(target.suite.counters.iter().map(|counter| counter.name.clone()));
    [&counted - &recorded, &recorded - &counted]
}

/// The record at `path`, if all of it fits the suite.
fn read(target: Target<'_>, path: &Path) -> Result<Record> {
    let unreadable = |error| Error::new(format_args!("{error}. To write a new record: {}", how_to_accept(target)));
    let record = Record::read(path, target.suite).map_err(unreadable)?;
    for trial in record.profiles.iter().flat_map(|profile| &profile.trials) {
        let why = |why| format!("a trial along `{}` no longer fits the suite: {why}", trial.axis());
        corpus::fits(trial, target.suite).map_err(|cause| stale(target, path, why(cause)))?;
    }
    let own = |names: BTreeSet<String>| Vec::from_iter(names.into_iter().filter(|name| !is_automatic(name)));
    let [new, gone] = unshared_counters(target, &record).map(own);
    if !new.is_empty() && !gone.is_empty() {
        return Err(stale(
            target,
            path,
            format!("it is about {}, and the suite now counts {}", listed(gone), listed(new)),
        ));
    }
    match &record.lost_row {
        Some((op, axis)) => Err(stale(target, path, format!("a row of `{op}` in `{axis}` is missing"))),
        None => Ok(record),
    }
}

/// What is wrong with each of the suite's records.
pub(super) fn stale_ones(run: &Run<'_>) -> Vec<Error> {
    let targets = (0..run.suite.candidates.len()).map(|candidate| run.target(candidate));
    targets.filter(|target| path(*target).exists()).filter_map(|target| read(target, &path(target)).err()).collect()
}

pub(super) fn check(findings: &mut Findings<'_>, report: &mut Report) -> Result<()> {
    let (target, suite) = (findings.target, findings.target.run.suite);
    let Some(path) = find(target, report)? else { return Ok(()) };
    let mut record = read(target, &path)?;
    let mut warnings = left_out(target, &record);
    record.profiles.iter_mut().for_each(|profile| profile.retain(|name| suite.counter_index(name).is_some()));
    let has_counted = |profile: &Profile| {
        let mut rows = profile.trials.iter().filter(|trial| !trial.case.is_steady()).flat_map(|trial| &trial.rows);
        rows.any(|row| row.cells.values().any(Cell::has_counted))
    };
    if !record.profiles.iter().any(has_counted) && target.settings.in_ci {
        let how = "Run it as it was recorded, such as with `cargo twincheck test`";
        return Err(Error::at(&path, format_args!("no row can be checked · {}. {how}", warnings.join(" · "))));
    }
    record.profiles.retain(|profile| !profile.trials.is_empty());
    let mend = |what| format!("cost record: {what}. To mend that: {}", how_to_accept(target));
    warnings.extend(record.shortcoming.map(mend));
    report.warnings.extend(warnings);

    let new_kinds = suite.ops.kinds.iter().filter(|kind| !record.kinds.contains(kind.name));
    let of_record = |finding| Finding { record: Some(path.clone()), ..finding };
    report.findings.extend(new_kinds.map(|kind| of_record(target.caseless(judge::unrecorded(kind.name)))));
    for mut profile in record.profiles {
        let varies = |counter: &Counter| counter.depends_on_build && profile.counters.contains(&counter.name);
        // Version 1 does not say, and has only classes.
        if ![build(), ""].contains(&&*profile.build) && suite.counters.iter().any(varies) {
            report.warnings.push(format!(
                "cost record: of CPU and memory only the classes were compared, since it is of the build `{}` and this is `{}`",
                profile.build,
                build()
            ));
            profile.loosen(&suite.counters);
        }
        hold_to(&profile, &path, findings, report)?;
    }
    Ok(())
}

fn hold_to(profile: &Profile, path: &Path, findings: &mut Findings<'_>, report: &mut Report) -> Result<()> {
    let (target, suite) = (findings.target, findings.target.run.suite);
    let mut profiler = Profiler::new(&[target], profile.trials.iter().map(Climb::again).collect());
    let terms = Terms { counters: &suite.counters, tolerance: suite.defaults.tolerance, accepted: &[] };
    let changes = profiler.changes(findings, Some(&profile.trials), terms, Confirm::OneOfEachSort)?;
    for climb in &profiler.climbs {
        let Some((_, failure)) = &climb.failure else { continue };
        let case = suite.parse(&climb.case)?;
        let what = format!("a trial of the cost record along `{}`", case.axis());
        if findings.count_as_known(&case, failure)? {
            let warning = format!("{what} was not checked, since it runs into a known finding");
            report.warnings.extend((!report.warnings.contains(&warning)).then_some(warning));
        } else if !findings.has_new_like(failure) && !findings.is_done() {
            findings.settle(&case, failure, &Lenience::default(), None)?;
        }
    }
    profiler.report(findings, &changes, |finding| Finding { record: Some(path.to_owned()), ..finding })?;

    let rows = changes.trials.values().flat_map(|[_, new]| new.rows.iter().map(|row| (new.axis(), row)));
    let checked = Vec::from_iter(rows.filter(|(_, row)| !row.cells.is_empty()).map(|(axis, row)| (axis, &row.op)));
    let old = changes.trials.values().flat_map(|[old, _]| old.rows.iter().map(|row| (old.axis(), row)));
    if let Some((axis, row)) = old.into_iter().find(|(axis, row)| !checked.contains(&(axis, &row.op))) {
        report.unjudged.push(stale(target, path, format!("no trial measures `{}` in `{axis}`", row.op)).to_string());
    }
    let (rows, units) = (counted(checked.len() as u64, "row"), counted(profiler.units, "unit"));
    report.remarks.push(format!("cost record: {rows} checked, on {units} in all"));
    let mut said = BTreeSet::new();
    for (_, change) in changes.confirmed.iter().filter(|(_, change)| !change.is_a_rise() && said.insert(&change.op)) {
        let ([was, is], how) = (change.classes.map(Class::adjective), how_to_accept(target));
        report
            .warnings
            .push(format!("improved: `{}` in `{}` is {is}, not {was}. To record that: {how}", change.op, change.axis));
    }
    Ok(())
}

/// What the record and the suite do not have in common.
fn left_out(target: Target<'_>, record: &Record) -> Vec<String> {
    let [new, absent] = unshared_counters(target, record);
    let has_row = |kind: &str, axis: Option<&str>| {
        let mut rows = record.profiles.iter().flat_map(Profile::rows);
        rows.any(|(along, row)| corpus::kind_of(&row.op) == kind && axis.is_none_or(|axis| along == axis))
    };
    // A suite with probes of its own did not always have the others.
    let is_missed = |counter: &&Counter| {
        new.contains(&counter.name) && !counter.is_level() && (counter.is_budgeted || record.seed.is_some())
    };
    let mut lacking =
        Vec::from_iter(target.suite.counters.iter().filter(is_missed).map(|counter| format!("`{counter}`")));
    for kind in target.suite.ops.kinds.iter().map(|kind| kind.name).filter(|kind| record.kinds.contains(*kind)) {
        let axes = target.suite.axes.iter().filter(|axis| !has_row(kind, Some(&axis.name)));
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
