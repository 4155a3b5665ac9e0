//! How a program starts itself again as a worker, and how the worker finds the call it is to serve.

use crate::error::{Error, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Holds the parent's process id and the worker's folder.
pub(crate) const VARIABLE: &str = "TWINCHECK_WORKER";

thread_local! {
    /// What this test's earlier runs returned, as JSON. A worker returns the same without running
    /// them, and so takes the same path through the test.
    static EARLIER: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// What a worker is told before it starts.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub suite: String,
    earlier: Vec<String>,
    #[serde(skip)]
    pub dir: PathBuf,
}

impl Ticket {
    pub fn write(suite: &str, dir: &Path) -> std::io::Result<OsString> {
        let ticket = Ticket { suite: suite.to_owned(), earlier: EARLIER.with_borrow(Vec::clone), dir: PathBuf::new() };
        std::fs::write(dir.join("ticket"), serde_json::to_vec(&ticket)?)?;
        let mut value = OsString::from(format!("{}:", std::process::id()));
        value.push(dir);
        Ok(value)
    }

    /// This process's ticket, if it is a worker.
    #[cfg(unix)]
    pub fn mine() -> Option<Ticket> {
        let value = std::env::var(VARIABLE).ok()?;
        let (parent, dir) = value.split_once(':')?;
        // Programs that a worker starts inherit the variable, and are not workers.
        if parent != std::os::unix::process::parent_id().to_string() {
            return None;
        }
        let ticket: Ticket = serde_json::from_slice(&std::fs::read(Path::new(dir).join("ticket")).ok()?).ok()?;
        Some(Ticket { dir: dir.into(), ..ticket })
    }

    #[cfg(not(unix))]
    pub fn mine() -> Option<Ticket> {
        None
    }
}

/// Wraps a public entry point. In a worker, earlier calls return what they did in the parent, and
/// the call that started the worker becomes `serve`, which does not return.
pub(crate) fn entry<T: Serialize + DeserializeOwned>(
    serve: impl FnOnce(&Ticket) -> Result<T>,
    run: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let outcome = match Ticket::mine() {
        None => run(),
        Some(ticket) => match ticket.earlier.get(EARLIER.with_borrow(Vec::len)) {
            Some(json) => serde_json::from_str(json).map_err(Error::new)?,
            None => serve(&ticket),
        },
    };
    let json = serde_json::to_string(&outcome).map_err(Error::new)?;
    EARLIER.with_borrow_mut(|earlier| earlier.push(json));
    outcome
}

pub(crate) fn is_worker() -> bool {
    Ticket::mine().is_some()
}

/// The name of the running test, which libtest and nextest give to its thread.
pub(crate) fn test_name() -> Option<String> {
    std::thread::current().name().filter(|&name| name != "main").map(str::to_owned)
}

/// Whether this program can start itself again. A doctest cannot.
pub(super) fn possible() -> bool {
    let doctest = |program: PathBuf| program.file_stem().is_some_and(|name| name == "rust_out");
    cfg!(unix) && !cfg!(miri) && !std::env::current_exe().is_ok_and(doctest)
}

/// The arguments that bring this program to the same call.
pub(super) fn arguments() -> Result<Vec<OsString>> {
    if let Some(test) = test_name() {
        let flags = ["--exact", "--include-ignored", "--nocapture", "--test-threads=1"];
        return Ok([test.as_str()].into_iter().chain(flags).map(OsString::from).collect());
    }
    if std::thread::current().name().is_none() {
        bail!(
            "a suite must run on the thread of its test, or of `main`, to start workers; or set TWINCHECK_IN_PROCESS=1"
        );
    }
    Ok(std::env::args_os().skip(1).collect())
}
