//! The subject that runs ahead of the candidate, by the whole case or by a stretch of it.

use super::{Executor, Recorder, Who};
use crate::data::{History, Place, Result, Script};
use crate::subject::{Reference, Scratch};
use std::any::Any;
use std::path::Path;

pub(super) struct Leader<'a> {
    executor: &'a Executor<'a>,
    script: &'a Script,
    who: Who,
    from: Option<&'a Path>,
    pub history: History,
    /// A reference that goes step by step, between two stretches.
    paused: Option<(Box<dyn Any>, Scratch)>,
}

impl<'a> Leader<'a> {
    /// Runs the first stretch.
    pub fn start(executor: &'a Executor<'a>, script: &'a Script, who: Who, from: Option<&'a Path>) -> Result<Self> {
        let mut leader = Leader { executor, script, who, from, history: History::default(), paused: None };
        leader.run_stretch()?;
        if leader.paused.is_none() {
            executor.await_threads(who, &mut leader.history);
        }
        Ok(leader)
    }

    pub fn is_finished(&self) -> bool {
        self.history.stop.is_some() || self.history.len() == self.script.len()
    }

    /// Forgets the answers before op `index`, and runs the next stretch if that leaves none.
    pub fn go_on_from(&mut self, index: usize) -> Result<()> {
        self.history.forget_before(index);
        if self.history.len() == index && !self.is_finished() { self.run_stretch() } else { Ok(()) }
    }

    pub fn finish(mut self) -> History {
        let Some((state, _scratch)) = self.paused.take() else { return self.history };
        let mut no_more = |history: &mut History| history.len();
        let mut recorder = Recorder::new(self.executor, self.script, self.who, self.history, 0, &mut no_more);
        self.executor.guard(&mut recorder, |recorder| {
            recorder.move_to(Place::Close);
            drop(state);
            None
        });
        recorder.finish()
    }

    fn run_stretch(&mut self) -> Result<()> {
        let executor = self.executor;
        let script = self.script;
        let start = self.history.len();
        if executor.looped(self.who).is_none() {
            return self.step_on();
        }
        // A loop cannot be paused, so it starts again, and what it answers before `start` is dropped.
        let mut skip_or_end = |history: &mut History| {
            let done = history.len();
            history.forget_before(start);
            if done < start {
                start
            } else if done == start {
                script.len()
            } else {
                done
            }
        };
        let end = if start == 0 { script.len() } else { start };
        let mut recorder = Recorder::new(executor, script, self.who, History::default(), end, &mut skip_or_end);
        executor.open_and_run(self.who, self.from, &mut recorder)?;
        self.history = recorder.finish();
        Ok(())
    }

    fn step_on(&mut self) -> Result<()> {
        let executor = self.executor;
        let script = self.script;
        let Reference::Stepped(stepped) = &executor.suite.reference else { unreachable!("all others are loops") };
        let (state, scratch) =
            self.paused.take().map_or_else(|| (None, executor.scratch()), |(state, scratch)| (Some(state), scratch));
        let mut pause = |history: &mut History| history.len();
        let mut kept = None;
        let history = std::mem::take(&mut self.history);
        let mut recorder = Recorder::new(executor, script, self.who, history, script.len(), &mut pause);
        executor.guard(&mut recorder, |recorder| {
            let _opaques = scratch.opaques.enter();
            let mut state = state.unwrap_or_else(|| (stepped.open)(&script.setup, &scratch));
            executor.step(&mut *state, (script, recorder.history.len()), recorder);
            kept = (recorder.history.len() < script.len() && recorder.history.stop.is_none()).then_some(state);
            None
        });
        self.history = recorder.finish();
        scratch.check()?;
        self.paused = kept.map(|state| (state, scratch));
        Ok(())
    }
}
