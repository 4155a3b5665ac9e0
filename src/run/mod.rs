//! Drives a suite: replay the corpus, search, and settle what is found.

#[cfg(feature = "cli")]
mod artifacts;
mod axes;
mod blame;
mod plan;
mod record;
mod search;
mod settle;

use crate::case::Case;
use crate::corpus::{self, CaseFile, Loaded};
use crate::error::{Result, bail};
use crate::failure::{Failure, Kind};
use crate::judge::{Screen, Tally};
use crate::report::{Again, Finding, Report};
use crate::settings::Settings;
use crate::suite::{Parts, Suite};
use crate::worker::{Limits, Reply, Request, Task, Workers};
use std::ops::ControlFlow;
use std::path::PathBuf;

/// How often a case is run to see whether, and how often, it fails.
const REPEATS: usize = 10;

/// Is told what a run is doing, and how far along that is from 0 to 1.
pub(crate) type Progress<'a> = &'a dyn Fn(&str, f64);

pub(crate) struct Runner<'a> {
    pub suite: &'a Parts,
    pub settings: &'a Settings,
    pub workers: Workers<'a>,
    pub again: Again,
    pub progress: Progress<'a>,
    /// The one being run.
    pub candidate: usize,
}

impl<'a> Runner<'a> {
    pub fn new(suite: &'a Suite, settings: &'a Settings, again: Again) -> Result<Self> {
        let suite = suite.parts()?;
        if settings.jobs == 0 {
            bail!("a run needs at least one job");
        }
        let limits = Limits {
            hang: settings.hang_limit.unwrap_or(suite.defaults.hang_limit),
            memory: suite.defaults.memory_cap,
        };
        let workers = Workers::new(suite, settings.jobs, settings.in_process, limits)?;
        Ok(Runner { suite, settings, workers, again, progress: &|_, _| {}, candidate: 0 })
    }

    pub fn folder(&self) -> PathBuf {
        self.settings.corpus.join(&self.suite.name)
    }

    pub fn run(&mut self) -> Result<Report> {
        let folder = self.folder();
        let files = self.read(&if folder.is_dir() { corpus::case_files(&folder)? } else { Vec::new() })?;
        self.each_candidate(&files, true)
    }

    pub fn replay(&mut self, paths: &[PathBuf]) -> Result<Report> {
        if paths.is_empty() {
            bail!("there is no case file to replay");
        }
        let files = self.read(paths)?;
        let mut report = self.each_candidate(&files, false)?;
        // Or a fuzzer's artifact would seem not to fail.
        let is_named = |name: &String| {
            files.iter().any(|(path, file)| !path.starts_with(self.folder()) && file.candidate.as_ref() == Some(name))
        };
        for left_out in self.suite.candidates.iter().filter(|candidate| candidate.by_name_only) {
            if self.settings.candidates.is_empty() && is_named(&left_out.name) {
                report.remarks.push(format!("Found on candidate `{}`, which runs only if it is named.", left_out.name));
            }
        }
        Ok(report)
    }

    fn read(&self, paths: &[PathBuf]) -> Result<Vec<(PathBuf, CaseFile)>> {
        paths.iter().map(|path| Ok((path.clone(), Loaded::open(path)?.read(self.suite)?))).collect()
    }

    /// Shrinks the case in a file, on the candidate named there unless the settings name one.
    #[cfg(feature = "cli")]
    pub fn shrink(&mut self, path: &std::path::Path) -> Result<Report> {
        let file = Loaded::open(path)?.read(self.suite)?;
        let named: Vec<String> = file.candidate.into_iter().filter(|_| self.settings.candidates.is_empty()).collect();
        let mut report = Report::new(self.suite, self.settings.seed);
        for candidate in self.suite.select(if named.is_empty() { &self.settings.candidates } else { &named })? {
            self.candidate = candidate;
            report.start_candidate(&self.suite.candidates[candidate].name);
            report.replayed += 1;
            if let Some(failure) = self.judge(&file.case, None)?.failure {
                report.findings.push(self.settle(file.case.clone(), failure)?);
            }
        }
        Ok(report)
    }

