//! Builds trials: cases with bystanders, which are run at rising sizes to judge growth.

use super::stream::Drawer;
use super::{LEAST_CASES, Salt, Sampled, rng_for};
use crate::data::{Axis, Case, Claim, Datum, Result};
use fastrand::Rng;
use std::hash::BuildHasher;

/// Two, since the second commit of an engine often frees what the first one replaced.
pub(crate) const WARM_UP: usize = 2;

const MOST_SIZES: usize = 6;
/// How many bystanders of one size, beside the first and the last, lend their keys to the stream.
const LENDERS: usize = 6;
/// A loaded case takes this share of the default budget, within these lengths.
const LOADED_SHARE: u64 = 125;
const LOADED_LENGTHS: (u64, u64) = (8, 400);
/// The judged ops of a trial, shared among the kinds, and the most that one kind gets.
const TRIAL_OPS: usize = 96;
const MOST_OF_A_KIND: usize = 24;
/// The ops of each kind that are sure to hit, and the units that lend them their keys.
const HITS: usize = 4;
const HIT_UNITS: usize = 12;
/// The judged ops of a trial of one claim.
const FOCUSED_OPS: usize = 6;

/// What trials and loaded cases start with: a setup, sizes, and a drawer aimed at the bystanders.
fn start<'a>(suite: &'a Sampled, axis: &Axis, rng: &mut Rng) -> Result<(Datum, Vec<usize>, Drawer<'a>)> {
    let setup = Drawer::one(&suite.setups, rng.fork());
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    let sizes = sizes(axis, rng);
    // Keys from two sizes, so that some lie pages apart at the next one.
    for &size in sizes[..2].iter().filter(|_| suite.ops.changeable()) {
        let load = suite.load(&axis.at(Vec::new(), 0), size)?;
        drawer.aim_at(load.first().into_iter().chain(load.last()).chain(rng.choose_multiple(&load, LENDERS)));
    }
    Ok((setup, sizes, drawer))
}

fn name_seed(axis: &Axis) -> u64 {
    fnv::FnvBuildHasher::default().hash_one(format!(
        "{}{:?}",
        axis.name,
        axis.derived.as_ref().map(|derived| derived.place)
    ))
}

/// A long stream on one size of bystanders, for the wrong answers that need more than a page of data.
pub(super) fn loaded(suite: &Sampled, seed: u64, axis: &Axis, number: u64) -> Result<Case> {
    let (setup, sizes, mut drawer) =
        start(suite, axis, &mut rng_for(&[seed, name_seed(axis), number, Salt::Loaded as u64]))?;
    let length = (suite.defaults.ops / LOADED_SHARE).clamp(LOADED_LENGTHS.0, LOADED_LENGTHS.1) as usize;
    let ops = if number.is_multiple_of(2) { drawer.plain(length) } else { drawer.swarm(length) };
    Ok(Case { setup, bystanders: Some(axis.at(vec![sizes[1]], 0)), ops })
}

/// Trial `number` along an axis.
///
/// An op such as `Clear` removes the bystanders and hides the cost of all that follows. So trials
/// bring in one kind after another, and every other trial does so in the opposite order.
pub(crate) fn trial(suite: &Sampled, seed: u64, axis: &Axis, number: u64) -> Result<Case> {
    let mut rng = rng_for(&[seed, name_seed(axis), number, Salt::Trial as u64]);
    let (setup, sizes, mut drawer) = start(suite, axis, &mut rng)?;
    let mut kinds: Vec<usize> = (0..suite.ops.kinds.len()).collect();
    rng_for(&[seed, name_seed(axis), number / 2, Salt::OrderOfKinds as u64]).shuffle(&mut kinds);
    if number % 2 == 1 {
        kinds.reverse();
    }
    let total = ((suite.defaults.ops / LEAST_CASES) as usize).min(TRIAL_OPS);
    // A slow suite gets fewer ops of each kind, and fewer of other kinds between them.
    let (least, most_between) = if is_slow(suite) { (3, 2) } else { (8, 16) };
    let each = WARM_UP + (total / kinds.len()).clamp(least, MOST_OF_A_KIND);
    let mut ops: Vec<Datum> = Vec::new();
    for (position, &kind) in kinds.iter().enumerate() {
        // Each earlier kind comes in between once, to give it something to find or a cold cache.
        let mut between: Vec<Option<usize>> = kinds[..position].iter().copied().map(Some).collect();
        rng.shuffle(&mut between);
        between.truncate(most_between);
        between.resize(between.len().max(each - WARM_UP), None);
        rng.shuffle(&mut between);
        ops.extend((0..WARM_UP).map(|_| drawer.of_kind(kind)));
        for earlier in between {
            ops.extend(earlier.into_iter().chain([kind]).map(|kind| drawer.of_kind(kind)));
        }
    }
    Ok(Case { setup, bystanders: Some(axis.at(sizes, WARM_UP)), ops })
}

