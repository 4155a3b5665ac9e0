//! Passes that simplify the values inside ops and the setup.

use super::streams::SHORT;
use super::{Shrinker, Spot, least};
use crate::data::value::{Slot, Value};
use crate::generate::Seen;

/// Items of a longer list are simplified all at once, not one by one.
const FEW_ITEMS: usize = 24;
const DIVISORS: [i128; 16] = [3, 4, 5, 7, 8, 10, 11, 13, 16, 32, 64, 100, 256, 1000, 1024, 4096];

impl<'a> Shrinker<'a> {
    /// Every value of the case that `wanted` picks, outermost first, with its slot.
    pub(super) fn spots(
        &self,
        wanted: impl Fn(&Value) -> bool,
        enter: impl Fn(&Value) -> bool,
    ) -> Vec<(Spot, Slot, Value)> {
        let mut spots = Vec::new();
        for op in (0..self.best.ops.len()).map(Some).chain([None]) {
            self.best.item(op).expect("in range").tree.walk(&mut |path, slot, value| {
                // Another kind of op is a matter for `simpler_kinds`.
                if wanted(value) && !(path.is_empty() && op.is_some() && matches!(value, Value::Variant(..))) {
                    spots.push(((op, path.to_vec()), slot, value.clone()));
                }
                enter(value)
            });
        }
        spots
    }

    /// Simplifies equal values together, since they are probably one key; then each alone.
    pub(super) fn simplify_values(&mut self) {
        let changeable =
            |value: &Value| !matches!(value, Value::Unit | Value::Tuple(_) | Value::Record(..) | Value::Newtype(_));
        let spots = self.spots(changeable, |value| value.children().len() <= FEW_ITEMS);
        for (index, (spot, slot, value)) in spots.iter().enumerate() {
            if self.oracle.exhausted() {
                return;
            }
            if self.value(spot) != Some(value) {
                continue;
            }
            let seen = self.domain(spot.0).seen(*slot);
            let equal = spots.iter().filter(|(other, _, same)| same == value && self.value(other) == Some(value));
            let equal: Vec<Spot> = equal.map(|(other, ..)| other.clone()).collect();
            if equal.len() > 1 && !spots[..index].iter().any(|(other, ..)| equal.contains(other)) {
                self.simplify(&equal, seen);
            }
            if equal.len() == 1 || self.best.ops.len() <= SHORT {
                self.simplify(std::slice::from_ref(spot), seen);
            }
        }
    }

