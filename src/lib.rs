//! Same answers, less work, and proof of both.
//!
//! twincheck drives a naive reference and an optimized candidate with the same generated ops,
//! compares every answer, and counts the work that the candidate does. It finds an accidental scan
//! the way a property test finds a wrong answer: by search, without a stopwatch, shrunk to a few
//! lines and saved as a regression.
//!
//! ```
//! use std::collections::{BTreeSet, HashSet};
//!
//! twincheck::calls! {
//!     suite set { reference: BTreeSet::<u32>::new(), candidate: HashSet::<u32>::new() }
//!
//!     fn insert(key: u32);
//!     fn contains(key: &u32);
//! }
//!
//! set().check();
//! ```
//!
//! Start at [`calls!`], at [`kv`] for an ordered store, or at [`suite`] for ops of your own. [`Builder`] adds what judges cost: a [`probe`] that counts, an
//! [axis](Builder::axis) that adds bystander data, and a [contract](Builder::contract).
#![cfg_attr(not(unix), allow(dead_code, unused_variables, reason = "only Unix starts workers"))]

// docs/architecture.md gives the order of these layers.
mod api;
mod corpus;
mod cost;
mod data;
mod drive;
mod execute;
mod generate;
mod judge;
pub mod probe;
mod report;
mod shrink;
mod subject;
mod worker;

#[cfg(feature = "tokio-1")]
pub use api::Async;
#[cfg(feature = "arrow-59")]
pub use api::arrow::arrow_59;
#[cfg(feature = "arrow-60")]
pub use api::arrow::arrow_60;
#[cfg(feature = "arbitrary-1")]
#[doc(hidden)]
pub use api::calls as __calls;
#[cfg(feature = "cli")]
pub use api::cli;
#[cfg(feature = "arbitrary-1")]
pub use api::kv;
pub use api::{Builder, ByEquality, ByRule, ByText, Draft, Env, Opaque, Step, Stream, Suite, Workload};
pub use api::{opaque, ops, play, play_reopening, suite};
pub use data::table::{Order, Waiver};
pub use data::{Cost, Data, Error, Fault, Kind, Pick};
pub use drive::Settings;
pub use report::{Finding, Report, Survey};
pub use subject::fragile::Fragile;
/// Makes a suite from a list of calls.
#[doc = include_str!("../docs/calls.md")]
#[cfg(feature = "arbitrary-1")]
pub use twincheck_macros::calls;

#[doc(hidden)]
pub mod __fuzz {
    pub use crate::api::check_parser;
    pub use crate::drive::fuzz::{Fuzzer, Marks};
}

#[doc(hidden)]
pub mod __tool {
    pub use crate::api::options::table::{AGAINST, JOBS, REPORT, SETTINGS, SURVEY, Setting};
    pub use crate::api::tool::*;
}

#[cfg(all(doctest, feature = "proptest-1"))]
#[doc = include_str!("../docs/migrating.md")]
mod migrating {}

#[cfg(all(doctest, feature = "arbitrary-1"))]
#[doc = include_str!("../docs/changes.md")]
mod changes {}

#[cfg(all(doctest, feature = "cli", feature = "arbitrary-1"))]
#[doc = include_str!("../docs/examples.md")]
mod examples {}
