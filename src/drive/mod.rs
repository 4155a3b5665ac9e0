//! The jobs: replay, search, survey, compare and fuzz. Each owns its state, and they share only a [`Run`].

mod alike;
mod axes;
mod base;
mod blame;
pub(crate) mod cargo;
mod ceilings;
#[cfg(feature = "cli")]
pub(crate) mod compare;
pub(crate) mod export;
mod faults;
mod findings;
pub(crate) mod fuzz;
#[cfg(feature = "cli")]
pub(crate) mod night;
mod profile;
mod purpose;
mod record;
pub(crate) mod replay;
mod search;
mod settings;
mod settle;
pub(crate) mod survey;

pub use settings::Settings;
pub(crate) use settings::{Base, Budget};

use crate::data::text::counted;
use crate::data::{Case, Error, Failure, Fault, Result, Tally, bail};
use crate::execute::confine;
use crate::generate::Sampled;
use crate::report::{Again, Finding, Report};
use crate::subject::{Identity, ROOM_TO_FAIL, check_room};
use crate::worker::{Check, Outcome, Replied, Request, Terms, Workers};
use findings::Findings;
use std::path::PathBuf;
use std::rc::Rc;

/// How often a case is run to see whether, and how often, it fails.
const REPEATS: usize = 10;
/// The share of the hang limit for a case that is expected to hang, and for one that has no reason to. An
/// op that is only slow must still have time in that one.
const SHARE_FOR_A_HANG: u32 = 20;
const SHARE_FOR_OTHERS: u32 = 4;
const LEAST_HANG_LIMIT: std::time::Duration = std::time::Duration::from_millis(250);

const UNCONFINED: &str = "since an absolute path or a `..` is given only to a subject that is confined to its folder. \
                          That takes workers, on Linux 6.2 or later with Landlock and seccomp";

/// Whoever is waiting for a run.
#[derive(Clone, Copy)]
pub(crate) struct Audience<'a> {
    /// Is told what the run is doing, and how far along that is from 0 to 1.
    pub progress: &'a dyn Fn(&str, f64),
    /// Is given a line on each finding, before that is shrunk.
    pub announce: &'a dyn Fn(&str),
    /// How they started the run. Finding that out takes time, so it is asked only when needed.
    pub again: &'a dyn Fn() -> Again,
}

