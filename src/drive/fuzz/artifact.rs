//! What a fuzz target does with a failure.

use crate::corpus::Saver;
use crate::data::Failure;
use crate::data::text::shell_word;
use crate::report::Finding;
use std::path::{Path, PathBuf};

/// What a line starts with that the night run is to pass on.
pub(crate) const WARNING: &str = "twincheck warns: ";
/// What comes before the ops that a target has run, which it tells the night run each second.
pub(crate) const OPS_SO_FAR: &str = "twincheck has run: ";
/// With this set, a target saves what it finds and goes on.
pub(crate) const KEEP_GOING: &str = "TWINCHECK__KEEP_GOING";

/// The failures met so far, each with its file and the length of its shortest case.
#[derive(Default)]
pub(super) struct Artifacts(Vec<(Failure, Saver, usize)>);

impl Artifacts {
    /// Saves a case where libFuzzer would have, unless one as short fails the same way.
    pub fn save(&mut self, failure: &Failure, text: &str) -> Option<std::io::Result<PathBuf>> {
        let index = self.0.iter().position(|(known, ..)| known.same_as(failure)).unwrap_or_else(|| {
            let prefix = std::env::args()
                .filter_map(|argument| argument.strip_prefix("-artifact_prefix=").map(PathBuf::from))
                .next_back();
            self.0.push((failure.clone(), Saver::new(prefix.unwrap_or_else(|| ".".into())), usize::MAX));
            self.0.len() - 1
        });
        let (_, saver, shortest) = &mut self.0[index];
        (text.len() < *shortest).then(|| {
            *shortest = text.len();
            saver.save("crash", text)
        })
    }
}

/// The finding, and the command that shrinks its file.
pub(super) fn describe(finding: &Finding, file: Option<&Path>) -> String {
    // A test runs in its package's folder.
    let file = file.and_then(|file| std::path::absolute(file).ok());
    let file = file.map_or("FILE".to_owned(), |file| shell_word(&file.to_string_lossy()));
    let candidate = shell_word(finding.candidate());
    format!(
        "{finding}\nshrink it: TWINCHECK_SHRINK={file} cargo test\n\
         or, with a command line of your own: cargo run -- shrink {file} --candidate {candidate}"
    )
}

/// Ends the process with libFuzzer's status for a crash, but without the stack trace that it would
/// print below the finding.
pub(super) fn exit() -> ! {
    // SAFETY: it takes no pointer, and does not return.
    unsafe { libc::_exit(77) }
}
