//! What a worker asks of a worker of the other build: its answers, and the data that it stores.

use super::examiner::Examiner;
use super::request::{Outcome, Request};
use super::{Terms, Workers};
use crate::data::text::clip;
use crate::data::{Case, Error, Failure, History, Judged, Place, Result, Script, Tally, Transcript};
use crate::execute::{Part, Who};
use crate::generate::Sampled;
use crate::judge;
use crate::subject::{Scratch, own_code};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Before a difference is shown, the base must have given its answer this many times.
const TELLINGS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct OtherBuild<'a> {
    workers: &'a Workers<'a>,
    terms: Terms,
}

impl<'a> OtherBuild<'a> {
    #[cfg(unix)]
    pub fn new(workers: &'a Workers<'a>, terms: Terms) -> Self {
        OtherBuild { workers, terms: Terms { consults_other_build: false, ..terms } }
    }

    /// The default if its subject fails, which is for a run of that build to report.
    fn ask<R: Request<Output: Default>>(&self, request: R) -> Result<R::Output> {
        Ok(self.workers.one(self.terms, request)?.outcome.unwrap_or_default())
    }
}

/// What the candidate answers, as far as it gets.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tell {
    pub case: Case<String>,
    pub size: Option<usize>,
    pub with_text: bool,
}

impl Request for Tell {
    type Output = Transcript;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<Transcript>> {
        let case = self.case(examiner.suite, 0)?;
        let script = examiner.script(&case, self.size)?;
        let history = match case.switch() {
            Some(_) => examiner.take_over(&case, self.size, &script)?.unwrap_or_default(),
            None => examiner.executor.run_alone(&script, Who::Candidate(examiner.candidate))?,
        };
        let told = examiner.transcript(&script, &history, self.with_text)?;
        let ops = (history.forgotten..).map(|index| script.op(index));
        let answers = history.answers.iter().zip(&told.answers).zip(ops);
        let by_text = own_code("an answer's `==`", || {
            judge::by_text_alone(examiner.suite, answers.map(|((answer, written), op)| (op, answer, written)))
        })?;
        Ok(Ok(Transcript { by_text, ..told }))
    }
}

/// Runs the ops before a case's switch in `folder`, and says whether that has left data there.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Leave {
    case: Case<String>,
    size: Option<usize>,
    folder: PathBuf,
}

impl Request for Leave {
    type Output = bool;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<bool>> {
        let case = self.case(examiner.suite, 0)?;
        let script = examiner.script(&case, self.size)?;
        if examiner.executor.has_picks(&script) {
            examiner.executor.run_alone(&script, Who::Reference)?;
        }
        examiner.leave(&case, &script, &self.folder).map(Ok)
    }
}

/// The error for a base that has given two transcripts of one script.
pub(crate) fn varies(script: &Script, [first, second]: [&Transcript; 2]) -> Option<Error> {
    let index = first.first_difference(second)?;
    let [first, second] = [first, second].map(|told| clip(&format!("{:?}", told.answers[index - told.first]), 80));
    Some(Error::new(format_args!(
        "the base's answers vary from run to run, so it cannot be the reference: `{}` gave {first}, and then {second}. If \
         the answer holds an id or a time, wrap that in `twincheck::opaque(…)`. If it has no order, sort it",
        clip(&script.op(index).text(), 80)
    )))
}

impl Examiner<'_> {
    pub(super) fn transcript(&self, script: &Script, history: &History, with_text: bool) -> Result<Transcript> {
        let write = |(index, answer)| judge::written(&self.suite.shown(script.op(index), answer), with_text);
        let answers =
            own_code("an answer's `Debug`", || (history.forgotten..).zip(&history.answers).map(write).collect())?;
        Ok(Transcript { first: history.forgotten, answers, ..Transcript::default() })
    }

    /// What `judge` makes of the other build's answers, if they are needed, and otherwise of none.
    pub(super) fn with_told_answers<T>(
        &self,
        (case, size, script): (&Case, Option<usize>, &Script),
        tally: &mut Tally,
        judge: impl Fn(Option<&Transcript>, &mut Tally) -> Result<Judged<T>>,
    ) -> Result<Judged<T>> {
        let Some(other) = self.other.filter(|_| !self.suite.has_reference()) else { return judge(None, tally) };
        let tell = |with_text| other.ask(Tell { case: case.to_text(), size, with_text });
        let hashes = tell(false)?;
        (tally.told, tally.untold) = (tally.told + 1, tally.untold + u64::from(hashes.end() < script.len()));
        tally.by_text.merge(hashes.by_text.clone());
        let judged = judge(Some(&hashes), tally)?;
        if judged.as_ref().err().is_none_or(|failure| failure.mismatch().is_none()) {
            return Ok(judged);
        }
        let told = tell(true)?;
        for _ in (1..TELLINGS).filter(|_| self.whole_answers || told.first_difference(&hashes).is_some()) {
            varies(script, [&told, &tell(true)?]).map_or(Ok(()), Err)?;
        }
        // If the candidate answers rightly this time, it is flaky.
        Ok(judge(Some(&told), &mut Tally::default())?.and(judged))
    }

    /// Judges a case in which the candidate opens what the other build has stored. With no other build, that is
    /// what it has stored itself.
    pub(super) fn switched(&self, case: &Case, size: Option<usize>, tally: &mut Tally) -> Result<Judged<()>> {
        let script = self.script(case, size)?;
        self.executor.position.set_size(size);
        self.with_told_answers((case, size, &script), tally, |told, tally| {
            let reference = self.executor.reference().map(|who| self.executor.run_alone(&script, who)).transpose()?;
            let Some(history) = self.take_over(case, size, &script)? else { return Ok(Ok(())) };
            tally.switches += 1;
            let failure = self.review(&script, reference.or(told.map(|told| told.history(script.len()))), history)?;
            Ok(failure.map_or(Ok(()), |failure| Err(Failure { size, ..failure }.into())))
        })
    }

    /// The history from the switch on. `None` if there was no data to take over.
    fn take_over(&self, case: &Case, size: Option<usize>, script: &Script) -> Result<Option<History>> {
        let (scratch, after) = (self.executor.scratch(), script.loaded + case.switch().unwrap_or(0) + 1);
        let folder = scratch.make()?;
        let has_data = match self.other {
            Some(other) => other.ask(Leave { case: case.to_text(), size, folder: folder.to_owned() })?,
            None => self.leave(case, script, folder)?,
        };
        let part = Part { who: Who::Candidate(self.candidate), scratch: &scratch, ops: after..script.len() };
        has_data.then(|| self.executor.run_part(script, part, &|_| {})).transpose()
    }

    fn leave(&self, case: &Case, script: &Script, folder: &Path) -> Result<bool> {
        let ops = 0..script.loaded + case.switch().unwrap_or(0);
        let part = Part { who: Who::Candidate(self.candidate), scratch: &Scratch::at(folder), ops };
        let got_through = self.executor.run_part(script, part, &|_: Place| {})?.stop.is_none();
        Ok(got_through && folder.read_dir().map_err(|error| Error::at(folder, error))?.next().is_some())
    }
}
