//! Searches for failures, to the end of the budget.

mod deep;
mod glance;
mod guide;
mod plan;
mod pursuit;
mod steering;

use super::findings::Findings;
use super::{Target, axes};
use crate::data::Weight;
use crate::data::text::listed;
use crate::data::{Axis, Claim, Resource, Result, Tally, bail, repeated_ops};
use crate::generate::Recipe;
use crate::judge::coverage;
use crate::report::Report;
use crate::worker::{self, Hit, Reply};
use plan::Schedule;
use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use steering::{Batch, Steering};

struct Search<'f, 'a> {
    findings: &'f mut Findings<'a>,
    steering: Steering,
    tally: Tally,
    /// The kinds of op that were taken out of trials to get past a finding. `None` stands for a whole trial.
    left_out: BTreeSet<Option<&'static str>>,
    share: Box<dyn Fn(u64) -> f64>,
    guide: guide::Guide,
    /// The ops that big states are made with, once they have been looked for.
    churning: Option<Vec<axes::PutAndRemove>>,
}

/// Searches until the budget is spent, or there are findings enough. A time budget is shared among `sharers`.
pub(super) fn search(findings: &mut Findings<'_>, sharers: usize, report: &mut Report) -> Result<()> {
    let target = findings.target;
    let mut plan = Schedule::new(target.run.suite, target.run.settings, sharers);
    let mut search = Search::new(findings, Box::new(plan.share()));
    let outcome = search.follow(&mut plan).and_then(|()| search.watch_levels(report));
    report.notes.add_all(Weight::Warning, search.steering.warnings());
    if let Some(why) = &search.steering.dead_end {
        report.notes.unjudged(why.clone());
    } else if outcome.is_ok() && !search.findings.is_done() {
        let is_left_out = |kind: &str| {
            search.left_out.iter().any(|other| other.is_none_or(|other| other == kind))
                || search.steering.kinds().any(|other| other == kind)
        };
        let blind = coverage::of_search(target.suite, &search.tally, &plan.axes, &is_left_out, &mut report.notes);
        report.findings.extend(blind.map(|failure| target.caseless(failure)));
        search.guide.review(target, report);
    }
    report.tally.merge(search.tally);
    outcome
}

/// Searches just these cases, of which `share` says how far along they are.
pub(super) fn among(findings: &mut Findings<'_>, cases: &mut dyn Iterator<Item = Recipe>, share: f64) -> Result<Tally> {
    let mut search = Search::new(findings, Box::new(move |_| share));
    search.run(&mut cases.map(|case| vec![case])).map(|()| search.tally)
}

impl<'f, 'a> Search<'f, 'a> {
    fn new(findings: &'f mut Findings<'a>, share: Box<dyn Fn(u64) -> f64>) -> Self {
        let steering = Steering::of(findings);
        Search {
            findings,
            steering,
            tally: Default::default(),
            left_out: Default::default(),
            share,
            guide: Default::default(),
            churning: None,
        }
    }

    fn is_over(&self) -> bool {
        self.findings.is_done() || self.steering.dead_end.is_some()
    }