/// Gives each kind of op in `trial` a few more that take the keys of bystanders, since drawn ops mostly miss. Each has
/// a bystander of its own, which the smallest size has too.
pub(super) fn with_hits(suite: &Sampled, seed: u64, number: u64, mut trial: Case) -> Result<Case> {
    let Some(bystanders) = trial.bystanders.as_ref().filter(|_| suite.ops.changeable()) else { return Ok(trial) };
    let mut rng = rng_for(&[seed, number, Salt::Hits as u64]);
    let mut lenders = suite.load(bystanders, HIT_UNITS.min(bystanders.sizes[bystanders.sizes.len() - 2]))?;
    rng.shuffle(&mut lenders);
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    let mut lenders = lenders.iter().cycle();
    let count = if is_slow(suite) { HITS / 2 } else { HITS };
    for (index, kind) in suite.ops.kinds.iter().enumerate().filter(|(_, kind)| !kind.is_bare) {
        let mut own = (0..trial.ops.len()).filter(|&step| trial.ops[step].kind == kind.name);
        let Some(after) = own.nth(WARM_UP - 1).map(|step| step + 1) else { continue };
        trial.ops.splice(after..after, (0..count).map(|_| drawer.on_keys_of(index, lenders.next())));
    }
    Ok(trial)
}

fn is_slow(suite: &Sampled) -> bool {
    ((suite.defaults.ops / LEAST_CASES) as usize) < TRIAL_OPS
}

/// A trial of one kind of op, in a setup in which the contract is known to judge it. `with_lead_up` is
/// for a contract that judges it only after certain ops.
pub(super) fn focused(suite: &Sampled, seed: u64, axis: &Axis, claim: &Claim, with_lead_up: bool) -> Result<Case> {
    let (_, sizes, mut drawer) = start(suite, axis, &mut rng_for(&[seed, name_seed(axis), Salt::Focused as u64]))?;
    let ops = std::iter::repeat_n(&claim.op, WARM_UP).chain(&claim.lead_up).chain([&claim.op]).cloned().collect();
    let mut case = suite.parse(&Case { setup: claim.setup.clone(), bystanders: Some(axis.at(sizes, WARM_UP)), ops })?;
    case.ops.iter_mut().for_each(|op| op.changed = claim.changed);
    if with_lead_up {
        return Ok(case);
    }
    let op = case.ops[0].clone();
    let kind = suite.ops.kind_index(claim.label.kind);
    // The contract may judge only some values too, so the known one stays in.
    let other = |index| kind.filter(|_| index != WARM_UP).map_or_else(|| op.clone(), |kind| drawer.of_kind(kind));
    Ok(Case { ops: (0..WARM_UP + FOCUSED_OPS).map(other).collect(), ..case })
}

/// Sizes that grow fourfold up to about the axis's largest. Round sizes would land on a resize every time, so all
/// are lowered by up to a tenth, and each by up to a twentieth more.
pub(crate) fn sizes(&Axis { first, largest, .. }: &Axis, rng: &mut Rng) -> Vec<usize> {
    let first = (largest >> (2 * crate::data::SCREEN)).min(first);
    let scale = 0.9 + 0.1 * rng.f64();
    let round = (0..MOST_SIZES).map(|step| first << (2 * step)).take_while(|&size| size <= largest);
    round.map(|size| (size as f64 * scale * (0.95 + 0.05 * rng.f64())).ceil() as usize).collect()
}
