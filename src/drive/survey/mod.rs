//! Finds the growth class of every op, with no contract.

mod sweeps;
mod witness;

use super::findings::Findings;
use super::trials::{Observed, Trial};
use super::{Budget, Run, SHARE_FOR_A_HANG, Target, axes, blame, record, replay, trials};
use crate::data::text::{grouped, listed};
use crate::data::{Axis, Case, Class, Error, Kind, Result, SCREEN, Tally};
use crate::growth::Curve;
use crate::report::{Report, Row, Survey};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// Beside declared axes, which may load in bulk, a derived one goes no further than this. There is none if a
/// declared one has to end below the second number, since the ops are then too dear.
const LARGEST_BESIDE_DECLARED: usize = 4_096;
const LEAST_DECLARED: usize = 256;
/// It starts no more trials after this long, unless the settings have a time of their own.
const USUAL_TIME: Duration = Duration::from_secs(240);
/// Past its time, it has this long to find the lines to blame.
const TIME_TO_BLAME: Duration = Duration::from_secs(45);

/// A survey of each candidate, which is also written to its cost record if `accept`.
pub(crate) fn surveys(run: &Run<'_>, accept: bool) -> Result<Vec<Survey>> {
    if run.suite.counters.is_empty() {
        return Err(nothing_counts(run));
    }
    let each = |target| {
        let (mut report, mut made) = (Report::new(run.suite, run.settings.seed), None);
        // A survey is what one runs to mend a stale corpus, so that is no error here.
        let files = replay::saved(run);
        let is_unread = files.is_err() && run.settings.corpus.exists();
        Findings::report(target, &mut report, |findings, report| {
            findings.take_known(&files.unwrap_or_default(), report)?;
            survey(findings, accept).map(|survey| made = Some(survey))
        })?;
        let mut survey = made.expect("there was no error");
        survey
            .remarks
            .extend(is_unread.then(|| "No finding counts as known, since the corpus cannot be read.".to_owned()));
        survey.remarks.extend(report.known_line().into_iter().chain(report.warnings));
        Ok(survey)
    };
    run.targets()?.into_iter().map(each).collect()
}

fn nothing_counts(run: &Run<'_>) -> Error {
    Error::new(format_args!(
        "nothing counts in suite `{}`. Run it with `cargo twincheck test` or `cargo twincheck run`, or add a `.probe(…)`",
        run.suite.name
    ))
}

fn survey(findings: &mut Findings<'_>, accept: bool) -> Result<Survey> {
    let expects_hangs = findings.stops().any(|(failure, ..)| failure.cause.kind() == Kind::Hang);
    let target = if expects_hangs { findings.target.hurried(SHARE_FOR_A_HANG) } else { findings.target };
    let (suite, mut tally, started) = (target.suite, Tally::default(), Instant::now());
    // A record must be whole.
    let time = match target.settings.budget {
        _ if accept => Duration::MAX,
        Some(Budget::Time(time)) => time,
        _ => USUAL_TIME,
    };
    let is_late = || started.elapsed() > time;
    let mut remarks = sweeps::remarks(target, findings, &mut tally)?;
    if suite.cheap_counters == 0 {
        if !tally.moved.contains(&true) {
            return Err(nothing_counts(&target));
        }
        remarks.push("Only files and what is held were watched. `cargo twincheck` counts all other work.".to_owned());
    }
    let (axes, cases) = trials_of(target, &mut remarks)?;
    let (count, mut observed) = (cases.len(), observe_in_turn(target, findings, cases, &is_late)?);
    let limit = || format!("The survey reached its limit of {}", humantime::format_duration(time));
    if observed.trials.len() < count {
        remarks.push(format!(
            "{} after {} of {count} trials. TWINCHECK_TIME gives it more.",
            limit(),
            observed.trials.len()
        ));
    }
    remarks.append(&mut observed.remarks);
    tally.merge(std::mem::take(&mut observed.tally));
    remarks.extend(tally.short_axes().map(|doubt| format!("Not decided: {doubt}.")));
    let mut rows = worst_rows(target, &observed.trials);
    if !witness::shorten(target, &mut rows, &is_late)? && observed.trials.len() == count {
        remarks.push(format!("{} before every witness was cut down.", limit()));
    }
    let blind = suite.meter.borrow().silent(&tally.moved);
    remarks.extend(blind.map(|blind| target.caseless(crate::judge::blind(blind)).headline()));
    let (suite, candidate) = (suite.name.clone(), target.name().to_owned());
    let mut survey = Survey { suite, candidate, seed: target.settings.seed, rows, remarks, record: None };
    let highlights = survey.highlights();
    let witnesses = highlights.iter().map(|&index| (&survey.rows[index].witness, &survey.rows[index].evidence));
    let is_too_late = || started.elapsed() > time.saturating_add(TIME_TO_BLAME);
    for (lines, index) in blame::all(target, witnesses, &is_too_late).into_iter().zip(highlights) {
        let row = &mut survey.rows[index];
        row.blame = blame::or_note(lines, &mut row.evidence);
    }
    if accept {
        record::accept(target, findings, axes, &mut survey)?;
    }
    Ok(survey)
}

