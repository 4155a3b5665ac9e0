//! Says whether an attempt of the shrinker still fails.

use super::Settling;
use super::attempts::{Attempts, Effort};
use crate::data::text::counted;
use crate::data::{Case, Cause, Failure, Kind, Result, SCREEN};
use crate::judge::Screen;
use crate::shrink::Oracle;
use crate::worker::{Check, Trouble};

/// Each attempt that hangs costs a wait.
const MOST_HANGS: u64 = 40;
/// How many more times an attempt must fail once one has proved to race.
const REPEATS_IN_A_RACE: usize = 4;

impl Settling<'_> {
    pub(super) fn run_effort(&self) -> Effort {
        let earlier = self.limits.spent;
        let own = self.attempts.effort;
        Effort { attempts: earlier.attempts + own.attempts, ops: earlier.ops + own.ops }
    }

    /// If a count varies, a case shrunk to the very edge of its budget would pass half the time.
    pub(super) fn keep_margin(&mut self) {
        if let Cause::Budget { allowed, spent, .. } = self.original.cause {
            self.attempts.margin = ((spent - allowed) / 2).min(allowed / 8);
        }
    }

    /// Makes the test of an attempt stricter, after one drifted to a case that does not hold.
    /// False if it is as strict as it gets.
    pub(super) fn tighten(&mut self) -> bool {
        let may_race = !matches!(self.original.cause.kind(), Kind::Growth | Kind::Hang);
        match &mut self.attempts.screen {
            // Such as a limit that was shrunk to the small sizes.
            Some(screen) if screen.divisor > 1 => {
                screen.least_increment = screen.least_increment * screen.divisor as f64 / 2.0;
                screen.divisor = 1;
            }
            // Mere noise passed the quick test.
            Some(_) => self.attempts.screen = None,
            None if may_race && self.attempts.repeats == 0 => {
                self.attempts.repeats = REPEATS_IN_A_RACE;
                self.keep_margin();
            }
            None => return false,
        }
        self.attempts.wasted_ops = self.attempts.effort.ops;
        true
    }

    /// The limit that shrinking has reached, or the error that ended it.
    pub(super) fn why_exhausted(&self) -> Result<Option<String>> {
        let Attempts { effort, wasted_ops, hangs, trouble, .. } = &self.attempts;
        let suite = self.target.suite;
        if trouble.is_none() && self.target.pace.is_past(self.until) {
            return Ok(Some(super::OUT_OF_TIME.to_owned()));
        }
        let own = Effort { ops: effort.ops - wasted_ops, ..*effort };
        let is_spent = own.reaches(suite, 1) || self.run_effort().is_spent(suite) || *hangs >= MOST_HANGS;
        trouble.clone().map_or(
            Ok(is_spent.then(|| format!("it reached its limit after {}.", counted(effort.attempts, "attempt")))),
            Err,
        )
    }

    fn attempt(&mut self, case: &Case, screen: Option<Screen>) -> Option<Failure> {
        // One op may load any number of bystanders, and the whole rule of growth loads many.
        let loaded = case.bystanders.iter().filter(|bystanders| screen.is_none() && bystanders.show_growth());
        let least: usize = loaded.flat_map(|bystanders| &bystanders.sizes[..SCREEN]).sum();
        match self.target.expecting(self.original.cause.kind()).ask(Check {
            screen,
            whole_answers: false,
            ..self.check(case)
        }) {
            Ok(reply) => {
                let failure = reply.outcome.err().map(|failed| failed.failure);
                self.attempts.effort.ops += (reply.tally.ops + reply.tally.growth_ops).max(least as u64);
                self.attempts.hangs +=
                    u64::from(failure.as_ref().is_some_and(|failure| failure.cause.kind() == Kind::Hang));
                failure
            }
            // A shrunk op may be one that the contract cannot handle. Such an attempt is not the same failure.
            Err(Trouble::Suite(_)) => None,
            Err(Trouble::Workers(error)) => {
                self.attempts.trouble = Some(error);
                None
            }
        }
    }
}

impl Oracle for Settling<'_> {
    fn fails(&mut self, case: &Case, like: &Failure) -> Option<Failure> {
        self.attempts.effort.attempts += 1;

        let Attempts { tries, repeats, margin, .. } = self.attempts;
        let screen = self.attempts.screen.clone();
        let is_same = |failure: &Failure| like.same_as(failure);
        let failure = match tries {
            Some(tries) => (0..tries).filter_map(|_| self.attempt(case, None).filter(is_same)).nth(1),
            None => self.attempt(case, screen).filter(is_same),
        };
        let failure = failure.filter(|failure| failure.cause.overrun().is_none_or(|over| over >= margin))?;
        let recurs = (0..repeats).all(|_| self.attempt(case, None).as_ref().is_some_and(is_same));
        (recurs && self.limits.fence.is_none_or(|fence| fence(&self.whole, case, &failure))).then_some(failure)
    }

    fn improved(&mut self, case: &Case, failure: &Failure) {
        self.best = (case.clone(), failure.clone());
        self.keep_best();
    }

    fn exhausted(&self) -> bool {
        !matches!(self.why_exhausted(), Ok(None))
    }
}
