//! Fails one call of the op in flight. Unlike a crash, each error takes a run of its own.

use super::inject::{Injecting, Left};
use super::states::Stretch;
use crate::data::{Act, Failure, Fault, History, Judged, Outage, Result};
use crate::execute::faults::Injection;
use crate::judge::recovery::{self, PossibleState, Reaction, States, is_error};

/// A run of a stretch in which a call failed.
struct Met {
    history: History,
    left: Left,
    reaction: Reaction,
}

impl Injecting<'_> {
    /// `None` if the subject did not get to that call this time.
    fn meet(
        &self,
        stretch: Stretch<'_>,
        end: usize,
        from: &Left,
        likely: &[&PossibleState],
        injection: Injection,
    ) -> Result<Option<Met>> {
        let (mut history, watched, opaques) = self.watch(stretch, end, from, Some(injection))?;
        if watched.calls.len() <= injection.at {
            return Ok(None);
        }
        let stop = history.stop.take();
        let answer = stretch.end.checked_sub(1).and_then(|in_flight| history.answer(in_flight));

        let has_stopped = stop.is_some_and(|(place, _)| place == self.in_flight(stretch));
        let mut is_right = false;
        for state in likely {
            is_right |= self.departure(stretch.expected(state)?, &history)?.is_none();
        }
        let calls = watched.calls.into_iter().map(|call| call.text).collect();
        let reaction = Reaction::of(self.examiner.suite, answer, has_stopped, is_right)?;
        let outage = Outage {
            fault: Fault::Errors,
            calls,
            at: injection.at,
            detail: injection.detail().to_owned(),
            is_acknowledged: reaction == Reaction::Succeeded,
        };
        Ok(Some(Met { history, left: Left { image: watched.closed, opaques, outage: Some(outage) }, reaction }))
    }

    /// What is left once the subject has met the error and been closed.
    pub(super) fn fail_call(
        &self,
        stretch: Stretch<'_>,
        from: &Left,
        likely: &[&PossibleState],
        injection: Injection,
    ) -> Result<Judged<Option<Left>>> {
        let Some(Met { history, left, reaction }) = self.meet(stretch, stretch.end, from, likely, injection)? else {
            return Ok(Ok(None));
        };
        self.count(|injected| injected.errors += 1);
        let outage = left.outage.as_ref().expect("it has met one");
        if reaction.may_be_misreported(self.examiner.suite) {
            let shown = self.examiner.review(self.script, Some(stretch.run_from(likely[0])?), history)?;
            if let Some(shown) = shown.filter(|shown| shown.mismatch().is_some()) {
                return Ok(Err(recovery::after(self.script, stretch.end, outage, shown, None).into()));
            }
        }
        Ok(Ok(Some(left)))
    }

    /// Audits the subject without closing it. It may refuse to go on after an error, but not answer wrongly.
    pub(super) fn audit_while_open(
        &self,
        stretch: Stretch<'_>,
        (from, likely): (&Left, &[&PossibleState]),
        states: &[PossibleState],
        injection: Injection,
    ) -> Result<Option<Failure>> {
        let audit = Stretch { start: stretch.end + 1, end: self.script.len(), ..stretch };
        let Some(Met { mut history, left, reaction }) = self.meet(stretch, audit.end, from, likely, injection)? else {
            return Ok(None);
        };
        let outage = left.outage.as_ref().expect("it has met one");
        // What a failed op has handed out cannot be told from what it has not.
        if !(outage.is_acknowledged || (reaction == Reaction::Reported && left.opaques.is_empty()))
            || history.len() <= audit.start
        {
            return Ok(None);
        }
        history.forget_before(audit.start);
        for (index, answer) in history.answers.iter().enumerate() {
            if is_error(self.examiner.suite, answer)? {
                history.answers.truncate(index);
                break;
            }
        }
        let open: Vec<PossibleState> = states.iter().map(PossibleState::still_open).collect();
        // A failed op may take an open transaction with it, as reopening does.
        let (reopened, durable) =
            if outage.is_acknowledged { (&[][..], stretch.end) } else { (states, stretch.durable()?[0]) };
        let states = States::split(open.iter().chain(reopened), durable);
        // It may also turn out to have happened only once the files are read again, so that is judged apart.
        let reopen = (audit.start..history.len())
            .find(|&index| self.script.op(index).act == Some(Act::Reopen))
            .unwrap_or(history.len());
        let later = History {
            forgotten: reopen,
            answers: history.answers.split_off(reopen - audit.start),
            ..History::default()
        };
        let is_all_durable = self.examiner.suite.promises.is_durable.is_none();
        for history in [history].into_iter().chain(is_all_durable.then_some(later)) {
            if let Err(failure) = self.in_one_of(audit, &states, Some(outage), history, true)? {
                return Ok(Some(*failure));
            }
        }
        Ok(None)
    }
}
