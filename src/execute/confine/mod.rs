//! Keeps the subjects of this process from changing files outside its folder.
//!
//! Landlock is the wall. It does not guard modes, owners and times, nor say what it has refused, so the calls that
//! change a file by its name are also stopped and looked at.

mod bounds;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
pub(super) mod escapes;
#[cfg(target_os = "linux")]
mod landlock;

use crate::data::{Escape, Result};
use crate::subject::{self, SCRATCH_PREFIX};
pub(crate) use bounds::Bounds;
use bounds::{CONFINEMENT, Confinement, ESCAPE, HAS_ESCAPE};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

/// What `TMPDIR` names, within the folder.
pub(crate) const TEMPORARY: &str = "tmp";
/// Ordinary programs write to these, and nothing is lost by it.
const HARMLESS: [&str; 9] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/proc/self",
];

/// What watches the calls of a process.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Watcher {
    Own,
    /// Nothing, since it would slow the calls that are to be timed. The same ops have run under a watcher before.
    NotNeeded,
    /// That of the worker that has started this one, if it is true.
    Inherited(bool),
}

impl Bounds {
    /// The scratch folders in `folder`, its temporary one, and what a suite has asked for.
    pub fn new(folder: &Path, writes_to: &[PathBuf]) -> Bounds {
        let mut bounds =
            Bounds { folder: folder.to_owned(), open: Vec::new(), starts: Vec::new(), is_within_open_folder: false };
        bounds.allow_starting(folder, SCRATCH_PREFIX);
        bounds.allow(&folder.join(TEMPORARY));
        for path in writes_to {
            bounds.allow(path);
        }
        for path in HARMLESS {
            bounds.allow(path.as_ref());
        }
        if let Some(coverage) = coverage_folder() {
            bounds.allow(&coverage);
        }
        bounds
    }

    /// A file, or all that is in a folder. One that is not there needs no leave.
    pub fn allow(&mut self, path: &Path) {
        let Ok(path) = path.canonicalize() else { return };
        self.is_within_open_folder |= self.folder.starts_with(&path);
        self.starts.push(if path.is_dir() { path.join("") } else { path.clone() });
        self.open.push(path);
    }

    /// Those files in `folder` whose names start so.
    pub fn allow_starting(&mut self, folder: &Path, start: &str) {
        let Ok(folder) = folder.canonicalize() else { return };
        self.starts.push(folder.join(start));
        self.open.push(folder);
    }

    /// Confines this process for good, as far as the system can.
    pub fn impose(self, watcher: Watcher) {
        let Confinement { bounds, is_whole } =
            CONFINEMENT.get_or_init(|| Confinement { bounds: self, is_whole: false.into() });
        let is_walled = wall(&bounds.open);
        // After the wall, so that its thread is behind that too.
        let is_watched = match watcher {
            Watcher::Own => watch(),
            Watcher::NotNeeded => true,
            Watcher::Inherited(is_whole) => is_whole,
        };
        is_whole.store(is_walled && is_watched && !bounds.is_within_open_folder, Relaxed);
    }
}

/// Where a program that is built for coverage writes as it ends, unless the user's sources are in there too.
fn coverage_folder() -> Option<PathBuf> {
    let folder = Path::new(&std::env::var_os("LLVM_PROFILE_FILE")?).parent()?.canonicalize().ok()?;
    (!std::env::current_dir().ok()?.starts_with(&folder)).then_some(folder)
}

fn wall(_open: &[PathBuf]) -> bool {
    #[cfg(target_os = "linux")]
    return landlock::restrict_to(_open).is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}

fn watch() -> bool {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    return super::syscalls::listen(escapes::trapped(), escapes::refusal).is_ok();
    #[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
    false
}

/// Where this process makes scratch folders.
pub(crate) fn scratch_root() -> Result<PathBuf> {
    CONFINEMENT.get().map_or_else(subject::scratch_root, |confinement| Ok(confinement.bounds.folder.clone()))
}

/// Whether a subject may be given any name at all.
pub(crate) fn is_whole() -> bool {
    CONFINEMENT.get().is_some_and(|confinement| confinement.is_whole.load(Relaxed))
}

/// The first call that was refused since this was last asked.
#[inline]
pub(super) fn take_escape() -> Option<Escape> {
    let has_escape = HAS_ESCAPE.load(Relaxed) && HAS_ESCAPE.swap(false, Relaxed);
    has_escape.then(|| ESCAPE.lock().unwrap_or_else(PoisonError::into_inner).take())?
}
