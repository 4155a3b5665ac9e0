//! Keeps the fuzzer's inputs through a change to the suite. Trimming would delete those that it cannot read.

use crate::corpus::{self, Loaded};
use crate::data::text::{counted, grouped};
use crate::data::{Error, Result};
use crate::generate::Sampled;
use std::path::{Path, PathBuf};

/// Beside a target's folder of inputs, so that whatever keeps that from night to night keeps this too.
const UNREAD: &str = ".unread";

pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = if corpus::exists(folder)? { corpus::entries(folder)? } else { Vec::new() };
    Ok(entries.into_iter().filter(|entry| entry.is_file()).collect())
}

/// Files are named by a hash of their content, so one that is replaced is no loss.
fn move_into(folder: &Path, file: &Path) -> Result<()> {
    let moved = folder.join(file.file_name().unwrap_or_default());
    std::fs::create_dir_all(folder).and_then(|()| std::fs::rename(file, moved)).map_err(|error| Error::at(file, error))
}

/// Moves what is in `parent` under the suite's former names to the folder of its name.
pub(super) fn follow_rename(suite: &Sampled, parent: &Path) -> Result<()> {
    for (former, ending) in suite.former_names.iter().flat_map(|former| [(former, ""), (former, UNREAD)]) {
        let folder = parent.join(format!("{}{ending}", suite.name));
        files_in(&parent.join(format!("{former}{ending}")))?.iter().try_for_each(|file| move_into(&folder, file))?;
    }
    Ok(())
}

/// Sets aside the inputs that the suite cannot read whole, and takes back those that it can read again. It says what is
/// left aside.
pub(super) fn sort(suite: &Sampled, parent: &Path) -> Result<Option<String>> {
    let inputs = parent.join(&suite.name);
    let aside = parent.join(format!("{}{UNREAD}", suite.name));
    let all = [files_in(&inputs)?, files_in(&aside)?].concat();
    let mut unread = Vec::new();
    for file in &all {
        // What is no case at all is the fuzzer's to drop.
        let Some(loaded) = Loaded::open(file).ok().filter(|loaded| loaded.suite().is_ok()) else { continue };
        let cause = loaded.why_unread(suite);
        move_into(if cause.is_some() { &aside } else { &inputs }, file)?;
        unread.extend(cause);
    }
    Ok(unread.first().map(|cause| {
        format!(
            "{} of the fuzzer's {} cannot be read, and wait in {} until they can. The first: {cause}",
            grouped(unread.len() as u64),
            counted(all.len() as u64, "input"),
            aside.display()
        )
    }))
}
