//! Runs the leader and the candidate through one script.

use super::executor::note_escape;
use super::leader::Leader;
use super::memory::AnswerRoom;
use super::session::Recorder;
use super::threads::Threads;
use super::{Executor, Plan, Position, Process, Who, confine, folder};
use crate::data::{Histories, History, Place, Result, Script, Stop};
use crate::probe::Blind;
use crate::subject::{Parts, Reference, Scratch, Session, Subject, catch, fragile, thread_panics};
use std::any::Any;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;

impl<'a> Executor<'a> {
    pub fn new(suite: &'a Parts, position: Position, scratch_root: &Path, process: Process) -> Self {
        if process == Process::Own {
            thread_panics::claim();
        }
        let room = AnswerRoom::new(suite.defaults.memory_cap);
        let threads = Threads::new(process);
        Executor { suite, position, process, scratch_root: scratch_root.into(), room, threads, held_back: Cell::new(0) }
    }

    pub fn scratch(&self) -> Scratch {
        Scratch::new(self.scratch_root.clone())
    }

    /// Installs the probes, the first time that it is called.
    pub fn start_probes(&self) -> std::result::Result<(), Blind> {
        self.suite.meter.borrow_mut().start()
    }

    /// Whether the reference has to run, even where only cost is of interest.
    pub fn has_picks(&self, script: &Script) -> bool {
        self.suite.resolve.is_some() && script.ops().any(|op| op.tree().any(&|value| value.is_pick()))
    }

    /// Who is to lead where answers are compared.
    pub fn reference(&self) -> Option<Who> {
        self.suite.has_reference().then_some(Who::Reference)
    }

    /// Runs the reference alone, which resolves the picks of `script`, and shows `read` each stretch.
    pub fn lead(&self, script: &Script, read: &mut dyn FnMut(&History)) -> Result<()> {
        let mut leader = Leader::start(self, script, Who::Reference, None)?;
        read(&leader.history);
        while !leader.is_finished() {
            leader.go_on_from(leader.history.len())?;
            read(&leader.history);
        }
        match leader.finish().stop {
            Some((place, _)) => crate::data::bail!("the reference cannot run these ops: it failed at {place:?}"),
            None => Ok(()),
        }
    }

    /// The histories of the leader and of the candidate. If answers have to be forgotten on the way,
    /// `before_forgetting` sees them first, and may end the run.
    pub fn run(
        &self,
        script: &Script,
        plan: Plan<'_>,
        before_forgetting: &mut dyn FnMut(Histories<'_>) -> ControlFlow<()>,
    ) -> Result<(Option<History>, History)> {
        // A panic that came too late for the last case is more likely the candidate's than the leader's.
        let late = thread_panics::take().filter(|_| self.process == Process::Own);
        let mut leader = plan.leader.map(|who| Leader::start(self, script, who, plan.from)).transpose()?;
        late.into_iter().for_each(thread_panics::note);

        let reach = |leader: &Option<Leader<'_>>| leader.as_ref().map_or(script.len(), |leader| leader.history.len());
        let end = reach(&leader);
        let mut trouble = Ok(());
        let mut hand_over = |history: &mut History| {
            let expected = leader.as_ref().map(|leader| &leader.history);
            let done = history.len();
            if before_forgetting(Histories { expected, candidate: history }).is_break() {
                return done;
            }
            if leader.as_ref().is_some_and(|leader| leader.is_finished() && leader.history.len() == done) {
                return done;
            }
            history.forget_before(done);
            trouble = leader.as_mut().map_or(Ok(()), |leader| leader.go_on_from(done));
            if trouble.is_ok() { reach(&leader) } else { done }
        };
        let who = Who::Candidate(plan.candidate);
        let mut recorder = Recorder::new(self, script, who, History::default(), end, &mut hand_over);
        recorder.watch(plan);
        // A panic on cue would spoil a measurement.
        fragile::watching(plan.checks_invariants, || self.open_and_run(who, plan.from, &mut recorder))?;
        let mut history = recorder.finish();
        trouble?;
        let expected = leader.map(Leader::finish);
        self.await_threads(who, &mut history);
        Ok((expected, history))
    }

    /// The loop of an implementation, unless it is a reference that goes step by step.
    pub(super) fn looped(&self, who: Who) -> Option<&'a Subject> {
        match (who, &self.suite.reference) {
            (Who::Candidate(index), _) if index < self.suite.candidates.len() => {
                Some(&self.suite.candidates[index].subject)
            }
            (_, Reference::Looped(subject)) => Some(subject),
            _ => None,
        }
    }

