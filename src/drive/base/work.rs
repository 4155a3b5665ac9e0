//! Runs the same trials in both builds, and compares their classes and their costs.

use super::moved::without_savers;
use crate::data::{Blamed, Case, Cause, Class, Failure, Result, Tally, counts_bytes, is_level};
use crate::drive::findings::Findings;
use crate::drive::trials::{self, Observed};
use crate::drive::{Target, blame, survey};
use crate::generate::Recipe;
use crate::judge::base::{Rise, factor, is_steeper, is_trade};
use crate::judge::{Expectation, Expected};
use crate::report::{Change, Finding, Report, Row};
use crate::worker::{Check, Measure};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many times as much an op may cost, unless the user or the suite says.
const THRESHOLD: f64 = 2.0;
/// A worse class or a higher cost counts only if it comes back this often.
const CONFIRMATIONS: usize = 3;
/// Costs are also taken from this many cases of the search, or fewer if the suite is slow.
const PLAIN_CASES: u64 = 24;

/// The base's, then the working tree's.
type Both<T> = [T; 2];
/// For a label and a counter: the index of each op's case, and what the op cost.
type Costs = BTreeMap<(String, String), Vec<(usize, Both<u64>)>>;

pub(super) fn check(
    findings: &mut Findings<'_>,
    theirs: Target<'_>,
    threshold: Option<f64>,
    report: &mut Report,
) -> Result<()> {
    let (ours, suite) = (findings.target, findings.target.run.suite);
    let (builds, mut remarks) = ([theirs.alone(), ours.alone()], Vec::new());
    let (axes, trials) = survey::trials_of(ours.alone(), &mut remarks)?;
    let observed = observe(findings, builds, trials)?;
    report.warnings.extend(axes.is_empty().then(|| format!("growth not compared. {}", remarks.join(" "))));
    report.warnings.extend(observed.iter().flat_map(|observed| observed.remarks.clone()));
    let rows = observed.each_ref().map(|observed| survey::worst_rows(ours, &observed.trials));
    let threshold = threshold.or(suite.defaults.tolerance).unwrap_or(THRESHOLD);
    worse_classes(findings, builds, &observed, &rows, threshold)?;

    let plain = (0..PLAIN_CASES.min(suite.defaults.ops / 256 + 2))
        .map(|index| Recipe::Plain { seed: ours.settings.seed, index }.case(suite));
    let loaded = observed[1].trials.iter().filter_map(|(case, _)| {
        let mut case = case.clone();
        let bystanders = case.bystanders.as_mut().filter(|bystanders| !bystanders.are_steady())?;
        (bystanders.sizes, bystanders.warm_up) = (vec![bystanders.sizes[0]], 0);
        Some(Ok(case))
    });
    let cases: Vec<Case> = plain.chain(loaded).collect::<Result<_>>()?;
    let costs = measure(builds, &cases)?;
    if costs.values().flatten().all(|(_, costs)| *costs == [0, 0]) {
        report
            .unjudged
            .push(format!("no work was compared, since no counter of suite `{}` moved in both builds", suite.name));
    }
    higher_costs(findings, builds, &cases, &costs, threshold)?;
    report.changes.extend(changes(ours, &costs, &rows));
    Ok(())
}

/// A kind of op in which either build fails is left out of that trial in both.
fn observe(findings: &mut Findings<'_>, [theirs, ours]: Both<Target<'_>>, cases: Vec<Case>) -> Result<Both<Observed>> {
    let cases_of = |observed: &Observed| Vec::from_iter(observed.trials.iter().map(|(case, _)| case.clone()));
    let mut before = trials::observe(theirs, findings, cases, &|_| None)?;
    let after = trials::observe(ours, findings, cases_of(&before), &|_| None)?;
    for (trial, (case, _)) in before.trials.iter_mut().zip(&after.trials) {
        if trial.0.ops.len() != case.ops.len() {
            *trial = trials::observe(theirs, findings, vec![case.clone()], &|_| None)?.trials.remove(0);
        }
    }
    before.remarks.iter_mut().for_each(|remark| *remark = format!("in the base: {remark}"));
    Ok([before, after])
}

