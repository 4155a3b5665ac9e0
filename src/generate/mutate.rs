//! Changes a case, op by op and value by value, so that a fuzzer's every input can run.

use super::Sampled;
use super::stream::Drawer;
use crate::data::{Case, Result};
use fastrand::Rng;
use std::ops::Range;

/// How many of a case's ops lend their keys to new ones.
const LENDERS: usize = 24;
/// The most ops that one mutation touches, and that one crossing takes.
const MUTATED: usize = 8;
const CROSSED: usize = 32;
/// The most ops that a case is continued with.
const CONTINUED: usize = 200;

/// A stretch of up to `most` ops of a stream of `length`, short ones more often.
fn stretch(length: usize, most: usize, rng: &mut Rng) -> Range<usize> {
    let start = rng.usize(..length.max(1));
    let longest = rng.usize(1..=most);
    start..length.min(start + rng.usize(1..=longest))
}

pub(crate) fn mutate(suite: &Sampled, case: &mut Case, rng: &mut Rng) {
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    drawer.remember(rng.choose_multiple(&case.ops, LENDERS).into_iter());
    for _ in 0..rng.usize(1..=3) {
        let length = case.ops.len();
        let ops = &mut case.ops;
        let at = rng.usize(..=length);
        let chosen = stretch(length, MUTATED, rng);
        match rng.u8(..16) {
            0..4 => _ = ops.splice(at..at, drawer.plain(rng.usize(1..=4))),
            // More of a kind that is there already, since the fuzzer kept it for a reason.
            4..8 => {
                let kind = ops.get(chosen.start).and_then(|op| suite.ops.kind_index(op.kind)).unwrap_or(0);
                ops.splice(at..at, (0..rng.usize(1..=MUTATED)).map(|_| drawer.of_kind(kind)).collect::<Vec<_>>());
            }
            8..10 => _ = ops.drain(chosen),
            10 => _ = ops.splice(at..at, ops[chosen].to_vec()),
            11 => rng.shuffle(&mut ops[chosen]),
            12..15 => ops[chosen].iter_mut().take(2).for_each(|op| *op = drawer.varied(op.clone())),
            _ => case.setup = Drawer::one(&suite.setups, rng.fork()),
        }
    }
}

/// `case` with a stretch of `other` put in, or with its end replaced by the other's.
pub(crate) fn cross(case: &mut Case, other: &Case, rng: &mut Rng) {
    let at = rng.usize(..=case.ops.len());
    let taken = stretch(other.ops.len(), CROSSED, rng);
    let (replaced, taken) =
        if rng.bool() { (at..at, taken) } else { (at..case.ops.len(), taken.start..other.ops.len()) };
    case.ops.splice(replaced, other.ops[taken].iter().cloned());
}

/// `start`, or its first part, and then a stream on its keys.
pub(super) fn continued(suite: &Sampled, start: &Case<String>, rng: &mut Rng) -> Result<Case> {
    let mut case = suite.parse(start)?;
    // The text does not say which ops were changed.
    case.ops.iter_mut().for_each(|op| op.changed = suite.ops.may_stray());
    case.ops.truncate(rng.usize(..=2 * case.ops.len()));
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    drawer.remember(rng.choose_multiple(&case.ops, LENDERS).into_iter());
    case.ops.extend(drawer.swarm(rng.usize(1..=CONTINUED.min(super::cap(suite)))));
    Ok(case)
}
