//! The start of a suite: its name, ops, setup and reference.

use super::describe::{describe, viewer};
use super::ops::{self, Source};
use super::pending::Pending;
use super::stream::LoopExit;
use super::stream::erase_loop;
use super::{Builder, ByText, Env, Stream};
use crate::data::{Answer, Codec, Data, Equality, Side};
use crate::subject::{Generator, Parts, Reference, Stepped};
use std::any::Any;
use std::fmt::Debug;
use std::hash::Hash;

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
        let types = (open.type_id(), apply.type_id());
        self.with(
            types,
            Reference::Stepped(Stepped {
                open: Box::new(move |setup, scratch| Box::new(open(&Env { setup: setup.get(), scratch }))),
                apply: Box::new(move |state, op| {
                    Answer::new(apply(state.downcast_mut().expect("made by `open`"), op.get()))
                }),
                on_reopen: None,
            }),
        )
    }

    /// A reference that owns its loop, as [`Builder::candidate_loop`] describes.
    pub fn reference_loop<A: Debug + 'static, Exit: LoopExit>(
        self,
        run: impl Fn(&Env<Setup>, &mut Stream<Op, A>) -> Exit + 'static,
    ) -> Builder<Op, Setup, (), A> {
        self.with(run.type_id(), Reference::Looped(erase_loop(Side::Reference, run)))
    }

    /// A [candidate](Builder::candidate) with no reference. The run then finds panics, hangs, costs and broken
    /// invariants, and says that answers were not compared.
    #[track_caller]
    pub fn candidate<State, A: Debug + 'static>(
        self,
        name: &str,
        open: impl Fn(&Env<Setup>) -> State + 'static,
        apply: impl Fn(&mut State, &Op) -> A + 'static,
    ) -> Builder<Op, Setup, (), A, ByText> {
        self.without_reference().candidate(name, open, apply)
    }

    /// Goes on with no reference, for any form of candidate.
    pub fn without_reference<A: Debug + 'static>(self) -> Builder<Op, Setup, (), A, ByText> {
        let builder = self.with((), Reference::None);
        // Rows print all that they hold.
        if viewer::<A>().is_some() {
            return builder;
        }
        builder.__equality(|_, _| Equality::Unknown(std::any::type_name::<A>()))
    }

    fn with<State, A: Debug + 'static, C>(
        self,
        types: impl Hash,
        reference: Reference,
    ) -> Builder<Op, Setup, State, A, C> {
        let ops = Generator { codec: Codec::of_ops::<Op>(), ..self.ops.generator };
        let parts = Parts::new(self.name, ops, self.setups.generator, reference, describe::<A>());
        let mut pending = Pending::new(Parts { has_viewer: viewer::<A>().is_some(), ..parts });
        types.hash(&mut pending.types);
        Builder::new(pending)
    }
}
