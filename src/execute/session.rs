//! One subject's way through the ops of a case: take the next op, give its answer.

use super::{Answer, Clock, Meter, Position};
use crate::datum::Datum;
use crate::failure::Place;
use crate::probe::watch;
use crate::suite::Parts;
use std::fmt::Debug;

/// What a subject did, op by op, bystanders first.
#[derive(Default)]
pub(crate) struct Log {
    pub answers: Vec<Answer>,
    /// A row of all counters for each op.
    pub counts: Vec<u64>,
    /// For the stream's ops only.
    pub notes: Vec<Vec<String>>,
    /// How the last answer differs from the reference's, if it does.
    pub mismatch: Option<String>,
    /// What a loop returned while ops were left.
    pub early_exit: Option<String>,
    /// If there is one, it times the stream, and answers are not kept.
    pub clock: Option<Clock>,
}

#[derive(PartialEq)]
enum State {
    Opening,
    Applying,
    Answered,
    Closing,
}

pub(crate) struct Session<'a> {
    suite: &'a Parts,
    position: &'a Position,
    ops: &'a [Datum],
    /// How many of `ops` are bystanders.
    loaded: usize,
    pub expected: Option<&'a [Answer]>,
    pub meter: Option<&'a mut Meter>,
    /// The index of the op whose blocks are counted one by one.
    pub watched: Option<usize>,
    state: State,
    pub log: Log,
}

impl<'a> Session<'a> {
    pub fn new(suite: &'a Parts, position: &'a Position, ops: &'a [Datum], loaded: usize) -> Self {
        let log = Log { answers: Vec::with_capacity(ops.len()), ..Log::default() };
        Session { suite, position, ops, loaded, expected: None, meter: None, watched: None, state: State::Opening, log }
    }

    #[track_caller]
    pub fn next(&mut self) -> Option<&'a Datum> {
        assert!(self.state != State::Applying, "call `stream.answer(…)` for each op before taking the next");
        let index = self.log.answers.len();
        let Some(op) = self.ops.get(index).filter(|_| self.log.mismatch.is_none()) else {
            self.state = State::Closing;
            self.position.set_place(Place::Close);
            return None;
        };
        self.state = State::Applying;
        self.position.set_place(Place::of(index, self.loaded));
        if let Some(meter) = &mut self.meter {
            meter.before_op();
        }
        if self.watched == Some(index) {
            watch::set(true);
        }
        if let Some(clock) = self.log.clock.as_mut().filter(|_| index >= self.loaded) {
            clock.start_op();
        }
        Some(op)
    }

    /// Ends the measurement of the op last taken.
    #[track_caller]
    pub fn stop(&mut self) {
        assert!(self.state == State::Applying, "`stream.answer(…)` was called with no op waiting for an answer");
        self.state = State::Answered;
        if let Some(clock) = &mut self.log.clock {
            clock.stop_op(self.log.answers.len() + 1 == self.ops.len());
        }
        if self.watched.is_some() {
            watch::set(false);
        }
        if let Some(meter) = &mut self.meter {
            meter.after_op(&mut self.log.counts);
            if self.log.answers.len() >= self.loaded {
                self.log.notes.push(meter.notes());
            }
        }
    }

    pub fn record(&mut self, answer: Answer) {
        let index = self.log.answers.len();
        if let Some(expected) = self.expected {
            self.log.mismatch = (self.suite.agree)(&self.ops[index], &expected[index], &answer).err();
        }
        self.log.answers.push(if self.log.clock.is_some() { Answer::new(()) } else { answer });
    }

    pub fn returned(&mut self, exit: &dyn Debug) {
        if self.log.answers.len() < self.ops.len() && self.log.mismatch.is_none() {
            self.log.early_exit = Some(format!("its loop returned {exit:?} before the stream ended"));
        }
    }
}
