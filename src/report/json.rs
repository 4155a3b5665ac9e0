//! The JSON output. It is written out here, field by field, because users' scripts depend on it.

use super::{Finding, Report};
use crate::failure::Cause;
use serde_json::{Map, Value, json};

pub(crate) fn reports(reports: &[Report]) -> Value {
    json!({
        "verdict": if reports.iter().all(Report::passed) { "pass" } else { "fail" },
        "suites": reports.iter().map(report).collect::<Vec<_>>(),
    })
}

fn report(report: &Report) -> Value {
    let tally = &report.tally;
    json!({
        "name": report.suite,
        "candidates": report.candidates,
        "seed": report.seed,
        "cases": tally.cases,
        "ops": tally.ops,
        "growth_ops": tally.growth_ops,
        "replayed": report.replayed,
        "op_kinds": tally.kinds.iter().map(|(kind, count)| (kind.to_string(), json!(count))).collect::<Map<_, _>>(),
        "largest_sizes": tally.largest,
        "situations": report.situations().map(|(name, count)| (name.to_owned(), json!(count))).collect::<Map<_, _>>(),
        "findings": report.findings.iter().map(finding).collect::<Vec<_>>(),
    })
}

fn finding(finding: &Finding) -> Value {
    let growth = match &finding.failure.cause {
        Cause::Growth(growth) => json!({
            "allowed": growth.allowed,
            "found": growth.found,
            "sizes": growth.sizes,
            "costs": growth.curves.iter().map(|(counter, costs)| (counter.clone(), json!(costs))).collect::<Map<_, _>>(),
        }),
        _ => Value::Null,
    };
    json!({
        "kind": finding.kind(),
        "candidate": finding.candidate,
        "message": finding.headline(),
        "setup": finding.case.setup,
        "ops": finding.ops(),
        "op_kind": finding.op_kind(),
        "counter": finding.counter(),
        "axis": finding.axis(),
        "growth": growth,
        "notes": finding.failure.notes,
        "shrunk_from": finding.shrunk_from,
        "shrink_attempts": finding.attempts,
        "file": finding.file().map(|file| file.to_string_lossy()),
        "unsaved_case": finding.unsaved.as_ref().map(|(_, text)| text),
        "text": finding.to_string(),
    })
}
