//! What is at a path, held in memory.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Hash, PartialEq)]
pub enum Content {
    File { bytes: Vec<u8>, is_executable: bool },
    Link(PathBuf),
}

impl Content {
    pub fn read(path: &Path) -> io::Result<Content> {
        let metadata = path.symlink_metadata()?;
        if metadata.is_symlink() {
            return path.read_link().map(Content::Link);
        }
        #[cfg(unix)]
        let is_executable = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0;
        #[cfg(not(unix))]
        let is_executable = false;
        Ok(Content::File { bytes: std::fs::read(path)?, is_executable })
    }

    #[cfg(unix)]
    pub fn create(&self, path: &Path) -> io::Result<()> {
        use std::io::Write;
        use std::os::unix::fs::{OpenOptionsExt, symlink};
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        match self {
            Content::Link(target) => symlink(target, path),
            Content::File { bytes, is_executable } => {
                let mode = if *is_executable { 0o777 } else { 0o666 };
                std::fs::OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?.write_all(bytes)
            }
        }
    }

    #[cfg(not(unix))]
    pub fn create(&self, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
