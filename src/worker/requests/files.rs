//! The requests about a candidate's files.

use crate::data::{Case, Place, Result, Tally};
use crate::execute::{Part, Who};
use crate::generate::Sampled;
use crate::worker::Examiner;
use crate::worker::request::{Outcome, Request};
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Among bystanders, the folder is looked at each time that they have grown by this share.
const SHARE: usize = 16;

/// Runs the ops before a case's switch in `folder`, and says whether that has left data there.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoreData {
    pub case: Case<String>,
    pub size: Option<usize>,
    pub folder: PathBuf,
}

impl Request for StoreData {
    type Output = bool;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<bool>> {
        let case = self.case(examiner.suite, 0)?;
        let script = examiner.script(&case, self.size)?;
        if examiner.executor.has_picks(&script) {
            examiner.executor.run_alone(&script, Who::Reference)?;
        }
        examiner.store(&case, &script, &self.folder).map(Ok)
    }
}

/// Leaves the image on which a case fails in a scratch folder, which is the asker's to copy and remove.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KeepImage(pub Case<String>);

impl Request for KeepImage {
    type Output = Option<PathBuf>;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.0)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Option<PathBuf>>> {
        let scratch = examiner.executor.scratch();
        let failure = examiner.faulted(&self.case(examiner.suite, 0)?, Some(scratch.make()?), tally)?;
        Ok(Ok(failure.filter(|failure| failure.recovery().is_some()).and_then(|_| scratch.keep())))
    }
}

/// Each kind of file that a case makes at its first size, with the number of ops after which it was first there.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ListFiles(pub Case<String>);

impl Request for ListFiles {
    /// `None` if the candidate has not asked for a folder.
    type Output = Option<BTreeMap<String, usize>>;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.0)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<Self::Output>> {
        let size = self.0.first_size();
        let script = examiner.script(&self.case(examiner.suite, 0)?, size)?;
        if examiner.executor.has_picks(&script) {
            examiner.executor.run_alone(&script, Who::Reference)?;
        }
        let scratch = examiner.executor.scratch();
        let first_seen = RefCell::new(BTreeMap::new());
        let next_look = Cell::new(0);
        let look = |place: Place| {
            let done = place.index(script.loaded).unwrap_or(script.len());
            if let Some(folder) = scratch.path_if_made().filter(|_| done >= next_look.get().min(script.loaded)) {
                next_look.set(done + done / SHARE);
                each_kind(folder, "", &mut |kind| _ = first_seen.borrow_mut().entry(kind).or_insert(done));
            }
        };
        let part = Part { who: Who::Candidate(examiner.candidate), scratch: &scratch, ops: 0..script.len() };
        let history = examiner.executor.run_part(&script, part, &look)?;
        if history.stop.is_none() {
            look(Place::Close);
        }
        Ok(Ok(scratch.path_if_made().map(|_| first_seen.into_inner())))
    }
}

/// A file that is gone before it is listed is not missed: no other build could open it.
fn each_kind(folder: &Path, within: &str, visit: &mut dyn FnMut(String)) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let kind = format!("{within}{}", without_numbers(&entry.file_name().to_string_lossy()));
        match entry.file_type() {
            Ok(file) if file.is_dir() => each_kind(&entry.path(), &format!("{kind}/"), visit),
            _ => visit(kind),
        }
    }
}

/// `000017.sst` is of the kind `#.sst`, and `seg3` of `seg#`.
fn without_numbers(name: &str) -> String {
    let mut kind = String::new();
    for piece in name.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let is_id = word.len() >= 4 && word.chars().all(|c| c.is_ascii_hexdigit());
        match if is_id { Some(0) } else { word.find(|c: char| c.is_ascii_digit()) } {
            Some(start) => kind += &format!("{}#{}", &word[..start], &piece[word.len()..]),
            None => kind += piece,
        }
    }
    kind
}

#[cfg(test)]
mod tests {
    #[test]
    fn files_that_differ_in_a_number_or_an_id_are_of_one_kind() {
        let names = ["000017.sst", "seg3", "data-ba1416c2.parquet", "beef-12.log", "MANIFEST", "é.db-wal"];
        assert_eq!(
            names.map(super::without_numbers),
            ["#.sst", "seg#", "data-#.parquet", "#-#.log", "MANIFEST", "é.db-wal"]
        );
    }
}