/// One suite with its settings and workers.
#[derive(Clone)]
pub(crate) struct Run<'a> {
    suite: &'a Sampled,
    settings: &'a Settings,
    workers: Rc<Workers<'a>>,
    /// Those of the other build, if there are two.
    others: Option<Rc<Workers<'a>>>,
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
        let (workers, others) = match &settings.base {
            Some(_) if settings.in_process => bail!("a base runs in workers, so the run cannot be made in process"),
            Some(base) => {
                let [ours, theirs] =
                    Workers::of_two_builds(suite, identity, settings.jobs, &base.program)?.map(Rc::new);
                (ours, Some(theirs))
            }
            None => (Workers::new(suite, identity, settings.jobs, settings.in_process)?.into(), None),
        };
        Ok(Run { suite, settings, workers, others, audience, again: <_>::default() })
    }

    /// The same run with the two builds in each other's place. It announces nothing.
    fn swapped(&self) -> Option<Run<'a>> {
        let (workers, others) = (self.others.clone()?, Some(self.workers.clone()));
        Some(Run { workers, others, audience: Audience { announce: &|_| {}, ..self.audience }, ..self.clone() })
    }

    fn progress(&self, doing: &str, share: f64) {
        (self.audience.progress)(doing, share);
    }

    fn announce(&self, line: &str) {
        (self.audience.announce)(&crate::data::text::printable(&format!("twincheck: {line}")));
    }

    fn again(&self) -> &Again {
        self.again.get_or_init(self.audience.again)
    }

    /// The harshest crash that is asked for, which includes the others, and errors if they are.
    fn faults(&self) -> Vec<Fault> {
        let asked = self.settings.faults.as_ref().unwrap_or(&self.suite.defaults.faults);
        let crash = asked.iter().copied().filter(|fault| *fault != Fault::Errors).max();
        crash.into_iter().chain(asked.contains(&Fault::Errors).then_some(Fault::Errors)).collect()
    }

    fn folder(&self) -> PathBuf {
        self.settings.corpus.join(&self.suite.name)
    }

    /// That, and those of the suite's former names.
    fn folders(&self) -> Vec<PathBuf> {
        self.suite.names().into_iter().map(|name| self.settings.corpus.join(name)).collect()
    }

    fn target(&self, candidate: usize) -> Target<'_> {
        let hang_limit = self.settings.hang_limit.unwrap_or(self.suite.defaults.hang_limit);
        Target { run: self, terms: Terms { candidate, hang_limit, consults_other_build: self.others.is_some() } }
    }

    /// The candidates that the settings ask for.
    fn targets(&self) -> Result<Vec<Target<'_>>> {
        let candidates = self.suite.select(&self.settings.candidates)?;
        if candidates.is_empty() {
            bail!("every candidate of suite `{}` runs by name only; name one", self.suite.name);
        }
        Ok(candidates.into_iter().map(|candidate| self.target(candidate)).collect())
    }

    /// One report of what `job` does with each target. It is yet to be [concluded](Run::conclude).
    fn report(&self, targets: &[Target<'_>], mut job: impl FnMut(Target<'_>, &mut Report) -> Result<()>) -> Report {
        let mut report = Report::new(self.suite, self.settings.seed);
        for &target in targets {
            report.candidates.push(target.name().to_owned());
            let (warned, unjudged) = (report.warnings.len(), report.unjudged.len());
            let outcome = job(target, &mut report);
            for text in report.warnings[warned..]
                .iter_mut()
                .chain(&mut report.unjudged[unjudged..])
                .filter(|_| targets.len() > 1)
            {
                *text = format!("`{}`: {text}", target.name());
            }
            if let Err(error) = outcome {
                report.unjudged.push(error.to_string());
                break;
            }
        }
        let Tally { held_back, ops, growth_ops, .. } = report.tally;
        if held_back > 0 {
            let lines = if 2 * held_back > ops + growth_ops { &mut report.unjudged } else { &mut report.warnings };
            lines.push(format!("{} not run, {UNCONFINED}", counted(held_back, "op")));
        }
        // Watching files may show a finding, but not that there is none.
        if let Some(why) = self.suite.lacks_counter() {
            report.unjudged = vec![why];
        }
        report
    }

    /// What could not be judged is an error, unless that would hide a finding.
    fn conclude(&self, mut report: Report) -> Result<Report> {
        if self.settings.deny_warnings || self.suite.defaults.denies_warnings {
            report.deny_warnings();
        }
        if report.passed() && !report.unjudged.is_empty() {
            Err(Error::new(report.unjudged.join("\n")))
        } else {
            Ok(report)
        }
    }
}

/// One candidate of a run.
#[derive(Clone, Copy)]
struct Target<'a> {
    run: &'a Run<'a>,
    terms: Terms,
}

impl<'a> std::ops::Deref for Target<'a> {
    type Target = Run<'a>;

    fn deref(&self) -> &Run<'a> {
        self.run
    }
}

