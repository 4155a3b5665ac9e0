//! The public ways to start a run.

use super::log::Log;
use super::options::{Job, Options, has_colour};
use super::{Suite, again, pages};
use crate::corpus;
use crate::data::Result;
use crate::drive::{self, Audience, Run, Settings};
use crate::report::{Report, Survey, painted};
use crate::worker;
use std::io::Write;
use std::path::{Path, PathBuf};

const LOOK_ALIKES: &str = "this test checks several suites that workers tell apart by their order; \
                           if that can vary, give each suite or candidate its own name";

/// Not `eprintln!`, which a test swallows until it has failed.
fn say(line: &str) {
    if !worker::is_worker() {
        drop(std::io::stderr().write_all(format!("{line}\n").as_bytes()));
    }
}

/// A caller that gets the report decides what its user sees.
fn keep_quiet(_: &str) {}

fn replay(run: &Run<'_>, paths: &[PathBuf]) -> Result<Report> {
    let files = paths.iter().map(|path| corpus::case_files(path)).collect::<Result<Vec<_>>>()?;
    drive::replay::files(run, &files.concat())
}

impl Suite {
    /// Replays the suite's corpus, then searches for as long as the settings say.
    ///
    /// # Errors
    /// The run could not be made, or could not judge all that the suite asks for. Findings are not errors: see [`Report::findings`].
    pub fn run(&self, settings: &Settings) -> Result<Report> {
        self.enter(settings, keep_quiet, drive::check)
    }

    /// Replays a case file, or a folder of them, and does not search.
    ///
    /// # Errors
    /// There is no case, or one cannot be read.
    pub fn replay(&self, path: impl AsRef<Path>, settings: &Settings) -> Result<Report> {
        self.enter(settings, keep_quiet, |run| replay(run, &[path.as_ref().to_owned()]))
    }

    /// The growth class of every kind of op, for each candidate of these settings. It needs no
    /// contract, and derives axes from the generator if the suite has none.
    ///
    /// # Errors
    /// Nothing counts, or the survey could not be made.
    pub fn survey(&self, settings: &Settings) -> Result<Vec<Survey>> {
        self.enter(settings, keep_quiet, |run| drive::survey::surveys(run, false))
    }

    /// Surveys, and writes the result to the cost record, which later runs are held to.
    ///
    /// # Errors
    /// As for [`survey`](Suite::survey), or the record cannot be written.
    pub fn accept(&self, settings: &Settings) -> Result<Vec<Survey>> {
        self.enter(settings, keep_quiet, |run| drive::survey::surveys(run, true))
    }

    /// Does what a test does: `usual`, unless the variables ask for something else.
    #[track_caller]
    pub(crate) fn as_test(&self, usual: Job) {
        let shown = |report: &Report| if has_colour(None) { painted(&report.to_string()) } else { report.to_string() };
        let options =
            Options::of_variables().inspect_err(|error| drop(pages::leave_report(self.name(), Err(error.clone()))));
        let has_workers = options.as_ref().is_ok_and(|options| !options.settings.in_process) && !worker::is_worker();
        let _patience = has_workers.then(worker::Patience::new);
        let outcome = options.and_then(|Options { job, settings, .. }| {
            // A survey, too, is held to a base.
            let usual = if settings.base.is_some() { Job::Run } else { usual };
            self.perform(job.unwrap_or(usual), &settings)
        });
        match outcome {
            // The process is about to end, and libtest would never show a panic.
            Ok(Some(report)) if worker::is_interrupted() => say(&format!("\n{}", shown(&report))),
            Err(error) if worker::is_interrupted() => say(&format!("twincheck: {error}")),
            // What has changed is news even so.
            Ok(Some(report)) if report.passed() && report.base.is_some() => say(&format!("\n{}", shown(&report))),
            Ok(Some(mut report)) if report.passed() => {
                print!("{}", shown(&report));
                // The second of them, so that it is said once.
                if worker::look_alikes(&self.identity) == 2 {
                    report.notes.warn(LOOK_ALIKES.to_owned());
                }
                report.warning().inspect(|warning| say(warning));
            }
            Ok(Some(report)) => panic!("\n{}", shown(&report)),
            Ok(None) => {}
            Err(error) => panic!("twincheck could not run: {error}"),
        }
        assert!(!worker::is_interrupted(), "twincheck was stopped");
    }

    /// A survey and an export have no report, and are printed here.
    fn perform(&self, job: Job, settings: &Settings) -> Result<Option<Report>> {
        let survey = |accept| -> Result<String> {
            let surveys = self.enter(settings, say, |run| drive::survey::surveys(run, accept))?;
            Ok(surveys.iter().map(|survey| format!("\n{survey}")).collect())
        };
        let text = match job {
            Job::Survey => survey(false)?,
            Job::Accept if settings.base.is_none() => survey(true)?,
            Job::Run | Job::Accept => {
                return pages::leave_report(self.name(), self.enter(settings, say, drive::check)).map(Some);
            }
            Job::Replay(paths) => return self.enter(settings, keep_quiet, |run| replay(run, &paths)).map(Some),
            // The other tests of the crate leave the file alone.
            Job::Export(path) | Job::Shrink(path)
                if !self.names().contains(&&*corpus::Loaded::open(&path)?.suite()?) =>
            {
                String::new()
            }
            Job::Shrink(path) => return self.enter(settings, say, |run| drive::replay::shrink(run, &path)).map(Some),
            Job::Export(path) => {
                format!("\n{}\n", self.enter(settings, keep_quiet, |run| drive::export::export(run, &path))?)
            }
        };
        if !worker::is_worker() {
            // Not `print!`, which a passing test would swallow.
            drop(std::io::stdout().write_all(text.as_bytes()));
        }
        Ok(None)
    }

    /// [`Builder::check`](crate::Builder::check), for a suite that is built elsewhere, such as one that
    /// a fuzz target shares.
    ///
    /// # Panics
    /// On a finding, or if the run cannot be made.
    #[track_caller]
    pub fn check(&self) {
        self.as_test(Job::Run);
    }

    fn enter<T>(&self, settings: &Settings, announce: fn(&str), job: impl FnOnce(&Run<'_>) -> Result<T>) -> Result<T>
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        let log = Log::new();
        let progress = |doing, ops| log.line(self.name(), doing, ops).iter().for_each(|line| announce(line));
        let audience = Audience { progress: &progress, announce: &announce, again: &again::of_caller };
        let run = || {
            pages::note_a_run()?;
            job(&Run::new(self.sampled()?, &self.identity, settings, audience)?)
        };
        worker::entry(&self.identity, || self.serve(), run)
    }
}
