//! Finds a candidate's cost record, and reads it.

use crate::corpus::{self, Record};
use crate::data::Weight;
use crate::data::{Error, Result};
use crate::drive::{Run, Target};
use crate::judge::{self};
use crate::report::Report;
use std::path::{Path, PathBuf};

/// A record stays where it is, under a former name of the suite.
pub(super) fn path(target: Target<'_>) -> PathBuf {
    let of_folder = |folder: &PathBuf| Record::path(folder, target.name());
    target.folders().iter().map(of_folder).find(|path| path.exists()).unwrap_or_else(|| of_folder(&target.folder()))
}

/// The candidate's record. One that runs by name only and has none gets the first candidate's.
pub(super) fn find(target: Target<'_>, report: &mut Report) -> Result<Option<PathBuf>> {
    let of = |candidate: usize| path(target.target(candidate));
    let mut strays = Record::all_in(&target.folders())?;
    strays.retain(|stray| (0..target.suite.candidates.len()).all(|candidate| of(candidate) != *stray));
    let candidate = target.terms.candidate;
    for path in std::iter::once(candidate).chain(target.suite.candidates[candidate].by_name_only.then_some(0)).map(of) {
        if corpus::exists(&path)? {
            report.notes.add_all(
                Weight::Warning,
                strays.iter().map(|stray| format!("{}: not checked, since it is of no candidate", stray.display())),
            );
            return Ok(Some(path));
        }
    }
    let Some(stray) = strays.first() else { return Ok(None) };
    let name = target.name();
    let accept = how_to_accept(target);
    Err(Error::at(
        stray,
        format_args!("it is of no candidate, and `{name}` has no record. Rename the file, or run: {accept}"),
    ))
}

pub(super) fn how_to_accept(target: Target<'_>) -> String {
    target.again().accept(&target.suite.name, target.name())
}

pub(super) fn stale(target: Target<'_>, path: &Path, why: impl std::fmt::Display) -> Error {
    Error::at(path, format_args!("{why}. To write a new record: {}", how_to_accept(target)))
}

/// The record at `path`, if all of it fits the suite.
pub(super) fn read(target: Target<'_>, path: &Path) -> Result<Record> {
    let unreadable = |error| Error::new(format_args!("{error}. To write a new record: {}", how_to_accept(target)));
    let record = Record::read(path, target.suite).map_err(unreadable)?;
    match judge::record::why_stale(target.suite, &record) {
        Some(why) => Err(stale(target, path, why)),
        None => Ok(record),
    }
}

/// What is wrong with each of the suite's records.
pub(crate) fn stale_ones(run: &Run<'_>) -> Vec<Error> {
    let targets = (0..run.suite.candidates.len()).map(|candidate| run.target(candidate));
    targets.filter(|target| path(*target).exists()).filter_map(|target| read(target, &path(target)).err()).collect()
}