    /// Simplifies the value that all of `spots` hold.
    fn simplify(&mut self, spots: &[Spot], seen: Option<&'a Seen>) {
        let Some(value) = self.value(&spots[0]).cloned() else { return };
        let mut known: Vec<&Value> = seen.iter().flat_map(|seen| &seen.simplest).collect();
        if !matches!(value, Value::Int(..) | Value::Variant(..)) {
            known.extend(seen.iter().flat_map(|seen| seen.vocabulary()));
            known.sort_by_cached_key(|value| value.complexity());
        }
        match value {
            Value::Int(number, int) => {
                // The generator's own least value stands in for zero.
                let range = seen
                    .filter(|seen| !seen.free && self.domain(spots[0].0).generator.valid.is_none())
                    .and_then(|seen| seen.range);
                let origin = range.map_or(0, |(low, high)| 0.clamp(low, high));
                if self.try_value(spots, &Value::Int(0, int)) {
                    return;
                }
                let vocabulary = seen.filter(|_| range.is_some()).map_or(&[][..], Seen::vocabulary);
                if !vocabulary.is_empty() {
                    let mut vocabulary: Vec<&Value> = vocabulary.iter().collect();
                    vocabulary.sort_by_cached_key(|value| value.complexity());
                    vocabulary.into_iter().any(|simpler| self.try_value(spots, simpler));
                    return;
                }
                let positive = number < 0 && number > int.lowest() && self.try_value(spots, &Value::Int(-number, int));
                let number = if positive { -number } else { number };
                if self.is_growth() && number > 64 {
                    // The least number that still scans would be the size of the ladder, and no witness beyond it.
                    let round = [1, 2, 1_000_000, 1_000_000_000, 1_000_000_000_000];
                    round.into_iter().any(|round| self.try_value(spots, &Value::Int(round, int)));
                    return;
                }
                least(number.abs_diff(origin), |distance| {
                    let nearer = Value::Int(origin + (number - origin).signum() * distance as i128, int);
                    self.value(&spots[0]) == Some(&nearer) || self.try_value(spots, &nearer)
                });
                // What is needed may be its remainder, as with the index of a shard.
                if let Some(&Value::Int(left, _)) = self.value(&spots[0]).filter(|_| !self.is_growth()) {
                    let remainders = std::collections::BTreeSet::from(DIVISORS.map(|divisor| left % divisor));
                    remainders.into_iter().any(|rest| self.try_value(spots, &Value::Int(rest, int)));
                }
            }
            Value::Huge(_) => {
                self.try_value(spots, &Value::Int(i128::MAX, crate::data::value::IntType { bits: 128, signed: false }));
            }
            Value::Bool(_) => _ = self.try_value(spots, &Value::Bool(false)),
            Value::Float(bits) => {
                let number = f64::from_bits(bits);
                let simpler = [0.0, 1.0, -1.0, number.abs(), number.trunc(), (number / 2.0).trunc()]
                    .map(|x| Value::Float(x.to_bits()));
                simpler.iter().chain(known).any(|simpler| self.try_value(spots, simpler));
            }
            Value::Char(_) => {
                _ = [Value::Char('a'), Value::Char('b')]
                    .iter()
                    .chain(known)
                    .any(|simpler| self.try_value(spots, simpler))
            }
            Value::Variant(.., ref payload) => {
                // A recursive type, such as a predicate, can give way to one of its parts.
                let parts = std::iter::once(&**payload)
                    .chain(payload.children())
                    .filter(|part| matches!(part, Value::Variant(..)));
                let same_payload = known.iter().filter_map(|other| match other {
                    Value::Variant(index, name, _) => Some(Value::Variant(*index, name, payload.clone())),
                    _ => None,
                });
                let simpler: Vec<Value> = known.iter().copied().chain(parts).cloned().chain(same_payload).collect();
                simpler.iter().any(|simpler| self.try_value(spots, simpler));
            }
            _ => {
                if !known.into_iter().any(|simpler| self.try_value(spots, simpler)) {
                    self.shorten(spots);
                    self.plainer_items(spots);
                }
            }
        }
    }

    fn shorten(&mut self, spots: &[Spot]) {
        let Some(value) = self.value(&spots[0]).cloned() else { return };
        let Some(length) = value.length() else { return };
        least(length as u128, |kept| {
            let prefix = value.without(kept as usize..length);
            self.value(&spots[0]) == Some(&prefix) || self.try_value(spots, &prefix)
        });
        let mut run = length.div_ceil(2);
        while let Some(length) =
            self.value(&spots[0]).and_then(Value::length).filter(|&length| run > 0 && length / run <= FEW_ITEMS)
        {
            for start in (0..length).step_by(run).rev() {
                if let Some(shorter) = self.value(&spots[0]).map(|value| value.without(start..start + run)) {
                    self.try_value(spots, &shorter);
                }
            }
            run /= 2;
        }
    }

    /// Makes the characters or bytes of a string the simplest there are.
    fn plainer_items(&mut self, spots: &[Spot]) {
        let plain = |value: &Value, range: std::ops::Range<usize>, rank: u8| match value {
            Value::Text(text) => {
                let letter = |(index, c)| if range.contains(&index) { char::from(b'a' + rank) } else { c };
                Some(Value::Text(text.chars().enumerate().map(letter).collect()))
            }
            _ => value.bytes().map(|mut bytes| {
                bytes.iter_mut().take(range.end).skip(range.start).for_each(|byte| *byte = rank);
                value.with_bytes(bytes)
            }),
        };
        let length = self.value(&spots[0]).and_then(Value::length).unwrap_or(0);
        let singly = (0..length).filter(|_| length <= FEW_ITEMS).map(|index| index..index + 1);
        for range in std::iter::once(0..length).chain(singly) {
            for rank in 0..2 {
                let Some(plainer) = self.value(&spots[0]).and_then(|value| plain(value, range.clone(), rank)) else {
                    return;
                };
                if self.value(&spots[0]) == Some(&plainer) || self.try_value(spots, &plainer) {
                    break;
                }
            }
        }
    }
}
