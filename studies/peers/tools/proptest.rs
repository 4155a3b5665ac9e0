//! The model runs beside the subject, not as the reference state, which spares proptest its clones.

use super::{Job, LONGEST, Pair};
use crate::subjects::{Op, Subject};
use proptest::prelude::*;
use proptest::strategy::Union;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest};
use std::marker::PhantomData;

struct Machine<S>(PhantomData<S>);

impl<S: Subject> ReferenceStateMachine for Machine<S> {
    type State = ();
    type Transition = S::Op;

    fn init_state() -> BoxedStrategy<()> {
        Just(()).boxed()
    }

    fn transitions((): &()) -> BoxedStrategy<S::Op> {
        let kind = |(kind, shape): (usize, &&[u32])| match **shape {
            [] => Just(S::Op::new(kind, &[])).boxed(),
            [most] => (0..=most).prop_map(move |field| S::Op::new(kind, &[field])).boxed(),
            [first, second, ..] => [0..=first, 0..=second].prop_map(move |fields| S::Op::new(kind, &fields)).boxed(),
        };
        Union::new(S::Op::SHAPES.iter().enumerate().map(kind)).boxed()
    }

    fn apply((): (), _: &S::Op) {}
}

impl<S: Subject> StateMachineTest for Machine<S> {
    type SystemUnderTest = Pair<S>;
    type Reference = Self;

    fn init_test((): &()) -> Pair<S> {
        Pair::new()
    }

    fn apply(mut pair: Pair<S>, (): &(), op: S::Op) -> Pair<S> {
        assert!(pair.step(&op).1);
        pair
    }
}

pub fn run<S: Subject>(job: &Job) {
    let config =
        Config { cases: 1_000_000, failure_persistence: None, rng_seed: RngSeed::Fixed(job.seed), ..Config::default() };
    drop(TestRunner::new(config.clone()).run(&Machine::<S>::sequential_strategy(1..=LONGEST), |((), ops, seen)| {
        Machine::<S>::test_sequential(config.clone(), (), ops, seen);
        Ok(())
    }));
}