    pub fn candidates(&self) -> Result<Vec<usize>> {
        let candidates = self.suite.select(&self.settings.candidates)?;
        if candidates.is_empty() {
            bail!("every candidate of suite `{}` runs by name only; name one", self.suite.name);
        }
        Ok(candidates)
    }

    fn each_candidate(&mut self, files: &[(PathBuf, CaseFile)], search: bool) -> Result<Report> {
        let candidates = self.candidates()?;
        let mut report = Report::new(self.suite, self.settings.seed);
        report.searched = search;
        for &candidate in &candidates {
            self.candidate = candidate;
            report.start_candidate(&self.suite.candidates[candidate].name);
            let mut tally = Tally::default();
            let mut findings = self.replay_cases(files, &mut tally)?;
            report.replayed += files.len() as u64;
            if search {
                // The summary is about the search, which must not depend on what the corpus holds.
                tally = Tally::default();
                if findings.is_empty() {
                    findings.extend(self.search(candidates.len(), &mut tally)?);
                }
                if findings.is_empty() {
                    findings = self.check_record(&mut report.remarks)?;
                }
            }
            report.tally.merge(tally);
            report.findings.extend(findings);
        }
        Ok(report)
    }

    fn replay_cases(&mut self, files: &[(PathBuf, CaseFile)], tally: &mut Tally) -> Result<Vec<Finding>> {
        let repeats = |file: &CaseFile| if file.kind == Some(Kind::Flaky) { REPEATS } else { 1 };
        let turns: Vec<usize> =
            (0..files.len()).flat_map(|index| std::iter::repeat_n(index, repeats(&files[index].1))).collect();
        let candidate = self.candidate;
        let requests = turns.iter().map(|&index| Request {
            candidate,
            task: Task::Judge { case: files[index].1.case.to_text(), screen: None },
        });
        let (mut done, mut failed) = (0, Vec::<(usize, Failure, String, usize)>::new());
        self.workers.each::<()>(requests, |_, reply| {
            tally.merge(reply.tally);
            match (reply.failure, failed.last_mut()) {
                (Some(_), Some((index, .., times))) if *index == turns[done] => *times += 1,
                (Some(failure), _) => failed.push((turns[done], failure, reply.output, 1)),
                (None, _) => {}
            }
            done += 1;
            (self.progress)("replaying", done as f64 / turns.len() as f64);
            ControlFlow::Continue(())
        })?;
        let finding = |(index, failure, output, times): (usize, Failure, String, usize)| {
            let (path, file) = &files[index];
            let recurred = (times < repeats(file)).then_some((times, repeats(file)));
            Finding { file: Some(path.clone()), output, recurred, ..self.finding(&file.case, failure) }
        };
        let mut findings: Vec<Finding> = failed.into_iter().map(finding).collect();
        findings.iter_mut().try_for_each(|finding| self.blame(&finding.case, &mut finding.failure))?;
        Ok(findings)
    }

    /// The replies to all of `tasks`, in order.
    pub fn replies(&mut self, doing: &str, tasks: Vec<Task>) -> Result<Vec<Reply>> {
        let (candidate, count, mut replies) = (self.candidate, tasks.len(), Vec::new());
        self.workers.each::<()>(tasks.into_iter().map(|task| Request { candidate, task }), |_, reply| {
            replies.push(reply);
            (self.progress)(doing, replies.len() as f64 / count as f64);
            ControlFlow::Continue(())
        })?;
        Ok(replies)
    }

    fn judge(&mut self, case: &Case, screen: Option<Screen>) -> Result<Reply> {
        self.workers.one(Request { candidate: self.candidate, task: Task::Judge { case: case.to_text(), screen } })
    }

    pub fn finding(&self, case: &Case, failure: Failure) -> Finding {
        self.caseless(failure).of(case)
    }

    pub fn caseless(&self, failure: Failure) -> Finding {
        Finding::new(&self.suite.name, &self.suite.candidates[self.candidate].name, failure, self.again.clone())
    }
}
