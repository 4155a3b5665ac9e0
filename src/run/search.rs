//! Searches for a failure, and checks that a search that found none could have.

use super::{Runner, plan};
use crate::case::{Along, Held};
use crate::error::{Result, bail, listed};
use crate::failure::{Cause, Failure, Place};
use crate::judge::Tally;
use crate::report::Finding;
use crate::worker::{Request, Task};
use std::collections::BTreeSet;
use std::ops::ControlFlow;

impl Runner<'_> {
    /// Searches until the budget is spent or something is found. A time budget is shared among `sharers`.
    pub(super) fn search(&mut self, sharers: usize, tally: &mut Tally) -> Result<Option<Finding>> {
        let plan = plan::Plan::new(self.suite, self.settings, sharers);
        let share = plan.share();
        let mut found = self.first_failure(plan, &share, tally)?;
        let (seed, trials, mut axes) = (self.settings.seed, self.suite.defaults.trials, self.suite.declared_axes());
        // With no axis, a growth class could never fail.
        if found.is_none() && trials > 0 && axes.is_empty() && !tally.held.is_empty() {
            axes = self.axes_for_contract(tally)?;
            let trials = (0..trials.div_ceil(2)).flat_map(|number| plan::trials(seed, axes.clone(), number));
            found = self.first_failure(trials, &share, tally)?;
        }
        // Nor could one that applies in some setups only, if no trial drew such a setup.
        if found.is_none() && trials > 0 {
            let aim = |along: &Along, held: &Held| Task::Aimed { seed, along: along.clone(), held: held.clone() };
            let aimed: Vec<Task> =
                axes.iter().flat_map(|along| tally.unjudged(&along.axis).map(move |held| aim(along, held))).collect();
            found = self.first_failure(aimed.into_iter(), &share, tally)?;
        }
        if let Some((task, index, failure)) = found {
            let case = task.case(self.suite, index)?;
            let finding = self.settle(case, failure)?;
            return Ok(Some(Finding { search: Some((self.settings.seed, tally.ops + tally.growth_ops)), ..finding }));
        }
        if tally.ops == 0 {
            bail!("the run of suite `{}` executed no op, so it shows nothing; raise its budget", self.suite.name);
        }
        let blind = self.suite.meter.borrow().blind(&tally.moved).map(str::to_owned);
        Ok(blind.map(|probe| {
            let why = format!("it counted nothing in the whole run. If that is right, add `.may_stay_zero({probe:?})`");
            self.caseless(Failure::new(Cause::Blind { probe, why }, Place::Open))
        }))
    }

    /// The derived axes, which must include those that the contract has named.
    fn axes_for_contract(&mut self, tally: &Tally) -> Result<Vec<Along>> {
        let (axes, suite) = (self.derive_axes(false)?.grown, &self.suite.name);
        if axes.is_empty() {
            bail!(
                "suite `{suite}` has a growth contract, but no axis could be derived from its ops; add an `.axis(…)`"
            );
        }
        let derived: BTreeSet<&str> = axes.iter().map(|along| along.axis.as_str()).collect();
        if let Some(name) =
            tally.held.iter().filter_map(|held| held.axis.as_deref()).find(|name| !derived.contains(name))
        {
            bail!("suite `{suite}` has no axis `{name}`; its derived axes: {}", listed(&derived));
        }
        Ok(axes)
    }

    fn first_failure(
        &mut self,
        tasks: impl Iterator<Item = Task>,
        share: &dyn Fn(u64) -> f64,
        tally: &mut Tally,
    ) -> Result<Option<(Task, u64, Failure)>> {
        let candidate = self.candidate;
        self.workers.each(tasks.map(|task| Request { candidate, task }), |request, reply| {
            tally.merge(reply.tally);
            (self.progress)("searching", share(tally.ops));
            match reply.failure {
                Some(failure) => ControlFlow::Break((request.task, reply.index, failure)),
                None => ControlFlow::Continue(()),
            }
        })
    }
}
