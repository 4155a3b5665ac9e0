//! What this process may change, and the first try at anything else.

use crate::data::Escape;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

/// What may be changed.
pub(crate) struct Bounds {
    pub(super) folder: PathBuf,
    /// The files and folders that Landlock leaves open.
    pub(super) open: Vec<PathBuf>,
    /// Within those, a path must start with one of these, letter by letter. One that ends in `/` is a whole folder.
    pub(super) starts: Vec<PathBuf>,
    /// `..` would lead from the folder to others that are open too.
    pub(super) is_within_open_folder: bool,
}

pub(super) struct Confinement {
    pub(super) bounds: Bounds,
    pub(super) is_whole: AtomicBool,
}

pub(super) static CONFINEMENT: OnceLock<Confinement> = OnceLock::new();

pub(super) static ESCAPE: Mutex<Option<Escape>> = Mutex::new(None);

/// Spares each op the lock.
pub(super) static HAS_ESCAPE: AtomicBool = AtomicBool::new(false);
