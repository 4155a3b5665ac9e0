//! What `calls!` expands to. Nothing here is for use by name.
#![allow(missing_docs)]

mod answers;
mod values;

pub use crate::data::Equality;
pub use answers::{Failed, Tell, by_type, compared, shown, unfailing};
pub use serde;
pub use values::{IntoValues, Kind, Values, ops};
