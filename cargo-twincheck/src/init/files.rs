//! Writes a new file.

use crate::process::Result;
use std::io::Write;
use std::path::Path;

pub fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        std::fs::File::create_new(path)?.write_all(text.as_bytes())
    };
    write().map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => format!("{} is there already, and is left as it is", path.display()),
        _ => format!("cannot write {}: {error}", path.display()),
    })
}
