//! The Markdown that a run leaves for a pull request.

use super::options::table::REPORT;
use super::options::variable;
use super::tool::{PAGES, RAN};
use crate::data::{Error, Result};
use crate::report::Report;
use crate::report::page::{Block, Page};
use std::io::Write;
use std::path::PathBuf;

fn folder() -> Option<PathBuf> {
    variable(PAGES).map(PathBuf::from)
}

/// Tells `cargo twincheck test`, which does not pass if no suite has run.
pub(super) fn note_a_run() -> Result<()> {
    let Some(file) = folder().map(|folder| folder.join(RAN)) else { return Ok(()) };
    std::fs::write(&file, "").map_err(|error| Error::at(&file, error))
}

pub(super) fn leave(page: &Page, passed: bool) -> Result<()> {
    let of_process =
        |folder: PathBuf| folder.join(format!("{}-{}.md", if passed { "pass" } else { "fail" }, std::process::id()));
    let file = folder().map(of_process).or_else(|| REPORT.value().map(PathBuf::from));
    let Some(file) = file.filter(|_| !crate::worker::is_worker()) else { return Ok(()) };
    let opened = std::fs::OpenOptions::new().append(true).create(true).open(&file);
    // In one write, since other tests append to it too.
    opened
        .and_then(|mut opened| opened.write_all((page.markdown() + "\n").as_bytes()))
        .map_err(|error| Error::at(&file, error))
}

/// Passes `outcome` on.
pub(super) fn leave_report(suite: &str, outcome: Result<Report>) -> Result<Report> {
    let mut page = Page::default();
    match &outcome {
        Ok(report) => page.add_report(report),
        Err(error) => page.0.extend([
            Block::Heading(format!("{suite}: could not run"), Some(false)),
            Block::Verbatim(error.to_string().lines().map(String::from).collect()),
        ]),
    }
    leave(&page, outcome.as_ref().is_ok_and(Report::passed)).and(outcome)
}
