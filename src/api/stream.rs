//! What a running subject is given: its surroundings, and its ops one at a time.

use crate::data::{Data, Side};
use crate::subject::{Scratch, Session};
use crate::subject::{Subject, reopening};

use std::fmt::Debug;
use std::marker::PhantomData;
use std::panic::Location;
use std::path::Path;

/// What a subject's loop returns. Not nameable outside the crate.
#[diagnostic::on_unimplemented(message = "a subject's loop returns `()`, an `Option` or a `Result`, and not `{Self}`")]
pub trait LoopExit: Debug {
    /// Whether it says that the subject has failed.
    fn is_error(&self) -> bool {
        false
    }
}

impl LoopExit for () {}

/// The only way to name `!`, which a loop that ends in `todo!()` returns.
pub trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

impl LoopExit for <fn() -> ! as Returns>::Output {}

impl<T: Debug> LoopExit for Option<T> {}

impl<T: Debug, E: Debug> LoopExit for Result<T, E> {
    fn is_error(&self) -> bool {
        self.is_err()
    }
}

/// The surroundings of one subject in one case.
pub struct Env<'a, Setup = ()> {
    pub(crate) setup: &'a Setup,
    pub(crate) scratch: &'a Scratch,
}

impl<'a, Setup> Env<'a, Setup> {
    /// The setup of the case.
    pub fn setup(&self) -> &'a Setup {
        self.setup
    }

    /// An empty folder of this subject's own, made on first use and removed after the case.
    pub fn dir(&self) -> &'a Path {
        self.scratch.path()
    }

    /// Whether the case has [faults](crate::Builder::faults). A subject that skips its syncs to be quick must then make them.
    pub fn has_faults(&self) -> bool {
        self.scratch.has_faults
    }
}

/// The ops of a case, for a subject that owns its loop.
///
/// Take an op, give its answer, and return when there are no more. Work done between the two calls
/// is that op's cost. See [`Builder::candidate_loop`](crate::Builder::candidate_loop).
pub struct Stream<'s, 'a, Op, Answer> {
    pub(super) session: &'s mut dyn Session<'a>,
    /// The call of `next_op` that came first, and the first that found the stream at its end.
    first_call: Option<&'static Location<'static>>,
    last_call: Option<&'static Location<'static>>,
    /// Waits for the work that the subject has left to other threads.
    pub(super) settle: Option<Box<dyn Fn()>>,
    types: PhantomData<fn(Answer) -> &'a Op>,
}

impl<'s, 'a, Op, Answer> Stream<'s, 'a, Op, Answer> {
    /// Runs a loop, and says what is wrong with how it returned, if anything is.
    pub(super) fn run<Exit: LoopExit>(
        session: &'s mut dyn Session<'a>,
        run: impl FnOnce(&mut Self) -> Exit,
    ) -> Option<String> {
        let mut stream = Stream { session, first_call: None, last_call: None, settle: None, types: PhantomData };
        let exit = run(&mut stream);
        if !stream.session.is_done() {
            return Some(format!("its loop returned {exit:?} before the stream ended"));
        }
        let error = exit.is_error().then(|| format!("{exit:?}"))?;
        // An inner loop's `next_op().ok_or(…)?` is a way out, and cannot be told from a real error there.
        if stream.last_call.is_some() && stream.last_call != stream.first_call {
            stream.session.excuse(error);
            return None;
        }
        Some(format!("its loop returned {error} after the last op"))
    }
}

impl<'a, Op: 'static, Answer: 'static> Stream<'_, 'a, Op, Answer> {
    /// The next op; `None` from the end of the case on.
    ///
    /// # Panics
    /// If the previous op has no answer yet.
    #[track_caller]
    pub fn next_op(&mut self) -> Option<&'a Op> {
        self.settle.iter().filter(|_| self.first_call.is_none()).for_each(|settle| settle());
        let op = self.session.next();
        let here = Location::caller();
        self.first_call.get_or_insert(here);
        self.last_call = self.last_call.or(op.is_none().then_some(here));
        op.map(|op| op.get())
    }

    /// Leaves the op last taken with an answer that agrees with any.
    pub(super) fn pass(&mut self) {
        self.session.stop();
        self.session.record(crate::data::Answer::new(crate::data::Done));
    }

    /// Answers the op last taken.
    ///
    /// # Panics
    /// If no op is waiting for an answer.
    #[track_caller]
    pub fn answer(&mut self, answer: Answer) {
        self.settle.iter().for_each(|settle| settle());
        // Before the answer is boxed, or an allocation probe would count the box.
        self.session.stop();
        self.session.record(crate::data::Answer::new(answer));
    }
}

pub(super) fn erase_loop<Op: Data, Setup: Data, A: 'static, Exit: LoopExit>(
    side: Side,
    run: impl Fn(&Env<Setup>, &mut Stream<Op, A>) -> Exit + 'static,
) -> Subject {
    Box::new(move |setup, scratch, session| {
        let env = Env { setup: setup.get(), scratch };
        reopening(side, scratch, session, |session| Stream::run(session, |stream| run(&env, stream)))
    })
}
