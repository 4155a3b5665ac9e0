//! A property of `Vec<Op>`, with the hand-written shrinker that quickcheck needs.

use super::{Job, LONGEST, Pair};
use crate::subjects::{Op, Subject};
use quickcheck::{Arbitrary, Gen, QuickCheck};
use std::sync::LazyLock;

#[derive(Clone, Debug)]
struct Drawn<O>(O);

/// `choose` is quickcheck's one uniform draw.
static NUMBERS: LazyLock<Vec<u32>> = LazyLock::new(|| (0..10_000).collect());

impl<O: Op> Arbitrary for Drawn<O> {
    fn arbitrary(noise: &mut Gen) -> Self {
        let (kind, mut fields) = (*noise.choose(&NUMBERS[..O::SHAPES.len()]).unwrap() as usize, [0; 2]);
        for (field, &most) in fields.iter_mut().zip(O::SHAPES[kind]) {
            *field = *noise.choose(&NUMBERS[..=most as usize]).unwrap();
        }
        Drawn(O::new(kind, &fields))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let (kind, fields) = self.0.parts();
        Box::new((0..fields.len()).flat_map(move |index| {
            let mut fields = fields.clone();
            fields[index].shrink().map(move |smaller| {
                fields[index] = smaller;
                Drawn(O::new(kind, &fields))
            })
        }))
    }
}

fn agrees<S: Subject>(ops: Vec<Drawn<S::Op>>) -> bool {
    let mut pair = Pair::<S>::new();
    ops.iter().all(|op| pair.step(&op.0).1)
}

pub fn run<S: Subject>(job: &Job) {
    let mut runner =
        QuickCheck::new().rng(Gen::from_size_and_seed(LONGEST, job.seed)).tests(1_000_000).max_tests(1_000_000);
    drop(runner.quicktest(agrees::<S> as fn(_) -> _));
}
