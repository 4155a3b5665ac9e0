//! What `calls!` expands to. Nothing here is for use by name.
#![allow(missing_docs)]

#[macro_use]
mod ways;

mod answers;
#[cfg(any(feature = "arrow-59", feature = "arrow-60"))]
pub mod batches;
mod values;

pub use crate::data::Equality;
pub use answers::{Failed, Tell, by_type, compared, shown, unfailing};
pub use serde;
pub use values::{IntoValues, Kind, Values, ops};
