//! Builds trials: cases with bystanders, which are run at a ladder of sizes to judge growth.

use super::rng_for;
use super::stream::Drawer;
use crate::case::{Along, Case, Held};
use crate::datum::Datum;
use crate::error::Result;
use crate::suite::Parts;
use fastrand::Rng;
use std::hash::BuildHasher;

/// Two, since the second commit of an engine often frees what the first one replaced.
pub(crate) const WARM_UP: usize = 2;

/// What trials and loaded cases start with: a setup, a ladder, and a drawer aimed at the bystanders.
fn start<'a>(suite: &'a Parts, along: &Along, rng: &mut Rng) -> Result<(Datum, Vec<usize>, Drawer<'a>)> {
    let setup = Drawer::new(&suite.setups, rng.fork()).generated();
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    let sizes = ladder(along.largest, rng);
    // Keys from two sizes, so that some lie pages apart at the next one.
    for &size in sizes[..2].iter().filter(|_| suite.ops.changeable()) {
        let load = suite.load(&along.at(Vec::new(), 0), size)?;
        drawer.aim_at(load.first().into_iter().chain(load.last()).chain(rng.choose_multiple(&load, 6)));
    }
    Ok((setup, sizes, drawer))
}

fn name_seed(along: &Along) -> u64 {
    fnv::FnvBuildHasher::default().hash_one(format!(
        "{}{:?}",
        along.axis,
        along.derived.as_ref().map(|derived| derived.place)
    ))
}

/// A long stream on one size of bystanders, for the wrong answers that need more than a page of data.
pub(crate) fn loaded_case(suite: &Parts, seed: u64, along: &Along, number: u64) -> Result<Case> {
    let (setup, sizes, mut drawer) = start(suite, along, &mut rng_for(&[seed, name_seed(along), number, 4]))?;
    let length = (suite.defaults.ops / 125).clamp(8, 400) as usize;
    let ops = if number.is_multiple_of(2) { drawer.plain(length) } else { drawer.swarm(length) };
    Ok(Case { setup, bystanders: Some(along.at(vec![sizes[1]], 0)), ops })
}

/// Trial `number` along an axis.
///
/// An op such as `Clear` removes the bystanders and hides the cost of all that follows. So trials
/// bring in one kind after another, and every other trial does so in the opposite order.
pub(crate) fn trial(suite: &Parts, seed: u64, along: &Along, number: u64) -> Result<Case> {
    let mut rng = rng_for(&[seed, name_seed(along), number, 2]);
    let (setup, sizes, mut drawer) = start(suite, along, &mut rng)?;
    let mut kinds: Vec<usize> = (0..suite.ops.kinds.len()).collect();
    rng_for(&[seed, name_seed(along), number / 2, 3]).shuffle(&mut kinds);
    if number % 2 == 1 {
        kinds.reverse();
    }
    let total = (suite.defaults.ops / 40).min(96) as usize;
    let least = if total < 96 { 3 } else { 8 };
    let each = WARM_UP + (total / kinds.len()).clamp(least, 24);
    let mut ops: Vec<Datum> = Vec::new();
    for (position, &kind) in kinds.iter().enumerate() {
        // Each earlier kind comes in between once, to give it something to find or a cold cache.
        let mut between: Vec<Option<usize>> = kinds[..position].iter().copied().map(Some).collect();
        rng.shuffle(&mut between);
        between.truncate(if total < 96 { 2 } else { 16 });
        between.resize(between.len().max(each - WARM_UP), None);
        rng.shuffle(&mut between);
        ops.extend((0..WARM_UP).map(|_| drawer.of_kind(kind)));
        for earlier in between {
            ops.extend(earlier.into_iter().chain([kind]).map(|kind| drawer.of_kind(kind)));
        }
    }
    Ok(Case { setup, bystanders: Some(along.at(sizes, WARM_UP)), ops })
}

/// A trial of one kind of op, in a setup in which the contract is known to judge it.
pub(crate) fn aimed_trial(suite: &Parts, seed: u64, along: &Along, held: &Held) -> Result<Case> {
    let (_, sizes, mut drawer) = start(suite, along, &mut rng_for(&[seed, name_seed(along), 5]))?;
    let bystanders = Some(along.at(sizes, WARM_UP));
    let mut case = suite.parse(&Case { setup: held.setup.clone(), bystanders, ops: vec![held.op.clone()] })?;
    case.ops[0].changed = held.changed;
    let (op, kind) = (case.ops[0].clone(), suite.ops.kind_index(&held.kind));
    // The contract may judge only some values too, so the known one stays in.
    let other = |index| kind.filter(|_| index != WARM_UP).map_or_else(|| op.clone(), |kind| drawer.of_kind(kind));
    Ok(Case { ops: (0..WARM_UP + 6).map(other).collect(), ..case })
}

/// Sizes that grow fourfold up to about `largest`. Round sizes would land on a resize every time.
pub(crate) fn ladder(largest: usize, rng: &mut Rng) -> Vec<usize> {
    let lowest = (largest / 64).min(256);
    let scale = 0.9 + 0.1 * rng.f64();
    let rungs = (0..6).map(|rung| lowest << (2 * rung)).take_while(|&size| size <= largest);
    rungs.map(|size| (size as f64 * scale * (0.95 + 0.05 * rng.f64())).ceil() as usize).collect()
}
