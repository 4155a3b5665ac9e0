//! The usual job, and the order of its steps.

use super::findings::Findings;
use super::{Budget, Run, base, faults, record, replay, search};
use crate::data::{Result, Tally, Weight};
use crate::report::Report;

/// Replays the corpus, searches, and holds the costs to the base or else to the cost record.
pub(crate) fn check(run: &Run<'_>) -> Result<Report> {
    match &run.settings.base {
        Some(base) if base.accepts => base::accept(run, base, check_once),
        _ => check_once(run),
    }
}

fn check_once(run: &Run<'_>) -> Result<Report> {
    let mut files = replay::saved(run)?;
    let targets = run.targets()?;
    let acceptances = run.settings.base.as_ref().map_or(Ok(Vec::new()), |base| base::in_force(run, base))?;
    for acceptance in &acceptances {
        let cases = acceptance.cases(run.suite)?.into_iter();
        files.extend(cases.filter(|_| targets.iter().any(|target| target.name() == acceptance.candidate)));
    }
    if run.settings.in_ci && !run.settings.seed_was_given && matches!(run.settings.budget, Some(Budget::Time(_))) {
        run.announce(&format!("{}: searching with seed {}", run.suite.name, run.settings.seed));
    }
    let search = |findings: &mut Findings<'_>, report: &mut Report| {
        report.searched = true;
        // The summary is about the search, which must not depend on what the corpus holds.
        replay::cases(findings, &files, replay::Alike::Merged, &mut Tally::default(), report)?;
        // A worker that has injected a fault stays slow.
        if files.iter().any(|(_, file)| file.case.has_fault()) {
            findings.target.workers.restart();
        }
        let sharers = targets.len() * (1 + run.faults().len());
        if !findings.is_done() {
            search::search(findings, sharers, report)?;
        }
        faults::search(findings, sharers, report)
    };
    let mut running = run.suite.names();
    running.extend(run.settings.other_suites.iter().map(String::as_str));
    let unclaimed = crate::corpus::unclaimed(&run.settings.corpus, &run.suite.name, &running)?;
    let mut report = run.report(&targets, |target, report| match &run.settings.base {
        Some(base) => base::check(target, base, &acceptances, &search, report),
        None => Findings::report(target, report, |findings, report| {
            search(findings, report)?;
            if findings.is_done() { Ok(()) } else { record::check(findings, report) }
        }),
    });
    report.acceptances = acceptances.into_iter().map(|acceptance| acceptance.path).collect();
    report.notes.add_all(Weight::Unjudged, unclaimed.surely);
    report.notes.add_all(Weight::Warning, unclaimed.perhaps);
    run.conclude(report)
}
