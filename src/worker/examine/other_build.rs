//! With no reference, the other build's answers stand in for one.

use super::Examiner;
use crate::data::{Case, History, Judged, Result, Script, Tally, Transcript};
use crate::judge;
use crate::subject::own_code;

/// Before a difference is shown, the base must have given its answer this many times.
const TELLINGS: usize = 8;

impl Examiner<'_> {
    pub(crate) fn transcript(&self, script: &Script, history: &History, with_text: bool) -> Result<Transcript> {
        let write = |(index, answer)| judge::written(&self.suite.shown(script.op(index), answer), with_text);
        let answers =
            own_code("an answer's `Debug`", || (history.forgotten..).zip(&history.answers).map(write).collect())?;
        Ok(Transcript { first: history.forgotten, answers, ..Transcript::default() })
    }

    /// What `judge` makes of the other build's answers, if they are needed, and otherwise of none.
    pub(crate) fn with_told_answers<T>(
        &self,
        (case, size, script): (&Case, Option<usize>, &Script),
        tally: &mut Tally,
        judge: impl Fn(Option<&Transcript>, &mut Tally) -> Result<Judged<T>>,
    ) -> Result<Judged<T>> {
        let Some(other) = self.other.filter(|_| !self.suite.has_reference()) else { return judge(None, tally) };
        let tell = |with_text| other.transcribe(case, size, with_text);
        let hashes = tell(false)?;
        tally.told += 1;
        tally.untold += u64::from(hashes.end() < script.len());
        tally.by_text.merge(hashes.by_text.clone());
        let judged = judge(Some(&hashes), tally)?;
        if judged.as_ref().err().is_none_or(|failure| failure.mismatch().is_none()) {
            return Ok(judged);
        }
        let told = tell(true)?;
        for _ in (1..TELLINGS).filter(|_| self.whole_answers || told.first_difference(&hashes).is_some()) {
            judge::varies(script, [&told, &tell(true)?]).map_or(Ok(()), Err)?;
        }
        // If the candidate answers rightly this time, it is flaky.
        Ok(judge(Some(&told), &mut Tally::default())?.and(judged))
    }
}
