//! Turns a failure into a finding: save it, see that it repeats, shrink it, and read it back.

mod growth;

use super::{REPEATS, Runner};
use crate::case::Case;
use crate::corpus::{CaseFile, Loaded, Saver};
use crate::error::Result;
use crate::failure::{Cause, Failure, Kind};
use crate::judge::{Curve, SCREEN, Screen};
use crate::report::Finding;
use crate::shrink::{Oracle, Shrinker};
use crate::worker::Reply;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Shrinking stops after this many attempts, or this many times the suite's budget in ops.
const MOST_ATTEMPTS: u64 = 5_000;
const MOST_BUDGETS: u64 = 40;
/// Each attempt that hangs costs a wait.
const MOST_HANGS: u64 = 40;

/// One failure on its way to a finding.
struct Settling<'r, 'a> {
    runner: &'r mut Runner<'a>,
    original: Failure,
    /// The kind of op at fault in the best case so far.
    op_kind: Option<String>,
    /// Set while growth is judged by the quick test.
    screen: Option<Screen>,
    saver: Saver,
    attempts: u64,
    ops: u64,
    hangs: u64,
    /// How many more times an attempt must fail before it counts.
    repeats: usize,
    /// By how much an attempt must be over its budget.
    margin: u64,
}

impl Runner<'_> {
    pub(super) fn settle(&mut self, mut case: Case, failure: Failure) -> Result<Finding> {
        let kind = failure.cause.kind();
        if kind == Kind::BlindProbe {
            return Ok(self.caseless(failure));
        }
        if let Some((bystanders, size)) = case.bystanders.as_mut().zip(failure.size) {
            (bystanders.sizes, bystanders.warm_up) = (vec![size], 0);
        }
        if let Some((bystanders, growth)) = case.bystanders.as_mut().zip(failure.growth()) {
            *bystanders = bystanders.from(growth.sizes[0]);
        }
        let saver = Saver::new(self.folder());
        let mut settling = Settling {
            runner: self,
            op_kind: failure.op_kind.clone(),
            original: failure,
            screen: None,
            saver,
            attempts: 0,
            ops: 0,
            hangs: 0,
            repeats: 0,
            margin: 0,
        };
        settling.keep(&case);

        // Growth has repeated already, and a hang is dear to repeat; reading back checks both.
        let mut repeats = true;
        for _ in 0..if matches!(kind, Kind::Growth | Kind::Hang) { 0 } else { 2 } {
            repeats = repeats && settling.recurs(&case)?;
        }
        let mut finding = match if repeats { settling.shrink(&case)? } else { None } {
            Some(finding) => finding,
            None => settling.unshrunk(&case)?,
        };
        finding.attempts = settling.attempts;
        self.blame(&finding.case, &mut finding.failure)?;
        Ok(finding)
    }
}

impl Settling<'_, '_> {
    /// Whether the original failure comes back. If its count varies, a case shrunk to the very edge of
    /// the budget would pass half the time, so attempts must then keep a margin.
    fn recurs(&mut self, case: &Case) -> Result<bool> {
        let Some(again) = self.rerun(case)?.and_then(|reply| reply.failure) else { return Ok(false) };
        if again.cause.overrun() != self.original.cause.overrun() {
            self.keep_margin();
        }
        Ok(true)
    }

    fn keep_margin(&mut self) {
        if let Cause::Budget { allowed, spent, .. } = self.original.cause {
            self.margin = ((spent - allowed) / 2).min(allowed / 8);
        }
    }

    /// `None` if no smaller case fails reliably.
    fn shrink(&mut self, case: &Case) -> Result<Option<Finding>> {
        let full_limit = self.runner.workers.limits.hang;
        self.runner.workers.limits.hang = (full_limit / 20).max(Duration::from_millis(250)).min(full_limit);
        if self.original.cause.kind() != Kind::Hang {
            // An op that is only slow must still have time, but an attempt that hangs is of no use.
            self.runner.workers.limits.hang = self.runner.workers.limits.hang.max(full_limit / 4);
        }
        self.screen = self.original.growth().map(|growth| Screen {
            op_kind: self.original.op_kind.clone().unwrap_or_default(),
            counter: growth.counter.clone(),
            least_increment: Curve { sizes: &growth.sizes, costs: &growth.curves[0].1 }.increment(SCREEN - 1) / 4.0,
            divisor: 1,
        });
        self.cheapen_screen(case);
        loop {
            let (shrunk, changed) = self.reduce(case.clone());
            self.runner.workers.limits.hang = full_limit;
            if let Some(finding) = self.read_back(&shrunk)? {
                return Ok(Some(Finding { shrunk_from: Some(case.ops.len()), changed, ..finding }));
            }
            if !self.tighten() {
                return Ok(None);
            }
        }
    }

    /// Makes the test of an attempt stricter, after one drifted to a case that does not hold.
    /// False if it is as strict as it gets.
    fn tighten(&mut self) -> bool {
        let may_race = !matches!(self.original.cause.kind(), Kind::Growth | Kind::Hang);
        match &mut self.screen {
            // Such as a limit that was shrunk to the small sizes.
            Some(screen) if screen.divisor > 1 => {
                (screen.least_increment, screen.divisor) = (screen.least_increment * screen.divisor as f64 / 2.0, 1);
            }
            // Mere noise passed the quick test.
            Some(_) => self.screen = None,
            None if may_race && self.repeats == 0 => {
                self.repeats = 4;
                self.keep_margin();
            }
            None => return false,
        }
        self.ops = 0;
        true
    }

