//! What all jobs share: a suite, its settings and its workers.

use super::Settings;
use super::length::Times;
use crate::data::Doing;
use crate::data::{Case, Error, Failure, Fault, Kind, Result, Tally, bail};
use crate::execute::confine;
use crate::generate::Sampled;
use crate::judge::coverage;
use crate::report::{Again, Finding, Report};
use crate::subject::{Identity, ROOM_TO_FAIL, check_room};
use crate::worker::{Check, Outcome, Pace, Progress, Replied, Request, Terms, Workers};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

/// How often a case is run to see whether, and how often, it fails.
pub(super) const REPEATS: usize = 10;
/// The share of the hang limit for a case that is expected to hang, and for one that has no reason to. An
/// op that is only slow must still have time in that one.
const SHARE_FOR_A_HANG: u32 = 20;
const SHARE_FOR_OTHERS: u32 = 4;
const LEAST_HANG_LIMIT: Duration = Duration::from_millis(250);

/// Whoever is waiting for a run.
#[derive(Clone, Copy)]
pub(crate) struct Audience<'a> {
    pub progress: Progress<'a>,
    /// Is given a line on each finding, before that is shrunk.
    pub announce: &'a dyn Fn(&str),
    /// How they started the run. Finding that out takes time, so it is asked only when needed.
    pub again: &'a dyn Fn() -> Again,
}

/// One suite with its settings and workers.
#[derive(Clone)]
pub(crate) struct Run<'a> {
    pub(super) suite: &'a Sampled,
    pub(super) settings: &'a Settings,
    pub(super) workers: Rc<Workers<'a>>,
    /// Those of the other build, if there are two.
    pub(super) others: Option<Rc<Workers<'a>>>,
    pub(super) pace: Rc<Pace<'a>>,
    /// `None` if it takes as long as it takes.
    pub(super) times: Option<Times>,
    /// False for the other build, whose findings are shown without their lines.
    pub(super) is_blamed: bool,
    pub(super) derived: super::memo::Memo,
    audience: Audience<'a>,
    again: std::cell::OnceCell<Again>,
}

impl<'a> Run<'a> {
    pub fn new(
        suite: &'a Sampled,
        identity: &Identity,
        settings: &'a Settings,
        audience: Audience<'a>,
    ) -> Result<Self> {
        if settings.jobs == 0 {
            bail!("a run needs at least one job");
        }
        let pace = Rc::new(Pace::new(settings.goes_by_work(), audience.progress));
        let (workers, others) = match &settings.base {
            Some(_) if settings.in_process => bail!("a base runs in workers, so the run cannot be made in process"),
            Some(base) => {
                let [ours, theirs] =
                    Workers::of_two_builds(suite, identity, pace.clone(), settings.jobs, &base.program)?.map(Rc::new);
                (ours, Some(theirs))
            }
            None => (Workers::new(suite, identity, pace.clone(), settings.jobs, settings.in_process)?.into(), None),
        };
        Ok(Run {
            suite,
            settings,
            workers,
            others,
            pace,
            times: None,
            is_blamed: true,
            derived: <_>::default(),
            audience,
            again: <_>::default(),
        })
    }

    pub(super) fn within(&self, times: Option<Times>) -> Run<'a> {
        Run { times, ..self.clone() }
    }

    /// The same run with the two builds in each other's place. It announces nothing.
    pub(super) fn swapped(&self) -> Option<Run<'a>> {
        let workers = self.others.clone()?;
        let others = Some(self.workers.clone());
        let audience = Audience { announce: &|_| {}, ..self.audience };
        Some(Run { workers, others, is_blamed: false, derived: <_>::default(), audience, ..self.clone() })
    }

    /// The time that `job` takes is put down to that.
    pub(super) fn doing<T>(&self, doing: Doing, job: impl FnOnce() -> T) -> T {
        let earlier = self.pace.turn_to(doing);
        let outcome = job();
        self.pace.turn_to(earlier);
        outcome
    }

    pub(super) fn announce(&self, line: &str) {
        (self.audience.announce)(&crate::data::text::printable(&format!("twincheck: {line}")));
    }

    pub(super) fn again(&self) -> &Again {
        self.again.get_or_init(self.audience.again)
    }

    /// The harshest crash that is asked for, which includes the others, and errors if they are.
    pub(super) fn faults(&self) -> Vec<Fault> {
        let asked = self.settings.faults.as_ref().unwrap_or(&self.suite.defaults.faults);
        let crash = asked.iter().copied().filter(|fault| *fault != Fault::Errors).max();
        crash.into_iter().chain(asked.contains(&Fault::Errors).then_some(Fault::Errors)).collect()
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.settings.corpus.join(&self.suite.name)
    }

    /// That, and those of the suite's former names.
    pub(super) fn folders(&self) -> Vec<PathBuf> {
        self.suite.names().into_iter().map(|name| self.settings.corpus.join(name)).collect()
    }

    pub(super) fn target(&self, candidate: usize) -> Target<'_> {
        let hang_limit = self.settings.hang_limit.unwrap_or(self.suite.defaults.hang_limit);
        let until = self.times.map(|times| times.checking);
        Target { run: self, terms: Terms { candidate, hang_limit, consults_other_build: self.others.is_some(), until } }
    }

    /// The candidates that the settings ask for.
    pub(super) fn targets(&self) -> Result<Vec<Target<'_>>> {
        let candidates = self.suite.select(&self.settings.candidates)?;
        if candidates.is_empty() {
            bail!("every candidate of suite `{}` runs by name only; name one", self.suite.name);
        }
        Ok(candidates.into_iter().map(|candidate| self.target(candidate)).collect())
    }

    /// One report of what `job` does with each target. It is yet to be [concluded](Run::conclude).
    pub(super) fn report(
        &self,
        targets: &[Target<'_>],
        mut job: impl FnMut(Target<'_>, &mut Report) -> Result<()>,
    ) -> Report {
        let mut report = Report::new(self.suite, self.settings.seed);
        for &target in targets {
            report.candidates.push(target.name().to_owned());
            let earlier = std::mem::take(&mut report.notes);
            let outcome = job(target, &mut report);
            let own = std::mem::replace(&mut report.notes, earlier);
            report.notes.append(own, (targets.len() > 1).then(|| target.name()));
            if let Err(error) = outcome {
                report.notes.unjudged(error.to_string());
                break;
            }
        }
        coverage::of_run(self.suite, &report.tally, &mut report.notes);
        report
    }

    /// What could not be judged is an error, unless that would hide a finding.
    pub(super) fn conclude(&self, mut report: Report) -> Result<Report> {
        if self.settings.deny_warnings || self.suite.defaults.denies_warnings {
            let never_reached = report.never_reached();
            coverage::deny_warnings(&mut report.notes, never_reached);
        }
        let mut notes = std::mem::take(&mut report.notes);
        if let Some(cut) = self.pace.cut() {
            coverage::of_cut(cut, &self.pace.shares(), || report.summary(), &mut notes);
        }
        report.notes = notes;
        coverage::conclude(&report.notes, report.passed()).map(|()| report)
    }
}

/// One candidate of a run.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) terms: Terms,
}

