//! Case files on disk: finding, reading and saving them.

mod format;
mod outline;
mod record;

pub(crate) use format::CaseFile;
pub(crate) use record::{Record, Witnessed};

use crate::error::{Error, Result};
use crate::suite::Parts;
use format::Document;
use std::hash::Hasher;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const MOST_BYTES: u64 = 64 << 20;

/// The text of a file, ready to parse.
pub(crate) struct Loaded {
    path: PathBuf,
    text: String,
}

impl Loaded {
    pub fn open(path: &Path) -> Result<Loaded> {
        let file = std::fs::File::open(path).map_err(|error| Error::at(path, error))?;
        // A pipe has no length, so the read is bounded too.
        let (declared, mut bytes) = (file.metadata().map_or(0, |metadata| metadata.len()), Vec::new());
        if declared <= MOST_BYTES {
            file.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Error::at(path, error))?;
        }
        if declared.max(bytes.len() as u64) > MOST_BYTES {
            return Err(Error::at(path, "larger than the limit of 64 MiB"));
        }
        Loaded::from_bytes(path, bytes)
    }

    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Loaded> {
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let (pairs, odd) = bytes.as_chunks::<2>();
            let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
            text.ok()
                .filter(|_| odd.is_empty())
                .ok_or_else(|| Error::at(path, "starts as UTF-16 but is not; save it as UTF-8"))
        };
        // PowerShell's `>` writes UTF-16.
        let text = match bytes[..] {
            [0xff, 0xfe, ..] => utf16(u16::from_le_bytes)?,
            [0xfe, 0xff, ..] => utf16(u16::from_be_bytes)?,
            _ => String::from_utf8(bytes).map_err(|error| {
                let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
                flawed(path, (line, "not UTF-8; save it as UTF-8".to_owned()))
            })?,
        };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Ok(Loaded { path: path.to_owned(), text })
    }

    #[cfg(feature = "cli")]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The suite that the case belongs to.
    #[cfg(feature = "cli")]
    pub fn suite(&self) -> Result<String> {
        Document::parse(&self.text).map(|document| document.suite).map_err(|flaw| flawed(&self.path, flaw))
    }

    pub fn read(&self, suite: &Parts) -> Result<CaseFile> {
        Document::parse(&self.text).and_then(|document| document.read(suite)).map_err(|flaw| flawed(&self.path, flaw))
    }
}

fn flawed(path: &Path, (line, cause): outline::Flaw) -> Error {
    Error::new(format_args!("{}:{line}: {}", path.display(), crate::report::printable(&cause)))
}

/// `path` if it is a file, or else the case files in and below it, in order of name.
pub(crate) fn case_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !std::fs::metadata(path).map_err(|error| Error::at(path, error))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|error| Error::at(path, error))?;
    entries.sort();
    let mut files = Vec::new();
    // Hidden names are editors' locks and the like.
    for entry in
        entries.iter().filter(|entry| !entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")))
    {
        if entry.is_dir() || entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
            files.extend(case_files(entry)?);
        }
    }
    Ok(files)
}

/// The file of one finding, which follows its case as that shrinks.
pub(crate) struct Saver {
    folder: PathBuf,
    /// What was saved last, and whether this saver made it. Other files are never removed.
    current: Option<(PathBuf, bool)>,
}

impl Saver {
    pub fn new(folder: PathBuf) -> Saver {
        Saver { folder, current: None }
    }

    /// Saves `text` under a name that starts with `stem`, then removes the earlier file.
    /// A reader never sees a half-written file, and there is never none.
    pub fn save(&mut self, stem: &str, text: &str) -> io::Result<PathBuf> {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(text.as_bytes());
        let stem: String = stem
            .chars()
            .take(60)
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
            .collect();
        let mut hash = hasher.finish();
        // A file that was edited by hand keeps its old name, and must not be overwritten.
        let (path, existed) = loop {
            let path = self.folder.join(format!("{stem}-{:012x}.ron", (hash ^ hash >> 48) & 0xffff_ffff_ffff));
            match std::fs::read(&path) {
                Ok(there) if there != text.as_bytes() => hash = hash.wrapping_add(1),
                there => break (path, there.is_ok()),
            }
        };
        if self.current.as_ref().is_some_and(|(current, _)| *current == path) {
            return Ok(path);
        }
        if !existed {
            write_atomically(&path, text)?;
        }
        if let Some((earlier, true)) = self.current.replace((path.clone(), !existed)) {
            drop(std::fs::remove_file(earlier));
        }
        Ok(path)
    }
}

pub(crate) fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // A file with no name until it is whole leaves nothing behind if this process is killed.
    #[cfg(target_os = "linux")]
    if let Ok(unnamed) =
        rustix::fs::open(folder, rustix::fs::OFlags::TMPFILE | rustix::fs::OFlags::WRONLY, 0o666.into())
    {
        use rustix::fs::{AtFlags, CWD};
        let mut file = std::fs::File::from(unnamed);
        file.write_all(text.as_bytes())?;
        let handle = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
        if rustix::fs::linkat(CWD, handle, CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    let create = |temporary: &Path| std::fs::File::create_new(temporary);
    let mut file = tempfile::Builder::new().prefix(".twincheck-").make_in(folder, create)?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
