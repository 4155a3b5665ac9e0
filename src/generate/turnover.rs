//! The ops that build a big state and take it down again.

use super::Domain;
use super::derived::units_of;
use crate::data::{Churn, Datum, Derived, Order};

/// Saved cases depend on this exact order. Any two numbers come in the same order whatever the `count`, so a case
/// with fewer units is much the same case.
fn ordered(order: Order, count: usize, salt: u64) -> Vec<usize> {
    let mut numbers: Vec<usize> = (0..count).collect();
    let mix = |number: u64| (number ^ (number >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    match order {
        Order::Rising => {}
        Order::Falling => numbers.reverse(),
        Order::Scattered => numbers.sort_by_cached_key(|&number| mix(mix(mix((salt << 32) + number as u64)))),
    }
    numbers
}

/// `None` if an op does not fit its type or is not valid.
pub(super) fn load(domain: &Domain, derived: &Derived, churn: &Churn, size: usize) -> Option<Vec<Datum>> {
    let puts = units_of(domain, derived, &derived.unit, 0..size)?;
    let removes = units_of(domain, derived, std::slice::from_ref(&churn.remove), 0..size)?;
    let put = |number: usize| &puts[number * derived.unit.len()..][..derived.unit.len()];
    let remove = |number: usize| &removes[number..=number];
    let half = if churn.refill { ordered(Order::Scattered, size, 2)[..size / 2].to_vec() } else { Vec::new() };
    let renewed = churn.renew.iter().flat_map(|&order| ordered(order, size, 4));
    let drained = ordered(churn.drain, size, 3).into_iter().take(size * usize::from(churn.percent.min(100)) / 100);

    let mut ops = Vec::with_capacity((puts.len() + size) * (1 + churn.renew.len()));
    ordered(churn.fill, size, 1).into_iter().for_each(|number| ops.extend_from_slice(put(number)));
    half.iter().for_each(|&number| ops.extend_from_slice(remove(number)));
    half.iter().for_each(|&number| ops.extend_from_slice(put(number)));
    renewed.for_each(|number| ops.extend(remove(number).iter().chain(put(number)).cloned()));
    drained.for_each(|number| ops.extend_from_slice(remove(number)));
    Some(ops)
}
