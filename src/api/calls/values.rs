//! The values of a call's arguments, and the generator of ops that they make up.

use crate::api::ops::Source;
use crate::data::{Data, Datum};
use crate::generate::from_noise;
use crate::subject::{Feed, Generator};
use arbitrary::{Arbitrary, Unstructured, size_hint};
use std::ops::{Range, RangeBounds, RangeFrom, RangeInclusive};
use std::rc::Rc;

type Draw<T> = Rc<dyn Fn(&mut Unstructured<'_>) -> arbitrary::Result<T>>;
type Admits<T> = Rc<dyn Fn(&T) -> bool>;

/// The choice of kind takes a `u32`.
const CHOICE: (usize, Option<usize>) = (4, Some(4));

#[derive(Clone)]
pub struct Values<T> {
    draw: Draw<T>,
    admits: Admits<T>,
    traits: Traits,
}

#[derive(Clone, Copy)]
pub struct Traits {
    bytes: (usize, Option<usize>),
    /// It has fewer values than its type.
    is_limited: bool,
    /// Whatever it admits, it could have drawn.
    vouches: bool,
}

impl<T: Data> Values<T> {
    pub fn any(is_plain: bool) -> Self
    where
        T: for<'a> Arbitrary<'a>,
    {
        let traits = Traits { bytes: T::size_hint(0), is_limited: false, vouches: is_plain };
        Values { draw: Rc::new(|noise| T::arbitrary(noise)), admits: Rc::new(|_| true), traits }
    }

    fn limited(
        draw: impl Fn(&mut Unstructured<'_>) -> arbitrary::Result<T> + 'static,
        admits: impl Fn(&T) -> bool + 'static,
    ) -> Self {
        let traits = Traits { bytes: (1, Some(16)), is_limited: true, vouches: true };
        Values { draw: Rc::new(draw), admits: Rc::new(admits), traits }
    }

    pub fn draw(&self, noise: &mut Unstructured<'_>) -> arbitrary::Result<T> {
        (self.draw)(noise)
    }

    pub fn admits(&self, value: &T) -> bool {
        (self.admits)(value)
    }

    pub fn traits(&self) -> Traits {
        self.traits
    }

    pub fn into_source(self) -> Source<T> {
        let Values { draw, admits, traits } = self;
        ops(vec![Kind::new(1, false, &[traits], move |noise| draw(noise), move |value| admits(value))])
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot give values of the type `{T}`",
    note = "after `in`, write a range, an array, or a source such as `ops::proptest(…)`"
)]
pub trait IntoValues<T> {
    fn into_values(self) -> Values<T>;
}

macro_rules! ranges {
    ($($int:ty)*) => {$(
        impl IntoValues<$int> for RangeInclusive<$int> {
            fn into_values(self) -> Values<$int> {
                let range = self.clone();
                let draw = move |noise: &mut Unstructured<'_>| match range.is_empty() {
                    true => Err(arbitrary::Error::EmptyChoose),
                    false => noise.int_in_range(range.clone()),
                };
                Values::limited(draw, move |value| self.contains(value))
            }
        }

        impl IntoValues<$int> for Range<$int> {
            fn into_values(self) -> Values<$int> {
                let inclusive = (self.start..=self.end.saturating_sub(1)).into_values();
                Values { admits: Rc::new(move |value| self.contains(value)), ..inclusive }
            }
        }

        impl IntoValues<$int> for RangeFrom<$int> {
            fn into_values(self) -> Values<$int> {
                (self.start..=<$int>::MAX).into_values()
            }
        }
    )*};
}

ranges!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! float_ranges {
    ($($range:ident<$float:ty>: $ends:expr;)*) => {$(
        impl IntoValues<$float> for $range<$float> {
            fn into_values(self) -> Values<$float> {
                let (low, high): ($float, $float) = ($ends as fn(Self) -> _)(self.clone());
                let draw = move |noise: &mut Unstructured<'_>| {
                    let share = <$float>::from(noise.arbitrary::<u16>()?) / <$float>::from(u16::MAX);
                    Ok(low * (1.0 - share) + high * share)
                };
                Values::limited(draw, move |value| RangeBounds::contains(&self, value))
            }
        }
    )*};
}

float_ranges! {
    Range<f32>: |range| (range.start, range.end);
    Range<f64>: |range| (range.start, range.end);
    RangeInclusive<f32>: Self::into_inner;
    RangeInclusive<f64>: Self::into_inner;
}

impl<T: Data + PartialEq, const N: usize> IntoValues<T> for [T; N] {
    fn into_values(self) -> Values<T> {
        let choices = self.clone();
        Values::limited(move |noise| noise.choose(&choices).cloned(), move |value| self.contains(value))
    }
}

impl<const N: usize> IntoValues<String> for [&str; N] {
    fn into_values(self) -> Values<String> {
        self.map(String::from).into_values()
    }
}

impl<T: Data> IntoValues<T> for Source<T> {
    fn into_values(self) -> Values<T> {
        let vouches = self.generator.valid.is_some();
        let generator = Rc::new(self.generator);
        let checker = generator.clone();
        let draw = move |noise: &mut Unstructured<'_>| {
            let drawn = (generator.start)(fastrand::Rng::with_seed(noise.arbitrary()?), Feed::Varied)(None);
            drawn.map(|datum| datum.get::<T>().clone()).ok_or(arbitrary::Error::IncorrectFormat)
        };
        let values = Values::limited(draw, move |value| checker.allows(&Datum::new(value.clone())));
        Values { traits: Traits { vouches, ..values.traits }, ..values }
    }
}

/// The ops of one call. It admits those of all others.
pub struct Kind<Op> {
    weight: u32,
    values: Values<Op>,
}

impl<Op> Kind<Op> {
    pub fn new(
        weight: u32,
        has_guard: bool,
        arguments: &[Traits],
        draw: impl Fn(&mut Unstructured<'_>) -> arbitrary::Result<Op> + 'static,
        admits: impl Fn(&Op) -> bool + 'static,
    ) -> Self {
        let traits = Traits {
            bytes: arguments.iter().map(|argument| argument.bytes).fold(CHOICE, size_hint::and),
            is_limited: has_guard || arguments.iter().any(|argument| argument.is_limited),
            vouches: arguments.iter().all(|argument| argument.vouches),
        };
        Kind { weight, values: Values { draw: Rc::new(draw), admits: Rc::new(admits), traits } }
    }
}

pub fn ops<Op: Data>(kinds: Vec<Kind<Op>>) -> Source<Op> {
    let traits: Vec<Traits> = kinds.iter().map(|kind| kind.values.traits).collect();
    let checks: Vec<Admits<Op>> =
        kinds.iter().filter(|kind| kind.values.traits.is_limited).map(|kind| kind.values.admits.clone()).collect();
    let lots: Vec<Draw<Op>> =
        kinds.iter().flat_map(|kind| std::iter::repeat_n(kind.values.draw.clone(), kind.weight as usize)).collect();
    let bytes = traits.iter().map(|traits| traits.bytes).reduce(size_hint::or).unwrap_or(CHOICE);
    let generator = from_noise(bytes, move |noise| lots[noise.arbitrary::<u32>()? as usize % lots.len()](noise));
    let is_limited = !checks.is_empty();
    let check = is_limited.then(|| Box::new(move |op: &Datum| checks.iter().all(|admits| admits(op.get()))) as _);
    Source::new(match traits.iter().all(|traits| traits.vouches) {
        true => Generator { valid: check, ..generator },
        false => Generator { filter: check, ..generator },
    })
}
