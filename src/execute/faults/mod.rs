//! Watches what a subject does to its files, and fails a call on request. One run gives the images of every crash.

mod crashes;
mod disk;
mod image;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
mod linux;
mod page;
mod watch;

pub(crate) use crashes::crashes;
pub(crate) use image::Image;
#[cfg(unix)]
pub(crate) use system::has_started;
pub(crate) use watch::{Injection, Watched};

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
use linux as system;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
#[path = "elsewhere.rs"]
mod system;

use super::{Executor, Part};
use crate::data::{Error, History, Place, Result, Script};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use watch::Watch;

/// Makes `to` hold what `from` does, with its links and holes.
pub(crate) fn copy_image(from: &Path, to: &Path) -> std::io::Result<()> {
    disk::Disk::new(from)?.snapshot()?.as_written().restore(to)
}

impl Executor<'_> {
    /// Runs a part on what its folder holds, which counts as synced. Only the calls made at `in_flight` can fail.
    pub fn watch_part(
        &self,
        script: &Script,
        part: Part<'_>,
        in_flight: Place,
        injection: Option<Injection>,
    ) -> Result<(History, Watched)> {
        /// In process, other tests may have faults too.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let refused = |error| Error::new(format_args!("faults cannot be injected here: {error}"));
        if system::start().map_err(refused)? {
            self.threads.add_own();
        }
        let folder = part.scratch.root();
        let unread = |error| Error::at(folder, format_args!("cannot follow its files: {error}"));
        *watch::current() = Some(Watch::new(folder, injection).map_err(unread)?);
        let at_each_place = |place| watch::current().iter_mut().for_each(|watch| watch.arm(place == in_flight));
        let history = self.run_part(script, part, &at_each_place);
        let watch = watch::current().take().expect("set above");
        Ok((history?, watch.finish().map_err(unread)?))
    }
}
