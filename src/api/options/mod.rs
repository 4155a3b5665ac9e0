//! The settings and jobs that a user can ask for, by a variable or by a flag.
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only a command line has flags and help"))]

mod base;
#[cfg(feature = "cli")]
mod flags;
mod job;
mod read;
pub mod table;

pub(crate) use job::Job;
#[cfg(feature = "cli")]
pub(crate) use job::Verb;
pub(crate) use read::has_colour;
pub(crate) use table::{Options, variable};
