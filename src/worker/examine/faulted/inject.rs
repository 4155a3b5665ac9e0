//! Meets each fault of a case in turn, and audits what is left.

use super::states::Stretch;
use crate::data::{
    Act, Case, Datum, Error, Failure, Fault, History, Injected, Judged, Outage, Place, Result, Script, Tally, bail,
};
use crate::execute::faults::{Image, Injection, Watched, crashes};
use crate::execute::{Part, Who};
use crate::judge::recovery::{self, Fit, PossibleState, States};
use crate::subject::{Opaques, Scratch};
use crate::worker::Examiner;

use std::cell::RefCell;
use std::path::Path;

/// The states that are allowed multiply with each.
const MOST_FAULTS: usize = 4;

/// What the next stretch starts on.
#[derive(Clone, Default)]
pub(super) struct Left {
    pub image: Image,
    pub opaques: Opaques,
    /// `None` at the start, and after a clean close.
    pub outage: Option<Outage>,
}

pub(super) struct Injecting<'a> {
    pub examiner: Examiner<'a>,
    pub script: &'a Script,
    /// Each image is put in the same place, since files may hold their own paths.
    folder: &'a Path,
    keeps_image_in: Option<&'a Path>,
    injected: RefCell<Injected>,
}

impl Examiner<'_> {
    pub(crate) fn faulted(
        &self,
        case: &Case,
        keeps_image_in: Option<&Path>,
        tally: &mut Tally,
    ) -> Result<Option<Failure>> {
        if case.ops.iter().filter_map(Datum::fault).count() > MOST_FAULTS {
            bail!("a case may have at most {MOST_FAULTS} faults");
        }
        let size = case.first_size();
        self.executor.position.set_size(size);
        // Picks are resolved once, in a case that loses nothing.
        let reopening = |op: &Datum| if op.fault().is_some() { Act::Reopen.into() } else { op.clone() };
        let whole = self.script(&case.with_ops(case.ops.iter().map(reopening).collect()), size)?;
        if let Some(reference) = self.executor.reference() {
            let history = self.executor.run_alone(&whole, reference)?;
            if history.stop.is_some() {
                return Ok(self
                    .review(&whole, Some(history), History::default())?
                    .map(|failure| Failure { size, ..failure }));
            }
        }
        let stream = case
            .ops
            .iter()
            .zip(whole.ops().skip(whole.loaded))
            .map(|(op, resolved)| if op.act.is_some() { op } else { resolved });
        let script = Script::new(
            whole.setup.clone(),
            whole.ops().take(whole.loaded).cloned().collect(),
            &Vec::from_iter(stream.cloned()),
        );

        let scratch = self.executor.scratch();
        let injected = Injected { cases: 1, ..Injected::default() }.into();
        let injecting =
            Injecting { examiner: *self, script: &script, folder: scratch.make()?, keeps_image_in, injected };
        let failure = injecting.go_on(0, &Left::default(), &States::split([&PossibleState::new(Vec::new(), None)], 0));
        tally.injected.merge(injecting.injected.take());
        let Some(failure) = failure? else { return Ok(None) };
        // An earlier fault may be enough, and it was tried in one form only, which may not be the mildest that fails.
        let mut fewer = case.clone();
        fewer.ops.iter_mut().rfind(|op| op.fault().is_some()).into_iter().for_each(|last| *last = reopening(last));
        let sooner = fewer.has_fault().then(|| self.faulted(&fewer, keeps_image_in, tally)).transpose()?.flatten();
        Ok(sooner.or(Some(Failure { size, ..failure })))
    }
}