    fn target(&self) -> Target<'a> {
        self.steering.target(self.findings.target)
    }

    fn follow(&mut self, plan: &mut Schedule<'_>) -> Result<()> {
        let mut has_glanced = false;
        loop {
            self.run(&mut plan.resume())?;
            if self.is_over() {
                return Ok(());
            }
            if plan.trials_in_a_round > 0 && !self.tally.claims.is_empty() && !std::mem::replace(&mut has_glanced, true)
            {
                // With no axis, a growth class could never fail.
                if plan.axes.is_empty() {
                    // Each placement of an axis has trials of its own.
                    plan.axes = self.derived_axes()?;
                    plan.trials_in_a_round = plan.trials_in_a_round.div_ceil(2);
                }
                self.glance(&plan.axes)?;
            } else if let Some((round, ops)) = plan.end_round() {
                self.go_deeper(round, ops)?;
            } else if plan.is_spent() {
                break;
            }
        }
        // Nor could one that applies in some setups only, or after some ops, if no trial drew those.
        for with_lead_up in [false, true].into_iter().filter(|_| plan.trials_in_a_round > 0) {
            let seed = self.target().settings.seed;
            let focus = |axis: &Axis, claim: &Claim| {
                vec![Recipe::Focused { seed, axis: axis.clone(), claim: claim.clone().into(), with_lead_up }]
            };
            let trials =
                plan.axes.iter().flat_map(|axis| self.tally.unjudged(&axis.name).map(move |claim| focus(axis, claim)));
            self.run(&mut trials.collect::<Vec<_>>().into_iter())?;
        }
        Ok(())
    }

    /// Holds what the candidate holds to the contract, if that has a growth class and is about it.
    fn watch_levels(&mut self, report: &mut Report) -> Result<()> {
        let target = self.target();
        let suite = self.findings.target.run.suite;
        let memory = suite.counters.iter().position(|counter| counter.resource == Resource::HeldMemory);
        let Some(memory) = memory else { return Ok(()) };
        if self.is_over() || !self.tally.forbids_leaks || suite.defaults.trials == 0 || target.settings.shard.index > 0
        {
            return Ok(());
        }
        let unchecked = match axes::steady_trials(target, axes::AxisKeys::Generated)? {
            Some(Ok(trials)) => {
                self.run(&mut trials.into_iter().map(|case| vec![Recipe::Given(case)]))?;
                (self.tally.moved.get(memory) != Some(&true) && !self.is_over())
                    .then_some("the global allocator cannot be asked; wrap it in a `CountingAllocator`")
            }
            Some(Err(why)) => Some(why),
            None => None,
        };
        if let Some(why) = unchecked {
            coverage::leaks_unchecked(&suite.counters[memory], why, &mut report.notes);
        }
        Ok(())
    }

    /// They must include those that the contract has named.
    fn derived_axes(&self) -> Result<Vec<Axis>> {
        let axes = axes::derive(self.target(), axes::AxisKeys::Generated)?.grown;
        let suite = &self.target().run.suite.name;
        if axes.is_empty() {
            bail!(
                "suite `{suite}` has a growth contract, but no axis could be derived from its ops; add an `.axis(…)`"
            );
        }
        let derived: BTreeSet<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
        let mut named = self.tally.claims.iter().filter_map(|claim| claim.axis.as_deref());
        if let Some(name) = named.find(|name| !derived.contains(name) && repeated_ops(name).is_none()) {
            bail!("suite `{suite}` has no axis `{name}`; its derived axes: {}", listed(&derived));
        }
        Ok(axes)
    }

    /// Each batch is run under the steering that those before it have led to. Those that were sent
    /// ahead under another are sent again, so that the number of jobs changes nothing.
    fn run(&mut self, batches: &mut dyn Iterator<Item = Batch>) -> Result<()> {
        let mut waiting = VecDeque::<Batch>::new();
        while !self.is_over() {
            let target = self.target();
            let steering = self.steering.clone();
            let sent = RefCell::new(VecDeque::new());
            let stops_at_a_hit = target.settings.first && self.findings.is_empty();
            let requests = std::iter::from_fn(|| waiting.pop_front().or_else(|| batches.next())).map(|batch| {
                sent.borrow_mut().push_back(batch.clone());
                worker::CheckAll { cases: steering.steer(batch), stops_at_a_hit, ..Default::default() }
            });
            for (request, reply) in target.run.workers.all(target.terms, requests) {
                sent.borrow_mut().pop_front();
                self.take_in(request, reply?)?;
                target.progress("searching", (self.share)(self.tally.ops));
                self.steering = Steering::of(self.findings);
                if self.is_over() || self.steering != steering {
                    break;
                }
            }
            if self.steering == steering {
                break;
            }
            waiting = sent.into_inner().into_iter().chain(waiting).collect();
        }
        Ok(())
    }

    fn take_in(&mut self, mut request: worker::CheckAll, mut reply: Reply<Vec<Hit>>) -> Result<()> {
        loop {
            let before = self.tally.ops + self.tally.growth_ops;
            self.findings.count_cases(reply.tally.cases + reply.tally.trials);
            for (index, reached) in std::mem::take(&mut reply.tally.novelties) {
                self.guide.offer(&request.cases[index], reached);
            }
            self.tally.merge(reply.tally);
            let lost = match reply.outcome {
                Ok(hits) => {
                    for hit in hits {
                        self.pursue(request.cases[hit.index].clone(), hit.failure, hit.ops, before + hit.ops_so_far)?;
                    }
                    return Ok(());
                }
                Err(lost) => lost,
            };
            // A case took its worker down, and with it all that was known of the others.
            let rest = request.cases.split_off(lost.index.min(request.cases.len() - 1) + 1);
            let recipe = request.cases.pop().expect("the lost one");
            if !request.cases.is_empty() {
                self.take_in(request.clone(), self.target().ask(request.clone())?)?;
            }
            self.pursue_lost(recipe, lost.failure)?;
            // What is left of the batch goes by what has been learned, since every loss takes time.
            self.steering = Steering::of(self.findings);
            if rest.is_empty() || self.is_over() {
                return Ok(());
            }
            request.cases = self.steering.steer(rest);
            reply = self.target().ask(request.clone())?;
        }
    }
}
