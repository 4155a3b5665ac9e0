//! The values of a case, each as one number, so that those of two cases can be compared and one can be raised.
//!
//! Shrinking has made each as small as it can be. So a failure needs at least that much, and perhaps no more.

use super::{Domain, Sampled};
use crate::data::value::{IntType, Path, Slot, Value};
use crate::data::{Case, Datum};
use std::collections::{BTreeMap, BTreeSet};

/// The most that a failure allows of some values, by their numbers in its case. Of the others, any more will do.
pub(crate) type Ceilings = BTreeMap<usize, u128>;

/// By how much a value is raised to look for its ceiling. The first is a multiple of every number up to 16.
const STEPS: [u128; 10] = [720_720, 1 << 16, 256, 128, 32, 8, 4, 3, 2, 1];
/// A value that can be raised by this much has no ceiling.
const FAR: u128 = 128;
const LONGEST_STEP: u128 = 256;

#[derive(Clone, Copy, PartialEq)]
enum Aspect {
    /// Of a number, a flag or a variant, how large it is. Of text, bytes, a list or an option, how long.
    Size,
    /// Of text or bytes: a character or a byte in it.
    Item,
}

pub(crate) struct Amount {
    /// `None` for the setup.
    pub op: Option<usize>,
    path: Path,
    slot: Slot,
    measure: Aspect,
    value: Value,
    pub number: u128,
}

/// Some values that are raised together, and the case that this gives.
pub(crate) struct Raised {
    pub values: Vec<usize>,
    pub case: Case,
}

/// Saved cases depend on this exact order, and on how each is measured.
pub(crate) fn of(case: &Case) -> Vec<Amount> {
    let ops = case.ops.iter().enumerate().filter(|(_, op)| op.act.is_none()).map(|(index, op)| (Some(index), op));
    let mut amounts = Vec::new();
    for (op, datum) in [(None, &case.setup)].into_iter().chain(ops) {
        datum.tree().walk(&mut |path, slot, value| {
            let is_kind = op.is_some() && path.is_empty() && value.variant().is_some();
            for measure in [Aspect::Size, Aspect::Item].into_iter().filter(|_| !is_kind && !value.is_pick()) {
                if let Some(number) = measure.numbers(value).into_iter().max() {
                    amounts.push(Amount { op, path: path.to_vec(), slot, measure, value: value.clone(), number });
                }
            }
            !value.is_atom()
        });
    }
    amounts
}

impl Aspect {
    fn numbers(self, value: &Value) -> Vec<u128> {
        match (self, value) {
            (Aspect::Item, Value::Text(text)) => text.chars().map(rank).collect(),
            (Aspect::Item, _) => value.bytes().into_iter().flatten().map(u128::from).collect(),
            (_, Value::Bool(flag)) => vec![(*flag).into()],
            (_, Value::Int(number, _)) => vec![number.unsigned_abs()],
            (_, Value::Huge(number)) => vec![*number],
            (_, Value::Float(bits)) => vec![(bits << 1 >> 1).into()],
            (_, Value::Char(c)) => vec![rank(*c)],
            (_, Value::Variant(index, ..)) => vec![(*index).into()],
            (_, Value::Text(text)) => vec![text.len() as u128],
            _ => Vec::from_iter(value.length().map(|length| length as u128)),
        }
    }
}

/// In the order of shrinking, which has the letters first.
fn rank(c: char) -> u128 {
    if c.is_ascii_lowercase() { c as u128 - 'a' as u128 } else { c as u128 + 26 }
}

fn ranked(rank: u128) -> Option<char> {
    char::from_u32(u32::try_from(if rank < 26 { rank + 'a' as u128 } else { rank - 26 }).ok()?)
}

fn is_negative(value: &Value) -> bool {
    matches!(value, Value::Int(..0, _)) || matches!(value, Value::Float(bits) if bits >> 63 == 1)
}

impl Amount {
    /// Whether one of `others` is in the same field, and as large as this one but no larger than `ceiling`.
    pub fn is_among(&self, others: &[Amount], ceiling: Option<u128>) -> bool {
        if self.number == 0 && ceiling.is_none() && !is_negative(&self.value) {
            return true;
        }
        let field = |amount: &Amount| (amount.op.is_some(), amount.slot, amount.measure);
        let range = self.number..=ceiling.unwrap_or(u128::MAX);
        let alike = others.iter().filter(|other| field(other) == field(self));
        alike
            .filter(|other| is_negative(&other.value) || !is_negative(&self.value))
            .any(|other| self.measure.numbers(&other.value).iter().any(|number| range.contains(number)))
    }

