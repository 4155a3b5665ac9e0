//! Hands one subject the ops of a case, and writes down its history.

use super::clock::Clock;
use super::memory::Holder;
use super::{Executor, Plan, Watch, Who};
use crate::data::{Answer, Datum, History, Place, Script, Stop};
use crate::probe::{Meter, blame, unsettled};
use crate::subject::{self, OwnCounter, Session};
use std::cell::RefMut;

#[derive(PartialEq)]
enum State {
    Between,
    Applying,
    Closing,
}

/// Called when a history has reached its end for now, or holds all the answers that there is room
/// for. It gives the new end.
type AtPause<'p> = &'p mut dyn FnMut(&mut History) -> usize;

pub(super) struct Recorder<'a, 'p> {
    executor: &'a Executor<'a>,
    pub script: &'a Script,
    who: Who,
    pub history: History,
    pub place: Place,
    state: State,
    /// The first op that is not to be handed out.
    end: usize,
    at_pause: AtPause<'p>,
    /// `None` if all answers are kept.
    holder: Option<Holder>,
    /// With the totals from before the subject opened.
    meter: Option<(RefMut<'a, Meter>, Vec<u64>)>,
    /// Whether the dear counters are read too.
    measures: bool,
    checks_invariants: bool,
    /// The index of the op that is watched for the lines behind a counter.
    profiled: Option<(usize, &'p str)>,
    /// If there is one, answers are not kept.
    clock: Option<Clock>,
}

impl<'a, 'p> Recorder<'a, 'p> {
    pub fn new(
        executor: &'a Executor<'a>,
        script: &'a Script,
        who: Who,
        mut history: History,
        end: usize,
        at_pause: AtPause<'p>,
    ) -> Self {
        history.answers.reserve(end.saturating_sub(history.len()));
        // A candidate leads only in a comparison, where starting it again would be too dear.
        let holder = (who == Who::Reference).then_some(Holder::Pair);
        let place = Place::Open;
        let state = State::Between;
        Recorder {
            executor,
            script,
            who,
            history,
            place,
            state,
            end,
            at_pause,
            holder,
            meter: None,
            measures: false,
            checks_invariants: false,
            profiled: None,
            clock: None,
        }
    }

    /// Makes this the run of the candidate under test.
    pub fn watch(&mut self, Plan { watch, leader, checks_invariants, .. }: Plan<'p>) {
        let suite = self.executor.suite;
        self.checks_invariants = checks_invariants && !suite.invariants.is_empty();
        self.measures = watch != Watch::Counted || suite.needs_dear_counters.get();
        self.holder = Some(if leader.is_some() { Holder::Pair } else { Holder::Lone });
        if watch == Watch::Timed {
            self.clock = Some(Clock::default());
            self.holder = None;
        } else if suite.cheap_counters > 0 || (self.measures && !suite.counters.is_empty()) {
            let mut meter = suite.meter.borrow_mut();
            let at_start = meter.totals(self.measures);
            self.history.counts.reserve(self.end * at_start.len());
            self.meter = Some((meter, at_start));
            // That was another subject's.
            unsettled::take();
        }
        if let Watch::Profiled(step, counter) = watch {
            self.profiled = Some((self.script.loaded + step, counter));
        }
    }

    pub fn move_to(&mut self, place: Place) {
        self.place = place;
        self.executor.position.enter(self.who, place);
    }

    pub fn finish(mut self) -> History {
        if let Some((meter, at_start)) = &mut self.meter {
            self.history.moved =
                meter.totals(self.measures).iter().zip(at_start).map(|(end, start)| end != start).collect();
        }
        self.history.times = self.clock.map(|clock| clock.times).unwrap_or_default();
        self.history
    }

    /// Of the bystanders only the total is needed, so the dear counters are read at one `end` of them.
    fn reads_dear_counters(&self, index: usize, end: usize) -> bool {
        self.measures && (index >= self.script.loaded || index == end || self.executor.suite.needs_dear_counters.get())
    }

    /// None unless the subject is counted.
    fn own_counters(&self) -> &'a [OwnCounter] {
        if self.meter.is_some() { &self.executor.suite.own_counters } else { &[] }
    }

    /// It comes after the op has ended, so that no probe counts the reading.
    fn read_own_counters(&mut self, state: subject::State<'_>) {
        let suite = self.executor.suite;
        let index = self.history.len() - 1;
        for own in self.own_counters() {
            let counter = suite.counter_index(&own.name).expect("it has a probe");
            match own.cost(self.script.op(index), state) {
                Some(cost) => self.history.counts[index * suite.counters.len() + counter] = cost,
                None => self.history.fell.push((index, counter)),
            }
        }
    }

    fn is_full(&self) -> bool {
        self.holder.is_some_and(|holder| self.executor.room.is_full(holder, &self.history))
            && !self.executor.suite.looks_back.get()
    }
}

impl<'a> Session<'a> for Recorder<'a, '_> {
    fn next(&mut self) -> Option<&'a Datum> {
        assert!(self.state != State::Applying, "call `stream.answer(…)` for each op before taking the next");
        // No progress is shown from here on, so a loop that goes on asking is a hang.
        if self.state == State::Closing {
            return None;
        }
        super::note_escape(&mut self.history, self.place);
        let index = self.history.len();
        if self.history.stop.is_some() {
            self.end = index;
        } else if index < self.script.len() && (index == self.end || self.is_full()) {
            self.executor.position.leave();
            self.end = (self.at_pause)(&mut self.history);
        }
        if index >= self.end {
            self.state = State::Closing;
            self.move_to(Place::Close);
            return None;
        }
        self.state = State::Applying;
        self.move_to(Place::of(index, self.script.loaded));
        let dear_too = self.reads_dear_counters(index, 0);
        if let Some((meter, _)) = &mut self.meter {
            meter.before_op(dear_too);
        }
        if let Some((_, counter)) = self.profiled.filter(|(profiled, _)| *profiled == index) {
            blame::set_watching(counter, true);
        }
        if let Some(clock) = self.clock.as_mut().filter(|_| index >= self.script.loaded) {
            clock.start_op();
        }
        Some(self.script.op(index))
    }

