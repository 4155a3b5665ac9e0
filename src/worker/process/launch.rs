//! How a program starts itself again as a worker, and how the worker finds the call it is to serve.

use crate::data::{Error, Result};
use crate::execute::confine::Watcher;
use crate::subject::Identity;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::ffi::OsString;
use std::path::PathBuf;

/// Set in a worker, for the user's code to see.
pub(crate) const VARIABLE: &str = "TWINCHECK_WORKER";

#[cfg(unix)]
pub(crate) const ON_ANOTHER_THREAD: &str = "To run it on a thread of your own, as for a larger stack, give that the name of the \
    first: `Builder::new().name(thread::current().name().unwrap().into())`. Or set TWINCHECK_IN_PROCESS=1";

/// A run that a test has made, and what it returned, as JSON.
#[derive(Clone, Serialize, Deserialize)]
struct EarlierRun {
    suite: Identity,
    returned: String,
}

thread_local! {
    /// A worker returns the same without running them, and so takes the same path through the test.
    static EARLIER: RefCell<Vec<EarlierRun>> = const { RefCell::new(Vec::new()) };
}

/// The first thing that a worker is told.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ticket {
    suite: String,
    earlier: Vec<EarlierRun>,
    /// Whoever starts it is of another build.
    pub is_across_builds: bool,
    pub watcher: Watcher,
    /// How it can start workers of the other build.
    pub other: Option<Box<Launch>>,
}

/// All that it takes to start workers.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Launch {
    /// `None` is the running program.
    pub program: Option<PathBuf>,
    pub arguments: Vec<OsString>,
    pub variables: Vec<(String, OsString)>,
    pub ticket: Ticket,
    pub suite: Identity,
    /// What a worker of another build must have too.
    pub likeness: Option<u64>,
}

#[cfg(unix)]
impl Launch {
    pub fn new(suite: &Identity) -> Result<Launch> {
        let earlier = EARLIER.with_borrow(Vec::clone);
        let ticket =
            Ticket { suite: suite.name.clone(), earlier, is_across_builds: false, watcher: Watcher::Own, other: None };
        Ok(Launch {
            program: None,
            arguments: arguments()?,
            variables: Vec::new(),
            ticket,
            suite: suite.clone(),
            likeness: None,
        })
    }

    /// The same in `program`, for a process of another build.
    pub fn across_builds(&self, program: PathBuf, likeness: u64) -> Launch {
        let mut ticket = Ticket { is_across_builds: true, ..self.ticket.clone() };
        ticket.earlier.iter_mut().for_each(|run| run.suite = run.suite.across_builds());
        let variables = programs_beside(&program);
        let program = Some(program);
        let suite = self.suite.across_builds();
        let likeness = Some(likeness);
        Launch { program, arguments: self.arguments.clone(), variables, ticket, suite, likeness }
    }

    pub fn consulting(mut self, other: &Launch) -> Launch {
        self.ticket.other = Some(other.clone().into());
        self
    }
}

/// Cargo also tells a running test where its package's programs are, and each build must start its own.
/// `cargo twincheck` leaves the base's beside the base's tests, as `PACKAGE.bin.NAME`.
#[cfg(unix)]
fn programs_beside(test: &std::path::Path) -> Vec<(String, OsString)> {
    let is_ours = std::env::current_exe().is_ok_and(|ours| ours == test);
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let of_build = |(variable, ours): (OsString, OsString)| {
        let variable = variable.into_string().ok()?;
        let theirs = test.with_file_name(format!("{package}.bin.{}", variable.strip_prefix("CARGO_BIN_EXE_")?));
        Some((variable, if is_ours { ours } else { theirs.into() }))
    };
    std::env::vars_os().filter_map(of_build).collect()
}

impl Ticket {
    /// What this worker calls `suite`.
    pub fn identity(&self, suite: &Identity) -> Identity {
        if self.is_across_builds { suite.across_builds() } else { suite.clone() }
    }

