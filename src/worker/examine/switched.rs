//! Runs a case in which one build opens what the other has stored.

use super::Examiner;
use crate::data::{Case, Error, Failure, History, Place, Result, Script, Tally};
use crate::execute::{Part, Who};
use crate::subject::Scratch;
use std::path::Path;

impl Examiner<'_> {
    /// Judges a case in which the candidate opens what the other build has stored. With no other build, that is
    /// what it has stored itself.
    pub(crate) fn switched(&self, case: &Case, tally: &mut Tally) -> Result<Option<Failure>> {
        let size = case.first_size();
        let script = self.script(case, size)?;
        self.executor.position.set_size(size);
        let judged = self.with_told_answers((case, size, &script), tally, |told, tally| {
            let reference = self.executor.reference().map(|who| self.executor.run_alone(&script, who)).transpose()?;
            let Some(history) = self.take_over(case, size, &script)? else { return Ok(Ok(())) };
            tally.switches += 1;
            let failure = self.review(&script, reference.or(told.map(|told| told.history(script.len()))), history)?;
            Ok(failure.map_or(Ok(()), |failure| Err(Failure { size, ..failure }.into())))
        })?;
        Ok(judged.err().map(|failure| *failure))
    }

    /// The history from the switch on. `None` if there was no data to take over.
    pub(crate) fn take_over(&self, case: &Case, size: Option<usize>, script: &Script) -> Result<Option<History>> {
        let scratch = self.executor.scratch();
        let after = script.loaded + case.switch().unwrap_or(0) + 1;
        let folder = scratch.make()?;
        let has_data = match self.other {
            Some(other) => other.store(case, size, folder)?,
            None => self.store(case, script, folder)?,
        };
        let part = Part { who: Who::Candidate(self.candidate), scratch: &scratch, ops: after..script.len() };
        has_data.then(|| self.executor.run_part(script, part, &|_| {})).transpose()
    }

    pub(crate) fn store(&self, case: &Case, script: &Script, folder: &Path) -> Result<bool> {
        let ops = 0..script.loaded + case.switch().unwrap_or(0);
        let part = Part { who: Who::Candidate(self.candidate), scratch: &Scratch::at(folder), ops };
        let got_through = self.executor.run_part(script, part, &|_: Place| {})?.stop.is_none();
        Ok(got_through && folder.read_dir().map_err(|error| Error::at(folder, error))?.next().is_some())
    }
}
