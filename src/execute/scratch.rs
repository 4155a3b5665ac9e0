//! Scratch folders.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// One subject's folder, made on first use.
pub(crate) struct Scratch {
    root: std::rc::Rc<Path>,
    dir: OnceCell<TempDir>,
}

impl Scratch {
    pub fn new(root: std::rc::Rc<Path>) -> Scratch {
        Scratch { root, dir: OnceCell::new() }
    }

    pub fn path(&self) -> &Path {
        let make = || {
            tempfile::Builder::new().prefix("twincheck-").tempdir_in(&self.root).unwrap_or_else(|error| {
                panic!("twincheck cannot make a scratch folder in {}: {error}", self.root.display())
            })
        };
        self.dir.get_or_init(make).path()
    }
}

/// Where scratch folders go: `TMPDIR` if set, else memory if there is plenty, since engines that
/// sync every commit run a hundred times faster there.
pub(crate) fn scratch_root() -> PathBuf {
    #[cfg(target_os = "linux")]
    if std::env::var_os("TMPDIR").is_none()
        && rustix::fs::access("/dev/shm", rustix::fs::Access::WRITE_OK).is_ok()
        && rustix::fs::statvfs("/dev/shm").is_ok_and(|space| space.f_bavail.saturating_mul(space.f_frsize) >= 2 << 30)
    {
        return PathBuf::from("/dev/shm");
    }
    std::env::temp_dir()
}
