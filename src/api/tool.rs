//! What `cargo twincheck` and the programs that it starts agree on.

use std::hash::BuildHasher;
use std::path::Path;

/// Holds a folder in which each suite leaves its page of the report.
pub const PAGES: &str = "TWINCHECK__PAGES";
/// Holds the folder of the base's programs.
pub const PROGRAMS: &str = "TWINCHECK__BASE";
/// A file among the pages, which says that a suite has run, with a verdict or without.
pub const RAN: &str = "ran";
/// In place of a base's program there may be a file with this after its name, which says why.
pub const REFUSED: &str = ".refused";
/// A file among the base's programs, with the name of each acceptance that the base has.
pub const ACCEPTANCES: &str = "acceptances";

/// The extension of an acceptance's file.
pub const ACCEPTED: &str = crate::corpus::ACCEPTED;
/// The length of the hash that cargo puts in the name of a test.
const HASH: usize = 16;

/// The name that a program of the working tree finds its twin by, among those of the base.
///
/// A package's library, its program and one of its tests can have the same name, so `root` tells their tests apart.
/// It gives the file that the compiler was handed.
pub fn key(package: &str, program: &Path, root: impl FnOnce() -> String) -> String {
    let stem = program.file_name().unwrap_or_default().to_string_lossy();
    let is_hash = |text: &str| text.len() == HASH && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name = stem.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(&*stem, |(name, _)| name);
    match program.parent().and_then(Path::file_name).and_then(|folder| folder.to_str()) {
        Some("deps") => format!("{package}.test.{name}.{:x}", fnv::FnvBuildHasher::default().hash_one(root())),
        Some("examples") => format!("{package}.example.{name}"),
        _ => format!("{package}.bin.{name}"),
    }
}