fn worse_classes(
    findings: &mut Findings<'_>,
    builds: Both<Target<'_>>,
    [before, after]: &Both<Observed>,
    rows: &Both<Vec<Row>>,
    threshold: f64,
) -> Result<()> {
    let mut suspects = Vec::new();
    for ((_, then), (case, now)) in before.trials.iter().zip(&after.trials) {
        for seen in now {
            let counter = &seen.growth().counter;
            let alike = then.iter().filter(|then| then.label == seen.label && then.growth().counter == *counter);
            let Some(then) = alike.max_by_key(|then| then.class).filter(|then| is_steeper(seen, then, threshold))
            else {
                continue;
            };
            // Noise moves these between flat and logarithmic, and a new index reads pages where the scan read none.
            let is_harmless = || seen.class <= Class::Log || is_trade(seen.growth(), then.growth());
            if findings.target.run.suite.is_minor(counter) && is_harmless() {
                continue;
            }
            // Noise alone makes one trial look logarithmic, so that takes the mean of them all.
            let is_row = |row: &&Row| {
                (&row.op, row.axis(), &row.growth().counter) == (&seen.label, trials::axis_of(case), counter)
            };
            let [base, ours] = rows.each_ref().map(|rows| rows.iter().find(is_row).map(|row| row.class));
            suspects.extend((seen.class > Class::Log || ours > base).then_some((case, then.class, seen)));
        }
    }
    suspects.sort_by_key(|(.., seen)| Reverse(seen.growth().plainness()));
    for (case, was, seen) in suspects {
        let class = if seen.class > Class::Log { was.max(Class::Log) } else { was };
        let expected = Expected::only(&seen.label, &seen.growth().counter, Expectation { class, budget: None });
        if !is_news(findings, &seen.evidence) {
            continue;
        }
        if let Some((case, mut finding)) = confirm(findings, &expected, &without_savers(builds, case, seen)?)? {
            if let Cause::Growth(growth) = &mut finding.failure.cause {
                growth.allowed = was;
            }
            findings.add(&case, finding);
        }
    }
    Ok(())
}

/// Whether a failure `like` this would be one more finding.
fn is_news(findings: &Findings<'_>, like: &Failure) -> bool {
    let is_leak = like.cause.counter().is_some_and(is_level);
    !findings.is_done() && !findings.has_new_like(like) && (is_leak || !findings.is_newly_dear(like))
}

/// The shrunk finding, if the working tree fails `expected` each time, and the base never does.
fn confirm(findings: &mut Findings<'_>, expected: &Expected, case: &Case) -> Result<Option<(Case, Finding)>> {
    let (check, mut last) = (Check { record: Some(expected.clone()), ..Check::of(case) }, None);
    for _ in 0..CONFIRMATIONS {
        last =
            findings.target.ask(check.clone())?.outcome.err().filter(|failed| failed.failure.cause.counter().is_some());
        if last.is_none() || findings.target.failure_elsewhere(check.clone())?.is_some() {
            return Ok(None);
        }
    }
    let (case, finding) = findings.settle_against(expected, case.clone(), last.expect("it has run").failure);
    Ok(Some((case, Finding { is_held_to_base: true, ..finding })))
}

fn measure(builds: Both<Target<'_>>, cases: &[Case]) -> Result<Costs> {
    let requests = || cases.iter().map(|case| Measure(case.to_text())).collect();
    let [before, after] = builds.map(|build| build.ask_all("measuring", requests(), &mut Tally::default()));
    let (mut costs, counters) = (Costs::new(), &builds[0].suite.counters);
    for (index, (before, after)) in before?.into_iter().zip(after?).enumerate() {
        for (then, now) in before.into_iter().flatten().zip(after.into_iter().flatten()) {
            for (counter, (&was, &is)) in counters.iter().zip(then.counts.iter().zip(&now.counts)) {
                costs.entry((now.label.clone(), counter.clone())).or_default().push((index, [was, is]));
            }
        }
    }
    costs.retain(|(_, counter), _| !is_level(counter));
    Ok(costs)
}

