//! Keeps the fuzzer going past the findings that are marked as known.

use super::WARNING;
use crate::data::Weight;
use crate::data::{Case, Failure, Kind, Result};
use crate::drive::findings::Findings;
use crate::drive::{Target, replay};
use crate::report::Report;

pub(super) struct KnownFindings {
    findings: Findings<'static>,
    /// The kinds of op that are known to crash or hang, which would end this process.
    fatal: Vec<&'static str>,
}

impl KnownFindings {
    /// Takes the marked files out of `files`.
    pub fn take_from(files: &mut replay::Files, target: Target<'static>) -> Result<KnownFindings> {
        let mut findings = Findings::new(target);
        let mut report = Report::new(target.suite, 0);
        let is_fatal = |kind| matches!(kind, Some(Kind::Crash | Kind::Hang));
        let fatal = files.extract_if(.., |(_, file)| findings.is_marked(file) && is_fatal(file.kind));
        let fatal: Vec<&str> = fatal.filter_map(|(_, file)| Some(file.case.ops.last()?.kind)).collect();
        fatal.iter().for_each(|kind| eprintln!("{WARNING}`{kind}` is not fuzzed, since it is known to crash or hang"));
        *files = findings.take_known(files, &mut report)?.into_iter().cloned().collect();
        report.notes.of(Weight::Warning).for_each(|warning| eprintln!("twincheck: {warning}"));
        Ok(KnownFindings { findings, fatal })
    }

    /// Whether there was any such op.
    pub fn remove_fatal_ops(&self, case: &mut Case) -> bool {
        case.ops.extract_if(.., |op| self.fatal.contains(&op.kind)).count() > 0
    }

    /// If `failure` is known, `case` without the ops at fault.
    pub fn past(&mut self, case: &Case, failure: &Failure) -> Result<Option<Case>> {
        self.findings.count_cases(1);
        self.findings.target.rule_out_full_disk(failure)?;
        let Some(traced) = self.findings.trace(case, failure)? else { return Ok(None) };
        let at_fault = match failure.step() {
            _ if !traced.bad_writes.is_empty() => traced.bad_writes,
            Some(step) if failure.growth().is_none() => vec![step],
            _ => (0..case.ops.len())
                .filter(|&index| failure.op_kind.as_ref().is_none_or(|kind| case.ops[index].kind == kind))
                .collect(),
        };
        Ok(Some(case.without(&at_fault.into_iter().collect())))
    }
}
