//! Big states: thousands of units that are put in and taken out again, so that nodes split and merge.

use super::derived::units_of;
use super::stream::Drawer;
use super::{Salt, Sampled, rng_for};
use crate::data::{Axis, Case, Result};
use crate::subject::own_code;

/// The ops of the stream that looks at what is left, and how many of the bystanders lend it their keys.
const LOOKS: usize = 48;
const LENDERS: usize = 16;

/// `size` units of an axis that churns, and a stream that is aimed at them.
pub(crate) fn big_case(suite: &Sampled, seed: u64, index: u64, axis: &Axis, size: usize) -> Result<Case> {
    let mut rng = rng_for(&[seed, index, Salt::Big as u64]);
    let bystanders = axis.at(vec![size], 0);
    let Some(derived) = &axis.derived else { unreachable!("only a derived axis churns") };
    own_code("the generator", || {
        let setup = Drawer::one(&suite.setups, rng.fork());
        let mut drawer = Drawer::new(&suite.ops, rng.fork());
        let numbers = [0, size - 1].into_iter().chain((0..LENDERS).map(|_| rng.usize(..size)));
        drawer.aim_at(units_of(&suite.ops, derived, &derived.unit, numbers).iter().flatten());
        Case { setup, ops: drawer.plain(LOOKS.min(super::cap(suite))), bystanders: Some(bystanders) }
    })
}
