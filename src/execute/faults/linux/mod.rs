//! Stops each call that may change a file.
//!
//! The listener carries out the calls on watched files itself, one at a time, so that the files stand still while they
//! are read.

mod calls;
mod files;

pub use files::{inode, read_data, symlink, write_at};

use super::watch;
use crate::execute::confine::escapes;
use crate::execute::syscalls::{self};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io;
use std::sync::OnceLock;

static STARTED: OnceLock<Result<(), String>> = OnceLock::new();

pub fn has_started() -> bool {
    STARTED.get().is_some()
}

/// Installs the filter for good, and says whether the process now has one thread more.
pub fn start() -> io::Result<bool> {
    let mut has_new_thread = false;
    let mut start = || {
        // Each file that is followed is held open.
        let maximum = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        has_new_thread = syscalls::listen(escapes::trapped().chain(calls::trapped()), |call, room| {
            escapes::refusal(call, room).or_else(|| calls::decide(watch::current().as_mut()?, call, room))
        })?;
        Ok(())
    };
    let refused = |error: io::Error| {
        format!(
            "the system refuses a seccomp filter with a listener ({error}). It takes Linux 5.7, and a sandbox that allows one"
        )
    };
    STARTED.get_or_init(|| start().map_err(refused)).clone().map(|()| has_new_thread).map_err(io::Error::other)
}
