//! A call that is waiting, and the files that it names.

use libc::c_long;
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const LONGEST_PATH: usize = libc::PATH_MAX as usize;
/// No page is smaller.
const PAGE: usize = 4096;

/// Of the arguments: the index of a folder's descriptor, if there is one, and of a path in it.
pub type Named = (Option<usize>, usize);

pub struct Stopped {
    pub thread: u32,
    pub number: c_long,
    pub arguments: [u64; 6],
}

/// Where paths are read to. Counters see every thread, so what a subject's usual calls set off must not allocate.
pub struct Room {
    folder: Box<[u8]>,
    name: Box<[u8]>,
}

impl Default for Room {
    fn default() -> Room {
        Room { folder: vec![0; LONGEST_PATH].into(), name: vec![0; LONGEST_PATH].into() }
    }
}

impl Stopped {
    /// A way to the file that is open in this argument, whatever it is called by now.
    pub fn descriptor(&self, argument: usize) -> PathBuf {
        format!("/proc/{}/fd/{}", self.thread, self.arguments[argument] as i32).into()
    }

    pub fn path(&self, named: Named, room: &mut Room) -> Option<PathBuf> {
        self.folder_and_name(named, room).map(|[folder, name]| folder.join(name))
    }

    /// The folder is empty if the name is absolute. With no name, the call is about the descriptor itself.
    pub fn folder_and_name<'r>(&self, (folder, name): Named, room: &'r mut Room) -> Option<[&'r Path; 2]> {
        let name = as_path(self.text_at(self.arguments[name] as usize, &mut room.name)?);
        let folder = if name.is_absolute() { Path::new("") } else { self.place_of(folder, &mut room.folder)? };
        Some([folder, name])
    }

    /// Where the file is that is open in this argument.
    pub fn open_file<'r>(&self, argument: usize, room: &'r mut Room) -> Option<&'r Path> {
        self.place_of(Some(argument), &mut room.folder)
    }

    /// With no descriptor, that is the working directory.
    fn place_of<'r>(&self, argument: Option<usize>, room: &'r mut [u8]) -> Option<&'r Path> {
        let mut link = [0; 48];
        match argument.map(|argument| self.arguments[argument] as i32) {
            None | Some(libc::AT_FDCWD) => write!(&mut link[..], "/proc/{}/cwd", self.thread),
            Some(descriptor) => write!(&mut link[..], "/proc/{}/fd/{descriptor}", self.thread),
        }
        .ok()?;
        // SAFETY: two numbers leave a NUL at the end of `link`, and the pointer and the length are those of `room`.
        let length = unsafe { libc::readlink(link.as_ptr().cast(), room.as_mut_ptr().cast(), room.len()) };
        Some(as_path(&room[..usize::try_from(length).ok()?]))
    }

    /// Not through `/proc`, since the kernel would add that to the bytes that the subject has read.
    fn text_at<'r>(&self, address: usize, room: &'r mut [u8]) -> Option<&'r [u8]> {
        if address == 0 {
            return Some(&[]);
        }
        // A piece is read whole or not at all, and the next page may not be there.
        let in_page = (PAGE - address % PAGE).min(room.len());
        let piece = |start: usize, iov_len| libc::iovec { iov_base: start as _, iov_len };
        let theirs = [piece(address, in_page), piece(address.wrapping_add(in_page), room.len() - in_page)];
        let ours = libc::iovec { iov_base: room.as_mut_ptr().cast(), iov_len: room.len() };
        // SAFETY: only `room` is written to. The kernel checks the other addresses.
        let length = unsafe { libc::process_vm_readv(self.thread as _, &raw const ours, 1, theirs.as_ptr(), 2, 0) };
        let read = &room[..usize::try_from(length).ok()?];
        Some(std::ffi::CStr::from_bytes_until_nul(read).ok()?.to_bytes())
    }
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
