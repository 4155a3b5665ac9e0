//! Runs the subjects through a case.
//!
//! The reference runs the whole stream first, then the candidate, whose answers are compared as
//! they come. So either can own its loop without threads, and process-wide counters see only the
//! candidate.

mod clock;
mod meter;
#[cfg(feature = "cli")]
mod pair;
mod panic;
mod position;
mod scratch;
mod session;
mod view;

use clock::Clock;
pub(crate) use meter::Meter;
#[cfg(feature = "cli")]
pub(crate) use pair::Watch;
pub(crate) use panic::{Panic, catch};
pub(crate) use position::{Position, Whereabouts};
pub(crate) use scratch::{Scratch, scratch_root};
pub(crate) use session::{Log, Session};
pub(crate) use view::{Trailing, View};

use crate::datum::Datum;
use crate::failure::{Cause, Place, Side};
use crate::suite::{Parts, Reference};
use smallbox::{SmallBox, smallbox, space::S4};
use std::any::Any;
use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

/// What an op returned, with its type erased. Most are small enough to need no allocation.
pub(crate) struct Answer(SmallBox<dyn Any, S4>);

impl Answer {
    pub fn new<A: 'static>(answer: A) -> Answer {
        Answer(smallbox!(answer))
    }

    pub fn get<A: 'static>(&self) -> &A {
        self.0.downcast_ref().expect("the builder gives each suite one answer type")
    }
}

/// What happened in one run of a case.
pub(crate) struct Trace {
    pub setup: Datum,
    /// Bystanders, then the stream, with picks resolved.
    pub ops: Vec<Datum>,
    /// How many of `ops` are bystanders.
    pub loaded: usize,
    /// The candidate's.
    pub log: Log,
    /// Which counters moved at all, opening and loading included.
    pub moved: Vec<bool>,
    /// A mismatch or a panic that ended the run.
    pub fault: Option<(Place, Cause)>,
}

impl Trace {
    /// How many ops the candidate answered, and rightly.
    pub fn agreed(&self) -> usize {
        self.log.answers.len() - usize::from(self.log.mismatch.is_some())
    }
}

pub(crate) struct Executor<'a> {
    pub suite: &'a Parts,
    pub position: Position,
    scratch_root: Rc<Path>,
    /// The op of the stream whose blocks are to be counted one by one.
    pub watched_step: Cell<Option<usize>>,
}

impl<'a> Executor<'a> {
    pub fn new(suite: &'a Parts, position: Position, scratch_root: &Path) -> Self {
        Executor { suite, position, scratch_root: scratch_root.into(), watched_step: Cell::new(None) }
    }

    fn scratch(&self) -> Scratch {
        Scratch::new(self.scratch_root.clone())
    }

    /// Runs `ops`, of which the first `loaded` are bystanders. Without `compare` only cost is of
    /// interest, and the reference runs only if picks need it.
    pub fn run(&self, candidate: usize, setup: &Datum, mut ops: Vec<Datum>, loaded: usize, compare: bool) -> Trace {
        let compare = compare || self.has_picks(&ops);
        let (expected, reference_fault) =
            if compare { self.run_reference(setup, &mut ops, loaded) } else { (Vec::new(), None) };

        let mut meter = self.suite.meter.borrow_mut();
        let at_start = meter.totals();
        let reached = if compare { expected.len() } else { ops.len() };
        let mut session = Session::new(self.suite, &self.position, &ops[..reached], loaded);
        session.watched = self.watched_step.get().map(|step| loaded + step);
        session.expected = compare.then_some(&expected);
        session.meter = (!at_start.is_empty()).then_some(&mut meter);
        let subject = &self.suite.candidates[candidate].subject;
        let scratch = self.scratch();
        let stopped = self.guard(Side::Candidate, &mut session, |session| subject(setup, &scratch, session));
        let log = session.log;
        let moved = meter.totals().iter().zip(at_start).map(|(end, start)| *end != start).collect();

        let fault = self.mismatch(&log, &expected, loaded).or(stopped).or(reference_fault);
        Trace { setup: setup.clone(), ops, loaded, log, moved, fault }
    }

    fn has_picks(&self, ops: &[Datum]) -> bool {
        self.suite.resolve.is_some() && ops.iter().any(|op| op.tree().any(&|value| value.is_pick()))
    }

    fn mismatch(&self, log: &Log, expected: &[Answer], loaded: usize) -> Option<(Place, Cause)> {
        let (why, index, describe) = (log.mismatch.as_ref()?, log.answers.len() - 1, self.suite.describe);
        Some((
            Place::of(index, loaded),
            Cause::mismatch(&describe(&expected[index]), &describe(&log.answers[index]), why),
        ))
    }

    /// Gives the reference's answers as far as it got, and resolves the picks in `ops`.
    fn run_reference(&self, setup: &Datum, ops: &mut [Datum], loaded: usize) -> (Vec<Answer>, Option<(Place, Cause)>) {
        let mut resolved = Vec::new();
        let mut session = Session::new(self.suite, &self.position, ops, loaded);
        let scratch = &self.scratch();
        let fault = self.guard(Side::Reference, &mut session, |session| match &self.suite.reference {
            Reference::Looped(subject) => subject(setup, scratch, session),
            Reference::Stepped(open, apply) => {
                let mut state = open(setup, scratch);
                while let Some(op) = session.next() {
                    resolved.extend(self.suite.resolve.as_ref().map(|resolve| resolve(&*state, op)));
                    let answer = apply(&mut *state, resolved.last().unwrap_or(op));
                    session.stop();
                    session.record(answer);
                }
            }
        });
        let answers = session.log.answers;
        ops.iter_mut().zip(resolved).for_each(|(op, resolved)| *op = resolved);
        (answers, fault)
    }

    /// Runs one subject, and says why it stopped short, if it did.
    fn guard<'s>(
        &self,
        side: Side,
        session: &mut Session<'s>,
        subject: impl FnOnce(&mut Session<'s>),
    ) -> Option<(Place, Cause)> {
        self.position.set_side(Some(side));
        let panic = catch(|| subject(session)).err();
        let place = self.position.read().place;
        self.position.set_side(None);
        let early_exit = || session.log.early_exit.take().map(|message| Panic { message, location: None });
        panic.or_else(early_exit).map(|Panic { message, location }| (place, Cause::Panic { side, message, location }))
    }
}
