//! The order of a search: batches of cases, with trials on every axis spread among them.

use crate::case::Along;
use crate::generate;
use crate::settings::{Budget, Settings};
use crate::suite::Parts;
use crate::worker::Task;
use std::collections::VecDeque;
use std::time::Instant;

/// A default budget is split into about this many batches: enough to share out, few enough to cost nothing.
const BATCHES: u64 = 24;

/// Trial `number` along each axis, and the loaded case of that number.
pub(super) fn trials(seed: u64, axes: Vec<Along>, number: u64) -> impl Iterator<Item = Task> {
    axes.into_iter()
        .flat_map(move |along| [false, true].map(|loaded| Task::Trial { seed, along: along.clone(), number, loaded }))
}

pub(super) struct Plan<'a> {
    suite: &'a Parts,
    settings: &'a Settings,
    budget: Budget,
    started: Instant,
    /// Cases, ops and trial numbers handed out so far.
    cases: u64,
    ops: u64,
    numbers: u64,
    trials: VecDeque<Task>,
}

impl<'a> Plan<'a> {
    pub fn new(suite: &'a Parts, settings: &'a Settings, sharers: usize) -> Self {
        let budget = match settings.budget.unwrap_or(Budget::Ops(suite.defaults.ops)) {
            Budget::Time(time) => Budget::Time(time / sharers as u32),
            ops => ops,
        };
        Plan { suite, settings, budget, started: Instant::now(), cases: 0, ops: 0, numbers: 0, trials: VecDeque::new() }
    }

    /// The share of the budget that is spent once so many ops have run.
    pub fn share(&self) -> impl Fn(u64) -> f64 + use<> {
        let (budget, started) = (self.budget, self.started);
        move |done| match budget {
            Budget::Ops(ops) => done as f64 / ops as f64,
            Budget::Time(time) => started.elapsed().div_duration_f64(time),
        }
    }

    /// Queues the next trial of each axis if the search has come far enough, or is over.
    fn queue_trials(&mut self, limit: u64) {
        let (seed, each, round) = (self.settings.seed, self.suite.defaults.trials, self.suite.defaults.ops.max(1));
        if each == 0 || self.ops == 0 {
            return;
        }
        let due_at = (2 * u128::from(self.numbers) + 1) * u128::from(round) / u128::from(2 * each);
        if u128::from(self.ops) >= due_at || (self.numbers < each && self.ops >= limit) {
            let number = self.settings.shard.nth(self.numbers / each) * each + self.numbers % each;
            self.trials.extend(trials(seed, self.suite.declared_axes(), number));
            self.numbers += 1;
        }
    }
}

impl Iterator for Plan<'_> {
    type Item = Task;

    fn next(&mut self) -> Option<Task> {
        let limit = match self.budget {
            Budget::Ops(ops) => ops,
            Budget::Time(time) if self.started.elapsed() < time || self.cases == 0 => u64::MAX,
            // However short the time, the first trials run, or growth would go unchecked.
            Budget::Time(_) if self.numbers <= self.suite.defaults.trials => self.ops,
            Budget::Time(_) => return None,
        };
        let round = self.suite.defaults.ops.max(1);
        if self.trials.is_empty() {
            self.queue_trials(limit);
        }
        if let Some(trial) = self.trials.pop_front() {
            return Some(trial);
        }
        let (seed, end) = (self.settings.seed, limit.min(self.ops + round.div_ceil(BATCHES)));
        let mut indexes = Vec::new();
        while self.ops < end {
            let index = self.settings.shard.nth(self.cases);
            self.cases += 1;
            self.ops += generate::length(self.suite, seed, index) as u64;
            indexes.push(index);
        }
        (!indexes.is_empty()).then_some(Task::Search { seed, indexes })
    }
}
