//! The JSON output. It is written out here, field by field, because users' scripts depend on it.

use super::comparison::{Comparison, VERSION};
use super::{Finding, Known, Report, Survey, Work};
use crate::cost::timing::Metric;
use crate::data::Weight;
use crate::data::{Blamed, Cause, Recovery};
use crate::judge::survey::SurveyRow;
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
        "unreached": Vec::from_iter(report.unreached.iter().map(|it| json!({ "function": it.name, "file": it.file.to_string_lossy(), "line": it.line }))),
        "crash_images": tally.injected.images,
        "io_errors": tally.injected.errors,
        "replayed": report.replayed,
        "op_kinds": tally.kinds.iter().map(|(kind, count)| (kind.to_string(), json!(count))).collect::<Map<_, _>>(),
        "largest_sizes": tally.largest,
        "growth_judged_to": tally.judged_to,
        "situations": report.situations().map(|(name, count)| (name.to_owned(), json!(count))).collect::<Map<_, _>>(),
        "dropped_cases": tally.dropped_cases(),
        "remarks": report.all_remarks().collect::<Vec<_>>(),
        "warnings": Vec::from_iter(report.notes.of(Weight::Warning)),
        "unjudged": Vec::from_iter(report.notes.of(Weight::Unjudged)),
        "unsettled": report.unsettled.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
        "known": report.known.iter().map(known).collect::<Vec<_>>(),
        "findings": report.findings.iter().map(finding).collect::<Vec<_>>(),
        "base": report.base.as_ref().map(|name| json!({
            "name": name,
            "old": report.old.iter().map(finding).collect::<Vec<_>>(),
            "acceptances": Vec::from_iter(report.acceptances.iter().map(|file| file.to_string_lossy())),
            "fixed": report.fixed.iter().map(finding).collect::<Vec<_>>(),
            "work": report.work.iter().map(work).collect::<Vec<_>>(),
        })),
    })
}

fn work(Work { candidate, op, counter, axis, size, costs, classes, verdict }: &Work) -> Value {
    let side = |side: usize| json!({ "cost": costs[side], "class": classes.map(|classes| classes[side]) });
    json!({
        "candidate": candidate,
        "op": op,
        "counter": counter,
        "axis": Some(axis).filter(|axis| !axis.is_empty()),
        "size": size,
        "base": side(0),
        "now": side(1),
        "change": verdict,
    })
}

pub(crate) fn surveys(surveys: &[Survey]) -> Value {
    let row = |row: &SurveyRow| {
        let growth = row.growth();
        json!({
            "op": row.op.to_string(),
            "axis": row.axis(),
            "counter": growth.counter.name,
            "class": row.class,
            "answer_grows": row.explained,
            "slope": growth.slope(),
            "sizes": growth.sizes,
            "costs": growth.costs,
            "setup": row.witness.setup,
            "witness": row.witness.ops,
            "notes": row.evidence.notes,
            "blame": blame(&row.blame),
        })
    };
    let survey = |survey: &Survey| {
        json!({
            "name": survey.suite,
            "candidate": survey.candidate,
            "seed": survey.seed,
            "rows": survey.rows.iter().map(row).collect::<Vec<_>>(),
            "remarks": survey.remarks,
            "record": survey.record.as_ref().map(|file| file.to_string_lossy()),
        })
    };
    json!({ "suites": surveys.iter().map(survey).collect::<Vec<_>>() })
}

pub(crate) fn comparison(comparison: &Comparison) -> Value {
    let metric = |metric: &Metric| {
        json!({
            "name": metric.name,
            "baseline": metric.baseline,
            "candidate": metric.candidate,
            "change": metric.change(),
            "range": metric.range(),
        })
    };
    json!({
        "version": VERSION,
        "passed": comparison.passed(),
        "verdict": comparison.verdict(),
        "required": comparison.required,
        "suite": comparison.suite,
        "workload": comparison.workload,
        "baseline": comparison.subjects[0],
        "candidate": comparison.subjects[1],
        "finding": comparison.finding.as_ref().map(finding),
        "times": comparison.times.iter().map(metric).collect::<Vec<_>>(),
        "counters": comparison.counters.iter().map(metric).collect::<Vec<_>>(),
        "calls": comparison.calls,
        "worse": comparison.worse,
        "dearer_ops": comparison.dearer_ops,
        "remarks": comparison.remarks,
    })
}

fn known(Known { file, why, candidate, kind, op_kind, hits }: &Known) -> Value {
    json!({ "file": file.to_string_lossy(), "why": why, "candidate": candidate, "kind": kind, "op_kind": op_kind, "hits": hits })
}

fn blame(lines: &[Blamed]) -> Vec<Value> {
    let span = |Blamed { file, lines, function, count }: &Blamed| json!({ "file": file, "line": lines.0, "last_line": lines.1, "function": function, "count": count });
    lines.iter().map(span).collect()
}

fn finding(finding: &Finding) -> Value {
    let growth = match &finding.failure.cause {
        Cause::Growth(growth) => json!({
            "allowed": growth.allowed,
            "found": growth.found,
            "sizes": growth.sizes,
            "costs": growth.curves().map(|(counter, costs)| (counter.clone(), json!(costs))).collect::<Map<_, _>>(),
        }),
        _ => Value::Null,
    };
    let whole = finding.failure.mismatch().and_then(|mismatch| mismatch.whole.as_ref());
    let difference = finding.failure.mismatch().and_then(|mismatch| mismatch.difference.as_ref());
    json!({
        "kind": finding.kind(),
        "age": finding.age,
        "fault": finding.failure.recovery().map(|Recovery { outage, is_in_first_open, .. }| json!({
            "model": format!("{:?}", outage.fault).to_lowercase(),
            "in_first_open": is_in_first_open,
            "calls": outage.calls,
            "at_call": outage.at,
            "detail": outage.detail,
        })),
        "hits": finding.hits(),
        "shown_by": finding.shown_by,
        "answers": whole.map(|[expected, actual]| json!({ "reference": expected.plain, "candidate": actual.plain })),
        "difference": difference.map(|it| json!({ "what": it.what, "reference": it.values[0], "candidate": it.values[1] })),
        "recurred": finding.recurred.map(|(times, tries)| json!({ "times": times, "tries": tries })),
        "again": finding.again(),
        "candidate": finding.candidate,
        "message": finding.headline(),
        "setup": finding.case.setup,
        "ops": finding.ops(),
        "op_kind": finding.op_kind(),
        "counter": finding.counter(),
        "axis": finding.axis(),
        "growth": growth,
        "notes": finding.failure.notes,
        "blame": blame(&finding.blame),
        "shrunk_from": finding.shrinking.from,
        "shrink_attempts": finding.shrinking.attempts,
        "shrinking_cut_short": finding.shrinking.cut_short,
        "file": finding.file().map(|file| file.to_string_lossy()),
        "unsaved_case": finding.unsaved(),
        "text": finding.to_string(),
    })
}
