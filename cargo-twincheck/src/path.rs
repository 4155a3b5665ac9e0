//! Paths as cargo reads them.

use std::path::{Component, Path, PathBuf};

/// Without `..`, as cargo reads it.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}
