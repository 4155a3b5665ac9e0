//! Turns a fuzzer's artifacts into findings, one for each cause.

use super::inputs::files_in;
use crate::corpus::Loaded;
use crate::data::text::counted;
use crate::data::{Error, Result};
use crate::drive::findings::Findings;
use crate::drive::{REPEATS, Target, replay};
use crate::judge::Lenience;
use crate::report::Report;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What has become of the artifacts of one candidate's night.
#[derive(Default)]
pub(super) struct Artifacts {
    /// Those that have had their turn, and are still there.
    left: BTreeSet<PathBuf>,
    /// The fuzzer has run since the first were looked at.
    are_new: bool,
    settled: u64,
    fixed: u64,
    of_others: u64,
}

impl Artifacts {
    /// Shrinks the shortest artifact of each cause into the corpus. An artifact is removed only once its finding is
    /// saved, or if it is a known one, or if it is from an earlier night and now passes.
    pub fn settle(&mut self, findings: &mut Findings<'_>, folder: &Path, report: &mut Report) -> Result<()> {
        let mut paths = files_in(folder)?;
        paths.retain(|path| !self.left.contains(path));
        paths.sort_by_cached_key(|path| length(path));
        for path in paths {
            if findings.is_done() {
                break;
            }
            if self.is_done_with(&path, findings, report)? {
                std::fs::remove_file(&path).map_err(|error| Error::at(&path, error))?;
            } else {
                self.left.insert(path);
            }
        }
        self.are_new = true;
        Ok(())
    }

    fn is_done_with(&mut self, path: &Path, findings: &mut Findings<'_>, report: &mut Report) -> Result<bool> {
        let target = findings.target;
        let file = match Loaded::open(path).and_then(|loaded| loaded.read(target.suite)) {
            Ok(file) => file,
            // libFuzzer writes one when it is stopped between two inputs. It holds nothing to check.
            Err(_) if length(path) == Some(0) => return Ok(true),
            Err(error) => {
                report.notes.unjudged(format!("an artifact was passed over; mend or remove it: {error}"));
                return Ok(false);
            }
        };
        if file.candidate.as_ref().is_some_and(|name| name != target.name()) {
            self.of_others += 1;
            return Ok(false);
        }
        report.replayed += 1;
        let Some(failure) = replay::first_failure(target.to_the_end(), &file, REPEATS)? else {
            report.unsettled.extend(self.are_new.then(|| path.to_owned()));
            self.fixed += u64::from(!self.are_new);
            return Ok(!self.are_new);
        };
        findings.count_cases(1);
        let mut traced = findings.trace(&file.case, &failure)?;
        if traced.is_none() {
            traced = findings.settle(&file.case, &failure, Lenience::NONE, None)?;
        }
        findings.count_hits(&traced.iter().map(|traced| traced.entry).collect());
        self.settled += 1;
        Ok(traced.is_none_or(|traced| findings.is_on_disk(traced.entry)))
    }

    pub fn finish(self, target: Target<'_>, folder: &Path, report: &mut Report) -> Result<()> {
        let counts = [
            (self.settled, "settled"),
            (self.fixed, "of earlier nights removed, since they now pass"),
            (self.of_others, "of other candidates left alone"),
        ];
        for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
            report.notes.remark(format!("{} {what}", counted(count, "artifact")));
        }
        for path in files_in(folder)?.into_iter().filter(|path| !self.left.contains(path)) {
            let Ok(file) = Loaded::open(&path).and_then(|loaded| loaded.read(target.suite)) else { continue };
            let what = file.kind.map_or_else(|| "a failure".to_owned(), |kind| format!("a failure ({kind})"));
            let line = format!("the fuzzer found {what}, which the next night shrinks: {}", path.display());
            target.announce(&line);
            report.notes.unjudged(line);
        }
        Ok(())
    }
}

fn length(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.len())
}
