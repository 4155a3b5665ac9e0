//! What `calls!` does with an answer that is made of batches, of any version of Arrow. Nothing here is for use by name.
#![allow(missing_docs)]

use std::fmt::Debug;

/// A batch, or something that holds one.
pub trait Batch {
    type Plain;
    type Rows: FromIterator<Self::Plain>;
    #[track_caller]
    fn plain(self) -> Self::Plain;
}

impl<B: Batch, E: Debug> Batch for Result<B, E> {
    type Plain = B::Plain;
    type Rows = B::Rows;
    fn plain(self) -> B::Plain {
        match self {
            Ok(batch) => batch.plain(),
            Err(error) => panic!("an error came in place of a batch: {error:?}"),
        }
    }
}

/// A loop and no closure, so that an error is reported at the call's line.
#[track_caller]
pub(super) fn plain<B: Batch>(batches: impl IntoIterator<Item = B>) -> Vec<B::Plain> {
    let mut all = Vec::new();
    for batch in batches {
        all.push(batch.plain());
    }
    all
}

/// What the `schema()` of a stream or a reader returns.
pub trait Promise {
    type Schema;
    fn promised(self) -> Self::Schema;
}

pub struct NoSchema;

impl Promise for NoSchema {
    type Schema = NoSchema;
    fn promised(self) -> NoSchema {
        self
    }
}

/// A value with batches in it, and the same with `Rows` in their place.
pub trait IntoRows {
    type Rows;
    #[track_caller]
    fn into_rows(self) -> Self::Rows;
}

impl<I: IntoIterator<Item: Batch>> IntoRows for (NoSchema, I) {
    type Rows = <I::Item as Batch>::Rows;
    fn into_rows(self) -> Self::Rows {
        plain(self.1).into_iter().collect()
    }
}

macro_rules! lists {
    ($(impl[$($lifetime:lifetime)?] $list:ty => $batch:ty;)*) => {$(
        impl<$($lifetime,)? B> IntoRows for $list where $batch: Batch {
            type Rows = <$batch as Batch>::Rows;
            fn into_rows(self) -> Self::Rows {
                (NoSchema, self).into_rows()
            }
        }
    )*};
}

lists! {
    impl[] Vec<B> => B;
    impl['a] &'a Vec<B> => &'a B;
    impl['a] &'a [B] => &'a B;
}

impl<T: IntoRows> IntoRows for Option<T> {
    type Rows = Option<T::Rows>;
    fn into_rows(self) -> Self::Rows {
        self.map(T::into_rows)
    }
}

impl<T: IntoRows, E> IntoRows for Result<T, E> {
    type Rows = Result<T::Rows, E>;
    fn into_rows(self) -> Self::Rows {
        self.map(T::into_rows)
    }
}