impl<'a> std::ops::Deref for Target<'a> {
    type Target = Run<'a>;

    fn deref(&self) -> &Run<'a> {
        self.run
    }
}

impl<'a> Target<'a> {
    pub(super) fn name(&self) -> &'a str {
        self.run.suite.name_of(self.terms.candidate)
    }

    /// With a share of the hang limit, for cases that are expected to fail in this way.
    pub(super) fn expecting(self, kind: Kind) -> Self {
        let share = if kind == Kind::Hang { SHARE_FOR_A_HANG } else { SHARE_FOR_OTHERS };
        let limit = self.terms.hang_limit;
        Target { terms: Terms { hang_limit: (limit / share).max(LEAST_HANG_LIMIT).min(limit), ..self.terms }, ..self }
    }

    pub(super) fn until(self, until: Option<Duration>) -> Self {
        Target { terms: Terms { until, ..self.terms }, ..self }
    }

    /// With the time that is kept back for the last findings.
    pub(super) fn to_the_end(self) -> Self {
        self.until(self.times.map(|times| times.end))
    }

    /// For what says whether a failure is a new one. Time must not decide that.
    pub(super) fn unhurried(self) -> Self {
        self.until(None)
    }

    /// With nothing taken from the other build.
    pub(super) fn alone(self) -> Self {
        Target { terms: Terms { consults_other_build: false, ..self.terms }, ..self }
    }

    /// How the other build fails `check`, if there is one and it does.
    pub(super) fn failure_elsewhere(&self, check: Check) -> Result<Option<Failure>> {
        let Some(others) = &self.others else { return Ok(None) };
        Ok(others.one(self.alone().terms, check)?.outcome.err().map(|failed| failed.failure))
    }

    pub(super) fn ask<R: Request>(&self, request: R) -> Replied<R::Output> {
        self.workers.one(self.terms, request)
    }

    /// The outcomes of all `requests`, in order.
    pub(super) fn ask_all<R: Request>(&self, requests: Vec<R>, tally: &mut Tally) -> Result<Vec<Outcome<R::Output>>> {
        let mut outcomes = Vec::new();
        for (_, reply) in self.workers.all(self.terms, requests.into_iter()) {
            let reply = reply?;
            tally.merge(reply.tally);
            outcomes.push(reply.outcome);
        }
        Ok(outcomes)
    }

    /// An error if `failure` may come of a full disk, which is no fault of the candidate's.
    pub(super) fn rule_out_full_disk(&self, failure: &Failure) -> Result<()> {
        if failure.cause.counter().is_some() {
            return Ok(());
        }
        check_room(&confine::scratch_root()?, ROOM_TO_FAIL).map_err(|full| {
            Error::new(format_args!(
                "{full}. That may be the cause of this: {}",
                self.caseless(failure.clone()).headline()
            ))
        })
    }

    pub(super) fn finding(&self, case: &Case, failure: Failure) -> Finding {
        self.caseless(failure).of(case)
    }

    pub(super) fn caseless(&self, failure: Failure) -> Finding {
        let finding = Finding::new(&self.suite.name, self.name(), failure, self.again().clone());
        Finding { shows_whole_answers: self.settings.whole_answers, ..finding }
    }
}
