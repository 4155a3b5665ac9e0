//! Carries out the harness's own ops round a subject's loop, which never sees them.

use super::{Scratch, Session, State};
use crate::data::{Act, Answer, Datum, Done, Side};

/// The ops up to the next `Reopen`.
struct UntilReopen<'s, 'a> {
    session: &'s mut dyn Session<'a>,
    side: Side,
    /// The `Reopen` that began it is answered once the subject asks for an op, and so is open.
    is_opening: bool,
    is_closing: bool,
}

/// Runs `open_and_run` again after each `Reopen`. The reference is right by definition, and stays open.
pub(crate) fn reopening<'a>(
    side: Side,
    scratch: &Scratch,
    session: &mut dyn Session<'a>,
    open_and_run: impl Fn(&mut dyn Session<'a>) -> Option<String>,
) -> Option<String> {
    let _opaques = scratch.opaques.enter();
    let mut is_opening = false;
    loop {
        let mut stretch = UntilReopen { session, side, is_opening, is_closing: false };
        let exit = open_and_run(&mut stretch);
        if exit.is_some() || !stretch.is_closing {
            return exit;
        }
        if scratch.path_if_made().is_none() {
            scratch.refuse(
                "`Reopen` needs a candidate that keeps its data in `env.dir()`, and this one has not asked for that",
            );
            return None;
        }
        is_opening = true;
    }
}

impl<'a> Session<'a> for UntilReopen<'_, 'a> {
    fn next(&mut self) -> Option<&'a Datum> {
        while !self.is_closing {
            if std::mem::take(&mut self.is_opening) {
                self.session.stop();
                self.session.record(Answer::new(Done));
            }
            match (self.session.next()?, self.side) {
                (op, _) if op.act.is_none() => return Some(op),
                (op, _) if op.act == Some(Act::PassOver) => self.is_opening = true,
                (_, Side::Reference) => self.is_opening = true,
                (_, Side::Candidate) => self.is_closing = true,
            }
        }
        None
    }

    fn stop(&mut self) {
        assert!(!self.is_closing, "`stream.answer(…)` was called with no op waiting for an answer");
        self.session.stop();
    }

    fn record(&mut self, answer: Answer) {
        self.session.record(answer);
    }

    fn opened(&mut self, state: State<'_>) {
        self.session.opened(state);
    }

    fn inspect(&mut self, state: State<'_>) {
        self.session.inspect(state);
    }

    fn excuse(&mut self, error: String) {
        self.session.excuse(error);
    }

    fn is_done(&self) -> bool {
        self.is_closing || self.session.is_done()
    }
}
