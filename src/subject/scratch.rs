//! Scratch folders.

use crate::data::{Error, Result};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use tempfile::TempDir;

pub(crate) const SCRATCH_PREFIX: &str = "twincheck-";

/// With fewer bytes free than this, a disk is full.
const NO_ROOM: u64 = 128 << 10;
/// A failure is not believed with fewer than this. The subject may have asked for more at once, or freed some as it failed.
pub(crate) const ROOM_TO_FAIL: u64 = 64 << 20;

/// What one subject has to itself: a folder, made on first use, and its opaque values.
pub(crate) struct Scratch {
    root: Rc<Path>,
    /// `None` stands for the root itself.
    dir: OnceCell<Result<Option<TempDir>>>,
    is_given: bool,
    pub opaques: super::Opaques,
    pub has_faults: bool,
    refusal: OnceCell<Error>,
}

impl Scratch {
    pub fn new(root: Rc<Path>) -> Scratch {
        Scratch {
            root,
            dir: OnceCell::new(),
            is_given: false,
            opaques: <_>::default(),
            has_faults: false,
            refusal: OnceCell::new(),
        }
    }

    /// With a folder that is somebody else's to make and remove.
    pub fn at(folder: &Path) -> Scratch {
        Scratch { is_given: true, ..Scratch::new(folder.into()) }
    }

    /// # Panics
    /// If it cannot be made, to get out of the subject. [`check`](Scratch::check) then says so.
    pub fn path(&self) -> &Path {
        self.make().unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn make(&self) -> Result<&Path> {
        let make = || {
            let made = (!self.is_given).then(|| tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(&self.root));
            let refused = |error| Error::at(&self.root, format_args!("cannot make a scratch folder here: {error}"));
            made.transpose().map_err(refused)
        };
        Ok(self.dir.get_or_init(make).as_ref().map_err(Error::clone)?.as_ref().map_or(&self.root, TempDir::path))
    }

    /// The folder that it has made, which then stays.
    pub fn keep(self) -> Option<PathBuf> {
        Some(self.dir.into_inner()?.ok()??.keep())
    }

    /// The folder that it was given, without counting as the subject's asking for it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path_if_made(&self) -> Option<&Path> {
        self.dir.get().and_then(|_| self.make().ok())
    }

    /// Says that the suite asks for what cannot be done with this subject.
    pub fn refuse(&self, why: &str) {
        self.refusal.get_or_init(|| Error::new(why));
    }

    /// Neither that, nor a folder that could not be made, nor a full disk is the subject's fault.
    pub fn check(&self) -> Result<()> {
        if self.dir.get().is_some() {
            check_room(&self.root, NO_ROOM)?;
        }
        let unmade = self.dir.get().and_then(|made| made.as_ref().err());
        unmade.or(self.refusal.get()).map_or(Ok(()), |error| Err(error.clone()))
    }
}

/// Where scratch folders go: `TMPDIR` if set, else memory if there is plenty, since engines that
/// sync every commit run a hundred times faster there.
pub(crate) fn scratch_root() -> Result<PathBuf> {
    #[cfg(target_os = "linux")]
    if std::env::var_os("TMPDIR").is_none()
        && rustix::fs::access("/dev/shm", rustix::fs::Access::WRITE_OK).is_ok()
        && rustix::fs::statvfs("/dev/shm").is_ok_and(|space| space.f_bavail.saturating_mul(space.f_frsize) >= 2 << 30)
    {
        return Path::new("/dev/shm").canonicalize().map_err(Error::new);
    }
    // Whole, since a subject may change directory.
    let root = std::env::temp_dir();
    let refused = |error| Error::at(&root, format_args!("cannot hold scratch folders; check TMPDIR: {error}"));
    let root = root.canonicalize().map_err(refused)?;
    check_room(&root, NO_ROOM).map(|()| root)
}

/// An error if the disk of `folder` has no room for a file, or fewer bytes than `least`.
pub(crate) fn check_room(folder: &Path, least: u64) -> Result<()> {
    let Some(free) = free_bytes(folder).filter(|&free| free < least) else { return Ok(()) };
    let is_ours =
        |folder: &&Path| folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SCRATCH_PREFIX));
    let disk = folder.ancestors().filter(is_ours).last().and_then(Path::parent).unwrap_or(folder);
    let why = format!("the disk for scratch folders is full, with {} KiB free", free >> 10);
    Err(Error::at(disk, format_args!("{why}. Make room there, or set TMPDIR to a folder on another disk")))
}

#[cfg(all(unix, not(miri)))]
fn free_bytes(folder: &Path) -> Option<u64> {
    // Some file systems give no sizes, or no count of files.
    let space = rustix::fs::statvfs(folder).ok().filter(|space| space.f_blocks > 0)?;
    Some(if space.f_files > 0 && space.f_favail == 0 { 0 } else { space.f_bavail.saturating_mul(space.f_frsize) })
}

#[cfg(not(all(unix, not(miri))))]
fn free_bytes(_: &Path) -> Option<u64> {
    None
}
