//! Turns what a call returns into rows, if it is made of batches.

use super::Tell;
use crate::api::arrow::gather::{Batch, IntoRows, NoSchema};
use futures_core::Stream;
use std::future::{Ready, poll_fn, ready};
use std::pin::{Pin, pin};
use std::vec::IntoIter;

pub use crate::api::arrow::gather::Promise as _;
#[cfg(feature = "arrow-59")]
pub use arrow_59::array::RecordBatchReader as _;
#[cfg(feature = "arrow-60")]
pub use arrow_60::array::RecordBatchReader as _;
#[cfg(feature = "datafusion-55")]
pub use datafusion_physical_plan::RecordBatchStream as _;

/// A stream or a reader of any crate is asked for its `schema()`. This is found only if it has no such method.
pub trait __HasNoSchema {
    fn schema(&self) -> NoSchema {
        NoSchema
    }
}

impl<T: ?Sized> __HasNoSchema for &T {}

ways! {
    __PeeksInside::peeker for &&&Tell<Pin<Box<S>>> => __PeekInside[S: Stream<Item: Batch> + ?Sized] &Pin<Box<S>> => &S,
        |stream| stream;
    __PeeksAtStream::peeker for &&Tell<T> => __PeekAtStream[T: Stream<Item: Batch>] &T => &T, |stream| stream;
    __PeeksAtReader::peeker for &Tell<T> => __PeekAtReader[T: Iterator<Item: Batch>] &T => &T, |reader| reader;
    __PeeksAtNothing::peeker for Tell<T> => __PeekAtNothing[T] &T => &'static (), |_other| &();

    __Drains::drainer for &Tell<T> => __Drain[T: Stream<Item: Batch>] T => impl Future<Output = IntoIter<T::Item>>,
        |stream| drained(stream);
    __HasNoStream::drainer for Tell<T> => __NoStream[T] T => Ready<T>, |value| ready(value);

    // Each of these takes a value after its schema.
    __Gathers::gatherer for &&Tell<(P, T)> => __Gather[P, T: IntoRows] (P, T) => T::Rows, |both| both.1.into_rows();
    __Reads::gatherer for &Tell<T> => __Read[T: IntoRows] T => T::Rows, |both| both.into_rows();
    __Leaves::gatherer for Tell<(P, T)> => __Leave[P, T] (P, T) => T, |both| both.1;

    __Views::viewer for &Tell<T> => __View[T: IntoRows + Clone] &T => Box<T::Rows>, |value| value.clone().into_rows().into();
    __Shows::viewer for Tell<T> => __Show[T] &T => &T, |value| value;
}

async fn drained<S: Stream>(stream: S) -> IntoIter<S::Item> {
    let mut stream = pin!(stream);
    let mut items = Vec::new();
    while let Some(item) = poll_fn(|context| stream.as_mut().poll_next(context)).await {
        items.push(item);
    }
    items.into_iter()
}
