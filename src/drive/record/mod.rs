//! Holds a run to the cost record.

mod accept;
mod repeats;
mod search;

pub(super) use accept::accept;

use super::findings::Findings;
use super::{Run, Target, blame};
use crate::corpus::{self, Record, RecordRow};
use crate::data::text::{counted, listed};
use crate::data::{Class, Error, Result, Tally, is_level};
use crate::judge::{self, Expected, Observation};
use crate::probe::{build, depends_on_build};
use crate::report::{Finding, Report};
use crate::worker::{Observe, Outcome};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// How many times its recorded cost an op may cost, unless the suite says.
const TOLERANCE: f64 = 4.0;

fn tolerance(target: Target<'_>) -> f64 {
    target.suite.defaults.tolerance.unwrap_or(TOLERANCE)
}

/// A record stays where it is, under a former name of the suite.
fn path(target: Target<'_>) -> PathBuf {
    let of_folder = |folder: &PathBuf| Record::path(folder, target.name());
    target.folders().iter().map(of_folder).find(|path| path.exists()).unwrap_or_else(|| of_folder(&target.folder()))
}

fn classes(row: &RecordRow) -> impl Iterator<Item = (&String, &String, Class)> {
    row.classes.iter().map(|(counter, class)| (&row.op, counter, *class))
}

/// What each row's witness shows now.
fn observe(target: Target<'_>, rows: &[RecordRow]) -> Result<Vec<Outcome<Vec<Observation>>>> {
    let request = |row: &RecordRow| Observe { case: row.case(), expected: Some(Expected::classes(classes(row))) };
    target.ask_all("checking", rows.iter().map(request).collect(), &mut Tally::default())
}

/// The suite's counters that the rows lack, and those of the rows that the suite lacks.
struct Counters {
    new: BTreeSet<String>,
    absent: BTreeSet<String>,
}

impl Counters {
    pub fn of(target: Target<'_>, rows: &[RecordRow]) -> Counters {
        let recorded: BTreeSet<String> = rows.iter().flat_map(|row| row.classes.keys().cloned()).collect();
        let counted: BTreeSet<String> = target.suite.counters.iter().cloned().collect();
        Counters { new: &counted - &recorded, absent: &recorded - &counted }
    }

    /// One of the suite's own counters has gone, and another has come.
    pub fn is_renamed(&self, counter: &str) -> bool {
        self.absent.contains(counter) && !depends_on_build(counter) && self.new.iter().any(|new| !depends_on_build(new))
    }
}

