//! What all subsystems that keep files have in common.

use std::path::PathBuf;
use std::sync::Arc;

/// Whether a commit waits for the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fsync {
    /// Commits survive a power cut.
    On,
    /// Commits survive the death of the process only.
    Off,
}

/// What went wrong, and with which file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: Arc<dyn std::error::Error + Send + Sync>,
}

impl Error {
    /// An error about the file at `path`.
    pub fn new(path: impl Into<PathBuf>, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error { path: path.into(), cause: cause.into().into() }
    }
}

/// The result of any call on a subsystem.
pub type Result<T> = std::result::Result<T, Error>;
