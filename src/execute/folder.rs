//! Gives a subject its own copy of a data folder.

use crate::data::{Error, Result};
use crate::subject::{Scratch, own_code};
use std::path::Path;

const MOST_DEPTH: usize = 32;

pub(super) fn copy(from: &Path, to: &Scratch) -> Result<()> {
    own_code("making a folder", || copy_folder(from, to.path(), 0))?
}

/// Links are copied as what they point to, or a subject could write through them to the original.
fn copy_folder(from: &Path, to: &Path, depth: usize) -> Result<()> {
    if depth > MOST_DEPTH {
        return Err(Error::at(
            from,
            format_args!("nested more than {MOST_DEPTH} folders deep; is there a loop of links?"),
        ));
    }
    for entry in std::fs::read_dir(from).map_err(|error| Error::at(from, error))? {
        let name = entry.map_err(|error| Error::at(from, error))?.file_name();
        let source = from.join(&name);
        let copy = to.join(&name);
        let kind = source.metadata().map_err(|error| Error::at(&source, error))?;
        if kind.is_dir() {
            std::fs::create_dir(&copy).map_err(|error| Error::at(&copy, error))?;
            copy_folder(&source, &copy, depth + 1)?;
        } else if kind.is_file() {
            // Not `fs::copy`, which would make the copy of a read-only file read-only.
            let copied = std::fs::File::open(&source)
                .and_then(|mut file| std::io::copy(&mut file, &mut std::fs::File::create_new(&copy)?));
            copied
                .map_err(|error| Error::at(&source, format_args!("cannot be copied to {}: {error}", to.display())))?;
        }
    }
    Ok(())
}
