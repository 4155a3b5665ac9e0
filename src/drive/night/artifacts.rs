//! Turns a fuzzer's artifacts into findings, one for each cause.

use crate::corpus::{self, Loaded};

use crate::data::text::counted;
use crate::data::{Error, Result};
use crate::drive::findings::Findings;
use crate::drive::{REPEATS, replay};
use crate::judge::Lenience;
use crate::report::Report;
use std::path::Path;

/// Shrinks the shortest artifact of each cause into the corpus. An artifact is removed only once its
/// finding is saved, or if it is a known one.
pub(super) fn settle(findings: &mut Findings<'_>, folder: &Path, report: &mut Report) -> Result<()> {
    let target = findings.target;
    let mut paths = if corpus::exists(folder)? { corpus::entries(folder)? } else { Vec::new() };
    let length = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
    paths.sort_by_cached_key(|path| length(path));
    let mut settled = 0;
    let mut of_others = 0;
    for path in paths {
        let file = match Loaded::open(&path).and_then(|loaded| loaded.read(target.suite)) {
            Ok(file) => file,
            // libFuzzer writes one when it is stopped between two inputs. It holds nothing to check.
            Err(_) if length(&path) == Some(0) => {
                report.notes.warn(format!("{}: passed over, since it is empty", path.display()));
                continue;
            }
            Err(error) => {
                report.notes.unjudged(format!("an artifact was passed over; mend or remove it: {error}"));
                continue;
            }
        };
        if file.candidate.as_ref().is_some_and(|name| name != target.name()) {
            of_others += 1;
            continue;
        }
        if findings.is_done() {
            report.notes.warn(format!("the remaining artifacts in {} are left for the next run", folder.display()));
            break;
        }
        report.replayed += 1;
        let Some(failure) = replay::first_failure(target, &file, REPEATS)? else {
            report.unsettled.push(path);
            continue;
        };
        findings.count_cases(1);
        let mut traced = findings.trace(&file.case, &failure)?;
        if traced.is_none() {
            traced = findings.settle(&file.case, &failure, Lenience::NONE, None)?;
        }
        findings.count_hits(&traced.iter().map(|traced| traced.entry).collect());
        if traced.is_none_or(|traced| findings.is_on_disk(traced.entry)) {
            std::fs::remove_file(&path).map_err(|error| Error::at(&path, error))?;
        }
        settled += 1;
    }
    if settled > 0 {
        report.notes.remark(format!("{} settled", counted(settled, "artifact")));
    }
    if of_others > 0 {
        report.notes.remark(format!("{} of other candidates left alone", counted(of_others, "artifact")));
    }
    Ok(())
}
