//! Refuses each call that would change a file out of bounds, and notes the first.

use super::{Bounds, CONFINEMENT, ESCAPE, HAS_ESCAPE};
use crate::data::Escape;
use crate::execute::syscalls::{Decision, Named, Room, Stopped, Trap};
use libc::c_long;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

const WRITING: u32 = (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) as u32;
/// libc has no name for it yet.
const SYS_FCHMODAT2: c_long = 452;

/// What a call does to the file that it names.
#[derive(Clone, Copy)]
enum Alteration {
    /// The argument after the path holds its flags.
    Open(Named),
    /// It fails by itself if the name is taken.
    Make(Named),
    Remove(Named),
    Rename(Named, Named),
    Alter(Named),
    /// Of the descriptor in the first argument.
    AlterOpenFile,
}

const AT: Named = (Some(0), 1);
const FIRST: Named = (None, 0);

const CALLS: &[(c_long, &str, Alteration)] = &[
    (libc::SYS_openat, "write", Alteration::Open(AT)),
    (libc::SYS_truncate, "truncate", Alteration::Alter(FIRST)),
    (libc::SYS_mkdirat, "create", Alteration::Make(AT)),
    (libc::SYS_mknodat, "create", Alteration::Make(AT)),
    (libc::SYS_linkat, "create", Alteration::Make((Some(2), 3))),
    (libc::SYS_symlinkat, "create", Alteration::Make((Some(1), 2))),
    (libc::SYS_unlinkat, "remove", Alteration::Remove(AT)),
    (libc::SYS_renameat2, "rename", Alteration::Rename(AT, (Some(2), 3))),
    (libc::SYS_fchmodat, "set the mode of", Alteration::Alter(AT)),
    (SYS_FCHMODAT2, "set the mode of", Alteration::Alter(AT)),
    (libc::SYS_fchmod, "set the mode of", Alteration::AlterOpenFile),
    (libc::SYS_fchownat, "set the owner of", Alteration::Alter(AT)),
    (libc::SYS_fchown, "set the owner of", Alteration::AlterOpenFile),
    (libc::SYS_utimensat, "set the times of", Alteration::Alter(AT)),
    (libc::SYS_setxattr, "set an attribute of", Alteration::Alter(FIRST)),
    (libc::SYS_lsetxattr, "set an attribute of", Alteration::Alter(FIRST)),
    (libc::SYS_fsetxattr, "set an attribute of", Alteration::AlterOpenFile),
    (libc::SYS_removexattr, "remove an attribute of", Alteration::Alter(FIRST)),
    (libc::SYS_lremovexattr, "remove an attribute of", Alteration::Alter(FIRST)),
    (libc::SYS_fremovexattr, "remove an attribute of", Alteration::AlterOpenFile),
];

#[cfg(target_arch = "x86_64")]
const OF_ARCHITECTURE: &[(c_long, &str, Alteration)] = &[
    (libc::SYS_open, "write", Alteration::Open(FIRST)),
    (libc::SYS_creat, "write", Alteration::Alter(FIRST)),
    (libc::SYS_mkdir, "create", Alteration::Make(FIRST)),
    (libc::SYS_mknod, "create", Alteration::Make(FIRST)),
    (libc::SYS_link, "create", Alteration::Make((None, 1))),
    (libc::SYS_symlink, "create", Alteration::Make((None, 1))),
    (libc::SYS_unlink, "remove", Alteration::Remove(FIRST)),
    (libc::SYS_rmdir, "remove", Alteration::Remove(FIRST)),
    (libc::SYS_rename, "rename", Alteration::Rename(FIRST, (None, 1))),
    (libc::SYS_renameat, "rename", Alteration::Rename(AT, (Some(2), 3))),
    (libc::SYS_chmod, "set the mode of", Alteration::Alter(FIRST)),
    (libc::SYS_chown, "set the owner of", Alteration::Alter(FIRST)),
    (libc::SYS_lchown, "set the owner of", Alteration::Alter(FIRST)),
    (libc::SYS_utime, "set the times of", Alteration::Alter(FIRST)),
    (libc::SYS_utimes, "set the times of", Alteration::Alter(FIRST)),
];
/// libc has no name for this number here.
#[cfg(target_arch = "aarch64")]
const OF_ARCHITECTURE: &[(c_long, &str, Alteration)] = &[(38, "rename", Alteration::Rename(AT, (Some(2), 3)))];

