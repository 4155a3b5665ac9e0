//! Builds trials: cases with bystanders, which are run at a ladder of sizes to judge growth.

use super::rng_for;
use super::stream::Drawer;
use crate::case::{Bystanders, Case};
use crate::datum::Datum;
use crate::suite::Parts;
use fastrand::Rng;

/// Two, since the second commit of an engine often frees what the first one replaced.
const WARM_UP: usize = 2;

/// Trial `number` along the axis with this index.
///
/// An op such as `Clear` removes the bystanders and hides the cost of all that follows. So trials
/// bring in one kind after another, and every other trial does so in the opposite order.
pub(crate) fn trial(suite: &Parts, seed: u64, axis: usize, number: u64) -> Case {
    let mut rng = rng_for(&[seed, axis as u64, number, 2]);
    let setup = Drawer::new(&suite.setups, rng.fork()).generated();
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    let along = &suite.axes[axis];
    let sizes = ladder(along.largest, &mut rng);
    // Keys from two sizes, so that some lie pages apart at the next one.
    for load in sizes[..2].iter().map(|&size| (along.ops)(size)) {
        let ends = load.first().into_iter().chain(load.last());
        drawer.aim_at(ends.chain(rng.choose_multiple(&load, 6)));
    }

    let mut kinds: Vec<usize> = (0..suite.ops.kinds.len()).collect();
    rng_for(&[seed, axis as u64, number / 2, 3]).shuffle(&mut kinds);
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
    Case { setup, bystanders: Some(Bystanders { axis: along.name.clone(), sizes, warm_up: WARM_UP }), ops }
}

/// Sizes that grow fourfold up to about `largest`. Round sizes would land on a resize every time.
pub(crate) fn ladder(largest: usize, rng: &mut Rng) -> Vec<usize> {
    let lowest = (largest / 64).min(256);
    let scale = 0.9 + 0.1 * rng.f64();
    let rungs = (0..6).map(|rung| lowest << (2 * rung)).take_while(|&size| size <= largest);
    rungs.map(|size| (size as f64 * scale * (0.95 + 0.05 * rng.f64())).ceil() as usize).collect()
}
