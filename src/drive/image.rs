//! Keeps the files that a fault has left.

use super::Target;
use crate::data::Error;
use crate::execute::faults::copy_image;
use crate::report::Finding;
use crate::worker::KeepImage;

/// Keeps the image of a finding, if the settings ask for that, and says where it is.
pub(super) fn keep(target: Target<'_>, finding: &mut Finding) {
    let Some(images) = target.settings.images.as_ref().filter(|_| finding.failure.recovery().is_some()) else { return };
    let keep = || {
        let made = std::fs::create_dir_all(images)
            .and_then(|()| tempfile::Builder::new().prefix(&format!("{}-", finding.suite)).tempdir_in(images));
        let folder = made.map_err(|error| Error::at(images, error))?;
        if let Ok(Some(image)) = target.ask(KeepImage(finding.case.clone()))?.outcome {
            let copied = copy_image(&image, folder.path());
            drop(std::fs::remove_dir_all(image));
            copied.map_err(|error| Error::at(folder.path(), error))?;
        }
        let has_image = folder.path().read_dir().is_ok_and(|mut entries| entries.next().is_some());
        if has_image { Ok(folder.keep()) } else { Err(Error::new("it holds no file")) }
    };
    finding.failure.notes.push(match keep() {
        Ok(folder) => format!("The image is in {}", folder.display()),
        Err(error) => format!("The image was not kept: {error}"),
    });
}
