//! What can befall a SQLite file while no program has it open.

use serde::{Deserialize, Serialize};
use std::path::Path;
use twincheck_reference::{Error, Result};

/// What is done to a copy of a subject's files. The copy is taken while they are open, as a crash would leave them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Damage {
    /// Nothing, so the copy has all that the subject has.
    None,
    /// The database is removed and its log stays, so the copy is empty.
    Lost,
    /// The copy is closed, and loses so many bytes at its end, but neither none nor all. It must be refused.
    Cut(u32),
    /// Power is lost while the log is copied to the file, which then ends inside a new page. The log makes that good.
    Torn,
}

impl Damage {
    pub(crate) const SAMPLES: [Damage; 9] = [
        Damage::None,
        Damage::Torn,
        Damage::Lost,
        Damage::Lost,
        Damage::Cut(1),
        Damage::Cut(300),
        Damage::Cut(4096),
        Damage::Cut(10_000),
        Damage::Cut(u32::MAX),
    ];

    /// Opens a damaged copy of the database at `path`, and reads it.
    pub(crate) fn read_copy<S, T>(
        self,
        path: &Path,
        open: impl Fn(&Path) -> Result<S>,
        read: impl FnOnce(&mut S) -> Result<T>,
    ) -> Result<T> {
        let failed = |cause| Error::new(path, cause);
        let folder = copy_folder(path.parent().expect("it is in a folder")).map_err(failed)?;
        let copy = folder.path().join(path.file_name().expect("it is a file"));
        match self {
            Damage::None => {}
            Damage::Lost => std::fs::remove_file(&copy).map_err(failed)?,
            Damage::Cut(bytes) => {
                drop(open(&copy)?);
                cut(&copy, bytes).map_err(failed)?;
            }
            Damage::Torn => {
                let length = || copy.metadata().map(|file| file.len()).map_err(failed);
                let before = length()?;
                drop(open(&copy)?);
                if length()? > before {
                    let log = |path: &Path| path.with_extension("db-wal");
                    std::fs::copy(log(path), log(&copy)).and_then(|_| cut(&copy, 512)).map_err(failed)?;
                }
            }
        }
        read(&mut open(&copy)?)
    }

    /// What [`read_copy`](Damage::read_copy) must give, if the subject holds `whole`.
    pub(crate) fn leaves<T: Default>(self, whole: T) -> Result<T> {
        match self {
            Damage::None | Damage::Torn => Ok(whole),
            Damage::Lost => Ok(T::default()),
            Damage::Cut(_) => Err(Error::new("the copy", "cut short")),
        }
    }
}

fn copy_folder(folder: &Path) -> std::io::Result<tempfile::TempDir> {
    let copy = tempfile::tempdir()?;
    for file in folder.read_dir()? {
        let file = file?;
        std::fs::copy(file.path(), copy.path().join(file.file_name()))?;
    }
    Ok(copy)
}

fn cut(path: &Path, bytes: u32) -> std::io::Result<()> {
    let file = std::fs::File::options().write(true).open(path)?;
    file.set_len(file.metadata()?.len().saturating_sub(bytes.max(1).into()).max(1))
}
