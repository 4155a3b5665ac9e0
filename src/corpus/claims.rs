//! Finds the folders of a corpus that no suite claims.
//!
//! A test knows only its own suite. The others may be in another program, or left out by a filter, so all that can tell
//! of them is the source of the workspace.

use super::sources::Sources;
use super::{Loaded, entries, exists, is_case_file, is_folder, record};
use crate::data::Result;
use crate::data::text::counted;
use std::path::{Path, PathBuf};

/// With a file of this name, a folder says that its suite is declared where no search would see it.
const CLAIMED: &str = "claimed";

/// A line on each folder.
#[derive(Default)]
pub(crate) struct Unclaimed {
    pub surely: Vec<String>,
    /// The sources do not even show the suite that is running.
    pub perhaps: Vec<String>,
}

/// `running` are the names of the suites that are known to exist, and `own` is one of them.
pub(crate) fn unclaimed(corpus: &Path, own: &str, running: &[&str]) -> Result<Unclaimed> {
    let mut folders = Vec::new();
    for folder in if exists(corpus)? { entries(corpus)? } else { Vec::new() } {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !running.contains(&name.as_str()) && is_folder(&folder).unwrap_or(false) && !exists(&folder.join(CLAIMED))? {
            let saved = entries(&folder)?.iter().filter(|file| is_ours(file)).count();
            if saved > 0 {
                folders.push((name, folder, saved));
            }
        }
    }
    let mut unclaimed = Unclaimed::default();
    if folders.is_empty() {
        return Ok(unclaimed);
    }
    let sources = workspace().map(|root| Sources::below(&root)).unwrap_or_default();
    for (name, folder, saved) in folders.into_iter().filter(|(name, ..)| !sources.may_declare(name, own)) {
        let lines = if sources.may_declare(own, own) { &mut unclaimed.surely } else { &mut unclaimed.perhaps };
        lines.push(format!(
            "{} has {}, but no suite named `{name}` was found to replay it. If that suite was renamed, give it \
             `.formerly({name:?})`, or `formerly: {name:?}` in `calls!`. If it is gone, delete the folder. If it is \
             declared outside the workspace's sources, put an empty file `{CLAIMED}` in the folder",
            folder.display(),
            counted(saved as u64, "saved file"),
        ));
    }
    Ok(unclaimed)
}

/// Other tools have a folder named `corpus` too.
fn is_ours(file: &Path) -> bool {
    record::is_record(file) || (is_case_file(file) && Loaded::open(file).and_then(|loaded| loaded.suite()).is_ok())
}

fn workspace() -> Option<PathBuf> {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).or_else(|| std::env::current_dir().ok())?;
    package.ancestors().find(|folder| folder.join("Cargo.lock").exists()).map(Path::to_owned)
}
