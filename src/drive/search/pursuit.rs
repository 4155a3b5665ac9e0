//! Gets the most out of a case that failed: it runs again without the ops at fault, until it passes.

use super::Search;
use crate::cost::FOR_DOUBT;
use crate::data::{Case, Failure, Kind, Purpose, Result, Scale};
use crate::drive::findings::Traced;
use crate::generate::Recipe;
use crate::judge::{self, Lenience};
use crate::worker;
use std::collections::BTreeSet;

/// One case runs again at most this often, and once more for each kind of op.
const MOST_RERUNS: usize = 16;

/// After this many failures of one case, the later ops of the kind at fault all go.
fn patience(kind: Kind) -> usize {
    match kind {
        Kind::Hang => 1,
        Kind::Crash => 2,
        _ => 6,
    }
}

struct Pursuit {
    recipe: Recipe,
    case: Case,
    lenience: Lenience,
    /// The findings that it has run into.
    hit: BTreeSet<usize>,
    /// The seed, and the ops that the search had taken when it first failed.
    search: (u64, u64),
    reruns: usize,
}

/// A failure, and as much of the pursued case as can be run to show it.
struct Shown {
    failure: Failure,
    recipe: Recipe,
    case: Case,
}

impl Search<'_, '_> {
    /// For a case that took its worker down, so that nothing else is known of it.
    pub(super) fn pursue_lost(&mut self, recipe: Recipe, failure: Failure) -> Result<()> {
        let case = recipe.case(self.target().suite)?;
        *(if case.bystanders.is_some() { &mut self.tally.trials } else { &mut self.tally.cases }) += 1;
        match judge::unless_dropped(&case, failure, &mut self.tally) {
            Some(failure) => self.pursue(recipe, failure, 0, self.tally.ops + self.tally.growth_ops),
            None => Ok(()),
        }
    }

    /// `counted` is what the case has added to the tally's ops, and `ops_so_far` what the search had taken then.
    pub(super) fn pursue(&mut self, recipe: Recipe, failure: Failure, mut counted: u64, ops_so_far: u64) -> Result<()> {
        let case = recipe.case(self.target().suite)?;
        let search = (self.target().settings.seed, ops_so_far);
        let mut pursuit =
            Pursuit { recipe, case, lenience: self.steering.lenience.clone(), hit: BTreeSet::new(), search, reruns: 0 };
        let mut next = Some(failure);
        while let Some(failure) = next.take().filter(|_| !self.is_over()) {
            let Some(shown) = self.confirmed(&pursuit, failure)? else {
                next = self.rerun(&pursuit, self.findings.target, &mut counted)?;
                pursuit.reruns += 1;
                continue;
            };
            let at_fault = self.ops_at_fault(&mut pursuit, &shown)?;
            if !self.is_over() && self.get_past(&mut pursuit, &shown.failure, at_fault) {
                next = self.rerun(&pursuit, self.target(), &mut counted)?;
            }
        }
        self.findings.count_hits(&pursuit.hit);
        Ok(())
    }

    /// The failure to act on. A new crash or hang may be the effect of an earlier wrong answer, which
    /// was lost with the worker. `None` if it is a hang only under the shortened limit.
    fn confirmed(&mut self, pursuit: &Pursuit, failure: Failure) -> Result<Option<Shown>> {
        let kind = failure.cause.kind();
        let whole = |failure| Some(Shown { failure, recipe: pursuit.recipe.clone(), case: pursuit.case.clone() });
        if !matches!(kind, Kind::Crash | Kind::Hang) || self.findings.trace_quickly(&pursuit.case, &failure)?.is_some()
        {
            return Ok(whole(failure));
        }
        let target = self.findings.target;
        if matches!(failure.cause, crate::data::Cause::Hang { limit, .. } if limit < target.terms.hang_limit) {
            return Ok(None);
        }
        let Some(step) = failure.step() else { return Ok(whole(failure)) };
        let rest = (step..pursuit.case.ops.len()).collect();
        let case = pursuit.case.without(&rest);
        let recipe = Recipe::Without(pursuit.recipe.clone().into(), rest);
        let reply = target.unhurried().ask(worker::CheckAll {
            cases: vec![recipe.clone()],
            lenience: pursuit.lenience.clone(),
            stops_at_a_hit: true,
            ..Default::default()
        })?;
        let earlier = reply
            .outcome
            .into_iter()
            .flatten()
            .map(|hit| hit.failure)
            .find(|earlier| earlier.step().is_some() && earlier.growth().is_none());
        Ok(earlier.map(|failure| Shown { failure, recipe, case }).or_else(|| whole(failure)))
    }