    /// Opens a subject, and has it answer what `session` hands out, which starts at op `first`. It gives what its loop
    /// returned, if that was early or an error.
    pub(super) fn play<'s>(
        &self,
        who: Who,
        (script, first): (&'s Script, usize),
        scratch: &Scratch,
        session: &mut dyn Session<'s>,
    ) -> Option<String> {
        if let Some(subject) = self.looped(who) {
            return subject(&script.setup, scratch, session);
        }
        let Reference::Stepped(stepped) = &self.suite.reference else { unreachable!("all others are loops") };
        let _opaques = scratch.opaques.enter();
        self.step(&mut *(stepped.open)(&script.setup, scratch), (script, first), session);
        None
    }

    /// Takes a reference that goes step by step through what `session` hands out, and resolves the picks on the way.
    pub(super) fn step<'s>(
        &self,
        state: &mut dyn Any,
        (script, first): (&'s Script, usize),
        session: &mut dyn Session<'s>,
    ) {
        let Reference::Stepped(stepped) = &self.suite.reference else { unreachable!("all others are loops") };
        for index in first.. {
            let Some(mut op) = session.next() else { break };
            if let Some(resolve) = self.suite.resolve.as_ref().filter(|_| op.act.is_none()) {
                op = script.resolve(index, |op| resolve(&*state, op));
            }
            let answer = stepped.step(state, op);
            session.stop();
            session.record(answer);
        }
    }

    pub(super) fn open_and_run(&self, who: Who, from: Option<&Path>, recorder: &mut Recorder<'_, '_>) -> Result<()> {
        let scratch = self.scratch();
        let script = recorder.script;
        from.map(|from| folder::copy(from, &scratch)).transpose()?;
        self.guard(recorder, |recorder| self.play(who, (script, 0), &scratch, recorder));
        scratch.check()
    }

    /// Runs a subject's code, and notes in its history why that stopped short, if it did.
    pub(super) fn guard<'s, 'p>(
        &self,
        recorder: &mut Recorder<'s, 'p>,
        code: impl FnOnce(&mut Recorder<'s, 'p>) -> Option<String>,
    ) {
        recorder.move_to(Place::Open);
        let stop = self.stop_of(|| code(recorder));
        recorder.history.stop = recorder.history.stop.take().or(stop.map(|stop| (recorder.place, stop)));
    }

    /// Runs a subject's code. A call that was refused is why it then panics or returns.
    pub(super) fn stop_of(&self, code: impl FnOnce() -> Option<String>) -> Option<Stop> {
        // That was another subject, such as the base's.
        confine::take_escape();
        let stop = catch(code).map_or_else(|panic| Some(Stop::Panic(panic)), |exit| exit.map(Stop::Returned));
        self.position.leave();
        confine::take_escape().map(Stop::Escape).or(stop)
    }

    /// What the threads that a subject has left do is still that subject's doing.
    pub(super) fn await_threads(&self, who: Who, history: &mut History) {
        self.position.enter(who, Place::Close);
        self.position.set_threads_left(!self.threads.await_end());
        self.position.leave();
        self.note_mishaps(history, Place::Close);
    }

    /// Notes what has gone wrong without stopping the subject.
    #[inline]
    pub(super) fn note_mishaps(&self, history: &mut History, place: Place) {
        note_escape(history, place);
        if let Some(misuse) = fragile::take_misuse() {
            history.stop.get_or_insert((place, Stop::Returned(misuse.to_owned())));
        }
        if let Some(panic) = thread_panics::take().filter(|_| !self.suite.allows_thread_panics) {
            history.stop.get_or_insert((place, Stop::ThreadPanic(panic)));
        }
    }
}
