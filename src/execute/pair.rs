//! Runs candidates for a comparison: against each other and counted, or alone and timed.

use super::{Answer, Clock, Executor, Log, Session};
use crate::datum::Datum;
use crate::error::{Error, Result, bail};
use crate::failure::{Cause, Failure, Place, Side};
use crate::workload::Script;
use std::path::Path;

/// How one run is watched. Probes slow what they count, so a run is never both.
pub(crate) enum Watch<'a> {
    /// Counted, and held to these answers if there are any.
    Counted(Option<&'a [Answer]>),
    Timed,
}

impl Executor<'_> {
    /// Resolves the script's picks, and gives the reference's answers if it had to run or is `wanted`.
    pub fn prepare(&self, script: &mut Script, wanted: bool, from: Option<&Path>) -> Result<Option<Vec<Answer>>> {
        let has_picks = self.has_picks(&script.case.ops);
        if from.is_some() && has_picks {
            bail!("ops with picks cannot run on a data folder, since the reference has to resolve them");
        }
        if !has_picks && (!wanted || from.is_some()) {
            return Ok(None);
        }
        match self.run_reference(&script.case.setup, &mut script.case.ops, script.loaded) {
            (answers, None) => Ok(Some(answers)),
            (_, Some((place, _))) => bail!("the reference cannot run these ops: it failed at {place:?}"),
        }
    }

    /// Runs one candidate, on its own copy of `from`.
    pub fn run_script(
        &self,
        candidate: usize,
        script: &Script,
        from: Option<&Path>,
        watch: Watch<'_>,
    ) -> Result<std::result::Result<Log, Box<Failure>>> {
        let (ops, mut meter) = (&script.case.ops, self.suite.meter.borrow_mut());
        let mut session = Session::new(self.suite, &self.position, ops, script.loaded);
        match watch {
            Watch::Timed => session.log.clock = Some(Clock::default()),
            Watch::Counted(expected) => {
                if let Err((probe, why)) = meter.start() {
                    return Ok(Err(Failure::new(Cause::Blind { probe, why }, Place::Open).into()));
                }
                (session.expected, session.meter) = (expected, Some(&mut *meter));
            }
        }
        let scratch = self.scratch();
        from.map(|from| copy_folder(from, scratch.path(), 0)).transpose()?;
        let subject = &self.suite.candidates[candidate].subject;
        let stopped =
            self.guard(Side::Candidate, &mut session, |session| subject(&script.case.setup, &scratch, session));
        let fault = self.mismatch(&session.log, session.expected.unwrap_or_default(), script.loaded).or(stopped);
        Ok(fault.map_or(Ok(session.log), |(place, cause)| Err(located(ops, script.loaded, place, cause).into())))
    }
}

fn located(ops: &[Datum], loaded: usize, place: Place, cause: Cause) -> Failure {
    Failure { op_kind: place.index(loaded).map(|index| ops[index].kind.to_owned()), ..Failure::new(cause, place) }
}

/// Links are copied as what they point to, or a subject could write through them to the original.
fn copy_folder(from: &Path, to: &Path, depth: usize) -> Result<()> {
    if depth > 32 {
        return Err(Error::at(from, "nested more than 32 folders deep; is there a loop of links?"));
    }
    for entry in std::fs::read_dir(from).map_err(|error| Error::at(from, error))? {
        let name = entry.map_err(|error| Error::at(from, error))?.file_name();
        let (source, copy) = (from.join(&name), to.join(&name));
        let kind = source.metadata().map_err(|error| Error::at(&source, error))?;
        if kind.is_dir() {
            std::fs::create_dir(&copy).map_err(|error| Error::at(&copy, error))?;
            copy_folder(&source, &copy, depth + 1)?;
        } else if kind.is_file() {
            // Not `fs::copy`, which would make the copy of a read-only file read-only.
            let copied = std::fs::File::open(&source)
                .and_then(|mut file| std::io::copy(&mut file, &mut std::fs::File::create_new(&copy)?));
            copied
                .map_err(|error| Error::at(&source, format_args!("cannot be copied to {}: {error}", to.display())))?;
        }
    }
    Ok(())
}
