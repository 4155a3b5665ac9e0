//! Case files on disk: finding and reading them.

mod acceptance;
mod claims;
mod format;
mod losses;
mod outline;
mod record;
mod renames;
mod runs;
mod save;
mod saved_for;
mod sources;

pub(crate) use acceptance::{Acceptance, ChangedAnswer, EXTENSION as ACCEPTED, acceptances_in};
pub(crate) use claims::unclaimed;
pub(crate) use format::CaseFile;
pub(crate) use record::{Record, fits};
pub(crate) use save::Saver;
pub(crate) use saved_for::{FoundCost, Loads, Was};

use crate::data::{Error, Result};
use crate::generate::Sampled;
use format::{Care, Document};
use std::io::Read;
use std::path::{Path, PathBuf};

const MOST_BYTES: u64 = 64 << 20;
const TOO_LARGE: &str = "larger than the limit of 64 MiB";

/// The text of a file, ready to parse.
pub(crate) struct Loaded {
    path: PathBuf,
    text: String,
}

impl Loaded {
    pub fn open(path: &Path) -> Result<Loaded> {
        let file = std::fs::File::open(path).map_err(|error| Error::at(path, error))?;
        // A pipe has no length, so the read is bounded too.
        let declared = file.metadata().map_or(0, |metadata| metadata.len());
        let mut bytes = Vec::new();
        if declared <= MOST_BYTES {
            file.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Error::at(path, error))?;
        }
        if declared.max(bytes.len() as u64) > MOST_BYTES {
            return Err(Error::at(path, TOO_LARGE));
        }
        Loaded::from_bytes(path, bytes)
    }

    /// Text that is no file's yet.
    pub fn unnamed(text: &[u8]) -> Result<Loaded> {
        let name = Path::new("the case");
        if text.len() as u64 > MOST_BYTES {
            return Err(Error::at(name, TOO_LARGE));
        }
        Loaded::from_bytes(name, text.to_vec())
    }

    fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Loaded> {
        // A byte order mark overrides UTF-8: PowerShell's `>` writes UTF-16.
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
            return Err(flawed(path, (line, format!("not {}; save it as UTF-8", encoding.name()))));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Ok(Loaded { path: path.to_owned(), text })
    }

    #[cfg(feature = "cli")]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The suite that the case belongs to.
    pub fn suite(&self) -> Result<String> {
        Document::parse(&self.text).map(|document| document.suite).map_err(|flaw| flawed(&self.path, flaw))
    }

    pub fn read(&self, suite: &Sampled) -> Result<CaseFile> {
        self.read_with(suite, Care::Whole).map_err(|flaw| flawed(&self.path, flaw))
    }

    /// What [`read`](Loaded::read) would fail with, without the name of the file.
    pub fn why_unread(&self, suite: &Sampled) -> Option<String> {
        self.read_with(suite, Care::Whole).err().map(|(_, cause)| crate::data::text::printable(&cause))
    }

    fn read_with(&self, suite: &Sampled, care: Care) -> std::result::Result<CaseFile, outline::Flaw> {
        Document::parse(&self.text)?.read(suite, care)
    }
}

fn flawed(path: &Path, (line, cause): outline::Flaw) -> Error {
    Error::new(format_args!("{}:{line}: {}", path.display(), crate::data::text::printable(&cause)))
}

/// The case in `text`, which this suite has written, so that no field can have been lost.
pub(crate) fn parse(suite: &Sampled, text: &[u8]) -> Result<CaseFile> {
    let loaded = Loaded::unnamed(text)?;
    loaded.read_with(suite, Care::Quick).map_err(|flaw| flawed(&loaded.path, flaw))
}

/// Whether there is anything at `path`. A link to nothing counts, so that opening it is an error.
pub(crate) fn exists(path: &Path) -> Result<bool> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(false),
        found => found.map(|_| true).map_err(|error| Error::at(path, error)),
    }
}

/// What is in a folder, in order of name. Hidden names are editors' locks and the like.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|error| Error::at(folder, error))?;
    entries.retain(|entry| !entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    entries.sort();
    Ok(entries)
}

/// The files with this extension, in those of `folders` that are there.
fn files_in(folders: &[PathBuf], extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for folder in folders {
        paths.extend(if exists(folder)? { entries(folder)? } else { Vec::new() });
    }
    paths.retain(|path| path.extension().is_some_and(|other| other == extension));
    Ok(paths)
}

/// A candidate's name, as part of a file's.
fn name_of(candidate: &str) -> String {
    let plain = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    candidate.bytes().map(plain).collect()
}

/// `path` if it is a file, or else the case files in and below it.
pub(crate) fn case_files(path: &Path) -> Result<Vec<PathBuf>> {
    if is_folder(path)? { cases_in(path) } else { Ok(vec![path.to_owned()]) }
}

/// The case files in and below `folder`.
pub(crate) fn cases_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in entries(folder)? {
        if is_folder(&entry)? {
            files.extend(cases_in(&entry)?);
        } else if is_case_file(&entry) {
            files.push(entry);
        }
    }
    Ok(files)
}

fn is_case_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

fn is_folder(path: &Path) -> Result<bool> {
    Ok(path.metadata().map_err(|error| Error::at(path, error))?.is_dir())
}
