//! The search's part in judging growth and leaks: which axes it has, and what its planned trials leave open.

use super::Search;
use super::plan::Schedule;
use crate::data::text::listed;
use crate::data::{Axis, Claim, DRAINED, Resource, Result, bail, repeated_ops};
use crate::drive::axes;
use crate::generate::Recipe;
use crate::judge::coverage;
use crate::report::Report;
use std::collections::BTreeSet;

impl Search<'_, '_> {
    /// Judges growth at small sizes, as soon as the contract has given an op a class, and plans the trials.
    pub(super) fn start_growth(&mut self, plan: &mut Schedule<'_>) -> Result<()> {
        let target = self.target();
        let has_claims = !self.tally.claims.is_empty();
        if target.suite.defaults.trials == 0 {
            return Ok(());
        }
        // With no axis, a growth class could never fail.
        if !self.growth.has_axes && (has_claims || !target.suite.axes.is_empty()) {
            self.growth.has_axes = true;
            plan.axes = target.suite.declared_axes();
            if plan.axes.is_empty() {
                plan.axes = self.derived_axes()?;
            }
            plan.axes.extend(self.drained_axes()?);
            axes::fit(target, &mut plan.axes, self.dearest)?;
            plan.plan_trials();
        }
        if has_claims && !std::mem::replace(&mut self.growth.has_glanced, true) {
            self.glance(&plan.axes)?;
            self.run(&mut plan.first_trials(|axis| !super::glance::has_room(axis)).into_iter())?;
        }
        Ok(())
    }

    fn named_axes(&self, drained: bool) -> BTreeSet<String> {
        let named = self.tally.claims.iter().filter_map(|claim| claim.axis.clone());
        named.filter(|name| name.ends_with(DRAINED) == drained).collect()
    }

    /// Those that the contract has named.
    fn drained_axes(&self) -> Result<Vec<Axis>> {
        let (target, named) = (self.target(), self.named_axes(true));
        if named.is_empty() {
            return Ok(Vec::new());
        }
        let mut filled = axes::derive(target, axes::AxisKeys::Generated)?.grown;
        filled.retain(|axis| named.contains(&format!("{}{DRAINED}", axis.name)));
        let drained = axes::worn(target, &filled, axes::AxisKeys::Generated)?.drained;
        if let Some(name) = named.iter().find(|name| drained.iter().all(|axis| axis.name != **name)) {
            bail!(
                "suite `{}` has no axis `{name}`: no op was seen to take those units out one by one",
                target.suite.name
            );
        }
        Ok(drained)
    }

    /// Looks at small sizes for a scan that shows only once some bystanders have been deleted or updated.
    pub(super) fn wear_bystanders(&mut self, plan: &Schedule<'_>) -> Result<()> {
        // No other class holds for them.
        if self.is_over() || self.tally.claims.iter().all(|claim| claim.axis.is_some()) || plan.axes.is_empty() {
            return Ok(());
        }
        self.glance(&axes::worn(self.target(), &plan.axes, axes::AxisKeys::Generated)?.in_part)
    }

    /// They must include those that the contract has named.
    fn derived_axes(&mut self) -> Result<Vec<Axis>> {
        let axes = axes::derive(self.target(), axes::AxisKeys::Generated)?.grown;
        let suite = &self.target().run.suite.name;
        if axes.is_empty() {
            bail!(
                "suite `{suite}` has a growth contract, but no axis could be derived from its ops; add an `.axis(…)`"
            );
        }
        let named = self.named_axes(false);
        let derived: BTreeSet<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
        if let Some(name) = named.iter().find(|name| !derived.contains(name.as_str()) && repeated_ops(name).is_none()) {
            bail!("suite `{suite}` has no axis `{name}`; its derived axes: {}", listed(&derived));
        }
        Ok(axes)
    }

    /// A class that applies in some setups only, or after some ops, could never fail if no trial drew those.
    pub(super) fn judge_the_rest(&mut self, plan: &Schedule<'_>) -> Result<()> {
        let usual = self.findings.target;
        let seed = usual.settings.seed;
        let glanced = std::mem::take(&mut self.growth.glanced);
        if plan.times.is_some_and(|times| usual.pace.is_past(Some(times.heavy))) {
            self.tally.merge(glanced.clone());
            if self.findings.new_ones() > 0 {
                return Ok(());
            }
        }
        self.findings.target = usual.to_the_end();
        let outcome = [false, true].into_iter().try_for_each(|with_lead_up| {
            let focus = |axis: &Axis, claim: &Claim| {
                vec![Recipe::Focused { seed, axis: axis.clone(), claim: claim.clone().into(), with_lead_up }]
            };
            let trials =
                plan.axes.iter().flat_map(|axis| self.tally.unjudged(&axis.name).map(move |claim| focus(axis, claim)));
            self.run(&mut trials.collect::<Vec<_>>().into_iter())
        });
        self.findings.target = usual;
        if outcome.is_err() {
            self.tally.merge(glanced);
        }
        outcome
    }

    /// The counter of held memory, if the contract has a growth class that is about it.
    fn watched_level(&self) -> Option<usize> {
        let target = self.findings.target;
        let is_asked = self.tally.forbids_leaks && target.suite.defaults.trials > 0 && target.settings.shard.index == 0;
        let memory = target.suite.counters.iter().position(|counter| counter.resource == Resource::HeldMemory);
        memory.filter(|_| is_asked && !target.suite.keeps_history && !self.growth.has_watched_levels)
    }

    /// Holds what the candidate holds to the contract, once.
    pub(super) fn watch_levels(&mut self, report: &mut Report) -> Result<()> {
        let target = self.target();
        let Some(memory) = self.watched_level().filter(|_| !self.is_over()) else { return Ok(()) };
        let unchecked = match axes::steady_trials(target, axes::AxisKeys::Generated)? {
            Some(Ok(trials)) => {
                self.run(&mut trials.into_iter().map(|case| vec![Recipe::Given(case)]))?;
                (self.tally.moved.get(memory) != Some(&true) && !self.is_over())
                    .then_some("the global allocator cannot be asked; wrap it in a `CountingAllocator`")
            }
            Some(Err(why)) => Some(why),
            None => None,
        };
        self.growth.has_watched_levels = true;
        if let Some(why) = unchecked {
            coverage::leaks_unchecked(&target.suite.counters[memory], why, &mut report.notes);
        }
        Ok(())
    }

    pub(super) fn review_growth(&self, report: &mut Report) {
        if let Some((kind, axis)) = &self.growth.suspect {
            report
                .notes
                .unjudged(format!("`{kind}` looks like a scan of `{axis}` at small sizes, which was not settled"));
        }
        if let Some(memory) = self.watched_level() {
            let counter = &self.findings.target.suite.counters[memory];
            coverage::leaks_unchecked(counter, "the time ran out", &mut report.notes);
        }
    }
}
