//! Findings that a case file puts off, with `known: "why"`.

use super::{Entry, Findings, Standing};
use crate::corpus::CaseFile;
use crate::data::{Failure, Kind, Result, Tally};
use crate::judge::identity::{Mark, is_as_marked};
use crate::judge::saved;

use crate::drive::{REPEATS, ceilings};
use crate::report::{Known, Report};
use crate::worker::Check;
use std::path::{Path, PathBuf};

impl Findings<'_> {
    /// A mark holds for the candidate that its file names, or else for all.
    pub fn is_marked(&self, file: &CaseFile) -> bool {
        let is_another = |name: &String| name != self.target.name() && self.target.suite.candidate(name).is_ok();
        file.known.is_some() && !file.candidate.as_ref().is_some_and(is_another)
    }

    /// Runs the files that are marked as known. It gives the others, and those that now fail in a new way.
    pub fn take_known<'f>(
        &mut self,
        files: &'f [(PathBuf, CaseFile)],
        report: &mut Report,
    ) -> Result<Vec<&'f (PathBuf, CaseFile)>> {
        let mut rest = Vec::new();
        for entry @ (path, file) in files {
            if !self.is_marked(file) {
                rest.push(entry);
                continue;
            }
            let mut tally = Tally::default();
            match self.failure_of(file, &mut tally)? {
                Some(failure) if is_as_marked(file, &failure) => self.add_known(path, file, failure)?,
                Some(_) => rest.push(entry),
                None if saved::is_lost(self.target.suite, (path, file), &tally, &mut report.notes) => {}
                None if file.kind == Some(Kind::Flaky) => {
                    self.flaky_ops.extend(file.case.ops.last().map(|op| (op.kind, file.shows.clone())));
                    report.notes.warn(format!("{}: known as flaky, and passed {REPEATS} times", path.display()));
                }
                None => report.notes.warn(format!("{} no longer fails: remove its `known` mark", path.display())),
            }
        }
        Ok(rest)
    }

    /// Of a marked file that is reported all the same.
    pub fn why_not_known(&self, file: &CaseFile) -> Option<String> {
        let why = if self.is_marked(file) {
            "as another `kind`, with another `shows`, or in its last op"
        } else {
            "of another candidate"
        };
        file.known.as_ref().map(|_| format!("Its file is marked as known, but {why}."))
    }

    fn failure_of(&self, file: &CaseFile, tally: &mut Tally) -> Result<Option<Failure>> {
        let target = if file.kind == Some(Kind::Hang) { self.target.expecting(Kind::Hang) } else { self.target };
        let mut check = Check { whole_answers: false, ..Check::of_saved(file) };
        // The op that scans may have a wrong answer too, which the search will find for itself.
        check.lenience.growth_only = file.kind == Some(Kind::Growth);
        for _ in 0..if file.kind == Some(Kind::Flaky) { REPEATS } else { 1 } {
            let reply = target.ask(check.clone())?;
            tally.merge(reply.tally);
            if let Err(failed) = reply.outcome {
                return Ok(Some(failed.failure));
            }
        }
        Ok(None)
    }

    fn add_known(&mut self, path: &Path, file: &CaseFile, failure: Failure) -> Result<()> {
        let known = Known {
            file: path.to_owned(),
            why: file.known.clone().unwrap_or_default(),
            candidate: self.target.name().to_owned(),
            kind: file.kind.unwrap_or(failure.cause.kind()),
            op_kind: failure.op_kind.clone(),
            hits: 0,
        };
        let op = failure.step().and_then(|step| file.case.ops.get(step));
        let is_flaky = file.kind == Some(Kind::Flaky);
        self.flaky_ops.extend(op.filter(|_| is_flaky).map(|op| (op.kind, file.shows.clone())));
        // A file that does not say is taken to need what it does now.
        let ceilings = match file.ceilings.is_empty() && !is_flaky {
            true => ceilings::find(self.target, &file.case, &failure)?,
            false => file.ceilings.clone(),
        };
        let mark = Mark::new(&file.case, &failure, ceilings);
        let mut entry = Entry::new(self.target.suite, &file.case, failure, Standing::Known(known, mark.into()));
        if let Some(example) = entry.example.as_ref().filter(|example| example.failure.mismatch().is_some()) {
            entry.shown_by.extend(self.lab.other_readers(example)?);
            entry.is_bad_write = !entry.shown_by.is_empty();
        }
        self.entries.push(entry);
        Ok(())
    }
}
