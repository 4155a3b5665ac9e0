//! Stands in for `linux` on other systems, where nothing gets past `start`.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

#[cfg(unix)]
pub fn has_started() -> bool {
    false
}

pub fn start() -> io::Result<bool> {
    Err(io::Error::other("that takes Linux on x86-64 or AArch64"))
}

pub fn inode(_: &Metadata) -> (u64, u64) {
    (0, 0)
}

pub fn read_data(_: &File, _: u64, _: &mut dyn FnMut(u64, &[u8])) -> io::Result<()> {
    start().map(drop)
}

pub fn write_at(_: &File, _: &[u8], _: u64) -> io::Result<()> {
    start().map(drop)
}

pub fn symlink(_: &Path, _: &Path) -> io::Result<()> {
    start().map(drop)
}
