//! Says whether an attempt of the shrinker still fails, and when there have been enough of them.

use super::Settling;
use crate::data::text::counted;
use crate::data::{Case, Cause, Error, Failure, Kind, Result, SCREEN};

use crate::judge::Screen;
use crate::shrink::Oracle;
use crate::subject::Parts;
use crate::worker::{Check, Trouble};

/// Shrinking stops after this many attempts, or this many times the suite's budget in ops.
const MOST_ATTEMPTS: u64 = 5_000;
const MOST_BUDGETS: u64 = 40;
const LEAST_BUDGET: u64 = 1_000;
/// All findings of a run together get this many times as much.
const FINDINGS_IN_FULL: u64 = 5;
/// Each attempt that hangs costs a wait.
const MOST_HANGS: u64 = 40;
/// How many more times an attempt must fail once one has proved to race.
const REPEATS_IN_A_RACE: usize = 4;

/// What shrinking has taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    pub attempts: u64,
    ops: u64,
}

impl Effort {
    fn reaches(self, suite: &Parts, findings: u64) -> bool {
        self.attempts >= findings * MOST_ATTEMPTS
            || self.ops >= (findings * MOST_BUDGETS).saturating_mul(suite.defaults.ops.max(LEAST_BUDGET))
    }

    /// Whether it is all that a run may take.
    pub fn is_spent(self, suite: &Parts) -> bool {
        self.reaches(suite, FINDINGS_IN_FULL)
    }
}

#[derive(Default)]
pub(super) struct Attempts {
    pub effort: Effort,
    /// Of the ops, those spent before the test was last made stricter. They count against the run only.
    wasted_ops: u64,
    /// If there is a number, an attempt fails if it does so twice in that many runs.
    tries: Option<usize>,
    hangs: u64,
    /// Set while growth is judged by the quick test.
    pub screen: Option<Screen>,
    /// How many more times an attempt must fail before it counts.
    repeats: usize,
    /// By how much an attempt must be over its budget.
    margin: u64,
    /// No more can be made.
    trouble: Option<Error>,
}

impl Attempts {
    pub fn allow_for_flakes(&mut self, tries: usize) {
        (self.tries, self.repeats, self.wasted_ops) = (Some(tries), 0, self.effort.ops);
    }

    /// What a case that fails like `original` is saved as.
    pub fn kind(&self, original: &Failure) -> Kind {
        if self.tries.is_some() { Kind::Flaky } else { original.cause.kind() }
    }
}

impl Settling<'_> {
    pub(super) fn run_effort(&self) -> Effort {
        let (earlier, own) = (self.limits.spent, self.attempts.effort);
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
                (screen.least_increment, screen.divisor) = (screen.least_increment * screen.divisor as f64 / 2.0, 1);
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
        let (Attempts { effort, wasted_ops, hangs, trouble, .. }, suite) = (&self.attempts, self.target.suite);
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
        self.target.progress("shrinking", self.attempts.effort.attempts as f64 / MOST_ATTEMPTS as f64);
        let Attempts { tries, repeats, margin, .. } = self.attempts;
        let (screen, is_same) = (self.attempts.screen.clone(), |failure: &Failure| like.same_as(failure));
        let failure = match tries {
            Some(tries) => (0..tries).filter_map(|_| self.attempt(case, None).filter(is_same)).nth(1),
            None => self.attempt(case, screen).filter(is_same),
        };
        let failure = failure.filter(|failure| failure.cause.overrun().is_none_or(|over| over >= margin))?;
        let recurs = (0..repeats).all(|_| self.attempt(case, None).as_ref().is_some_and(is_same));
        (recurs && self.limits.fence.is_none_or(|fence| fence(case, &failure))).then_some(failure)
    }

    fn improved(&mut self, case: &Case, failure: &Failure) {
        self.best = (case.clone(), failure.clone());
        self.keep_best();
    }

    fn exhausted(&self) -> bool {
        !matches!(self.why_exhausted(), Ok(None))
    }
}
