//! Searches cases with faults, and says what they could not show.

use super::Search;
use super::plan::{Schedule, Turn};
use crate::data::text::{counted, listed};
use crate::data::{Axis, Fault, Injected, Result, Weight};
use crate::generate::{Faulty, Recipe, rng_for};
use crate::judge::coverage;
use crate::report::Report;
use std::time::Duration;

/// Unless the suite says, there is a case for each so many ops of a round, for crashes and again for errors.
const OPS_FOR_A_CASE: u64 = 500;
const LEAST_CASES: u64 = 16;
/// The cases go in lots, each of which knows from those before it which kinds of op write. The first is small.
const LOT: u64 = 16;
const FIRST_LOT: u64 = 2;
/// Of so many cases, one is of any kind of op, one is on bystanders, and one is of the first open.
const ANY_KIND: u64 = 4;
const LOADED: u64 = 8;
const FIRST_OPEN: u64 = 32;

impl Search<'_, '_> {
    /// As many cases as are due by now.
    pub(super) fn inject_faults(&mut self, plan: &Schedule<'_>, turn: Turn) -> Result<()> {
        let (least, usual) = (self.least_faults(), self.usual_faults(plan.mark()));
        let some_kinds = (least * plan.mark() / self.target().suite.defaults.ops.max(1)).min(least);
        let lot = if turn == Turn::Shallow { FIRST_LOT } else { LOT };
        self.inject(plan.end(), |search| {
            let due = match turn {
                _ if plan.is_time_up() => 0,
                Turn::Early => FIRST_LOT.min(least),
                Turn::Shallow if !search.tally.injected.writers.is_empty() => 0,
                Turn::Shallow | Turn::EndOfRound => usual.max(least),
                Turn::Deep | Turn::Later => usual.max(some_kinds),
            };
            due.min(search.fault_cases + lot)
        })
    }

    /// Takes this round's cases early, until they have had their share of the work.
    pub(super) fn catch_up_on_faults(&mut self, plan: &Schedule<'_>, end: Option<Duration>) -> Result<()> {
        let all = self.usual_faults(plan.end_of_round()).max(self.least_faults());
        self.inject(end, |search| {
            let is_owed = search.work_of_faults < search.share() && !search.target().pace.is_past(end);
            if is_owed { all.min(search.fault_cases + FIRST_LOT) } else { 0 }
        })
    }

    /// With these, the open and each kind of op meet a fault.
    fn least_faults(&self) -> u64 {
        self.target().suite.ops.kinds.len() as u64 + 1
    }

    fn usual_faults(&self, ops: u64) -> u64 {
        let defaults = &self.target().run.suite.defaults;
        let of_a_round = defaults.fault_cases.unwrap_or((defaults.ops / OPS_FOR_A_CASE).max(LEAST_CASES));
        of_a_round.saturating_mul(ops) / defaults.ops.max(1)
    }

    /// Runs lots for as long as `next` gives one: the number of cases that there will then have been.
    fn inject(&mut self, end: Option<Duration>, next: impl Fn(&Self) -> u64) -> Result<()> {
        let target = self.findings.target;
        let faults = target.faults();
        let mut outcome = Ok(());
        let start = self.fault_cases;
        while !faults.is_empty() && outcome.is_ok() && !self.is_over() && next(self) > self.fault_cases {
            // A process that a subject has left running would not get through the filter for faults.
            if self.fault_cases == start {
                target.workers.restart();
            }
            let numbers = self.fault_cases..next(self);
            self.fault_cases = numbers.end;
            let case = |number| faults.iter().map(move |&fault| (number, fault));
            let cases = Vec::from_iter(numbers.flat_map(case).map(|(number, fault)| vec![self.faulty(number, fault)]));
            // Their ops are not the search's.
            let ([cases_so_far, ops], work) = ([self.tally.cases, self.tally.ops], self.tally.work);
            outcome = self.run_until(end, &mut cases.into_iter());
            [self.tally.cases, self.tally.ops] = [cases_so_far, ops];
            self.work_of_faults += self.tally.work - work;
        }
        // A worker that has injected a fault stays slow.
        if self.fault_cases > start {
            target.workers.restart();
        }
        outcome
    }

    fn faulty(&self, number: u64, fault: Fault) -> Recipe {
        let least = self.least_faults();
        let target = self.findings.target;
        let kinds = Vec::from_iter(target.suite.ops.kinds.iter().map(|kind| kind.name.to_owned()));
        let writers = self.tally.injected.writers.clone();
        let seed = target.settings.seed;
        let index = target.settings.shard.nth(number);
        let mut rng = rng_for(&[index, seed]);
        let in_flight = match rng.choice(&writers) {
            _ if number.is_multiple_of(FIRST_OPEN.max(least)) => None,
            _ if number < least => kinds.get(number as usize - 1),
            Some(writer) if rng.u64(..ANY_KIND) > 0 => Some(writer),
            _ => rng.choice(&kinds),
        };
        // Each error runs the whole case again.
        let is_loaded = number % LOADED == LOADED - 1 && fault != Fault::Errors;
        let axis: Option<Axis> = rng.choice(target.suite.declared_axes()).filter(|_| is_loaded);
        Recipe::Faulty(Faulty { seed, index, fault, in_flight: in_flight.cloned(), writers, axis }.into())
    }

    pub(super) fn review_faults(&self, report: &mut Report) {
        let injected = &self.tally.injected;
        let Injected { cases, images, errors, passed_over, .. } = *injected;
        if self.findings.target.faults().is_empty() {
            return;
        }
        report.notes.add_all(Weight::Unjudged, coverage::why_faults_show_nothing(injected));
        let passed_over = match passed_over {
            0 => String::new(),
            calls => format!("; {} of long ops met none", counted(calls, "call")),
        };
        let images = counted(images, "crash image");
        let errors = counted(errors, "I/O error");
        let kinds = Vec::from_iter(self.findings.target.suite.ops.kinds.iter().map(|kind| kind.name));
        let spared = kinds.iter().skip((cases as usize / self.findings.target.faults().len()).saturating_sub(1));
        if self.findings.target.times.is_some() && spared.len() > 0 {
            report.notes.remark(format!("faults: there was no time for a case of {}", listed(spared)));
        }
        let cases = counted(cases, "case");
        report.notes.remark(format!("faults: {images} and {errors} in {cases}{passed_over}"));
    }
}