fn means(ops: &[(usize, Both<u64>)]) -> Both<f64> {
    [0, 1].map(|build| ops.iter().map(|(_, costs)| costs[build] as f64).sum::<f64>() / ops.len().max(1) as f64)
}

/// The verdict is on the mean, since work that is paid off over many ops may fall on another one now.
fn higher_costs(
    findings: &mut Findings<'_>,
    builds: Both<Target<'_>>,
    cases: &[Case],
    costs: &Costs,
    threshold: f64,
) -> Result<()> {
    let rise = |key: &(String, String), costs: &Costs| {
        let [was, is] = means(costs.get(key).map_or(&[], |ops| ops));
        factor(&key.1, was, is)
    };
    let mut suspects: Vec<_> = costs.iter().filter(|(key, _)| rise(key, costs) > threshold).collect();
    for _ in 1..CONFIRMATIONS {
        let again = if suspects.is_empty() { return Ok(()) } else { measure(builds, cases)? };
        suspects.retain(|(key, _)| rise(key, &again) > threshold);
    }
    let suite = findings.target.run.suite;
    suspects.sort_by_key(|(key, _)| (suite.is_minor(&key.1), counts_bytes(&key.1), Reverse(rise(key, costs) as u64)));
    for ((label, counter), ops) in suspects {
        let each = ops.iter().map(|&(case, [was, is])| (case, factor(counter, was as f64, is as f64)));
        let mut risen: Vec<_> = each.filter(|(_, factor)| *factor > threshold).collect();
        risen.sort_by(|ours, theirs| ours.1.total_cmp(&theirs.1));
        let Some(&(case, usual)) = risen.get(risen.len() / 2) else { continue };
        // Shrinking must not drift to the edge of the threshold.
        let rise = Rise { label: label.clone(), counter: counter.clone(), factor: threshold.max(usual / 2.0) };
        let (case, expected) = (&cases[case], Expected::no(rise));
        let outcome = findings.target.ask(Check { record: Some(expected.clone()), ..Check::of(case) })?.outcome;
        if !outcome.is_err_and(|failed| is_news(findings, &failed.failure)) {
            continue;
        }
        if let Some((case, mut finding)) = confirm(findings, &expected, case)? {
            let before = blame::lines(builds[0], &finding).unwrap_or_default();
            let is_as_before =
                |line: &Blamed| before.iter().any(|then| then.function == line.function && line.count <= then.count);
            if !finding.blame.iter().all(is_as_before) {
                finding.blame.retain(|line| !is_as_before(line));
            }
            findings.add(&case, finding);
        }
    }
    Ok(())
}

/// A row for each label and counter, with the axis along which its class has changed most, or else is worst.
fn changes(target: Target<'_>, costs: &Costs, [before, after]: &Both<Vec<Row>>) -> Vec<Change> {
    let change = |((op, counter), ops): (&(String, String), &Vec<_>)| {
        let is_ours = |row: &&Row| (&row.op, &row.growth().counter) == (op, counter);
        let pairs = after
            .iter()
            .filter(is_ours)
            .filter_map(|now| Some([before.iter().filter(is_ours).find(|then| then.axis() == now.axis())?, now]));
        let is_another = |rows: Both<&Row>| rows[0].class != rows[1].class && rows.iter().any(|row| row.stands_out());
        let plainest = pairs
            .max_by_key(|&rows| (is_another(rows), rows[1].class > rows[0].class, rows[0].class.max(rows[1].class)));
        Change {
            candidate: target.name().to_owned(),
            op: op.clone(),
            counter: counter.clone(),
            is_minor: target.suite.is_minor(counter),
            costs: means(ops),
            growth: plainest.map(|rows| (rows[1].axis().to_owned(), rows.map(|row| row.class))),
            has_another_class: plainest.is_some_and(is_another),
        }
    };
    costs.iter().map(change).filter(|change| change.costs != [0.0, 0.0]).collect()
}
