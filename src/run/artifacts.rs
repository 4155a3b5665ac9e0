//! Turns a fuzzer's artifacts into findings, one for each cause.

use super::{REPEATS, Runner};
use crate::case::Case;
use crate::corpus::Loaded;
use crate::error::{Error, Result};
use crate::failure::Failure;
use crate::report::Report;
use crate::report::layout::counted;
use std::path::{Path, PathBuf};

impl Runner<'_> {
    /// Shrinks the shortest artifact of each cause into the corpus, and only then removes that cause's artifacts.
    pub(crate) fn settle_artifacts(&mut self, folder: &Path, report: &mut Report) -> Result<()> {
        let mut paths: Vec<PathBuf> =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
        paths.sort_by_cached_key(|path| (path.metadata().map_or(0, |metadata| metadata.len()), path.clone()));
        let mut causes: Vec<(Case, Failure, Vec<PathBuf>)> = Vec::new();
        for path in paths {
            let file = Loaded::open(&path)?.read(self.suite)?;
            if file.candidate.as_ref().is_some_and(|name| *name != self.suite.candidates[self.candidate].name) {
                continue;
            }
            report.replayed += 1;
            let Some(failure) = (0..REPEATS)
                .find_map(|_| self.judge(&file.case, None).map(|reply| reply.failure).transpose())
                .transpose()?
            else {
                report.unsettled.push(path);
                continue;
            };
            match causes.iter_mut().find(|(_, known, _)| known.same_as(&failure)) {
                Some((.., paths)) => paths.push(path),
                None => causes.push((file.case, failure, vec![path])),
            }
        }
        let merged = causes.iter().map(|(.., paths)| paths.len() as u64).sum();
        for (case, failure, paths) in causes {
            let finding = self.settle(case, failure)?;
            if finding.file.is_some() {
                paths.iter().try_for_each(|path| std::fs::remove_file(path).map_err(|error| Error::at(path, error)))?;
            }
            // Two causes may shrink to one case.
            if finding.file.is_none() || report.findings.iter().all(|other| other.file != finding.file) {
                report.findings.push(finding);
            }
        }
        let found = counted(report.findings.len() as u64, "finding");
        report.remarks.extend((merged > 0).then(|| format!("{} gave {found}", counted(merged, "artifact"))));
        Ok(())
    }
}
