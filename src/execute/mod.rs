//! Runs subjects through a case, and gives their histories. It judges nothing.
//!
//! The leader, which is as a rule the reference, runs the whole case first, and then the candidate. So
//! either can own its loop without threads, and process-wide counters see only the candidate. Only if
//! their answers take much memory do they go in stretches, each of which is handed over and forgotten.

mod clock;
pub(crate) mod confine;
mod executor;
pub(crate) mod faults;
mod folder;
mod holding;
mod leader;
mod memory;
mod part;
mod plan;
mod position;
mod run;
mod session;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
mod syscalls;
mod threads;

pub(crate) use executor::Executor;
use executor::note_escape;
#[cfg(unix)]
pub(crate) use memory::resident_bytes;
pub(crate) use part::Part;
pub(crate) use plan::{Plan, Process, Watch, Who};
pub(crate) use position::Position;
#[cfg(unix)]
pub(crate) use position::Whereabouts;

use session::Recorder;
