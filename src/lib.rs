//! Same answers, less work, and proof of both.
//!
//! twincheck drives a naive reference and an optimized candidate with the same generated ops,
//! compares every answer, and counts the work that the candidate does. It finds an accidental scan
//! the way a property test finds a wrong answer: by search, without a stopwatch, shrunk to a few
//! lines and saved as a regression.
//!
//! ```
//! use std::collections::BTreeSet;
//!
//! #[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
//! enum Op {
//!     Insert(u32),
//!     Contains(u32),
//! }
//!
//! twincheck::suite("set", twincheck::ops::arbitrary::<Op>())
//!     .reference(|_| Vec::new(), |list, op| match op {
//!         Op::Insert(key) => (!list.contains(key)).then(|| list.push(*key)).is_some(),
//!         Op::Contains(key) => list.contains(key),
//!     })
//!     .candidate("tree", |_| BTreeSet::new(), |tree, op| match op {
//!         Op::Insert(key) => tree.insert(*key),
//!         Op::Contains(key) => tree.contains(key),
//!     })
//!     .check();
//! ```
//!
//! Start at [`suite`]. [`Builder`] adds what judges cost: a [`probe`] that counts, an
//! [axis](Builder::axis) that adds bystander data, and a [contract](Builder::contract).

pub mod ops;
pub mod probe;

#[cfg(any(feature = "arrow-59", feature = "arrow-60"))]
mod arrow;
mod case;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod compare;
mod contract;
mod corpus;
mod datum;
mod entry;
mod error;
mod execute;
mod failure;
mod fuzz;
mod generate;
mod judge;
mod pick;
mod report;
mod run;
mod settings;
mod shrink;
mod subject;
mod suite;
mod survey;
mod value;
mod worker;
mod workload;

#[cfg(feature = "arrow-59")]
pub use arrow::arrow_59;
#[cfg(feature = "arrow-60")]
pub use arrow::arrow_60;
#[cfg(feature = "cli")]
pub use cli::cli;
#[doc(hidden)]
pub mod __fuzz {
    pub use crate::fuzz::{Fuzzer, Marks, check_parser};
}
pub use contract::{Cost, Step};
pub use datum::Data;
pub use error::Error;
pub use failure::Kind;
pub use pick::Pick;
pub use report::{Finding, Report, Survey};
pub use settings::Settings;
pub use subject::{Env, Stream};
#[cfg(feature = "tokio-1")]
pub use suite::Async;
pub use suite::{Builder, ByEquality, ByRule, Draft, Suite, suite};
pub use workload::Workload;

#[cfg(all(doctest, feature = "proptest-1"))]
#[doc = include_str!("../docs/migrating.md")]
mod migrating {}
