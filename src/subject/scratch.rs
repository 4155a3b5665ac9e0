//! Scratch folders.

use crate::data::{Error, Result};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use tempfile::TempDir;

pub(crate) const SCRATCH_PREFIX: &str = "twincheck-";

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

    /// Neither that nor a folder that could not be made is the subject's fault.
    pub fn check(&self) -> Result<()> {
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
    root.canonicalize()
        .map_err(|error| Error::at(&root, format_args!("cannot hold scratch folders; check TMPDIR: {error}")))
}
