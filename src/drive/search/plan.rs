//! The order of a search: batches of cases, with trials on every axis spread among them.

use crate::data::Axis;
use crate::drive::{Budget, Settings};
use crate::generate::{self, Recipe, Sampled};
use crate::probe::instrumented;
use std::collections::VecDeque;
use std::time::Instant;

/// A round is split into about this many batches: enough to share out, few enough to cost nothing.
const BATCHES: u64 = 24;

/// The percentages of a round's ops that go to hard values, and to the offspring of cases.
pub(super) const HARD: u64 = 10;
const GUIDED: u64 = 40;

pub(super) fn reserved() -> u64 {
    HARD + if instrumented() { GUIDED } else { 0 }
}

/// Gives batches. A *round* is a default budget of ops, and has so many trials along each axis.
pub(super) struct Schedule<'a> {
    suite: &'a Sampled,
    settings: &'a Settings,
    budget: Budget,
    started: Instant,
    pub axes: Vec<Axis>,
    pub trials_in_a_round: u64,
    /// The plan pauses after its first batch, so that growth can have an early look, and before the end of each round.
    pause_at: u64,
    /// The percentage of each round that is left to the cases that the plan does not make.
    reserved: u64,
    rounds: u64,
    /// Cases, ops and trial numbers handed out so far.
    cases: u64,
    ops: u64,
    numbers: u64,
    trials: VecDeque<Recipe>,
}

impl<'a> Schedule<'a> {
    /// A time budget is shared among `sharers`.
    pub fn new(suite: &'a Sampled, settings: &'a Settings, sharers: usize) -> Self {
        let budget = match settings.budget.unwrap_or(Budget::Ops(suite.defaults.ops)) {
            Budget::Time(time) => Budget::Time(time / sharers as u32),
            ops => ops,
        };
        let axes = suite.declared_axes();
        let trials_in_a_round = suite.defaults.trials;
        let started = Instant::now();
        let trials = VecDeque::new();
        Schedule {
            suite,
            settings,
            budget,
            started,
            axes,
            trials_in_a_round,
            pause_at: 0,
            reserved: reserved(),
            rounds: 0,
            cases: 0,
            ops: 0,
            numbers: 0,
            trials,
        }
    }

    /// The share of the budget that is spent once so many ops have run.
    pub fn share(&self) -> impl Fn(u64) -> f64 + use<> {
        let budget = self.budget;
        let started = self.started;
        move |done| match budget {
            Budget::Ops(ops) => done as f64 / ops as f64,
            Budget::Time(time) => started.elapsed().div_duration_f64(time),
        }
    }

    /// The batches up to the next pause, or to the end.
    pub fn resume(&mut self) -> impl Iterator<Item = Vec<Recipe>> {
        let (start, end) = self.this_round();
        self.pause_at = if self.cases == 0 { self.round().div_ceil(BATCHES) } else { u64::MAX };
        self.pause_at = self.pause_at.min(end - (end - start) * self.reserved / 100);
        std::iter::from_fn(|| self.next())
    }

    /// In ops.
    fn this_round(&self) -> (u64, u64) {
        let start = self.rounds * self.round();
        (start, (start + self.round()).min(self.limit()).max(start))
    }

    /// If the plan's part of a round is over: the round's number and its ops. The rest of those then counts as spent.
    pub fn end_round(&mut self) -> Option<(u64, u64)> {
        let (start, end) = self.this_round();
        let is_late = matches!(self.budget, Budget::Time(_)) && self.is_spent();
        if is_late || end == start || self.ops < end - (end - start) * self.reserved / 100 {
            return None;
        }
        self.ops = self.ops.max(end);
        self.rounds += 1;
        Some((self.settings.shard.nth(self.rounds - 1), end - start))
    }

    pub fn is_spent(&self) -> bool {
        self.ops >= self.limit()
    }

    fn round(&self) -> u64 {
        self.suite.defaults.ops.max(1)
    }

    fn limit(&self) -> u64 {
        match self.budget {
            Budget::Ops(ops) => ops,
            Budget::Time(time) if self.started.elapsed() < time || self.cases == 0 => u64::MAX,
            Budget::Time(_) => self.ops,
        }
    }

    /// Whether the search has come far enough for the next trial. However small the budget, those of
    /// one round run, or growth would go unchecked.
    fn is_trial_due(&self) -> bool {
        let each = self.trials_in_a_round;
        if each == 0 || self.ops == 0 || self.axes.is_empty() {
            return false;
        }
        let due_at = (2 * u128::from(self.numbers) + 1) * u128::from(self.round()) / u128::from(2 * each);
        match self.budget {
            _ if self.is_spent() && self.numbers < each => true,
            Budget::Time(_) if self.is_spent() => false,
            _ => u128::from(self.ops) >= due_at,
        }
    }

    fn next(&mut self) -> Option<Vec<Recipe>> {
        let seed = self.settings.seed;
        let shard = self.settings.shard;
        let each = self.trials_in_a_round;
        if self.trials.is_empty() && self.is_trial_due() {
            let number = shard.nth(self.numbers / each) * each + self.numbers % each;
            for axis in &self.axes {
                self.trials.push_back(Recipe::Trial { seed, axis: axis.clone(), number });
                self.trials.push_back(Recipe::Loaded { seed, axis: axis.clone(), number });
            }
            self.numbers += 1;
        }
        if let Some(trial) = self.trials.pop_front() {
            return Some(vec![trial]);
        }
        let end = self.limit().min(self.pause_at).min(self.ops + self.round().div_ceil(BATCHES));
        let mut batch = Vec::new();
        while self.ops < end {
            let index = shard.nth(self.cases);
            self.cases += 1;
            self.ops += generate::length(self.suite, seed, index) as u64;
            batch.push(Recipe::Plain { seed, index });
        }
        // The time may have run out since the first trials were looked at.
        if batch.is_empty() { self.is_trial_due().then(|| self.next())? } else { Some(batch) }
    }
}
