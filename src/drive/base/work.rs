//! Measures one profile in both builds, and compares them.

use crate::corpus::Acceptance;
use crate::cost::{Accepted, Change, Role, Terms, Trial, Verdict};
use crate::data::{Counter, Result};
use crate::drive::findings::Findings;
use crate::drive::profile::{self, Changes, Confirm, Profiler};
use crate::drive::{Base, Target};
use crate::report::{Finding, Report, Work};
use std::collections::BTreeMap;

pub(super) fn check(
    findings: &mut Findings<'_>,
    theirs: Target<'_>,
    base: &Base,
    acceptances: &[Acceptance],
    report: &mut Report,
) -> Result<()> {
    let (ours, suite) = (findings.target, findings.target.run.suite);
    let own = Vec::from_iter(acceptances.iter().filter(|it| it.candidate == ours.name() && !it.dearer.is_empty()));
    let accepted = Vec::from_iter(own.iter().flat_map(|acceptance| acceptance.dearer.clone()));
    // Other trials might show an accepted change at its worse.
    let seed = own.first().map_or(ours.settings.seed, |acceptance| acceptance.seed);
    let mut remarks = Vec::new();
    let trials = profile::draw(ours.alone(), seed, &mut remarks)?;
    if trials.iter().any(|case| case.bystanders.is_none()) {
        report.warnings.push(format!("growth not compared. {}", remarks.join(" ")));
    }
    let mut profiler = Profiler::new(&[theirs, ours], Vec::new());
    profiler.start(findings, &trials)?;
    profiler.add_echoes(findings)?;
    let tolerance = base.threshold.or(suite.defaults.tolerance);
    let terms = Terms { counters: &suite.counters, tolerance, accepted: &accepted };
    let confirm = if base.accepts { Confirm::EveryDearerRow } else { Confirm::OneOfEachSort };
    let mut changes = profiler.changes(findings, None, terms, confirm)?;
    report.warnings.append(&mut profiler.remarks);
    if base.accepts {
        report.to_accept.push((ours.name().to_owned(), seed, accept(&mut changes)));
    }
    let work = work(ours, &changes);
    if work.is_empty() {
        let why = format!("no work was compared, since no counter of suite `{}` moved in both builds", suite.name);
        report.unjudged.push(why);
    }
    report.work.extend(work);
    profiler.report(findings, &changes, |finding| Finding { is_held_to_base: true, ..finding })
}

/// The fewest entries that allow every dearer row.
fn accept(changes: &mut Changes) -> Vec<Accepted> {
    let all = changes.confirmed.iter_mut().map(|(_, change)| change);
    let mut dearer = Vec::from_iter(all.filter(|change| change.verdict == Verdict::Dearer));
    dearer.sort_by(|ours, theirs| ours.grows.cmp(&theirs.grows).then(theirs.amount().total_cmp(&ours.amount())));
    let mut entries = Vec::<Accepted>::new();
    for change in dearer {
        if !entries.iter().any(|entry| entry.allows(change)) {
            entries.push(change.accepted());
        }
        change.verdict = Verdict::Accepted;
    }
    entries.sort_by(|ours, theirs| (&ours.op, &ours.resource).cmp(&(&theirs.op, &theirs.resource)));
    entries
}

/// A line for each op and counter: from the row in which its resource has changed most, or else from its longest row.
fn work(target: Target<'_>, changes: &Changes) -> Vec<Work> {
    let mut longest = BTreeMap::<&str, (_, usize, usize)>::new();
    for (&trial, [_, new]) in changes.trials.iter().filter(|(_, [_, new])| !new.case.is_steady()) {
        for (index, row) in new.rows.iter().enumerate() {
            let rank = (new.role == Role::Lead, !row.explained, row.steps.len());
            longest
                .entry(&row.op)
                .and_modify(|best| *best = (rank, trial, index).max(*best))
                .or_insert((rank, trial, index));
        }
    }
    let mut lines = Vec::new();
    for (op, (_, trial, row)) in longest {
        for counter in &target.suite.counters {
            let own = changes.confirmed.iter().filter(|(_, it)| it.op == op && it.resource == counter.resource);
            let plainest = own.max_by_key(|(_, it)| (it.verdict, it.changes_class(), it.amount() as u64));
            let (trial, row) = plainest.map_or((trial, row), |(trial, change)| (*trial, change.row));
            lines.extend(line(target, counter, &changes.trials[&trial], row, plainest.map(|(_, change)| change)));
        }
    }
    lines
}

fn line(
    target: Target<'_>,
    counter: &Counter,
    trials: &[Trial; 2],
    row: usize,
    change: Option<&Change>,
) -> Option<Work> {
    let [Some(old), Some(new)] = trials.each_ref().map(|trial| trial.rows[row].cells.get(&counter.name)) else {
        return None;
    };
    let change = change.filter(|change| change.counter == counter.name);
    let costs = [old, new].map(|cell| cell.costs[cell.costs.len() - 1]);
    let classes = match change {
        Some(change) if change.changes_class() => Some(change.classes),
        _ => (old.class == new.class && old.is_sure && new.is_sure).then_some([new.class; 2]),
    };
    (costs != [0.0; 2]).then(|| Work {
        candidate: target.name().to_owned(),
        op: trials[1].rows[row].op.clone(),
        counter: counter.name.clone(),
        axis: trials[1].axis().to_owned(),
        size: trials[1].sizes[trials[1].sizes.len() - 1],
        costs,
        classes,
        verdict: change.map(|change| change.verdict),
    })
}
