//! Runs one subject with nothing of the harness's growing beside it, to see what it holds in the end.

use super::{Executor, Who};
use crate::data::{Answer, Datum, History, Place, Result, Script};
use crate::probe::{bytes_in, memory_in_use};
use crate::subject::{Scratch, Session};

struct Holding<'a> {
    executor: &'a Executor<'a>,
    script: &'a Script,
    scratch: &'a Scratch,
    who: Who,
    place: Place,
    /// From before the subject opened.
    memory: Option<u64>,
    history: History,
}

impl Executor<'_> {
    /// A history with no answers and no counts.
    pub fn hold(&self, script: &Script, who: Who) -> Result<History> {
        if self.has_picks(script) {
            self.lead(script, &mut |_| {})?;
        }
        let scratch = &self.scratch();
        let place = Place::Open;
        let history = History::default();
        let mut holding = Holding { executor: self, script, scratch, who, place, memory: memory_in_use(), history };
        self.position.enter(who, place);
        let stop = self.stop_of(|| self.play(who, (script, 0), scratch, &mut holding));
        let mut history = holding.history;
        history.stop = history.stop.or(stop.map(|stop| (holding.place, stop)));
        self.await_threads(who, &mut history);
        scratch.check().map(|()| history)
    }
}

impl<'a> Session<'a> for Holding<'a> {
    fn next(&mut self) -> Option<&'a Datum> {
        super::note_escape(&mut self.history, self.place);
        let index = self.history.len();
        let was_at = self.place;
        self.place = if self.is_done() { Place::Close } else { Place::of(index, self.script.loaded) };
        // A loop that goes on asking shows no progress, and so is a hang.
        if self.place != was_at {
            self.executor.position.enter(self.who, self.place);
        }
        (!self.is_done()).then(|| self.script.op(index))
    }

    fn stop(&mut self) {}

    fn record(&mut self, answer: Answer) {
        drop(answer);
        self.history.forgotten += 1;
        if self.is_done() {
            let gain = |(now, before): (u64, u64)| now.wrapping_sub(before).cast_signed().max(0).cast_unsigned();
            let memory = memory_in_use().zip(self.memory).map(gain);
            self.history.held = [memory, Some(self.scratch.path_if_made().map_or(0, bytes_in))];
        }
    }

    fn excuse(&mut self, _: String) {}

    fn is_done(&self) -> bool {
        self.history.len() == self.script.len() || self.history.stop.is_some()
    }
}
