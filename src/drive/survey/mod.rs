//! Finds the growth class of every op, with no contract.

mod sweeps;
mod witness;

use super::findings::Findings;
use super::profile::{self, Profiler};
use super::{Budget, Run, blame, record, replay};
use crate::cost::{self, Climb, Role};
use crate::data::Weight;
use crate::data::{Case, Error, Kind, Result, Tally};
use crate::judge::survey::{assessed, row, worst_rows};
use crate::report::{Report, Survey};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// An op that looks like a scan at the small sizes is followed in at most so many trials of an axis.
const MOST_TRIES: usize = 2;
/// It measures nothing more after this long, unless the settings have a time of their own.
const USUAL_TIME: Duration = Duration::from_secs(240);
/// Past its time, it has this long to find the lines to blame.
const TIME_TO_BLAME: Duration = Duration::from_secs(45);

/// A survey of each candidate, which is also written to its cost record if `accept`.
pub(crate) fn surveys(run: &Run<'_>, accept: bool) -> Result<Vec<Survey>> {
    if run.suite.counters.is_empty() {
        return Err(nothing_counts(run));
    }
    let each = |target| {
        let mut report = Report::new(run.suite, run.settings.seed);
        let mut made = None;
        // A survey is what one runs to mend a stale corpus, so that is no error here.
        let files = replay::saved(run);
        let is_unread = files.is_err() && run.settings.corpus.exists();
        Findings::report(target, &mut report, |findings, report| {
            findings.take_known(&files.unwrap_or_default(), report)?;
            survey(findings, accept).map(|survey| made = Some(survey))
        })?;
        let mut survey = made.expect("there was no error");
        if is_unread {
            survey.remarks.push("No finding counts as known, since the corpus cannot be read.".to_owned());
        }
        survey.remarks.extend(report.known_line().into_iter().chain(report.notes.take(Weight::Warning)));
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
    let target = if expects_hangs { findings.target.expecting(Kind::Hang) } else { findings.target };
    let suite = target.suite;
    let mut tally = Tally::default();
    let started = Instant::now();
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
    let earlier = if accept { record::earlier(target, &mut remarks)? } else { None };
    // With the same trials, a new record differs only where the code does.
    let kept_seed = earlier.as_ref().and_then(|record| record.seed).filter(|_| !target.settings.seed_was_given);
    let seed = kept_seed.unwrap_or(target.settings.seed);
    let mut trials = profile::draw(target, seed, &mut remarks)?;
    trials.retain(|case| case.bystanders.is_some());
    let mut profiler = Profiler::new(&[target], Vec::new());
    profiler.is_late = &is_late;
    let climbed = climb(&mut profiler, findings, &trials)?;
    let limit = format!("The survey reached its limit of {}", humantime::format_duration(time));
    let was_late = is_late();
    if was_late {
        remarks.push(format!("{limit}, so larger sizes may show more. TWINCHECK_TIME gives it more."));
    }
    let rows = worst_rows(suite, &profiler.climbs, &climbed, &mut tally);
    if accept {
        profiler.add_echoes(findings)?;
    }
    remarks.append(&mut profiler.remarks);
    tally.merge(std::mem::take(&mut profiler.tally));
    remarks.extend(tally.short_axes().map(|doubt| format!("Not decided: {doubt}.")));
    let blind = suite.meter.borrow().silent(&tally.moved);
    remarks.extend(blind.map(|blind| target.caseless(crate::judge::blind(blind)).headline()));
    let suite = suite.name.clone();
    let candidate = target.name().to_owned();
    let mut survey = Survey { suite, candidate, seed, rows, remarks, record: None };
    let highlights = survey.highlights();
    witness::shorten(target, &mut survey.rows, &highlights, &is_late)?;
    if is_late() && !was_late {
        survey.remarks.push(format!("{limit} before every witness was cut down."));
    }
    let witnesses = highlights.iter().map(|&index| (&survey.rows[index].witness, &survey.rows[index].evidence));
    let is_too_late = || started.elapsed() > time.saturating_add(TIME_TO_BLAME);
    for (lines, index) in blame::all(target, witnesses, &is_too_late).into_iter().zip(highlights) {
        let row = &mut survey.rows[index];
        row.blame = blame::or_note(lines, &mut row.evidence);
    }
    if accept {
        record::accept(&mut profiler, findings, earlier, &mut survey)?;
    }
    Ok(survey)
}

/// Takes up their axes the trials that look like scans, and then the leads. It gives them, and announces what stands out.
fn climb(profiler: &mut Profiler<'_>, findings: &mut Findings<'_>, trials: &[Case]) -> Result<BTreeSet<usize>> {
    profiler.start(findings, trials)?;
    let target = profiler.target();
    let mut climbed = BTreeSet::new();
    let mut scans = BTreeSet::new();
    let mut said = BTreeSet::new();
    for wave in 0..MOST_TRIES {
        let mut steepest = BTreeMap::new();
        for (index, climb) in profiler.climbs.iter().enumerate().filter(|(index, _)| !climbed.contains(index)) {
            for (label, gain) in cost::steep_ops(&climb.glance(0).unwrap_or_default(), climb.warm_up()) {
                // Beside declared axes, a derived one is for what those do not show.
                let is_beside = climb.case.is_derived() && !target.suite.axes.is_empty();
                if is_beside && (wave == 0 || said.contains(&label)) {
                    continue;
                }
                let rank = (climb.role == Role::Lead, gain as u64, index);
                let best = steepest.entry((label, climb.case.axis().to_owned())).or_insert(rank);
                *best = rank.max(*best);
            }
        }
        steepest.retain(|scan, _| !scans.contains(scan));
        let mut chosen = BTreeSet::from_iter(steepest.into_values().map(|(.., index)| index));
        let is_due = |climb: &Climb| wave + 1 == MOST_TRIES && (climb.role == Role::Lead || climb.case.is_steady());
        chosen.extend((0..profiler.climbs.len()).filter(|&index| is_due(&profiler.climbs[index])));
        profiler.measure_what_runs(findings, |index, climb| {
            let trends = match chosen.contains(&index).then(|| assessed(climb))? {
                Ok(trends) => trends,
                Err(rung) => return Some(rung),
            };
            for row in trends.iter().filter(|trend| trend.exceeds).map(|trend| row(target.suite, climb, trend)) {
                scans.insert((row.op, row.axis().to_owned()));
                if said.insert(row.op) {
                    target.announce(&format!("{}: {}", target.suite.name, Survey::headline(&row)));
                }
            }
            None
        })?;
        climbed.extend(chosen);
    }
    // One that has started again has not had its small sizes.
    profiler.measure_what_runs(findings, |_, climb| climb.usual_height().err())?;
    Ok(climbed)
}