    fn stop(&mut self) {
        assert!(self.state == State::Applying, "`stream.answer(…)` was called with no op waiting for an answer");
        self.state = State::Between;
        let index = self.history.len();
        if let Some(clock) = &mut self.clock {
            clock.stop_op(index + 1 == self.script.len());
        }
        if let Some((_, counter)) = self.profiled {
            blame::set_watching(counter, false);
        }
        let dear_too = self.reads_dear_counters(index, self.script.loaded.saturating_sub(1));
        if let Some((meter, _)) = &mut self.meter {
            meter.after_op(&mut self.history.counts, dear_too, |counter| self.history.fell.push((index, counter)));
            if unsettled::take() {
                self.history.unsettled.get_or_insert(index);
            }
            if index >= self.script.loaded {
                self.history.notes.extend(meter.notes().map(|note| (index, note)));
            }
        }
        self.executor.note_mishaps(&mut self.history, self.place);
    }

    fn record(&mut self, answer: Answer) {
        if self.clock.is_some() {
            self.history.forgotten += 1;
        } else {
            self.history.answers.push(answer);
        }
    }

    fn opened(&mut self, state: subject::State<'_>) {
        self.own_counters().iter().for_each(|counter| counter.open(state));
    }

    fn inspect(&mut self, state: subject::State<'_>) {
        self.read_own_counters(state);
        // A check may read all of the state, so of the bystanders only the last has one.
        if self.checks_invariants && self.history.stop.is_none() && self.history.len() >= self.script.loaded {
            let broken = self.executor.suite.invariants.iter().find_map(|invariant| invariant.broken(state));
            self.history.stop = broken.map(|broken| (self.place, Stop::Invariant(broken)));
            self.own_counters().iter().for_each(|counter| counter.pass_over(state));
        }
    }

    fn excuse(&mut self, error: String) {
        self.history.excused = Some(error);
    }

    fn is_done(&self) -> bool {
        self.state == State::Closing || self.history.len() == self.script.len()
    }
}