pub fn trapped() -> impl Iterator<Item = Trap> {
    CALLS.iter().chain(OF_ARCHITECTURE).map(|&(number, _, change)| match change {
        Alteration::Open((_, path)) => Trap(number, Some((path + 1, WRITING))),
        _ => Trap(number, None),
    })
}

/// A call is refused whether or not the file is there, so that the verdict is the same on any machine.
pub fn refusal(stopped: &Stopped, room: &mut Room) -> Decision {
    let bounds = &CONFINEMENT.get()?.bounds;
    let &(_, verb, change) = CALLS.iter().chain(OF_ARCHITECTURE).find(|(number, ..)| *number == stopped.number)?;
    let mut outside = |named| bounds.outside(stopped.folder_and_name(named, room)?, change);
    let path = match change {
        Alteration::Open(named) | Alteration::Make(named) | Alteration::Remove(named) | Alteration::Alter(named) => {
            outside(named)
        }
        Alteration::Rename(from, to) => outside(from).or_else(|| outside(to)),
        Alteration::AlterOpenFile => bounds.outside([stopped.open_file(0, room)?, Path::new("")], change),
    }?;
    // The folder has another name in each run.
    let path = path.strip_prefix(&bounds.folder).map_or(path.clone(), |within| Path::new("env.dir()/..").join(within));
    let escape = Escape { verb: verb.to_owned(), path: path.components().as_path().display().to_string() };
    ESCAPE.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(escape);
    HAS_ESCAPE.store(true, Relaxed);
    Some(Err(io::Error::from_raw_os_error(libc::EACCES)))
}

impl Bounds {
    /// Where a name leads, if that is out of bounds.
    fn outside(&self, [folder, name]: [&Path; 2], change: Alteration) -> Option<PathBuf> {
        let removes = matches!(change, Alteration::Remove(_) | Alteration::Rename(..));
        // The kernel refuses the first itself. The second is a pipe, a socket or plain memory.
        let is_no_file = (name.as_os_str().is_empty()
            && !matches!(change, Alteration::Alter(_) | Alteration::AlterOpenFile))
            || (!name.is_absolute() && (!folder.is_absolute() || bytes(folder).starts_with(b"/memfd:")));
        let goes_up = bytes(name).split(|&byte| byte == b'/').any(|part| matches!(part, [b'.', b'.']));
        let is_plainly_within = if name.is_absolute() { self.holds(name, removes) } else { self.holds(folder, false) };
        if is_no_file || (is_plainly_within && !goes_up) {
            return None;
        }
        let path = folder.join(name);
        // These lead on to what the caller has open, which this thread may not see. Landlock does.
        let is_alias = ["/proc/self", "/proc/thread-self", "/dev/fd", "/dev/stdout", "/dev/stderr"]
            .iter()
            .any(|alias| path.starts_with(alias));
        if is_alias || (matches!(change, Alteration::Make(_)) && path.symlink_metadata().is_ok()) {
            return None;
        }
        Some(resolved(&path)).filter(|path| !self.holds(path, removes))
    }

    /// A folder that is open may be used, but not removed.
    fn holds(&self, path: &Path, removes: bool) -> bool {
        self.starts
            .iter()
            .map(|start| bytes(start))
            .any(|start| bytes(path).starts_with(start) || (!removes && start.strip_suffix(b"/") == Some(bytes(path))))
    }
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// With no link and no `..`, though its end may not be there.
fn resolved(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
            whole = whole.canonicalize().unwrap_or(whole);
        }
    }
    whole
}
