//! Measures one profile in both builds, and compares them.

use crate::corpus::Acceptance;
use crate::cost::Leeway;
use crate::data::Result;
use crate::data::Weight;
use crate::drive::findings::Findings;
use crate::drive::profile::{self, Confirm, Profiler};
use crate::drive::{Base, Target};
use crate::report::{HeldTo, Report, work_lines};

pub(super) fn check(
    findings: &mut Findings<'_>,
    theirs: Target<'_>,
    base: &Base,
    acceptances: &[Acceptance],
    report: &mut Report,
) -> Result<()> {
    let ours = findings.target;
    let suite = findings.target.run.suite;
    let own = Vec::from_iter(acceptances.iter().filter(|it| it.candidate == ours.name() && !it.dearer.is_empty()));
    let accepted = Vec::from_iter(own.iter().flat_map(|acceptance| acceptance.dearer.clone()));
    // Other trials might show an accepted change at its worse.
    let seed = own.first().map_or(ours.settings.seed, |acceptance| acceptance.seed);
    let mut remarks = Vec::new();
    let trials = profile::draw(ours.alone(), seed, &mut remarks)?;
    if trials.iter().any(|case| case.bystanders.is_none()) {
        report.notes.warn(format!("growth not compared. {}", remarks.join(" ")));
    }
    let mut profiler = Profiler::new(&[theirs, ours], Vec::new());
    profiler.start(findings, &trials)?;
    profiler.add_echoes(findings)?;
    let tolerance = base.threshold.or(suite.defaults.tolerance);
    let terms = Leeway { counters: &suite.counters, tolerance, accepted: &accepted };
    let confirm = if base.accepts { Confirm::EveryDearerRow } else { Confirm::OneOfEachSort };
    let mut changes = profiler.changes(findings, None, terms, confirm)?;
    report.notes.add_all(Weight::Warning, profiler.remarks.drain(..));
    if base.accepts {
        report.to_accept.push((ours.name().to_owned(), seed, changes.accept()));
    }
    let work = work_lines(ours.name(), &suite.counters, &changes);
    if work.is_empty() {
        let why = format!("no work was compared, since no counter of suite `{}` moved in both builds", suite.name);
        report.notes.unjudged(why);
    }
    report.work.extend(work);
    profiler.report(findings, &changes, &HeldTo::Base)
}
