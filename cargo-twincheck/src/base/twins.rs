//! Leaves the base's programs where their twins in the working tree look for them.

use super::audit::{Audit, is_library};
use cargo_metadata::{Message, Metadata, Target};
use std::io;
use std::path::Path;
use twincheck::__tool::{REFUSED, key};

/// Goes through the programs that cargo has built, and says how many there are.
pub fn link(messages: &[u8], audit: &Audit<'_>, folder: &Path) -> io::Result<usize> {
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    std::fs::create_dir(folder)?;
    for message in Message::parse_stream(messages) {
        let Message::CompilerArtifact(artifact) = message? else { continue };
        let Some(program) = artifact.executable else { continue };
        let package = &audit.theirs[&artifact.package_id];
        let root = || root_of_twin(audit.ours, &package.name, &artifact.target).unwrap_or_default();
        let key = key(&package.name, program.as_std_path(), root);
        match audit.check_program(package, &artifact.target) {
            Err(reason) => std::fs::write(folder.join(key + REFUSED), reason)?,
            Ok(()) if folder.join(&key).exists() => {}
            Ok(()) => {
                if std::fs::hard_link(&program, folder.join(&key)).is_err() {
                    // Cargo's build folder is on another disk.
                    std::fs::copy(&program, folder.join(&key))?;
                }
            }
        }
    }
    Ok(folder.read_dir()?.count())
}

/// The file of the same target in the working tree, as cargo hands it to the compiler.
fn root_of_twin(ours: &Metadata, package: &str, target: &Target) -> Option<String> {
    let is_twin = |other: &&Target| {
        other.name == target.name && (other.kind == target.kind || (is_library(other) && is_library(target)))
    };
    let package = ours.workspace_packages().into_iter().find(|member| member.name.as_str() == package)?;
    let root = &package.targets.iter().find(is_twin)?.src_path;
    Some(root.strip_prefix(&ours.workspace_root).unwrap_or(root).to_string())
}