/// Every axis has its first trial before any has its second, so that a survey that is stopped has seen the most.
/// What stands out is announced at once.
fn observe_in_turn(
    target: Target<'_>,
    findings: &mut Findings<'_>,
    cases: Vec<Case>,
    is_late: &dyn Fn() -> bool,
) -> Result<Observed> {
    let (mut turns, mut said) = (BTreeMap::<String, usize>::new(), BTreeSet::new());
    let mut cases: Vec<(usize, Case)> = cases.into_iter().enumerate().collect();
    cases.sort_by_cached_key(|(_, case)| {
        *turns.entry(trials::axis_of(case).to_owned()).and_modify(|turn| *turn += 1).or_default()
    });
    let (order, cases): (Vec<usize>, _) = cases.into_iter().unzip();
    let observed = trials::observe_while(target, findings, cases, &|_| None, &mut |trial| {
        let rows = worst_rows(target, std::slice::from_ref(trial));
        for row in rows.iter().filter(|row| row.stands_out() && said.insert(row.op.clone())) {
            target.announce(&format!("{}: {}", target.suite.name, Survey::headline(row)));
        }
        !is_late()
    })?;
    let as_drawn = BTreeMap::from_iter(order.into_iter().zip(observed.trials));
    Ok(Observed { trials: as_drawn.into_values().collect(), ..observed })
}

/// The axes of a survey, and its trials along them.
pub(super) fn trials_of(target: Target<'_>, remarks: &mut Vec<String>) -> Result<(Vec<Axis>, Vec<Case>)> {
    let axes = all_axes(target, remarks)?;
    let mut cases = trials::draw(target, target.settings.seed, &axes)?;
    match axes::steady_trials(target, axes::Keys::Any)? {
        Some(Ok(steady)) => steady.iter().try_for_each(|case| target.suite.parse(case).map(|case| cases.push(case)))?,
        Some(Err(why)) => remarks.push(format!("Leaks were not looked for: {why}.")),
        None => {}
    }
    Ok((axes, cases))
}

/// The declared axes, and those that can be derived.
fn all_axes(target: Target<'_>, remarks: &mut Vec<String>) -> Result<Vec<Axis>> {
    let declared = target.suite.declared_axes();
    if let Some(Axis { name, largest, .. }) = declared.iter().find(|axis| axis.largest < LEAST_DECLARED) {
        remarks.push(format!("No axis was derived, since `{name}` ends at {}.", grouped(*largest as u64)));
        return Ok(declared);
    }
    let axes::DerivedAxes { mut grown, dead } = axes::derive(target, axes::Keys::Any)?;
    if declared.is_empty() {
        remarks.extend(
            (!dead.is_empty())
                .then(|| format!("These did not grow the state, so they are no axes: {}.", listed(&dead))),
        );
        remarks.extend(grown.is_empty().then(|| "No axis could be derived. Add an `.axis(…)`.".to_owned()));
    } else {
        grown.retain(|axis| declared.iter().all(|other| other.name != axis.name));
        grown.iter_mut().for_each(|axis| axis.largest = axis.largest.min(LARGEST_BESIDE_DECLARED));
    }
    Ok([declared, grown].concat())
}

/// A row for each label, axis and counter, in that order, with the whole trial as its witness.
pub(super) fn worst_rows(target: Target<'_>, trials: &[Trial]) -> Vec<Row> {
    let mut seen = BTreeMap::<(String, String, String), Vec<Row>>::new();
    for (case, observations) in trials {
        let witness = case.to_text();
        for observed in observations.iter().cloned() {
            let is_minor = target.suite.is_minor(&observed.growth().counter);
            let (op, class, explained, evidence) =
                (observed.label, observed.class, observed.explained, observed.evidence);
            let row = Row { op, class, explained, is_minor, witness: witness.clone(), evidence, blame: Vec::new() };
            seen.entry((row.op.clone(), row.axis().to_owned(), row.growth().counter.clone())).or_default().push(row);
        }
    }
    seen.into_values().filter_map(worst).collect()
}

fn worst(mut rows: Vec<Row>) -> Option<Row> {
    // Noise alone makes a few trials rise, so flat is told from logarithmic on the mean of them all.
    let mut gentle: Vec<&mut Row> = rows.iter_mut().filter(|row| row.class <= Class::Log).collect();
    if let Some(first) = gentle.first() {
        let mean = |at: usize| gentle.iter().map(|row| row.growth().costs[at]).sum::<f64>() / gentle.len() as f64;
        let costs: [f64; SCREEN] = std::array::from_fn(mean);
        let class = Curve { sizes: &first.growth().sizes[..SCREEN], costs: &costs }.class_within(Class::Log);
        gentle.iter_mut().for_each(|row| row.class = class);
    }
    // Growth that the answer explains is shown only if the op has no shape without it.
    rows.into_iter().max_by_key(|row| (row.stands_out(), !row.explained, row.class, row.growth().dearest[SCREEN - 1]))
}