    /// This process's ticket, if it is a worker.
    fn mine() -> Option<&'static Ticket> {
        #[cfg(unix)]
        return ticket();
        #[cfg(not(unix))]
        None
    }
}

/// The file, in a worker's folder, of its [`Position`].
#[cfg(unix)]
pub(crate) const POSITION: &str = "position";

/// A worker's first line. It gets no request before that, so nothing is read past its ticket.
#[cfg(unix)]
#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub suite: Identity,
    pub process: u32,
    pub likeness: Option<u64>,
}

#[cfg(unix)]
pub(crate) fn ticket() -> Option<&'static Ticket> {
    use std::io::{BufRead, BufReader};
    static TICKET: std::sync::OnceLock<Ticket> = std::sync::OnceLock::new();
    let link = super::guardian::LINK.get()?;
    Some(TICKET.get_or_init(|| {
        let mut line = String::new();
        let read = BufReader::new(&link.socket).read_line(&mut line).and_then(|_| Ok(serde_json::from_str(&line)?));
        read.unwrap_or_else(|error| give_up(error))
    }))
}

#[cfg(unix)]
pub(crate) fn give_up(why: impl std::fmt::Display) -> ! {
    use std::io::Write;
    drop(writeln!(std::io::stderr(), "{why}"));
    std::process::exit(2)
}

/// The name of the suite that this process is to serve, if it is a worker.
#[cfg(feature = "cli")]
pub(crate) fn wanted() -> Option<&'static str> {
    Ticket::mine().map(|ticket| ticket.suite.as_str())
}

pub(crate) fn is_worker() -> bool {
    Ticket::mine().is_some()
}

/// How many runs this test has made of suites that only their order tells from `suite`.
pub(crate) fn look_alikes(suite: &Identity) -> usize {
    EARLIER.with_borrow(|earlier| earlier.iter().filter(|run| run.suite.has_outline_of(suite)).count())
}

/// Wraps a public entry point. In a worker, the runs that the parent has made return what they did
/// there, and any other call becomes `serve`, which does not return.
pub(crate) fn entry<T: Serialize + DeserializeOwned>(
    suite: &Identity,
    serve: impl FnOnce() -> Result<T>,
    run: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let suite = &Ticket::mine().map_or_else(|| suite.clone(), |ticket| ticket.identity(suite));
    let outcome = match Ticket::mine() {
        None => run(),
        Some(ticket) => {
            match ticket.earlier.iter().filter(|run| run.suite.has_outline_of(suite)).nth(look_alikes(suite)) {
                Some(run) => serde_json::from_str(&run.returned).map_err(Error::new)?,
                None => serve(),
            }
        }
    };
    // Such as a path that is not UTF-8. It matters only if a later worker needs it.
    let returned = serde_json::to_string(&outcome).unwrap_or_default();
    EARLIER.with_borrow_mut(|earlier| earlier.push(EarlierRun { suite: suite.clone(), returned }));
    outcome
}

/// The name of the running test, which libtest and nextest give to its thread.
pub(crate) fn test_name() -> Option<String> {
    std::thread::current().name().filter(|&name| name != "main").map(str::to_owned)
}

pub(crate) fn is_doctest() -> bool {
    std::env::current_exe().is_ok_and(|program| program.file_stem().is_some_and(|name| name == "rust_out"))
}

/// Whether this program can start itself again.
pub(crate) fn possible() -> bool {
    cfg!(unix) && !cfg!(miri) && !is_doctest()
}

/// The arguments that bring this program to the same call.
#[cfg(unix)]
fn arguments() -> Result<Vec<OsString>> {
    if let Some(test) = test_name() {
        let flags = ["--exact", "--include-ignored", "--nocapture", "--test-threads=1"];
        return Ok([test.as_str()].into_iter().chain(flags).map(Into::into).collect());
    }
    if std::thread::current().name().is_none() {
        crate::data::bail!(
            "a suite must run on the thread of its test, or of `main`, to start workers. {ON_ANOTHER_THREAD}"
        );
    }
    Ok(std::env::args_os().skip(1).collect())
}
