//! What each system call means for the files that are watched.

use crate::data::text::grouped;
use crate::execute::faults::watch::{Call, Effect, Fate, Watch};
use crate::execute::syscalls::{Decision, Named, Room, Stopped, Trap, unfiltered};
use libc::c_long;
use std::path::{Path, PathBuf};

const CREATING: u32 = (libc::O_CREAT | libc::O_TRUNC) as u32;

#[derive(Clone, Copy)]
enum Shape {
    /// To the descriptor in the first argument, as many bytes or buffers as the third says.
    Write,
    /// Into the descriptor in this argument. It may take all six, so the caller has to carry it out.
    Copy(usize),
    Resize,
    Sync,
    /// It hands pages to the disk, but empties no cache there and writes neither the file's length nor where they are.
    WriteBack,
    SyncMapping,
    SyncAll,
    Names(&'static [Named]),
    /// The argument after the path holds its flags.
    Open(Named),
    Unfollowed,
}

const CALLS: &[(c_long, &str, Shape)] = &[
    (libc::SYS_write, "write", Shape::Write),
    (libc::SYS_pwrite64, "pwrite", Shape::Write),
    (libc::SYS_writev, "writev", Shape::Write),
    (libc::SYS_pwritev, "pwritev", Shape::Write),
    (libc::SYS_pwritev2, "pwritev2", Shape::Copy(0)),
    (libc::SYS_copy_file_range, "copy_file_range", Shape::Copy(2)),
    (libc::SYS_splice, "splice", Shape::Copy(2)),
    (libc::SYS_ftruncate, "ftruncate", Shape::Resize),
    (libc::SYS_fallocate, "fallocate", Shape::Resize),
    (libc::SYS_fsync, "fsync", Shape::Sync),
    (libc::SYS_fdatasync, "fdatasync", Shape::Sync),
    (libc::SYS_msync, "msync", Shape::SyncMapping),
    (libc::SYS_sync, "sync", Shape::SyncAll),
    (libc::SYS_syncfs, "syncfs", Shape::SyncAll),
    (libc::SYS_openat, "create", Shape::Open((Some(0), 1))),
    (libc::SYS_truncate, "truncate", Shape::Names(&[(None, 0)])),
    (libc::SYS_renameat2, "rename", Shape::Names(&[(Some(0), 1), (Some(2), 3)])),
    (libc::SYS_linkat, "link", Shape::Names(&[(Some(0), 1), (Some(2), 3)])),
    (libc::SYS_symlinkat, "symlink", Shape::Names(&[(Some(1), 2)])),
    (libc::SYS_unlinkat, "unlink", Shape::Names(&[(Some(0), 1)])),
    (libc::SYS_mkdirat, "mkdir", Shape::Names(&[(Some(0), 1)])),
    (libc::SYS_io_uring_enter, "io_uring", Shape::Unfollowed),
    (libc::SYS_io_uring_setup, "io_uring", Shape::Unfollowed),
    (libc::SYS_io_submit, "io_submit", Shape::Unfollowed),
];

#[cfg(target_arch = "x86_64")]
const OF_ARCHITECTURE: &[(c_long, &str, Shape)] = &[
    (libc::SYS_sendfile, "sendfile", Shape::Copy(0)),
    (libc::SYS_sync_file_range, "sync_file_range", Shape::WriteBack),
    (libc::SYS_open, "create", Shape::Open((None, 0))),
    (libc::SYS_creat, "create", Shape::Names(&[(None, 0)])),
    (libc::SYS_rename, "rename", Shape::Names(&[(None, 0), (None, 1)])),
    (libc::SYS_renameat, "rename", Shape::Names(&[(Some(0), 1), (Some(2), 3)])),
    (libc::SYS_link, "link", Shape::Names(&[(None, 0), (None, 1)])),
    (libc::SYS_symlink, "symlink", Shape::Names(&[(None, 1)])),
    (libc::SYS_unlink, "unlink", Shape::Names(&[(None, 0)])),
    (libc::SYS_rmdir, "rmdir", Shape::Names(&[(None, 0)])),
    (libc::SYS_mkdir, "mkdir", Shape::Names(&[(None, 0)])),
];
/// libc has no names for these numbers here.
#[cfg(target_arch = "aarch64")]
const OF_ARCHITECTURE: &[(c_long, &str, Shape)] = &[
    (71, "sendfile", Shape::Copy(0)),
    (84, "sync_file_range", Shape::WriteBack),
    (38, "rename", Shape::Names(&[(Some(0), 1), (Some(2), 3)])),
];

pub fn trapped() -> impl Iterator<Item = Trap> {
    CALLS.iter().chain(OF_ARCHITECTURE).map(|&(number, _, shape)| match shape {
        Shape::Open((_, path)) => Trap(number, Some((path + 1, CREATING))),
        _ => Trap(number, None),
    })
}

impl Stopped {
    /// The file whose mapping holds the address in the first argument.
    fn mapped_file(&self) -> Option<PathBuf> {
        let maps = std::fs::read(format!("/proc/{}/maps", self.thread)).ok()?;
        String::from_utf8_lossy(&maps).lines().find_map(|line| {
            let (start, end) = line.split_once(' ')?.0.split_once('-')?;
            let [start, end] = [start, end].map(|address| u64::from_str_radix(address, 16).unwrap_or(0));
            (start..end).contains(&self.arguments[0]).then(|| line.find('/').map(|path| line[path..].into()))?
        })
    }

