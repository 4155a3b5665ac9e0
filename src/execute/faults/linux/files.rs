//! Reads and writes files with their holes.

use super::super::page::PAGE;
use crate::execute::syscalls::unfiltered;
use rustix::fs::{SeekFrom, seek};
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{FileExt, MetadataExt};

pub fn inode(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// Shows `each` the pages of a file that are no holes, with their offsets.
pub fn read_data(file: &File, length: u64, each: &mut dyn FnMut(u64, &[u8])) -> io::Result<()> {
    let mut buffer = vec![0; (length as usize).min(64 * PAGE)];
    let mut offset = 0;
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
        bytes = &bytes[count as usize..];
        offset += count as u64;
    }
    Ok(())
}