    /// Traces the failure, and those after it for as long as they are of earlier findings.
    fn ops_at_fault(&mut self, pursuit: &mut Pursuit, shown: &Shown) -> Result<BTreeSet<usize>> {
        let Shown { failure, recipe, case } = shown;
        let mut at_fault = BTreeSet::new();
        let mut traced = self.findings.trace(case, failure)?;
        if traced.is_none() {
            traced = self.findings.settle(case, failure, &pursuit.lenience, Some((recipe, pursuit.search)))?;
        }
        let mut current = failure;
        let mut later = failure.later.iter();
        at_fault.extend(failure.step().filter(|_| traced.is_none()));
        while let Some(Traced { entry, bad_writes }) = traced.take() {
            pursuit.hit.insert(entry);
            // Nothing after a bad write can be trusted.
            if !bad_writes.is_empty() {
                at_fault.extend(bad_writes);
                break;
            }
            at_fault.extend(current.step());
            // What is left may be an effect of an op that is now gone, which the next run will show.
            let Some(next) = later.next().filter(|_| !self.findings.is_done()) else { break };
            current = next;
            traced = self.findings.trace_quickly(case, next)?;
        }
        Ok(at_fault)
    }

    /// Changes the case, or what it is held to. False if there is no way past.
    fn get_past(&mut self, pursuit: &mut Pursuit, failure: &Failure, mut at_fault: BTreeSet<usize>) -> bool {
        let ops = &pursuit.case.ops;
        let is_trial = matches!(pursuit.case.purpose(), Purpose::Scaled(_, Scale::Growth));
        pursuit.reruns += 1;
        let can_go_on = pursuit.reruns <= MOST_RERUNS + self.target().suite.ops.kinds.len()
            && failure.cause.kind() != Kind::BlindProbe
            && !pursuit.case.has_fault();
        // An op may have a wrong answer and a scan, and taking it out of a trial would hide the scan.
        if can_go_on && is_trial && !failure.is_stop() {
            pursuit.lenience.allow(failure);
            return true;
        }
        let Some(step) = failure.step().filter(|_| can_go_on) else {
            if is_trial {
                self.left_out.insert(None);
            }
            return false;
        };
        if pursuit.reruns >= patience(failure.cause.kind()) {
            at_fault.extend((step..ops.len()).filter(|&index| ops[index].kind == ops[step].kind));
        } else if failure.is_stop() {
            at_fault.extend(
                (step..ops.len())
                    .filter(|&index| ops[index].kind == ops[step].kind && ops[index].tree() == ops[step].tree()),
            );
        }
        self.left_out.extend(at_fault.iter().filter(|_| is_trial).map(|&index| Some(ops[index].kind)));
        pursuit.case = pursuit.case.without(&at_fault);
        pursuit.recipe = Recipe::Without(pursuit.recipe.clone().into(), at_fault);
        true
    }

    /// The new run takes the place of the last in the tally.
    fn rerun(
        &mut self,
        pursuit: &Pursuit,
        target: crate::drive::Target<'_>,
        counted: &mut u64,
    ) -> Result<Option<Failure>> {
        let cases = vec![pursuit.recipe.clone()];
        let mut reply = target.ask(worker::CheckAll {
            cases,
            lenience: pursuit.lenience.clone(),
            stops_at_a_hit: true,
            dearest: Some(self.dearest * FOR_DOUBT),
            tells_reach: false,
        })?;
        self.tally.ops -= std::mem::replace(counted, reply.tally.ops);
        reply.tally.cases = 0;
        reply.tally.trials = 0;
        self.tally.merge(reply.tally);
        Ok(match reply.outcome {
            Ok(hits) => hits.into_iter().next().map(|hit| hit.failure),
            Err(lost) => judge::unless_dropped(&pursuit.case, lost.failure, &mut self.tally),
        })
    }
}