impl Injecting<'_> {
    pub fn count(&self, count: impl FnOnce(&mut Injected)) {
        count(&mut self.injected.borrow_mut());
    }

    pub fn in_flight(&self, stretch: Stretch<'_>) -> Place {
        stretch.end.checked_sub(1).map_or(Place::Open, |index| Place::of(index, self.script.loaded))
    }

    pub fn departure(&self, expected: &History, candidate: &History) -> Result<Option<usize>> {
        recovery::departure(self.examiner.suite, self.script, expected, candidate)
    }

    /// The candidate's surroundings on what is `left`, with the ids of the ops before `known`.
    fn scratch(&self, left: &Left, known: usize) -> Result<Scratch> {
        left.image
            .restore(self.folder)
            .map_err(|error| Error::at(self.folder, format_args!("cannot write an image: {error}")))?;
        let mut scratch = Scratch::at(self.folder);
        scratch.opaques = left.opaques.before(known);
        scratch.has_faults = true;
        Ok(scratch)
    }

    /// Runs from the start of `stretch` to `end`, and watches its last op.
    pub fn watch(
        &self,
        stretch: Stretch<'_>,
        end: usize,
        from: &Left,
        injection: Option<Injection>,
    ) -> Result<(History, Watched, Opaques)> {
        let scratch = self.scratch(from, usize::MAX)?;
        let part = Part { who: Who::Candidate(self.examiner.candidate), scratch: &scratch, ops: stretch.start..end };
        let (history, watched) =
            self.examiner.executor.watch_part(self.script, part, self.in_flight(stretch), injection)?;
        if scratch.path_if_made().is_none() && history.len() > stretch.start {
            bail!("faults need a candidate that keeps its data in `env.dir()`, and this one has not asked for that");
        }
        Ok((history, watched, scratch.opaques))
    }

    /// The first failure of the ops from `start` on.
    fn go_on(&self, start: usize, from: &Left, states: &States<'_>) -> Result<Option<Failure>> {
        let next_fault =
            |from: usize| (from..self.script.len()).find_map(|index| Some((index, self.script.op(index).fault()?)));
        let mut stretch = Stretch { examiner: self.examiner, script: self.script, start, end: self.script.len() };
        let Some((end, fault)) = next_fault(start) else { return self.audit(stretch, from, states) };
        stretch.end = end;
        let (history, mut watched, opaques) = self.watch(stretch, end, from, None)?;
        if let Some(op) =
            self.script.op_at(self.in_flight(stretch)).filter(|op| op.fault().is_none() && !watched.calls.is_empty())
        {
            watched.injected.writers.insert(op.kind.to_owned());
        }
        self.count(|injected| injected.merge(std::mem::take(&mut watched.injected)));
        let likely = match self.in_one_of(stretch, states, from.outage.as_ref(), history, false)? {
            Ok(likely) => likely,
            Err(failure) => return self.keep(from, *failure),
        };

        let after = stretch.states_after(&states.allowed, &likely)?;
        let durable = stretch.durable()?;
        let go_on = |left: &Left| {
            let durable = left.outage.as_ref().map_or(end, |outage| durable[usize::from(outage.is_acknowledged)]);
            self.go_on(end + 1, left, &States::split(&after, durable))
        };
        let closed = Left { image: watched.closed.clone(), opaques: opaques.clone(), outage: None };
        let is_last = next_fault(end + 1).is_none();
        let failure = match fault {
            // Which ids the candidate knows depends on its state, and that only an audit can tell.
            _ if !is_last && !opaques.is_empty() => return go_on(&closed),
            Fault::Errors => {
                let (injections, passed_over) = watched.injections();
                self.count(|injected| injected.passed_over += passed_over);
                if injections.is_empty() && !is_last {
                    return go_on(&closed);
                }
                first_failure(one_unless(is_last, injections, end), |injection| {
                    let failure = match self.fail_call(stretch, from, &likely, injection)? {
                        Ok(left) => left.as_ref().map_or(Ok(None), go_on)?,
                        Err(failure) => Some(*failure),
                    };
                    if failure.is_none() && is_last {
                        self.audit_while_open(stretch, (from, &likely), &after, injection)
                    } else {
                        Ok(failure)
                    }
                })
            }
            _ => first_failure(one_unless(is_last, crashes(&watched, fault).collect(), end), |(outage, image)| {
                self.count(|injected| injected.images += 1);
                go_on(&Left { image, opaques: opaques.clone(), outage: Some(outage) })
            }),
        }?;
        let is_of_this_fault =
            |failure: &Failure| failure.recovery().is_some_and(|it| it.step + self.script.loaded == end);
        Ok(if failure.as_ref().is_some_and(is_of_this_fault) { go_on(&closed)?.or(failure) } else { failure })
    }

    /// Runs the ops after the last fault.
    fn audit(&self, stretch: Stretch<'_>, from: &Left, states: &States<'_>) -> Result<Option<Failure>> {
        let run = |known: usize| {
            let scratch = self.scratch(from, known)?;
            let part = Part { who: Who::Candidate(self.examiner.candidate), scratch: &scratch, ops: stretch.range() };
            self.examiner.executor.run_part(self.script, part, &|_| {})
        };
        // In a state that lacks an op, nobody has seen the ids that it gave.
        for state in states.allowed.iter().filter(|state| state.lacks.is_some() && !from.opaques.is_empty()) {
            if self.departure(stretch.expected(state)?, &run(state.lacks.unwrap_or(usize::MAX))?)?.is_none() {
                return Ok(None);
            }
        }
        let verdict = self.in_one_of(stretch, states, from.outage.as_ref(), run(usize::MAX)?, true)?;
        verdict.map_or_else(|failure| self.keep(from, *failure), |_| Ok(None))
    }

    /// The allowed states whose answers are those of `history`, or just the first if `one_will_do`.
    pub fn in_one_of<'s>(
        &self,
        stretch: Stretch<'_>,
        states: &States<'s>,
        outage: Option<&Outage>,
        history: History,
        one_will_do: bool,
    ) -> Result<Judged<Vec<&'s PossibleState>>> {
        let departs = |state: &PossibleState| self.departure(stretch.expected(state)?, &history);
        let (closest, gone) = match states.fit(one_will_do, departs)? {
            Fit::In(likely) => return Ok(Ok(likely)),
            Fit::Astray { closest, gone } => (closest, gone),
        };
        let expected = History { stop: None, ..stretch.run_from(closest)? };
        Ok(match self.examiner.review(self.script, Some(expected), history)? {
            Some(shown) => Err(recovery::astray(self.script, stretch.start, outage, shown, gone).into()),
            None => Ok(vec![closest]),
        })
    }

    /// Passes on a failure that came of what was `left`.
    fn keep(&self, left: &Left, failure: Failure) -> Result<Option<Failure>> {
        let Some(folder) = self.keeps_image_in else { return Ok(Some(failure)) };
        left.image.restore(folder).map(|()| Some(failure)).map_err(|error| Error::at(folder, error))
    }
}

/// All of them, or else one, which a case of the same length picks again.
fn one_unless<T>(all: bool, mut forms: Vec<T>, seed: usize) -> Vec<T> {
    if all || forms.is_empty() {
        forms
    } else {
        vec![forms.swap_remove(fastrand::Rng::with_seed(seed as u64).usize(..forms.len()))]
    }
}

fn first_failure<T>(forms: Vec<T>, check: impl FnMut(T) -> Result<Option<Failure>>) -> Result<Option<Failure>> {
    forms.into_iter().map(check).find_map(Result::transpose).transpose()
}
