//! The order of a search: batches of cases, with trials among them, and pauses in which the other checks have a turn.
//!
//! The seed fixes that order. The length of a run only says how far it gets.

use crate::data::Axis;
use crate::drive::length::Times;
use crate::drive::{Run, Target};
use crate::generate::{self, HARD_LENGTH, Recipe, VARIED_LENGTH};
use std::collections::VecDeque;
use std::time::Duration;

/// A batch has this share of the ops so far, within these bounds: little is lost if the time ends in one, and sending
/// them costs nothing.
const BATCH_SHARE: u64 = 16;
const LEAST_BATCH: u64 = 64;
const LEAST_BATCHES: u64 = 24;
/// One op in so many goes to hard values, and to runs that are repeated with one value changed.
const HARD: u64 = 10;
const VARIED: u64 = 20;
/// Later rounds have this share of the trials, which seldom find more.
const LATER_TRIALS: u64 = 4;
const MOST_BLIND_ROUNDS: u64 = 4;

/// A pause between cases.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(in crate::drive) enum Turn {
    /// For what a few short cases can show.
    Early,
    /// Every kind of check is made, at small sizes.
    Shallow,
    /// The checks beside the search go to their usual depth.
    Deep,
    Later,
    EndOfRound,
}

/// Each with the share of a round's ops that comes before it.
const FIRST_ROUND: [(u64, Turn); 6] = [
    (128, Turn::Early),
    (24, Turn::Shallow),
    (8, Turn::Deep),
    (4, Turn::Later),
    (2, Turn::Later),
    (1, Turn::EndOfRound),
];
const LATER_ROUNDS: [(u64, Turn); 2] = [(2, Turn::Later), (1, Turn::EndOfRound)];

pub(super) struct Schedule<'a> {
    run: &'a Run<'a>,
    pub times: Option<Times>,
    /// No case is started past this many ops.
    limit: u64,
    /// With a number of ops, the first round's checks are made however few those are.
    owes_first_round: bool,
    pub axes: Vec<Axis>,
    pub round: u64,
    /// Of this round.
    pauses: VecDeque<(u64, Turn)>,
    /// Each with the ops at which it is due, its axis and its number in the round.
    trials: VecDeque<(u64, usize, u64)>,
    /// The long streams of the trials that have been handed out.
    loaded: VecDeque<Recipe>,
    /// Every kind of check has had a turn.
    pub has_been_shallow: bool,
    mark: u64,
    /// Handed out so far. The cases are plain, hard and varied ones.
    pub ops: u64,
    cases: [u64; 3],
}

impl<'a> Schedule<'a> {
    pub fn new(target: Target<'a>, times: Option<Times>, most_ops: u64) -> Self {
        let run = target.run;
        let mut plan = Schedule {
            run,
            times,
            limit: most_ops,
            owes_first_round: times.is_none(),
            axes: Vec::new(),

            round: 0,
            pauses: VecDeque::new(),
            trials: VecDeque::new(),
            loaded: VecDeque::new(),
            has_been_shallow: false,
            mark: 0,
            ops: 0,
            cases: [0; 3],
        };
        plan.plan_pauses(&FIRST_ROUND);
        plan
    }

    fn length(&self) -> u64 {
        self.run.suite.defaults.ops.max(1)
    }

    fn start(&self) -> u64 {
        self.round * self.length()
    }

    fn plan_pauses(&mut self, pauses: &[(u64, Turn)]) {
        self.pauses =
            pauses.iter().map(|&(share, turn)| (self.start() + self.length().div_ceil(share), turn)).collect();
    }

    /// Along each axis, in the first round. Each placement of a derived axis has its own.
    fn trials_each(&self, axis: &Axis) -> u64 {
        self.run.suite.defaults.trials.div_ceil(if axis.derived.is_some() { 2 } else { 1 })
    }

    /// Spreads this round's trials over it. They come closer together at its start, which is all that slow ops get to.
    pub fn plan_trials(&mut self) {
        let count = |axis| self.trials_each(axis).div_ceil(if self.round == 0 { 1 } else { LATER_TRIALS });
        let most = self.axes.iter().map(count).max().unwrap_or(0);
        let along = |number| (0..self.axes.len()).map(move |axis| (axis, number));
        let all = Vec::from_iter((0..most).flat_map(along).filter(|&(axis, number)| number < count(&self.axes[axis])));
        let due =
            |index: usize| self.start() + (self.length() as f64 * (index as f64 / all.len() as f64).powi(2)) as u64;
        self.trials = all.iter().enumerate().map(|(index, &(axis, number))| (due(index), axis, number)).collect();
    }

    /// Takes out of the plan the first trial along each axis that is `wanted`.
    pub fn first_trials(&mut self, wanted: impl Fn(&Axis) -> bool) -> Vec<Vec<Recipe>> {
        let (first, rest): (VecDeque<_>, _) =
            self.trials.iter().partition(|&&(_, axis, number)| number == 0 && wanted(&self.axes[axis]));
        self.trials = rest;
        first.into_iter().map(|(_, axis, number)| self.trial(axis, number)).collect()
    }

