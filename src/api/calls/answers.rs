//! Turns what a method returns into an answer, which must outlive the subject.

use crate::data::Equality;
use std::borrow::Cow;
use std::fmt::Debug;
use std::marker::PhantomData;

/// The error of a body in which `?` panics. No value of it is ever made.
pub enum Failed {}

impl<E: Debug> From<E> for Failed {
    #[track_caller]
    fn from(error: E) -> Failed {
        panic!("`?` met an error: {error:?}")
    }
}

pub fn unfailing<T>(Ok(value): Result<T, Failed>) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "can't compare answers of the type `{Self}`, since it has no `PartialEq`",
    note = "if this is a `Result` whose error has none, write `?` after the call's arguments, as in `fn scan()?;`"
)]
pub trait Comparable: PartialEq {}

#[diagnostic::do_not_recommend]
impl<T: PartialEq> Comparable for T {}

/// These two are where the compiler says that a type cannot be an answer.
pub fn compared<T: Debug + Comparable + 'static>(answer: T) -> T {
    answer
}

pub fn shown<T: Debug + 'static>(answer: T) -> T {
    answer
}

/// Stands for a type.
pub struct Tell<T>(PhantomData<fn(T) -> T>);

impl<T> Copy for Tell<T> {}

impl<T> Clone for Tell<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Tell<T> {
    #[expect(clippy::new_without_default, reason = "only the macro calls it")]
    pub fn new() -> Self {
        Tell(PhantomData)
    }

    pub fn of(_: &T) -> Self {
        Tell::new()
    }

    pub fn same(self, answer: T) -> T {
        answer
    }
}

/// A value that may borrow, and has a form that does not.
pub trait Own {
    type Owned;
    fn own(self) -> Self::Owned;
}

macro_rules! own {
    ($(impl[$($parameters:tt)*] $from:ty => $to:ty, |$value:pat_param| $owned:expr;)*) => {$(
        impl<$($parameters)*> Own for $from {
            type Owned = $to;
            fn own(self) -> $to {
                let $value = self;
                $owned
            }
        }
    )*};
    ($($plain:ty)*) => { own! { $(impl[] $plain => $plain, |value| value;)* } };
}

own!(() bool char String u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 crate::api::Opaque);
#[cfg(feature = "arrow-59")]
own!(crate::api::arrow::arrow_59::Rows);
#[cfg(feature = "arrow-60")]
own!(crate::api::arrow::arrow_60::Rows);
own! {
    impl[T: ToOwned + ?Sized] &T => T::Owned, |value| value.to_owned();
    impl[T: ToOwned + ?Sized] &mut T => T::Owned, |value| (*value).to_owned();
    impl[T: ToOwned + ?Sized] Cow<'_, T> => T::Owned, |value| value.into_owned();
    impl[T: Own] Option<T> => Option<T::Owned>, |value| value.map(T::own);
    impl[T: Own, E] Result<T, E> => Result<T::Owned, E>, |value| value.map(T::own);
    impl[T: Own] Vec<T> => Vec<T::Owned>, |value| value.into_iter().map(T::own).collect();
    impl[T: Own] Box<[T]> => Vec<T::Owned>, |value| value.into_vec().own();
    impl[A: Own, B: Own] (A, B) => (A::Owned, B::Owned), |(a, b)| (a.own(), b.own());
    impl[A: Own, B: Own, C: Own] (A, B, C) => (A::Owned, B::Owned, C::Owned), |(a, b, c)| (a.own(), b.own(), c.own());
}

pub mod by_type {
    use super::{Debug, Equality, Own, Tell};

    ways! {
        __Owns::owner for &&&Tell<T> => __Own[T: Own] T => T::Owned, |value| value.own();
        __OwnsEach::owner for &&Tell<T> => __OwnEach[T: Iterator<Item: Own>] T => Vec<<T::Item as Own>::Owned>,
            |value| value.map(Own::own).collect();
        __Collects::owner for &Tell<T> => __Collect[T: Iterator] T => Vec<T::Item>, |value| value.collect();
        __Keeps::owner for Tell<T> => __Keep[T] T => T, |value| value;
        __Unwraps::unwrapper for &Tell<Result<T, E>> => __Unwrap[T, E: Debug] Result<T, E> => T, |value| value.unwrap();
        __Passes::unwrapper for Tell<T> => __Pass[T] T => T, |value| value;
        __Compares::equality for &Tell<T> => __Compare[T: PartialEq] [&T; 2] => Equality,
            |both| if both[0] == both[1] { Equality::Equal } else { Equality::Unequal };
        __Names::equality for Tell<T> => __Name[T] [&T; 2] => Equality, |_both| Equality::Unknown(std::any::type_name::<T>());
    }
}
