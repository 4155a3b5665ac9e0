//! Confines the fuzzer's own process, in which its subjects run.

use crate::data::{Error, Result};
use crate::execute::confine::{Bounds, TEMPORARY, Watcher};
use crate::subject::{Parts, SCRATCH_PREFIX, scratch_root};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// How the names start of what libFuzzer and this target save when an input fails.
const ARTIFACTS: [&str; 7] = ["crash-", "leak-", "timeout-", "oom-", "slow-unit-", "minimized-from-", ".twincheck-"];
/// The flags of libFuzzer that name a file or a folder for it to write.
const OUTPUTS: [&str; 4] = ["-exact_artifact_path=", "-merge_control_file=", "-mutation_graph_file=", "-features_dir="];

pub(crate) fn confine(suite: &Parts) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let root = scratch_root()?;
    let folder = lasting_folder(&root).map_err(|error| Error::at(&root, error))?;
    // SAFETY: this is before the first input has run, and the threads of libFuzzer do not read the environment.
    unsafe { std::env::set_var("TMPDIR", folder.join(TEMPORARY)) };
    let mut bounds = Bounds::new(&folder, &suite.writes_to);
    allow_libfuzzer(&mut bounds);
    resume_calls_after_an_alarm();
    bounds.impose(Watcher::Own);
    Ok(())
}

/// A confined process cannot remove its own folder, so another does once this one has ended, however it does.
fn lasting_folder(root: &Path) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(root)?;
    std::fs::create_dir(folder.path().join(TEMPORARY))?;
    let mut waiter = Command::new("sh");
    waiter.args(["-c", r#"read -r _; rm -rf -- "$0""#]).arg(folder.path());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut waiter, 0);
    std::mem::forget(waiter.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    Ok(folder.keep())
}

fn allow_libfuzzer(bounds: &mut Bounds) {
    let arguments = Vec::from_iter(std::env::args_os().skip(1).map(|argument| argument.display().to_string()));
    // Of several corpora, only the first is written to.
    if let Some(corpus) = arguments.iter().find(|argument| !argument.starts_with('-') && Path::new(argument).is_dir()) {
        bounds.allow(corpus.as_ref());
    }
    let value = |flag: &str| arguments.iter().rev().find_map(|argument| argument.strip_prefix(flag));
    let prefix = value("-artifact_prefix=").unwrap_or_default();
    let artifacts = ARTIFACTS.map(|start| format!("{prefix}{start}"));
    let described = std::env::var("RUST_LIBFUZZER_DEBUG_PATH");
    let outputs = OUTPUTS.into_iter().filter_map(value).chain(described.as_deref());
    for start in artifacts.iter().map(String::as_str).chain(outputs) {
        let (folder, name) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
        bounds.allow_starting(&Path::new(".").join(folder), name);
    }
}

/// libFuzzer's timer would otherwise fail a call that waits to be looked at, with an error that no disk gives.
fn resume_calls_after_an_alarm() {
    #[cfg(unix)]
    // SAFETY: the action is plain numbers, and is put back as it was but for one flag.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(libc::SIGALRM, std::ptr::null(), &raw mut action) == 0 {
            action.sa_flags |= libc::SA_RESTART;
            libc::sigaction(libc::SIGALRM, &raw const action, std::ptr::null_mut());
        }
    }
}
