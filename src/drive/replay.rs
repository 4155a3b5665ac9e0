//! Runs saved cases again.

use super::findings::Findings;
use super::{REPEATS, Run, blame};
use crate::corpus::{CaseFile, Loaded};
use crate::data::text::counted;
use crate::data::{Error, Kind, Result, Tally, bail};
use crate::judge::saved;
use crate::report::{Finding, Kept, Report};
use crate::worker::Check;
use std::path::{Path, PathBuf};

pub(super) type Files = Vec<(PathBuf, CaseFile)>;

const HOW_TO_MEND: &str = "If an op or a field was renamed, give it `#[serde(alias = \"OldName\")]`. If a field is new, give it \
                           `#[serde(default)]`. Or edit the files, or delete those that no longer mean anything.";

/// The suite's part of the corpus.
pub(super) fn saved(run: &Run<'_>) -> Result<Files> {
    read(run, &run.settings.cases_of(&run.suite.names())?)
}

/// All of them, or an error that names each one that cannot be read.
fn read(run: &Run<'_>, paths: &[PathBuf]) -> Result<Files> {
    let mut files = Files::new();
    let mut errors = Vec::new();
    for path in paths {
        match Loaded::open(path).and_then(|loaded| loaded.read(run.suite)) {
            Ok(file) => files.push((path.clone(), file)),
            Err(error) => errors.push(format!("  {error}")),
        }
    }
    if errors.is_empty() {
        return Ok(files);
    }
    errors.extend(super::record::stale_ones(run).iter().map(|error| format!("  {error}")));
    Err(Error::new(format_args!(
        "{} cannot be read:\n{}\n{HOW_TO_MEND}",
        counted(errors.len() as u64, "file"),
        errors.join("\n")
    )))
}

/// What becomes of files that fail alike.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alike {
    Merged,
    KeptApart,
}

/// Replays these files, and does not search.
pub(crate) fn files(run: &Run<'_>, paths: &[PathBuf]) -> Result<Report> {
    if paths.is_empty() {
        bail!("there is no case file to replay");
    }
    let files = read(run, paths)?;
    let mut report = run.report(&run.targets()?, |target, report| {
        let mut tally = Tally::default();
        Findings::report(target, report, |findings, report| {
            cases(findings, &files, Alike::KeptApart, &mut tally, report)
        })?;
        report.tally.merge(tally);
        Ok(())
    });
    // Or a fuzzer's artifact would seem not to fail.
    let is_saved = |path: &Path| run.folders().iter().any(|folder| path.starts_with(folder));
    let is_named =
        |name: &String| files.iter().any(|(path, file)| !is_saved(path) && file.candidate.as_ref() == Some(name));
    for left_out in run.suite.candidates.iter().filter(|candidate| candidate.by_name_only) {
        if run.settings.candidates.is_empty() && is_named(&left_out.name) {
            report.notes.warn(format!("Found on candidate `{}`, which runs only if it is named.", left_out.name));
        }
    }
    run.conclude(report)
}

/// Takes in the files that are marked as known, and adds a finding for each other one that fails.
pub(super) fn cases(
    findings: &mut Findings<'_>,
    files: &Files,
    alike: Alike,
    tally: &mut Tally,
    report: &mut Report,
) -> Result<()> {
    let target = findings.target;
    report.replayed += files.len() as u64;
    let files = findings.take_known(files, report)?;
    let repeats = |file: &CaseFile| if file.kind == Some(Kind::Flaky) { REPEATS } else { 1 };
    let requests =
        files.clone().into_iter().flat_map(|(_, file)| std::iter::repeat_n(Check::of_saved(file), repeats(file)));
    let mut replies = target.run.workers.all(target.terms, requests);
    for (path, file) in files {
        let mut failures = Vec::new();
        let mut own = Tally::default();
        for (_, reply) in replies.by_ref().take(repeats(file)) {
            let reply = reply?;
            own.merge(reply.tally.clone());
            tally.merge(reply.tally);
            failures.extend(reply.outcome.err());
        }
        let recurred = (failures.len() < repeats(file)).then_some((failures.len(), repeats(file)));
        let Some(failed) = failures.into_iter().next() else {
            saved::is_lost(target.suite, (path, file), &own, &mut report.notes);
            continue;
        };
        target.rule_out_full_disk(&failed.failure)?;
        let note = format!("{} fails alike", path.display());
        if alike == Alike::Merged
            && (findings.count_as_known(&file.case, &failed.failure)?
                || (findings.has_new_like(&failed.failure) && findings.count_as_earlier(&failed.failure, &note)))
        {
            continue;
        }
        let mut finding = Finding {
            kept: Kept::In(path.clone()),
            output: failed.output,
            recurred,
            ..target.finding(&file.case, failed.failure)
        };
        finding.failure.notes.extend(findings.why_not_known(file));
        target.announce(&finding.announcement());
        findings.add(&file.case, blame::add(target, finding));
        if target.settings.first {
            break;
        }
    }
    Ok(())
}

/// Shrinks the case in a file, on the candidate named there unless the settings name one.
pub(crate) fn shrink(run: &Run<'_>, path: &Path) -> Result<Report> {
    let file = Loaded::open(path)?.read(run.suite)?;
    let named = file.candidate.as_ref().filter(|_| run.settings.candidates.is_empty());
    let targets = named.map_or_else(|| run.targets(), |name| Ok(vec![run.target(run.suite.candidate(name)?)]))?;
    let report = run.report(&targets, |target, report| {
        report.replayed += 1;
        let failure = first_failure(target, &file, if file.kind == Some(Kind::Flaky) { REPEATS } else { 1 })?;
        let settle = |failure| super::settle::settle(target, file.case.clone(), failure, <_>::default()).finding;
        report.findings.extend(failure.map(settle).map(|finding| blame::add(target, finding)));
        Ok(())
    });
    run.conclude(report)
}

pub(super) fn first_failure(
    target: super::Target<'_>,
    file: &CaseFile,
    tries: usize,
) -> Result<Option<crate::data::Failure>> {
    for _ in 0..tries {
        if let Err(failed) = target.ask(Check::of_saved(file))?.outcome {
            return Ok(Some(failed.failure));
        }
    }
    Ok(None)
}
