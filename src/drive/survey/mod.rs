//! Finds the growth class of every op, with no contract.

mod sweeps;
mod witness;

use super::findings::Findings;
use super::length::Times;
use super::profile::{self, Profiler};
use super::{Run, Target, blame, record, replay};
use crate::cost::{self, Climb, Role};
use crate::data::Weight;
use crate::data::{Cut, Label, Notes};
use crate::data::{Doing, in_time};
use crate::data::{Error, Kind, Result, Tally};
use crate::judge::coverage;
use crate::judge::survey::{assessed, row, worst_rows};
use crate::report::{Report, Survey};
use std::collections::{BTreeMap, BTreeSet};

/// An op that looks like a scan at the small sizes is followed in at most so many trials of an axis.
const MOST_TRIES: usize = 2;
const FIRST_TRIALS: usize = 2;
/// So many trials are followed at a time, so that the first get to their end however little time there is.
const TOGETHER: usize = 2;
/// The shares of its time by which a survey stops measuring, and cutting down witnesses. The rest is for blame.
const MEASURING: f64 = 0.72;
const SHORTENING: f64 = 0.84;

/// A survey of each candidate, which is also written to its cost record if `accept`.
pub(crate) fn surveys(run: &Run<'_>, accept: bool) -> Result<Vec<Survey>> {
    if run.suite.counters.is_empty() {
        return Err(nothing_counts(run));
    }
    // A record must be whole.
    let run = &run.within(Times::of(run.settings).filter(|_| !accept));
    let targets = run.targets()?;
    let mut left = (1..=targets.len() as u32).rev();
    let each = |target| {
        let mut report = Report::new(run.suite, run.settings.seed);
        let mut made = None;
        // A survey is what one runs to mend a stale corpus, so that is no error here.
        let files = replay::saved(run);
        let is_unread = files.is_err() && run.settings.corpus.exists();
        Findings::report(target, &mut report, |findings, report| {
            findings.take_known(&files.unwrap_or_default(), report)?;
            survey(findings, accept, left.next().unwrap_or(1)).map(|survey| made = Some(survey))
        })?;
        let mut survey = made.expect("there was no error");
        if is_unread {
            survey.remarks.push("No finding counts as known, since the corpus cannot be read.".to_owned());
        }
        survey.remarks.extend(report.known_line().into_iter().chain(report.notes.take(Weight::Warning)));
        Ok(survey)
    };
    targets.into_iter().map(each).collect()
}

fn nothing_counts(run: &Run<'_>) -> Error {
    Error::new(format_args!(
        "nothing counts in suite `{}`. Run it with `cargo twincheck test` or `cargo twincheck run`, or add a `.probe(…)`",
        run.suite.name
    ))
}

