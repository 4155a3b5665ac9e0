//! The cost record: a saved profile.

mod contents;
mod file;
mod released;

use super::format::{check_bystanders, check_version, whole};
use super::renames::Renames;
use super::save::write_atomically;
use super::{Loaded, files_in, flawed, name_of};
use crate::cost::Trial;
use crate::data::{Error, Label, Result, ron_options};
use crate::generate::Sampled;
pub(crate) use contents::Record;
use contents::VERSION;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};

const EXTENSION: &str = "costs";
/// What git puts before our side, the base's and theirs, and after them.
const CONFLICT: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

pub(super) fn is_record(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

/// Why the suite cannot run a recorded trial, if it cannot.
pub(crate) fn fits(trial: &Trial, suite: &Sampled) -> std::result::Result<(), String> {
    trial.case.bystanders.iter().try_for_each(|bystanders| check_bystanders(suite, bystanders))?;
    whole(&suite.setups, &trial.case.setup)?;
    let ops = trial.case.ops.iter().map(|op| whole(&suite.ops, op)).collect::<std::result::Result<Vec<_>, _>>()?;
    if !trial.sizes.is_sorted() || trial.sizes.iter().any(|&size| size > super::outline::MOST_OPS) {
        return Err("its `sizes` must rise, within the limit of 1,000,000".to_owned());
    }
    for row in &trial.rows {
        let kind = row.op.kind;
        if row.steps.iter().any(|&step| ops.get(step).is_none_or(|op| op.kind != kind))
            || suite.ops.kind_index(kind).is_none()
        {
            return Err(format!("it holds no `{kind}` where a row says"));
        }
        if row.cells.values().any(|cell| ![0, trial.sizes.len()].contains(&cell.costs.len())) {
            return Err(format!("a row of `{}` has not one cost for each size", row.op));
        }
    }
    Ok(())
}

impl Record {
    /// The records in a suite's folders.
    pub fn all_in(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
        files_in(folders, EXTENSION)
    }

    /// The record of a candidate, in its suite's folder.
    pub fn path(folder: &Path, candidate: &str) -> PathBuf {
        folder.join(format!("{}.{EXTENSION}", name_of(candidate)))
    }

    pub fn read(path: &Path, suite: &Sampled) -> Result<Record> {
        let text = Loaded::open(path)?.text;
        if let Some(line) = text.lines().position(|line| line.starts_with(CONFLICT[0])) {
            return Err(flawed(path, (line + 1, "it holds the markers of a merge conflict".to_owned())));
        }
        Record::parse(path, &text, suite)
    }

    /// The one that a new record is to replace, or why it cannot be read. Of a merge conflict it takes our side.
    /// That of a later twincheck is an error, since replacing it would lose what it holds.
    pub fn read_to_replace(path: &Path, suite: &Sampled) -> Result<Result<Record>> {
        let mut is_ours = true;
        let keep = |line: &&str| {
            let marker = CONFLICT.iter().position(|marker| line.starts_with(marker));
            is_ours = marker.map_or(is_ours, |marker| marker == 0 || marker == CONFLICT.len() - 1);
            is_ours && marker.is_none()
        };
        let text: String = match Loaded::open(path) {
            Ok(loaded) => loaded.text.split_inclusive('\n').filter(keep).collect(),
            Err(error) => return Ok(Err(error)),
        };
        if check_version(&text, u64::MAX).is_ok() {
            check_version(&text, VERSION).map_err(|flaw| flawed(path, flaw))?;
        }
        Ok(Record::parse(path, &text, suite))
    }

    fn parse(path: &Path, text: &str, suite: &Sampled) -> Result<Record> {
        fn typed<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
            ron_options().from_str(text).map_err(|error| flawed(path, (error.span.end.line, error.code.to_string())))
        }
        check_version(text, VERSION).map_err(|flaw| flawed(path, flaw))?;
        let mut record = match check_version(text, VERSION - 1) {
            Ok(()) => typed::<released::Released>(path, text)?.record(suite),
            Err(_) => typed::<file::SavedRecord>(path, text)?.record(),
        };
        record.follow_renames(suite);
        Ok(record)
    }

    /// Gives ops and axes that have been renamed their new names.
    fn follow_renames(&mut self, suite: &Sampled) {
        let trials = self.profiles.iter().flat_map(|profile| &profile.trials);
        let now = Renames::shown_by(suite, trials.flat_map(|trial| &trial.case.ops));
        self.kinds = self.kinds.iter().map(|old| now.kind(old)).collect();
        for trial in self.profiles.iter_mut().flat_map(|profile| &mut profile.trials) {
            trial.case.bystanders.iter_mut().for_each(|bystanders| bystanders.axis = now.axis(&bystanders.axis));
            trial.rows.iter_mut().for_each(|row| row.op = Label::new(&now.kind(row.op.kind), row.op.shape));
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomically(path, &file::text(self)).map_err(|error| Error::at(path, error))
    }
}
