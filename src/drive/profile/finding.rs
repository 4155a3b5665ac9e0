//! Turns a confirmed change into a finding with a short case. Shrinking decides nothing: the run fails either way.

use super::{Changes, Profiler};
use crate::cost::{Change, Climb, Role, Rung, Trial, Verdict};
use crate::data::text::{counted, measured};
use crate::data::{Blamed, Case, Cause, Class, Failure, Result, Unit};
use crate::drive::blame;
use crate::drive::findings::Findings;
use crate::judge::{self, Excess, Sought};
use crate::report::Finding;
use crate::worker::Check;
use std::cmp::Reverse;

impl Profiler<'_> {
    /// Adds a finding for each op that is dearer. `against` says in it what that is held to.
    pub fn report(
        &self,
        findings: &mut Findings<'_>,
        changes: &Changes,
        against: impl Fn(Finding) -> Finding,
    ) -> Result<()> {
        let suite = self.target().run.suite;
        let mut dearer = Vec::from_iter(changes.confirmed.iter().filter(|(_, it)| it.verdict == Verdict::Dearer));
        dearer.sort_by_key(|(index, change)| {
            let counter = &suite.counters[suite.counter_index(&change.counter).expect("it was measured")];
            let is_derived = self.climbs[*index].case.is_derived();
            (
                !change.changes_class(),
                is_derived,
                !counter.is_budgeted,
                counter.unit == Unit::Byte,
                Reverse(change.factor as u64),
            )
        });
        for (index, change) in dearer {
            let dearer = Dearer { profiler: self, climb: &self.climbs[*index], trials: &changes.trials[index], change };
            if !findings.is_done()
                && let Some((case, finding)) = dearer.finding(findings, &against)?
            {
                findings.add(&case, against(finding));
            }
        }
        Ok(())
    }
}

struct Dearer<'a> {
    profiler: &'a Profiler<'a>,
    climb: &'a Climb,
    trials: &'a [Trial; 2],
    change: &'a Change,
}

impl Dearer<'_> {
    /// `None` if the op has a finding already.
    fn finding(
        &self,
        findings: &mut Findings<'_>,
        against: &dyn Fn(Finding) -> Finding,
    ) -> Result<Option<(Case, Finding)>> {
        let (target, change) = (findings.target, self.change);
        let (at, costs) = self.plainest_size();
        let (row, size) = (&self.trials[1].rows[change.row], self.trials[1].sizes[at]);
        let measured = &self.climb.measured[self.climb.measured.len() - 1][&Rung { pass: 0, size }];
        let counter = target.suite.counter_index(&change.counter).expect("it was measured");
        let step = *row.steps.iter().max_by_key(|&&step| measured.ops[step].counts[counter]).expect("a row has ops");
        let mut case = target.suite.parse(&self.climb.case)?;
        case.ops.truncate(row.steps[row.steps.len() - 1] + 1);
        let rounded = [costs[0].round() as u64, costs[1].ceil() as u64];
        let plain = judge::dearer(&change.counter, rounded, case.bystanders.is_some(), measured, step);
        if !change.resource.is_held() && findings.is_newly_dear(&plain) {
            return Ok(None);
        }
        let sought = |excess| Sought { label: change.op.clone(), counter: change.counter.clone(), excess };
        let failure_of = |case: &Case, sought: &Sought| -> Result<Option<Failure>> {
            let outcome = target.ask(Check { sought: Some(sought.clone()), ..Check::of(case) })?.outcome;
            Ok(outcome.err().map(|failed| failed.failure).filter(|failure| failure.cause.counter().is_some()))
        };

        let announce = |failure| target.announce(&against(target.finding(&case, failure)).announcement());

        let steeper = sought(Excess::Class(change.classes[0].max(Class::Log)));
        // With no base to ask, shrinking an echo would end at the first such op, which was always dear.
        let can_shrink = self.climb.role != Role::Echo || self.profiler.builds.len() > 1;
        if can_shrink
            && change.changes_class()
            && let Some(failure) = failure_of(&case, &steeper)?
        {
            if findings.is_newly_dear(&failure) || findings.count_as_marked(&failure) {
                return Ok(None);
            }
            let as_it_was = |mut failure: Failure| {
                if let Cause::Growth(growth) = &mut failure.cause {
                    growth.allowed = change.classes[0];
                }
                failure
            };
            announce(as_it_was(failure.clone()));
            let (case, finding) = findings.settle_against(&steeper, case, failure);
            return Ok(Some((case, Finding { failure: as_it_was(finding.failure), ..finding })));
        }
        announce(plain.clone());

        // The base keeps shrinking from an op that was always dear. A record has only the warm-up for that.
        let warm_up = if self.profiler.builds.len() > 1 { 0 } else { self.climb.warm_up() };
        let higher = sought(Excess::Cost { most: costs[0].midpoint(costs[1]) as u64, warm_up });
        case.bystanders.iter_mut().for_each(|bystanders| bystanders.sizes = vec![size]);
        let failure = if change.resource.is_held() || !can_shrink { None } else { failure_of(&case, &higher)? };
        let (case, mut finding) = match failure {
            Some(failure) => findings.settle_against(&higher, case, failure),
            None => (case.clone(), blame::add(target, target.finding(&case, plain.clone()))),
        };
        finding.failure.cause = plain.cause;
        finding.failure.notes.insert(0, self.note(size, costs));
        finding.recurred = None;
        self.keep_new_lines(&mut finding);
        Ok(Some((case, finding)))
    }

    /// The index of the first size at which the rise is about as plain as at any, and the two means there.
    fn plainest_size(&self) -> (usize, [f64; 2]) {
        let [old, new] = self.trials.each_ref().map(|trial| &trial.rows[self.change.row].cells[&self.change.counter]);
        let all = Vec::from_iter(old.costs.iter().zip(&new.costs).map(|(old, new)| [*old, *new]).enumerate());
        let factor = |(_, [old, new]): &(usize, [f64; 2])| new / old.max(f64::EPSILON);
        let enough = all.last().map_or(0.0, factor).powf(0.9);
        let plain = all.iter().find(|size| factor(size) >= enough).or(all.last());
        plain.copied().unwrap_or((0, [old.least.unwrap_or(0.0), new.costs[0]]))
    }

    fn note(&self, size: usize, [was, is]: [f64; 2]) -> String {
        let (change, row) = (self.change, &self.trials[1].rows[self.change.row]);
        let ops = format!("{} {}", counted(row.steps.len() as u64, "op"), row.form);
        let mut note = format!("The mean of {} went from {} to {}", ops.trim_end(), measured(was), measured(is));
        if size > 0 {
            note += &format!(", on {} of `{}`", counted(size as u64, "unit"), change.axis);
        }
        if change.grows && change.costs[0] > 0.0 {
            let factor = measured(change.costs[1] / change.costs[0]);
            note += &format!(". On more data, that leads to {factor} times the {}", change.resource);
        }
        note + "."
    }

    /// Lines that ran as often in the base are not to blame.
    fn keep_new_lines(&self, finding: &mut Finding) {
        let [base, _] = self.profiler.builds[..] else { return };
        let before = blame::lines(base, finding).unwrap_or_default();
        let is_as_before =
            |line: &Blamed| before.iter().any(|then| then.function == line.function && line.count <= then.count);
        if !finding.blame.iter().all(is_as_before) {
            finding.blame.retain(|line| !is_as_before(line));
        }
    }
}
