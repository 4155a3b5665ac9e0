//! Stops each call that may change a file.
//!
//! The listener carries out the calls on watched files itself, one at a time, so that the files stand still while they
//! are read.

mod calls;

pub use std::os::unix::fs::symlink;

use super::image::PAGE;
use super::watch;
use crate::execute::confine::escapes;
use crate::execute::syscalls::{self, unfiltered};
use rustix::fs::{SeekFrom, seek};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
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

pub fn inode(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// Shows `each` the pages of a file that are no holes, with their offsets.
pub fn read_data(file: &File, length: u64, each: &mut dyn FnMut(u64, &[u8])) -> io::Result<()> {
    let (mut buffer, mut offset) = (vec![0; (length as usize).min(64 * PAGE)], 0);
    while offset < length {
        offset = match seek(file, SeekFrom::Data(offset)) {
            Err(rustix::io::Errno::NXIO) => break,
            data => data? / PAGE as u64 * PAGE as u64,
        };
        let count = file.read_at(&mut buffer, offset)?;
        (offset..).step_by(PAGE).zip(buffer[..count].chunks(PAGE)).for_each(|(offset, page)| each(offset, page));
        offset += count.max(1).next_multiple_of(PAGE) as u64;
    }
    Ok(())
}

/// Past the filter, which would make it ten times as slow.
pub fn write_at(file: &File, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
    while !bytes.is_empty() {
        let arguments = [file.as_raw_fd() as u64, bytes.as_ptr() as u64, bytes.len() as u64, offset, 0, 0];
        // SAFETY: the pointer and the length are those of one slice, which is only read.
        let count = unsafe { unfiltered(libc::SYS_pwrite64, arguments) }?;
        (bytes, offset) = (&bytes[count as usize..], offset + count as u64);
    }
    Ok(())
}