    /// The long stream that goes with it is handed out later.
    fn trial(&mut self, axis: usize, number: u64) -> Vec<Recipe> {
        let seed = self.run.settings.seed;
        let axis = self.axes[axis].clone();
        let each = self.trials_each(&axis);
        let number = self.run.settings.shard.nth(self.round) * each + (number + self.round) % each;
        self.loaded.push_back(Recipe::Loaded { seed, axis: axis.clone(), number });
        vec![Recipe::Trial { seed, axis, number }]
    }

    fn is_due(&self, ops: u64) -> bool {
        self.ops >= ops || (self.owes_first_round && self.round == 0 && self.ops >= self.limit)
    }

    pub fn is_whole(&self) -> bool {
        self.ops >= self.start() + self.length()
    }

    /// The ops at which this round will end.
    pub fn end_of_round(&self) -> u64 {
        self.limit.min(self.start() + self.length())
    }

    /// The ops of the search that the latest pause stands for. It may have gone further.
    pub fn mark(&self) -> u64 {
        self.mark
    }

    /// Lets cases go ahead of the other checks, as far as the last pause of this round that `ops` more of them reach.
    pub fn ahead(&mut self, ops: u64) -> impl Iterator<Item = Vec<Recipe>> {
        let reached =
            self.pauses.iter().map(|(pause, _)| *pause).filter(|pause| *pause <= self.ops.saturating_add(ops));
        let end = reached.max().unwrap_or(0);
        std::iter::from_fn(move || self.batch(end))
    }

    fn batch(&mut self, end: u64) -> Option<Vec<Recipe>> {
        let size = (self.ops / BATCH_SHARE).min(self.length().div_ceil(LEAST_BATCHES)).max(LEAST_BATCH);
        let end = self.limit.min(end).min(self.ops + size);
        let batch = Vec::from_iter(std::iter::from_fn(|| (self.ops < end).then(|| self.next_case())));
        Some(batch).filter(|batch| !batch.is_empty())
    }

    /// Call it when the batches have run out. `None` ends the search.
    pub fn turn(&mut self) -> Option<Turn> {
        let &(mark, turn) = self.pauses.front().filter(|(ops, _)| self.is_due(*ops) && !self.is_time_up())?;
        self.pauses.pop_front();
        self.mark = mark.min(self.ops);
        Some(turn)
    }

    /// False if this one has not had all of its ops.
    pub fn start_next_round(&mut self) -> bool {
        // With no blocks, little of an op's work may be counted.
        let is_blind = self.run.suite.counter_index("blocks").is_none() && self.round + 1 >= MOST_BLIND_ROUNDS;
        // Counts vary a little. That seldom changes how far a run gets, if a light one ends only between rounds.
        let is_late = |times: Times| self.run.pace.now() >= times.light || (is_blind && self.run.pace.goes_by_work);
        if !self.is_whole() || self.ops >= self.limit || self.times.is_some_and(is_late) {
            return false;
        }
        self.round += 1;
        self.plan_pauses(&LATER_ROUNDS);
        self.plan_trials();
        true
    }

    /// When the cases that are under way are given up, so that it does not matter how many jobs have taken some.
    pub fn end(&self) -> Option<Duration> {
        self.times.filter(|_| self.has_been_shallow).map(|times| times.heavy)
    }

    pub fn is_time_up(&self) -> bool {
        let Some(Times { light, heavy, .. }) = self.times else { return false };
        let now = self.run.pace.now();
        (self.has_been_shallow && now >= heavy) || (self.round > 0 && !self.run.pace.goes_by_work && now >= light)
    }

    fn next_case(&mut self) -> Recipe {
        let Run { suite, settings, .. } = self.run;
        let seed = settings.seed;
        let is_due =
            |sort: usize, length: usize, share: u64| (self.cases[sort] + 1) * length as u64 * share <= self.ops;
        let sort = if is_due(1, HARD_LENGTH, HARD) { 1 } else { 2 * usize::from(is_due(2, VARIED_LENGTH, VARIED)) };
        let index = settings.shard.nth(self.cases[sort]);
        let (recipe, length) = match sort {
            0 if self.round > 0 && generate::is_long(seed, index) => {
                (Recipe::Long { seed, index }, generate::long_length(suite, seed, index))
            }
            0 => (Recipe::Plain { seed, index }, generate::length(suite, seed, index)),
            1 => (Recipe::Hard { seed, index }, HARD_LENGTH),
            _ => (Recipe::Varied { seed, index }, VARIED_LENGTH),
        };
        self.cases[sort] += 1;
        self.ops += length as u64;
        recipe
    }
}

/// The batches up to the next pause.
impl Iterator for Schedule<'_> {
    type Item = Vec<Recipe>;

    fn next(&mut self) -> Option<Vec<Recipe>> {
        if self.is_time_up() {
            return None;
        }
        if let Some(loaded) = self.loaded.pop_front() {
            return Some(vec![loaded]);
        }
        let &(pause, _) = self.pauses.front()?;
        if let Some(&(_, axis, number)) = self.trials.front().filter(|(due, ..)| self.is_due(*due) && *due < pause) {
            self.trials.pop_front();
            return Some(self.trial(axis, number));
        }
        self.batch(pause)
    }
}
