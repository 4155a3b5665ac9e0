//! The ways in: the builder, the entry points of a test, the fuzz target and the command line.

mod again;
#[cfg(any(feature = "arrow-59", feature = "arrow-60"))]
pub(crate) mod arrow;
#[cfg(feature = "tokio-1")]
mod asynchronous;
mod builder;
#[cfg(feature = "arbitrary-1")]
pub mod calls;
#[cfg(feature = "cli")]
mod cli;
mod counters;
mod describe;
mod draft;
mod entry;
mod faults;
mod fuzz_target;
#[cfg(feature = "arbitrary-1")]
pub mod kv;
mod log;
mod opaque;
pub mod ops;
pub mod options;
mod pages;
mod pending;
mod play;

mod rule;
mod step;
mod stream;
mod suite;
mod tables;
pub mod tool;
mod workload;

#[cfg(feature = "tokio-1")]
pub use asynchronous::Async;
pub use builder::Builder;
#[cfg(feature = "cli")]
pub use cli::cli;
pub use draft::{Draft, suite};
pub use fuzz_target::check_parser;
pub use opaque::{Opaque, opaque};
pub use play::{play, play_reopening};
pub use rule::{ByEquality, ByRule, ByText};
pub use step::Step;
pub use stream::{Env, Stream};
pub use suite::Suite;
pub use workload::Workload;
