//! The usual job, and the order of its steps.

use super::findings::Findings;
use super::length::Times;
use super::search::{self, Others, Reach};
use super::{Length, Run, base, record, replay};
use crate::data::{Doing, Result, Tally, Weight, in_time};
use crate::report::Report;

/// Replays the corpus, searches, and holds the costs to the base or else to the cost record.
pub(crate) fn check(run: &Run<'_>) -> Result<Report> {
    let one_round = run.suite.defaults.ops;
    match (&run.settings.base, run.settings.ops_of(run.suite)) {
        // An acceptance must cover all that a later run may get to.
        (Some(base), ops) if base.accepts => base::accept(run, base, &|run| check_once(run, ops.unwrap_or(one_round))),
        (_, Some(ops)) => check_once(run, ops),
        (_, None) => check_once(&run.within(Times::of(run.settings)), u64::MAX),
    }
}

fn check_once(run: &Run<'_>, ops: u64) -> Result<Report> {
    let mut files = replay::saved(run)?;
    let targets = run.targets()?;
    let acceptances = run.settings.base.as_ref().map_or(Ok(Vec::new()), |base| base::in_force(run, base))?;
    for acceptance in &acceptances {
        let cases = acceptance.cases(run.suite)?.into_iter();
        files.extend(cases.filter(|_| targets.iter().any(|target| target.name() == acceptance.candidate)));
    }
    if run.settings.in_ci && !run.settings.seed_was_given && matches!(run.settings.length, Some(Length::Time(_))) {
        run.announce(&format!("{}: searching with seed {}", run.suite.name, run.settings.seed));
    }
    let search = |findings: &mut Findings<'_>, reach: Reach, others: Others<'_>, report: &mut Report| {
        report.searched = true;
        // The summary is about the search, which must not depend on what the corpus holds.
        let replay = || replay::cases(findings, &files, replay::Alike::Merged, &mut Tally::default(), report);
        if in_time(run.doing(Doing::Replaying, replay))?.is_none() {
            report.notes.unjudged("not every saved case was replayed");
        }
        // A worker that has injected a fault stays slow.
        if files.iter().any(|(_, file)| file.case.has_fault()) {
            findings.target.workers.restart();
        }
        run.pace.turn_to(Doing::Searching);
        if findings.is_done() { Ok(0) } else { search::search(findings, reach, others, report) }
    };
    let mut running = run.suite.names();
    running.extend(run.settings.other_suites.iter().map(String::as_str));
    let unclaimed = crate::corpus::unclaimed(&run.settings.corpus, &run.suite.name, &running)?;
    let mut left = (1..=targets.len() as u32).rev();
    let mut report = run.report(&targets, |target, report| {
        let reach =
            Reach { times: run.times.zip(left.next()).map(|(times, left)| times.share(run.pace.now(), left)), ops };
        match &run.settings.base {
            Some(base) => base::check(target, base, &acceptances, (&search, reach), report),
            None => Findings::report(target, report, |findings, report| {
                let mut record = record::Check::default();
                search(findings, reach, &mut |turn, findings, report| record.take(turn, findings, report), report)?;
                record.finish(findings, report)
            }),
        }
    });
    report.acceptances = acceptances.into_iter().map(|acceptance| acceptance.path).collect();
    report.notes.add_all(Weight::Unjudged, unclaimed.surely);
    report.notes.add_all(Weight::Warning, unclaimed.perhaps);
    run.conclude(report)
}