impl<'a> Target<'a> {
    fn name(&self) -> &'a str {
        self.run.suite.name_of(self.terms.candidate)
    }

    /// With this share of the hang limit, for cases that are likely to hang.
    fn hurried(self, share: u32) -> Self {
        let limit = self.terms.hang_limit;
        Target { terms: Terms { hang_limit: (limit / share).max(LEAST_HANG_LIMIT).min(limit), ..self.terms }, ..self }
    }

    /// With nothing taken from the other build.
    fn alone(self) -> Self {
        Target { terms: Terms { consults_other_build: false, ..self.terms }, ..self }
    }

    /// How the other build fails `check`, if there is one and it does.
    fn failure_elsewhere(&self, check: Check) -> Result<Option<Failure>> {
        let Some(others) = &self.others else { return Ok(None) };
        Ok(others.one(self.alone().terms, check)?.outcome.err().map(|failed| failed.failure))
    }

    fn ask<R: Request>(&self, request: R) -> Replied<R::Output> {
        self.workers.one(self.terms, request)
    }

    /// The outcomes of all `requests`, in order.
    fn ask_all<R: Request>(&self, doing: &str, requests: Vec<R>, tally: &mut Tally) -> Result<Vec<Outcome<R::Output>>> {
        let (count, mut outcomes) = (requests.len(), Vec::new());
        for (_, reply) in self.workers.all(self.terms, requests.into_iter()) {
            let reply = reply?;
            tally.merge(reply.tally);
            outcomes.push(reply.outcome);
            self.progress(doing, outcomes.len() as f64 / count as f64);
        }
        Ok(outcomes)
    }

    /// An error if `failure` may come of a full disk, which is no fault of the candidate's.
    fn rule_out_full_disk(&self, failure: &Failure) -> Result<()> {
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

    fn finding(&self, case: &Case, failure: Failure) -> Finding {
        self.caseless(failure).of(case)
    }

    fn caseless(&self, failure: Failure) -> Finding {
        let finding = Finding::new(&self.suite.name, self.name(), failure, self.again().clone());
        Finding { shows_whole_answers: self.settings.whole_answers, ..finding }
    }
}

/// Replays the corpus, searches, and holds the costs to the base or else to the cost record.
pub(crate) fn check(run: &Run<'_>) -> Result<Report> {
    match &run.settings.base {
        Some(base) if base.accepts => base::accept(run, base),
        _ => check_once(run),
    }
}

fn check_once(run: &Run<'_>) -> Result<Report> {
    let (mut files, targets) = (replay::saved(run)?, run.targets()?);
    let acceptances = run.settings.base.as_ref().map_or(Ok(Vec::new()), |base| base::in_force(run, base))?;
    for acceptance in &acceptances {
        let cases = acceptance.cases(run.suite)?.into_iter();
        files.extend(cases.filter(|_| targets.iter().any(|target| target.name() == acceptance.candidate)));
    }
    if run.settings.in_ci && !run.settings.seed_was_given && matches!(run.settings.budget, Some(Budget::Time(_))) {
        run.announce(&format!("{}: searching with seed {}", run.suite.name, run.settings.seed));
    }
    let search = |findings: &mut Findings<'_>, report: &mut Report| {
        report.searched = true;
        // The summary is about the search, which must not depend on what the corpus holds.
        replay::cases(findings, &files, replay::Alike::Merged, &mut Tally::default(), report)?;
        // A worker that has injected a fault stays slow.
        files.iter().any(|(_, file)| file.case.has_fault()).then(|| findings.target.workers.restart());
        let sharers = targets.len() * (1 + run.faults().len());
        if !findings.is_done() {
            search::search(findings, sharers, report)?;
        }
        faults::search(findings, sharers, report)
    };
    let mut running = run.suite.names();
    running.extend(run.settings.other_suites.iter().map(String::as_str));
    let unclaimed = crate::corpus::unclaimed(&run.settings.corpus, &run.suite.name, &running)?;
    let mut report = run.report(&targets, |target, report| match &run.settings.base {
        Some(base) => base::check(target, base, &acceptances, &search, report),
        None => Findings::report(target, report, |findings, report| {
            search(findings, report)?;
            if findings.is_done() { Ok(()) } else { record::check(findings, report) }
        }),
    });
    report.acceptances = acceptances.into_iter().map(|acceptance| acceptance.path).collect();
    report.unjudged.extend(unclaimed.surely);
    report.warnings.extend(unclaimed.perhaps);
    run.conclude(report)
}