/// It shares the time with the surveys that are `left`.
fn survey(findings: &mut Findings<'_>, accept: bool, left: u32) -> Result<Survey> {
    let expects_hangs = findings.stops().any(|(failure, ..)| failure.cause.kind() == Kind::Hang);
    let target = if expects_hangs { findings.target.expecting(Kind::Hang) } else { findings.target };
    let suite = target.suite;
    let mut tally = Tally::default();
    let now = target.pace.now();
    let at = |share: f64| target.times.map(|times| now + (times.end.saturating_sub(now) / left).mul_f64(share));
    let target = target.until(at(MEASURING));
    target.pace.turn_to(Doing::Measuring);
    let mut remarks = in_time(sweeps::remarks(target, findings, &mut tally))?.ok_or_else(|| too_late(target))?;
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
    let mut profiler = Profiler::new(&[target], Vec::new());
    let mut climbed = BTreeSet::new();
    let is_whole = in_time(measure(&mut profiler, findings, seed, &mut climbed, &mut remarks))?.is_some();
    let limit = "The time ran out";
    if !is_whole {
        if profiler.climbs.iter().all(|climb| climb.glance(0).is_err()) || accept {
            return Err(too_late(target));
        }
        remarks.push(format!("{limit}, so larger sizes and other trials may show more. TWINCHECK_TIME gives more."));
    }
    let rows = worst_rows(suite, &profiler.climbs, &climbed, &mut tally);
    if accept {
        profiler.add_echoes(findings)?;
        profiler.whole()?;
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
    let shorten = || witness::shorten(target.until(at(SHORTENING)), &mut survey.rows, &highlights);
    if in_time(target.doing(Doing::Shrinking, shorten))?.is_none() && is_whole {
        survey.remarks.push(format!("{limit} before every witness was cut down."));
    }
    let witnesses = highlights.iter().map(|&index| (&survey.rows[index].witness, &survey.rows[index].evidence));

    for (lines, index) in blame::all(target, witnesses).into_iter().zip(highlights) {
        let row = &mut survey.rows[index];
        row.blame = blame::or_note(lines, &mut row.evidence);
    }
    if accept {
        record::accept(&mut profiler, findings, earlier, &mut survey)?;
    }
    Ok(survey)
}

fn too_late(target: Target<'_>) -> Error {
    let mut notes = Notes::default();
    notes.unjudged(format!("the survey of suite `{}` did not get far enough to show", target.suite.name));
    coverage::of_cut(
        target.pace.cut().unwrap_or(Cut::Limit),
        &target.pace.shares(),
        || "no whole profile".to_owned(),
        &mut notes,
    );
    Error::new(Vec::from_iter(notes.of(Weight::Unjudged).cloned()).join("\n"))
}

/// Scans come before leaks, in case the time runs out.
fn measure(
    profiler: &mut Profiler<'_>,
    findings: &mut Findings<'_>,
    seed: u64,
    climbed: &mut BTreeSet<usize>,
    remarks: &mut Vec<String>,
) -> Result<()> {
    let target = profiler.target();
    let mut trials = profile::draw(target, seed, remarks)?;
    trials.retain(|case| case.bystanders.is_some());
    // Where ops are slow, the first trials may be all that there is time to follow.
    let (first, rest) = trials.split_at(trials.len().min(FIRST_TRIALS));
    let mut said = Said::default();
    profiler.start(findings, first)?;
    climb(profiler, findings, 0, climbed, &mut said)?;
    profiler.start(findings, rest)?;
    profiler.choose_leads();
    (0..MOST_TRIES).try_for_each(|wave| climb(profiler, findings, wave, climbed, &mut said))?;
    profiler.whole()?;
    profiler.start(findings, &profile::draw_steady(target, remarks)?)?;
    let steady = Vec::from_iter((0..profiler.climbs.len()).filter(|&index| profiler.climbs[index].case.is_steady()));
    follow(profiler, findings, steady.into_iter().collect(), climbed, &mut said)?;
    // One that has started again has not had its small sizes.
    profiler.measure_what_runs(findings, |_, climb| climb.usual_height().err())?;
    profiler.whole()
}

/// The scans so far, each with its axis, and the ops that have been announced.
#[derive(Default)]
struct Said {
    scans: BTreeSet<(Label, String)>,
    ops: BTreeSet<Label>,
}

/// Takes up their axes the trials that look like scans, and in the last wave the leads.
fn climb(
    profiler: &mut Profiler<'_>,
    findings: &mut Findings<'_>,
    wave: usize,
    climbed: &mut BTreeSet<usize>,
    said: &mut Said,
) -> Result<()> {
    let target = profiler.target();
    let mut steepest = BTreeMap::new();
    for (index, climb) in profiler.climbs.iter().enumerate().filter(|(index, _)| !climbed.contains(index)) {
        for (label, gain) in cost::steep_ops(&climb.glance(0).unwrap_or_default(), climb.warm_up()) {
            // Worn bystanders, and a derived axis beside declared ones, are for what the others do not show.
            let is_beside = climb.case.is_worn() || (climb.case.is_derived() && !target.suite.axes.is_empty());
            if is_beside && (wave == 0 || said.ops.contains(&label)) {
                continue;
            }
            let rank = (climb.role == Role::Lead, gain as u64, index);
            let best = steepest.entry((label, climb.case.axis().to_owned())).or_insert(rank);
            *best = rank.max(*best);
        }
    }
    steepest.retain(|scan, _| !said.scans.contains(scan));
    let mut chosen = BTreeSet::from_iter(steepest.into_values().map(|(.., index)| index));
    let is_due = |climb: &Climb| wave + 1 == MOST_TRIES && climb.role == Role::Lead;
    chosen.extend((0..profiler.climbs.len()).filter(|&index| is_due(&profiler.climbs[index])));
    follow(profiler, findings, chosen, climbed, said)
}

/// Measures these trials until each of their ops has a class, and announces what stands out.
fn follow(
    profiler: &mut Profiler<'_>,
    findings: &mut Findings<'_>,
    chosen: BTreeSet<usize>,
    climbed: &mut BTreeSet<usize>,
    said: &mut Said,
) -> Result<()> {
    let target = profiler.target();
    climbed.extend(&chosen);
    for chosen in Vec::from_iter(chosen).chunks(TOGETHER) {
        profiler.measure_what_runs(findings, |index, climb| {
            let trends = match chosen.contains(&index).then(|| assessed(climb))? {
                Ok(trends) => trends,
                Err(rung) => return Some(rung),
            };
            for row in trends.iter().filter(|trend| trend.exceeds).map(|trend| row(target.suite, climb, trend)) {
                said.scans.insert((row.op, row.axis().to_owned()));
                if said.ops.insert(row.op) {
                    target.announce(&format!("{}: {}", target.suite.name, Survey::headline(&row)));
                }
            }
            None
        })?;
    }
    Ok(())
}
