//! Runs one subject through a part of a case, on a folder that another may have filled.

use super::{Executor, Who};
use crate::data::{Answer, Datum, Done, History, Place, Result, Script, Stop};
use crate::subject::{Scratch, Session, State};
use std::ops::Range;

pub(crate) struct Part<'a> {
    pub who: Who,
    pub scratch: &'a Scratch,
    /// Among all ops. Unless they start with the first, opening counts as the op before them.
    pub ops: Range<usize>,
}

struct Running<'a> {
    executor: &'a Executor<'a>,
    script: &'a Script,
    part: Part<'a>,
    place: Place,
    history: History,
    at_each_place: &'a dyn Fn(Place),
}

impl Executor<'_> {
    /// A history with no counts, in which the ops before the part are forgotten.
    pub fn run_part(&self, script: &Script, part: Part<'_>, at_each_place: &dyn Fn(Place)) -> Result<History> {
        let who = part.who;
        let scratch = part.scratch;
        let first = part.ops.start;
        let history = History { forgotten: first, ..History::default() };
        let mut running = Running { executor: self, script, part, place: Place::Close, history, at_each_place };
        running.move_to(first.checked_sub(1).map_or(Place::Open, |before| Place::of(before, script.loaded)));
        let stop = self.stop_of(|| self.play(who, (script, first), scratch, &mut running));
        let mut history = running.history;
        history.stop = history.stop.take().or(stop.map(|stop| (running.place, stop)));
        self.await_threads(who, &mut history);
        scratch.check().map(|()| history)
    }

    /// The whole of a script, on a fresh folder.
    pub fn run_alone(&self, script: &Script, who: Who) -> Result<History> {
        self.run_part(script, Part { who, scratch: &self.scratch(), ops: 0..script.len() }, &|_| {})
    }
}

impl Running<'_> {
    /// A loop that goes on asking at the end shows no progress, and so is a hang.
    fn move_to(&mut self, place: Place) {
        if std::mem::replace(&mut self.place, place) != place {
            self.executor.position.enter(self.part.who, place);
            (self.at_each_place)(place);
        }
    }
}

impl<'a> Session<'a> for Running<'a> {
    fn next(&mut self) -> Option<&'a Datum> {
        super::note_escape(&mut self.history, self.place);
        // A fault that does not end the part is one that the subject lives through.
        while !self.is_done() && self.script.op(self.history.len()).fault().is_some() {
            self.history.answers.push(Answer::new(Done));
        }
        let index = (!self.is_done()).then(|| self.history.len());
        self.part.scratch.opaques.op.set(self.history.len());
        self.move_to(index.map_or(Place::Close, |index| Place::of(index, self.script.loaded)));
        index.map(|index| self.script.op(index))
    }

    fn stop(&mut self) {
        self.executor.note_mishaps(&mut self.history, self.place);
    }

    fn record(&mut self, answer: Answer) {
        self.history.answers.push(answer);
    }

    fn inspect(&mut self, state: State<'_>) {
        if self.part.ops.start > 0 && self.history.stop.is_none() {
            let broken = self.executor.suite.invariants.iter().find_map(|invariant| invariant.broken(state));
            self.history.stop = broken.map(|broken| (self.place, Stop::Invariant(broken)));
        }
    }

    fn excuse(&mut self, _: String) {}

    fn is_done(&self) -> bool {
        self.history.len() >= self.part.ops.end || self.history.stop.is_some()
    }
}