    /// The smallest case found, and whether it needs an op that the search changed.
    fn reduce(&mut self, case: Case) -> (Case, bool) {
        let (suite, failure) = (self.runner.suite, self.original.clone());
        let mut shrinker = Shrinker::new(suite, self, case, failure);
        shrinker.delete_ops();
        let (mut case, mut failure) = (shrinker.case, shrinker.failure);
        if let Some(colder) = self.without_warm_up(&case, &failure) {
            (case, failure) = colder;
        }
        if let Some(shorter) = self.along_another_axis(&case, &failure) {
            (case, failure) = shorter;
        }
        let mut shrinker = Shrinker::new(suite, self, case, failure);
        shrinker.delete_ops();
        // An op that the suite's own check allows needs no warning.
        let changed = shrinker.case.has_changed_op() && suite.ops.generator.valid.is_none();
        shrinker.finish();
        (shrinker.case, changed)
    }

    /// The original case as it is: it did not shrink to anything reliable, or does not always fail.
    fn unshrunk(&mut self, case: &Case) -> Result<Finding> {
        self.op_kind.clone_from(&self.original.op_kind);
        let tries = if self.original.cause.kind() == Kind::Hang { 2 } else { REPEATS };
        let (mut recurred, mut output) = (0, String::new());
        for _ in 0..tries {
            if let Some(reply) = self.rerun(case)? {
                (recurred, output) = (recurred + 1, reply.output);
            }
        }
        let finding = self.runner.finding(case, self.original.clone());
        let finding = Finding { recurred: (recurred < tries).then_some((recurred, tries)), output, ..finding };
        let (text, saved) = self.save(case, finding.kind());
        Ok(finding.saved(text, saved))
    }

    /// Saves `case`, and reports it if what was saved fails the same way in a fresh worker.
    fn read_back(&mut self, case: &Case) -> Result<Option<Finding>> {
        let (text, saved) = self.save(case, self.original.cause.kind());
        let loaded = match &saved {
            Ok(path) => Loaded::open(path),
            Err(_) => Loaded::from_bytes(Path::new("the case"), text.clone().into_bytes()),
        };
        // Such as a case nested past the limits of the format. It is still a finding.
        let read =
            loaded.and_then(|loaded| loaded.read(self.runner.suite)).map_or_else(|_| case.clone(), |file| file.case);
        self.runner.workers.restart();
        let Some(Reply { failure: Some(failure), output, .. }) = self.rerun(&read)? else { return Ok(None) };
        Ok(Some(Finding { output, ..self.runner.finding(&read, failure) }.saved(text, saved)))
    }

    /// The reply to `case` under the whole rule, if it fails as the original did.
    fn rerun(&mut self, case: &Case) -> Result<Option<Reply>> {
        let reply = self.runner.judge(case, None)?;
        // Which of several counters or kinds that all grow is named may differ from case to case.
        let alike = |failure: &Failure| {
            Failure { op_kind: self.op_kind.clone(), ..self.original.clone() }.same_as(failure)
                || self.original.growth().and(failure.growth()).is_some()
        };
        Ok(reply.failure.as_ref().is_some_and(alike).then_some(reply))
    }

    /// An interrupt then leaves the best case so far. A failure to save is reported at the end.
    fn keep(&mut self, case: &Case) {
        if self.runner.settings.save {
            drop(self.save(case, self.original.cause.kind()));
        }
    }

    /// The text of the case file, and where it is or why it is not saved.
    fn save(&mut self, case: &Case, kind: Kind) -> (String, std::result::Result<PathBuf, String>) {
        let runner = &self.runner;
        let candidate = Some(runner.suite.candidates[runner.candidate].name.clone());
        let text = CaseFile { candidate, kind: Some(kind), case: case.clone() }.render(&runner.suite.name);
        let stem = self.op_kind.as_ref().map_or(kind.to_string(), |op| format!("{kind}-{op}"));
        let saved = if runner.settings.save {
            self.saver
                .save(&stem, &text)
                .map_err(|error| format!("not saved in {}: {error}", runner.folder().display()))
        } else {
            Err("not saved".to_owned())
        };
        (text, saved)
    }
}

impl Oracle for Settling<'_, '_> {
    fn fails(&mut self, case: &Case, like: &Failure) -> Option<Failure> {
        self.attempts += 1;
        (self.runner.progress)("shrinking", self.attempts as f64 / MOST_ATTEMPTS as f64);
        // A shrunk op may be one that the contract cannot handle: such an attempt just does not count.
        let reply = self.runner.judge(case, self.screen.clone()).ok()?;
        self.ops += reply.tally.ops + reply.tally.growth_ops;
        let failure = reply.failure.filter(|failure| failure.cause.overrun().is_none_or(|over| over >= self.margin))?;
        self.hangs += u64::from(failure.cause.kind() == Kind::Hang);
        let mut again = || self.runner.judge(case, None).ok()?.failure.filter(|again| like.same_as(again));
        (like.same_as(&failure) && (0..self.repeats).all(|_| again().is_some())).then_some(failure)
    }

    fn improved(&mut self, case: &Case, failure: &Failure) {
        self.op_kind.clone_from(&failure.op_kind);
        self.keep(case);
    }

    fn exhausted(&self) -> bool {
        self.attempts >= MOST_ATTEMPTS
            || self.ops >= MOST_BUDGETS * self.runner.suite.defaults.ops.max(1_000)
            || self.hangs >= MOST_HANGS
    }
}
