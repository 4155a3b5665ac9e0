//! Turns a confirmed change into a finding with a short case. Shrinking decides nothing: the run fails either way.

use super::Profiler;
use crate::cost::{Changes, Role};
use crate::data::{Blamed, Case, Failure, Result};
use crate::drive::blame;
use crate::drive::findings::Findings;
use crate::judge::{self, Rise, Sought};
use crate::report::{Finding, HeldTo};
use crate::worker::Check;

/// Once shrinking has taken this share of a run, the lesser changes are reported as they were measured.
const SHARE_OF_A_RUN: u32 = 8;

impl Profiler<'_> {
    /// Adds a finding for each op that is dearer.
    pub fn report(&self, findings: &mut Findings<'_>, changes: &Changes, held_to: &HeldTo) -> Result<()> {
        let target = self.target();
        let until = target.times.map(|times| target.pace.now() + times.end / SHARE_OF_A_RUN);
        for rise in judge::dearer_first(changes, &self.climbs, &target.suite.counters) {
            if !findings.is_done()
                && let Some((case, finding)) = self.finding(findings, &rise, held_to, !target.pace.is_past(until))?
            {
                let failure = rise.as_compared(finding.failure);
                findings.add(&case, Finding { failure, held_to: held_to.clone(), ..finding });
            }
        }
        Ok(())
    }

    /// `None` if the op has a finding already.
    fn finding(
        &self,
        findings: &mut Findings<'_>,
        rise: &Rise<'_>,
        held_to: &HeldTo,
        has_time: bool,
    ) -> Result<Option<(Case, Finding)>> {
        let target = findings.target;
        let is_held = rise.change.resource.is_held();
        if !is_held && findings.is_newly_dear(&rise.failure()) {
            return Ok(None);
        }
        let mut case = target.suite.parse(&rise.climb.case)?;
        case.ops.truncate(rise.length());

        // With no base to ask, shrinking an echo would end at the first such op, which was always dear.
        let has_base = self.builds.len() > 1;
        let can_shrink = has_time && (rise.climb.role != Role::Echo || has_base);
        let failure_of = |case: &Case, sought: &Sought| -> Result<Option<Failure>> {
            let dearest = target.times.map(|_| rise.climb.dearest);
            let outcome = target.ask(Check { sought: Some(sought.clone()), dearest, ..Check::of(case) })?.outcome;
            Ok(outcome.err().map(|failed| failed.failure).filter(|failure| failure.cause.counter().is_some()))
        };
        let announce = |failure| {
            let finding = Finding { held_to: held_to.clone(), ..target.finding(&case, rise.as_compared(failure)) };
            target.announce(&finding.announcement());
        };

        if can_shrink
            && rise.change.changes_class()
            && let Some(failure) = failure_of(&case, &rise.steeper())?
        {
            if findings.is_newly_dear(&failure) || findings.count_as_marked(&failure) {
                return Ok(None);
            }
            announce(failure.clone());
            return Ok(Some(findings.settle_against(&rise.steeper(), case, failure)));
        }

        announce(rise.failure());
        // The base keeps shrinking from an op that was always dear. A record has only the warm-up for that.
        let higher = rise.higher(if has_base { 0 } else { rise.climb.warm_up() });
        case.bystanders.iter_mut().for_each(|bystanders| bystanders.sizes = vec![rise.size()]);
        let failure = if is_held || !can_shrink { None } else { failure_of(&case, &higher)? };
        let (case, mut finding) = match failure {
            Some(failure) => findings.settle_against(&higher, case, failure),
            None => (case.clone(), blame::add(target, target.finding(&case, rise.failure()))),
        };
        finding.recurred = None;
        self.keep_new_lines(&mut finding);
        Ok(Some((case, finding)))
    }

    /// Lines that ran as often in the base are not to blame.
    fn keep_new_lines(&self, finding: &mut Finding) {
        let [base, _] = self.builds[..] else { return };
        let before = blame::lines(base, finding).unwrap_or_default();
        let is_as_before =
            |line: &Blamed| before.iter().any(|then| then.function == line.function && line.count <= then.count);
        if !finding.blame.iter().all(is_as_before) {
            finding.blame.retain(|line| !is_as_before(line));
        }
    }
}
