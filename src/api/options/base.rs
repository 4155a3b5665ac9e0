//! Finds this program's twin, which `cargo twincheck` has built against the base.

use super::job::Job;
use super::table::{Options, variable};
use crate::api::tool::{ACCEPTANCES, PROGRAMS, REFUSED, key};
use crate::data::{Error, Result, bail};
use crate::drive::Base;
use crate::worker;
use std::path::{Path, PathBuf};

pub(super) fn find(options: &Options) -> Result<Option<Base>> {
    // A worker is told of its base by the run.
    let Some(name) = options.against.clone().filter(|_| !worker::is_worker()) else { return Ok(None) };
    if worker::is_doctest() {
        bail!("a doctest cannot be built against a base; move the suite to `tests`");
    }
    let Some(programs) = variable(PROGRAMS).map(PathBuf::from) else {
        bail!("TWINCHECK_AGAINST needs `cargo twincheck test` or `cargo twincheck run`, which build the base")
    };
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let this = std::env::current_exe().map_err(Error::new)?;
    let key = key(&package, &this, || root_source(&this).unwrap_or_default());
    if let Ok(reason) = std::fs::read_to_string(programs.join(format!("{key}{REFUSED}"))) {
        bail!("{reason}");
    }
    let program = programs.join(key);
    if !program.exists() {
        bail!(
            "this suite does not compile against the base `{name}`; the compiler's errors are above. Call only what \
             both revisions have, and put new calls in a suite of their own"
        );
    }
    let acceptances = std::fs::read_to_string(programs.join(ACCEPTANCES)).ok();
    let acceptances = acceptances.map(|names| names.lines().map(String::from).collect());
    Ok(Some(Base {
        name,
        program,
        threshold: options.threshold,
        way_back: options.way_back,
        acceptances,
        accepts: matches!(options.job, Some(Job::Accept)),
    }))
}

/// The file that a test was compiled from. The compiler names it first, in the makefile that it leaves beside the test.
fn root_source(program: &Path) -> Option<String> {
    let rules = std::fs::read_to_string(program.with_extension("d")).ok()?;
    let sources = rules.lines().next()?.split_once(".d: ")?.1.replace("\\ ", "\0");
    Some(sources.split(' ').next()?.replace('\0', " "))
}