/// The candidate's record. One that runs by name only and has none gets the first candidate's.
fn find(target: Target<'_>, report: &mut Report) -> Result<Option<PathBuf>> {
    let of = |candidate: usize| path(target.target(candidate));
    let mut strays = target.folders().iter().map(|folder| Record::all_in(folder)).collect::<Result<Vec<_>>>()?.concat();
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

fn name(row: &RecordRow) -> String {
    format!("`{}` in `{}`", row.op, row.bystanders.axis)
}

fn stale(target: Target<'_>, path: &Path, why: String) -> Error {
    Error::at(path, format_args!("{why}. To write a new record: {}", how_to_accept(target)))
}

/// The record at `path`, if all of it fits the suite.
fn read(target: Target<'_>, path: &Path) -> Result<(Record, Counters)> {
    let unreadable = |error| Error::new(format_args!("{error}. To write a new record: {}", how_to_accept(target)));
    let (record, stale) = (Record::read(path, target.suite).map_err(unreadable)?, |why| stale(target, path, why));
    let counters = Counters::of(target, &record.rows);
    for row in record.rows.iter().chain(&record.repeats) {
        row.fits(target.suite)
            .map_err(|why| stale(format!("the witness of {} no longer fits the suite: {why}", name(row))))?;
        if let Some(counter) = row.classes.keys().find(|counter| counters.is_renamed(counter)) {
            return Err(stale(format!(
                "the row of {} is about `{counter}`, and the suite now counts {}",
                name(row),
                listed(&counters.new)
            )));
        }
    }
    if let Some((op, axis)) = record.lost_row() {
        return Err(stale(format!("a row of `{op}` in `{axis}` is missing")));
    }
    Ok((record, counters))
}

/// What is wrong with each of the suite's records.
pub(super) fn stale_ones(run: &Run<'_>) -> Vec<Error> {
    let targets = (0..run.suite.candidates.len()).map(|candidate| run.target(candidate));
    targets.filter(|target| path(*target).exists()).filter_map(|target| read(target, &path(target)).err()).collect()
}

pub(super) fn check(findings: &mut Findings<'_>, report: &mut Report) -> Result<()> {
    let (target, suite) = (findings.target, findings.target.run.suite);
    let Some(path) = find(target, report)? else { return Ok(()) };
    let (record, counters) = read(target, &path)?;
    let mut rows = record.rows.clone();
    rows.iter_mut().for_each(|row| row.classes.retain(|counter, _| !counters.absent.contains(counter)));
    rows.retain(|row| !row.classes.is_empty());
    // A scan is reported along the first axis that shows it, and the user knows the declared ones.
    rows.sort_by_key(|row| row.bystanders.derived.is_some());
    let warnings = left_out(target, &record, &counters);
    if rows.is_empty() && target.settings.in_ci {
        let how = "Run it as it was recorded, such as with `cargo twincheck test`";
        return Err(Error::at(&path, format_args!("no row can be checked · {}. {how}", warnings.join(" · "))));
    }
    report.warnings.extend(warnings);

    let new_kinds = suite.ops.kinds.iter().filter(|kind| !record.kinds.contains(kind.name));
    let of_record = |finding| Finding { record: Some(path.clone()), ..finding };
    report.findings.extend(new_kinds.map(|kind| of_record(target.caseless(judge::unrecorded(kind.name)))));
    // For each op and axis: the worst class on any counter, as it was recorded and as it is now.
    let (mut worst, mut checked) = (BTreeMap::<String, (Class, Class)>::new(), 0);
    for (outcome, row) in observe(target, &rows)?.into_iter().zip(&rows) {
        let observations = outcome.as_deref().unwrap_or_default();
        if let Some(failure) = outcome
            .as_ref()
            .err()
            .map(|failed| failed.failure.clone())
            .or_else(|| judge::against_record(observations, &Expected::default()))
        {
            checked += row.classes.len() as u64;
            worst.insert(name(row), (Class::Worse, Class::Worse));
            let case = suite.parse(&row.case())?;
            if !findings.count_as_earlier(&failure, &format!("the record's row of {} fails alike", name(row)))
                && !findings.count_as_known(&case, &failure)?
                && !findings.is_done()
            {
                findings.add(&case, of_record(blame::add(target, target.finding(&case, failure))));
            }
            continue;
        }
        for (counter, &recorded) in &row.classes {
            let classes = observations.iter().filter(|seen| seen.growth().counter == *counter).map(|seen| seen.class);
            let Some(now) = classes.max() else {
                report.unjudged.push(
                    stale(target, &path, format!("the witness of {} measures no such op", name(row))).to_string(),
                );
                break;
            };
            checked += 1;
            let (was, is) = worst.entry(name(row)).or_insert((recorded, now));
            (*was, *is) = (recorded.max(*was), now.max(*is));
        }
    }
    report.remarks.push(format!("cost record: {} checked", counted(checked, "row")));
    for (what, (was, is)) in worst.into_iter().filter(|(_, (was, is))| *was > Class::Log && *is <= Class::Log) {
        let (was, is, how) = (was.adjective(), is.adjective(), how_to_accept(target));
        report.warnings.push(format!("improved: {what} is {is}, not {was}. To record that: {how}"));
    }
    match &record.search {
        Some(_) if findings.is_done() || rows.is_empty() => {}
        Some(recorded) => {
            let compares = |counter: &str| {
                !counters.absent.contains(counter) && (recorded.build == build() || !depends_on_build(counter))
            };
            repeats::check(findings, &path, &record.repeats, compares)?;
            if !findings.is_done() {
                search::check(findings, &path, recorded, &rows, report)?;
            }
        }
        None => report.warnings.push(format!(
            "cost record: only its witnesses were checked. For one that searches, and knows what ops cost: {}",
            how_to_accept(target)
        )),
    }
    Ok(())
}

/// What the record and the suite do not have in common.
fn left_out(target: Target<'_>, record: &Record, counters: &Counters) -> Vec<String> {
    let has_row = |kind: &str, axis: Option<&str>| {
        record.rows.iter().any(|row| row.kind() == kind && axis.is_none_or(|axis| row.bystanders.axis == axis))
    };
    let mut lacking: Vec<String> =
        counters.new.iter().filter(|counter| !is_level(counter)).map(|counter| format!("`{counter}`")).collect();
    for kind in target.suite.ops.kinds.iter().map(|kind| kind.name).filter(|kind| record.kinds.contains(*kind)) {
        let axes = target.suite.axes.iter().filter(|axis| !has_row(kind, Some(&axis.name)));
        if has_row(kind, None) {
            lacking.extend(axes.map(|axis| format!("`{kind}` in `{}`", axis.name)));
        } else {
            lacking.push(format!("`{kind}`"));
        }
    }
    let absent = (!counters.absent.is_empty()).then(|| {
        format!("cost record: not checked, since this build does not count them: {}", listed(&counters.absent))
    });
    absent
        .into_iter()
        .chain((!lacking.is_empty()).then(|| format!("cost record: no row for {}", lacking.join(", "))))
        .collect()
}