    fn is_of_this_process(&self) -> bool {
        Path::new(&format!("/proc/self/task/{}", self.thread)).exists()
    }
}

pub fn decide(watch: &mut Watch, stopped: &Stopped, room: &mut Room) -> Decision {
    let &(number, name, shape) = CALLS.iter().chain(OF_ARCHITECTURE).find(|(number, ..)| *number == stopped.number)?;
    let mut arguments = stopped.arguments;
    // Where each of its files is, and a way to the first that lasts through a rename.
    let (paths, file) = match shape {
        Shape::Write | Shape::Resize | Shape::Sync | Shape::WriteBack => {
            (vec![stopped.descriptor(0).read_link().ok()?], stopped.descriptor(0))
        }
        Shape::Copy(to) => (vec![stopped.descriptor(to).read_link().ok()?], stopped.descriptor(to)),
        Shape::SyncMapping if arguments[2] as i32 & libc::MS_SYNC == 0 => return None,
        Shape::SyncMapping => stopped.mapped_file().map(|file| (vec![file.clone()], file))?,
        Shape::SyncAll => (vec![watch.folder().to_owned()], PathBuf::new()),
        Shape::Open((_, path)) if arguments[path + 1] as u32 & CREATING == 0 => return None,
        Shape::Open(named) => stopped.path(named, room).map(|file| (vec![file.clone()], file))?,
        Shape::Names(all) => {
            (all.iter().filter_map(|named| stopped.path(*named, room)).collect(), stopped.path(all[0], room)?)
        }
        Shape::Unfollowed => return watch.cannot_follow(name),
    };
    let effect = match shape {
        Shape::Sync | Shape::SyncMapping | Shape::SyncAll => Effect::Sync,
        Shape::Write | Shape::Copy(_) => {
            Effect::Write { can_be_cut: matches!(shape, Shape::Write) && arguments[2] > 1 }
        }
        _ => Effect::Other,
    };
    let Some(names) = watch.names(&paths) else {
        // A file may be made and synced elsewhere, and then moved in.
        (effect == Effect::Sync && file.is_file()).then(|| watch.sync(Some(&file)));
        return None;
    };
    if name == "pwritev2" && arguments[5] as i32 & (libc::RWF_DSYNC | libc::RWF_SYNC) != 0 {
        return watch.cannot_follow("pwritev2 with a sync flag");
    }
    let detail = match name {
        "write" => format!(", {} bytes", grouped(arguments[2])),
        "pwrite" => format!(", {} bytes at {}", grouped(arguments[2]), grouped(arguments[3])),
        "ftruncate" | "truncate" => format!(" to {}", grouped(arguments[1])),
        "sync_file_range" => ", which makes nothing durable".to_owned(),
        _ => String::new(),
    };
    match watch.before(Call { text: format!("{name} {names}{detail}"), effect }, &file) {
        Fate::Fails(error) => return Some(Err(error)),
        Fate::IsCutShort => arguments[2] /= 2,
        Fate::GoesOn => {}
    }
    if effect == Effect::Sync {
        watch.sync(Some(&*file).filter(|_| !matches!(shape, Shape::SyncAll)));
        return Some(Ok(0));
    }
    if matches!(shape, Shape::Copy(_)) || !stopped.is_of_this_process() {
        return None;
    }
    // SAFETY: it is what a thread of this process has asked for, and that thread waits for the result.
    let result = unsafe { unfiltered(number, arguments) };
    // SAFETY: it takes no pointer.
    if matches!(shape, Shape::Write) && unsafe { libc::fcntl(arguments[0] as i32, libc::F_GETFL) } & libc::O_DSYNC != 0
    {
        watch.sync(Some(&file));
    }
    Some(result)
}
