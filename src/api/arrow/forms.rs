//! The forms in which a call may return the batches of one version of Arrow.

use super::Rows;
use super::arrow::array::RecordBatch;
use super::arrow::datatypes::{Schema, SchemaRef};
use crate::api::arrow::gather::{Batch, IntoRows, Promise, plain};
use crate::api::describe::Viewer;
use std::any::TypeId;
use std::fmt::Debug;

macro_rules! forms {
    (batches: $($batch:ty),*; schemas: $($schema:ty),*) => {
        $(
            impl Batch for $batch {
                type Plain = RecordBatch;
                type Rows = Rows;
                fn plain(self) -> RecordBatch {
                    RecordBatch::clone(&self)
                }
            }

            impl IntoRows for $batch {
                type Rows = Rows;
                fn into_rows(self) -> Rows {
                    self.plain().into()
                }
            }
        )*
        $(
            impl Promise for $schema {
                type Schema = SchemaRef;
                fn promised(self) -> SchemaRef {
                    self.to_owned().into()
                }
            }

            impl IntoRows for $schema {
                type Rows = Rows;
                fn into_rows(self) -> Rows {
                    Rows::new(self.promised(), Vec::new())
                }
            }

            impl<I: IntoIterator<Item: Batch<Plain = RecordBatch>>> IntoRows for ($schema, I) {
                type Rows = Rows;
                fn into_rows(self) -> Rows {
                    Rows::new(self.0.promised(), plain(self.1))
                }
            }
        )*
    };
}

forms!(batches: RecordBatch, &RecordBatch; schemas: SchemaRef, &SchemaRef, Schema, &Schema);

/// A suite that is built by hand has one type for all of its answers, and no macro that could look into it.
pub(in crate::api::arrow) fn viewer<A: 'static>() -> Option<Viewer> {
    fn exactly<A: 'static, T: IntoRows<Rows: Debug + PartialEq> + Clone + 'static>() -> Option<Viewer> {
        (TypeId::of::<A>() == TypeId::of::<T>()).then_some(Viewer {
            show: |answer, f| answer.get::<T>().clone().into_rows().fmt(f),
            equal: |ours, theirs| ours.get::<T>().clone().into_rows() == theirs.get::<T>().clone().into_rows(),
        })
    }

    fn around<A: 'static, T: IntoRows + Clone + 'static>() -> Option<Viewer>
    where
        T::Rows: std::fmt::Debug + PartialEq,
    {
        exactly::<A, T>().or(exactly::<A, Option<T>>()).or(exactly::<A, Result<T, String>>())
    }

    around::<A, RecordBatch>().or(around::<A, Vec<RecordBatch>>()).or(around::<A, (SchemaRef, Vec<RecordBatch>)>())
}