    fn domain<'s>(&self, suite: &'s Sampled) -> &'s Domain {
        if self.op.is_some() { &suite.ops } else { &suite.setups }
    }

    /// What the generator was seen to put in its place, where that is one of a few things.
    fn alternatives<'s>(&self, suite: &'s Sampled) -> impl Iterator<Item = &'s Value> {
        let seen = self.domain(suite).seen(self.slot);
        let is_option = matches!(self.value, Value::Option(_));
        seen.into_iter().flat_map(move |seen| {
            let present = seen.distinct().iter().filter(move |_| is_option);
            seen.simplest.iter().chain(seen.vocabulary()).chain(present)
        })
    }

    /// By how much to raise it, the largest first.
    pub fn steps(&self, suite: &Sampled) -> Vec<u128> {
        let step_to = |other| self.measure.numbers(other).into_iter().max()?.checked_sub(self.number);
        let to_the_end = match self.value {
            Value::Int(0.., int) => Some(int.highest().unsigned_abs() - self.number),
            _ => None,
        };
        let mut steps = Vec::from_iter(self.alternatives(suite).filter_map(step_to).chain(to_the_end).chain(STEPS));
        steps.sort_unstable_by(|ours, theirs| theirs.cmp(ours));
        steps.dedup();
        steps.retain(|&step| step > 0);
        steps
    }

    /// The ceiling of a value that still fails when it is raised by `step`, and by no larger one.
    pub fn ceiling(&self, step: u128) -> Option<u128> {
        (step < FAR).then_some(self.number + step)
    }

    fn raised(&self, suite: &Sampled, step: u128) -> Option<Value> {
        let number = self.number.checked_add(step)?;
        let is_that_large = |other: &&Value| self.measure.numbers(other).into_iter().max() == Some(number);
        if let Some(other) = self.alternatives(suite).find(is_that_large) {
            return Some(other.clone());
        }
        let sign = if is_negative(&self.value) { -1 } else { 1 };
        match (self.measure, &self.value) {
            (Aspect::Item, Value::Text(text)) => {
                let raise = |c: char| if rank(c) == self.number { ranked(number) } else { Some(c) };
                text.chars().map(raise).collect::<Option<_>>().map(Value::Text)
            }
            (Aspect::Item, value) => {
                let raise = |byte: u8| u8::try_from(if self.number == byte.into() { number } else { byte.into() }).ok();
                Some(value.with_bytes(value.bytes()?.into_iter().map(raise).collect::<Option<_>>()?))
            }
            (_, Value::Int(_, int)) => {
                Some(sign * i128::try_from(number).ok()?).filter(|&to| int.holds(to)).map(|to| Value::Int(to, *int))
            }
            (_, Value::Float(bits)) => Some(Value::Float(bits.checked_add(step.try_into().ok()?)?)),
            (_, Value::Char(_)) => ranked(number).map(Value::Char),
            _ if step > LONGEST_STEP => None,
            (_, Value::Text(text)) => Some(Value::Text(text.clone() + &"a".repeat(step as usize))),
            (_, Value::Bytes(bytes)) => Some(Value::Bytes([&bytes[..], &vec![0; step as usize]].concat())),
            (_, Value::List(items)) => {
                let seen = self.domain(suite).seen(self.slot).map(|seen| seen.items()).unwrap_or_default();
                let is_byte = |item: &&&Value| matches!(item, Value::Int(_, IntType::BYTE));
                let filler = seen.first().filter(is_byte).map(|_| &Value::Int(0, IntType::BYTE));
                let filler = filler.or(items.last()).or(seen.first().copied())?;
                Some(Value::List(items.iter().chain(std::iter::repeat_n(filler, step as usize)).cloned().collect()))
            }
            (_, Value::Map(entries)) => {
                let seen = self.domain(suite).seen(self.slot)?.items();
                let more = seen.get(..step as usize)?.iter().copied();
                Some(Value::Map(entries.iter().chain(more).cloned().collect()))
            }
            _ => None,
        }
    }
}

/// The ways to raise value `index` of `case` by `step`. It may have to stay equal to others, or in order with them.
pub(crate) fn raise(suite: &Sampled, case: &Case, amounts: &[Amount], index: usize, step: u128) -> Vec<Raised> {
    let one = &amounts[index];
    let is_key = one.value.is_atom() || matches!(one.value, Value::Float(_) | Value::Char(_));
    let group = |takes: &dyn Fn(&Amount) -> bool| {
        let is_alike = |other: &Amount| other.measure == one.measure && other.value.same_type(&one.value);
        let joins = |other: &Amount| is_alike(other) && (is_key || other.slot == one.slot) && takes(other);
        Vec::from_iter((0..amounts.len()).filter(|&other| other == index || joins(&amounts[other])))
    };
    let mut groups = vec![
        group(&|_| true),
        group(&|other| other.number >= one.number),
        group(&|other| other.value == one.value),
        group(&|other| other.slot == one.slot),
        vec![index],
    ];
    // One of the equal values may be so by chance, and have a ceiling of its own.
    let equal = amounts.iter().filter(|other| other.value == one.value && other.slot != one.slot);
    for spared in BTreeSet::from_iter(equal.map(|other| other.slot)) {
        groups.push(group(&|other| other.value == one.value && other.slot != spared));
    }
    let mut seen = fnv::FnvHashSet::default();
    groups.retain(|group| seen.insert(group.clone()));
    let raised = |values: Vec<usize>| {
        let mut case = case.clone();
        let members = Vec::from_iter(values.iter().map(|&index| &amounts[index]));
        for of_one_op in members.chunk_by(|ours, theirs| ours.op == theirs.op) {
            let datum: &mut Datum = of_one_op[0].op.map_or(&mut case.setup, |op| &mut case.ops[op]);
            let original = datum.tree();
            let mut tree = original.clone();
            for amount in of_one_op {
                *tree.at_mut(&amount.path)? = amount.raised(suite, step)?;
            }
            *datum = of_one_op[0].domain(suite).rebuild(&original, tree).filter(|new| new.tree() != original)?;
        }
        Some(Raised { values, case })
    };
    groups.into_iter().filter_map(raised).collect()
}
