//! The start of a suite: its name, ops, setup and reference.

use super::builder::{Builder, Pending};
use super::parts::{Reference, Subject};
use crate::datum::Data;
use crate::execute::Answer;
use crate::ops::{self, Source};
use crate::subject::{Env, Stream};
use std::fmt::Debug;
use std::marker::PhantomData;

/// Starts a suite. `name` is also its folder in the corpus.
pub fn suite<Op: Data>(name: &str, ops: Source<Op>) -> Draft<Op> {
    Draft { name: name.to_owned(), ops, setups: ops::just(()) }
}

/// A suite that has no reference yet.
#[must_use]
pub struct Draft<Op, Setup = ()> {
    name: String,
    ops: Source<Op>,
    setups: Source<Setup>,
}

impl<Op: Data> Draft<Op> {
    /// Draws a setup value for each case, such as a batch size or a cache budget.
    pub fn setup<Setup: Data>(self, setups: Source<Setup>) -> Draft<Op, Setup> {
        Draft { name: self.name, ops: self.ops, setups }
    }
}

impl<Op: Data, Setup: Data> Draft<Op, Setup> {
    /// The naive implementation, whose answers are right by definition.
    pub fn reference<State: 'static, A: Debug + 'static>(
        self,
        open: impl Fn(&Env<Setup>) -> State + 'static,
        apply: impl Fn(&mut State, &Op) -> A + 'static,
    ) -> Builder<Op, Setup, State, A> {
        self.with(Reference::Stepped(
            Box::new(move |setup, scratch| Box::new(open(&Env { setup: setup.get(), scratch }))),
            Box::new(move |state, op| Answer::new(apply(state.downcast_mut().expect("made by `open`"), op.get()))),
        ))
    }

    /// A reference that owns its loop, as [`Builder::candidate_loop`] describes.
    pub fn reference_loop<A: Debug + 'static, Exit: Debug>(
        self,
        run: impl Fn(&Env<Setup>, &mut Stream<Op, A>) -> Exit + 'static,
    ) -> Builder<Op, Setup, (), A> {
        self.with(Reference::Looped(erase_loop(run)))
    }

    pub(super) fn with<State, A>(self, reference: Reference) -> Builder<Op, Setup, State, A> {
        Builder::new(Pending::new(self.name, self.ops.generator, self.setups.generator, reference))
    }
}

pub(super) fn erase_loop<Op: Data, Setup: Data, A: 'static, Exit: Debug>(
    run: impl Fn(&Env<Setup>, &mut Stream<Op, A>) -> Exit + 'static,
) -> Subject {
    Box::new(move |setup, scratch, session| {
        let exit = run(&Env { setup: setup.get(), scratch }, &mut Stream { session, types: PhantomData });
        session.returned(&exit);
    })
}
