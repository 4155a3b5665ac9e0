//! The page of a comparison.

use super::{Block, Page};
use crate::cost::timing::{Metric, TimingVerdict, median};
use crate::data::text::{counted, grouped, measured};
use crate::report::comparison::{CallTimes, Comparison};

/// 1.25 ms
pub(crate) fn duration(nanoseconds: f64) -> String {
    let (unit, size) = [("s", 1e9), ("ms", 1e6), ("µs", 1e3)]
        .into_iter()
        .find(|(_, size)| nanoseconds >= *size)
        .unwrap_or(("ns", 1.0));
    let number = nanoseconds / size;
    format!(
        "{number:.*} {unit}",
        if number >= 100.0 || number == 0.0 {
            0
        } else if number >= 10.0 {
            1
        } else {
            2
        }
    )
}

fn percent(share: f64) -> String {
    if share.is_finite() {
        format!("{:+.*}%", if (-1.0..-0.99).contains(&share) { 2 } else { 1 }, 100.0 * share)
    } else {
        "from 0".to_owned()
    }
}

fn row(name: &str, metric: &Metric, show: fn(f64) -> String) -> Vec<String> {
    let (least, most) = metric.range();
    let change = metric.change();
    let factor = if change <= -0.5 && change > -1.0 {
        format!(" ({}× less)", measured(1.0 / (1.0 + change)))
    } else {
        String::new()
    };
    let range = if least == most { "exact".to_owned() } else { format!("{} to {}", percent(least), percent(most)) };
    vec![
        name.to_owned(),
        show(median(&metric.baseline)),
        show(median(&metric.candidate)),
        percent(change) + &factor,
        range,
    ]
}

impl Page {
    pub fn add_comparison(&mut self, comparison: &Comparison) {
        let Comparison { suite, workload, subjects: [baseline, candidate], times, .. } = comparison;
        let title = format!("{suite} on {workload}: {candidate} against {baseline}");
        self.0.push(Block::Heading(title, comparison.required.map(|_| comparison.passed())));
        if let Some(finding) = &comparison.finding {
            self.0.push(Block::Text("Nothing was timed.".to_owned()));
            return self.add_finding(finding);
        }
        self.0.push(Block::Text(format!(
            "The answers are identical. Timed in {}.",
            counted(times[0].baseline.len() as u64, "interleaved pair")
        )));
        let counters = || {
            comparison
                .counters
                .iter()
                .filter(|counter| counter.baseline.iter().chain(&counter.candidate).any(|&count| count > 0.0))
        };
        let mut rows =
            vec![["metric", baseline, candidate, "paired median change", "95% range"].map(String::from).to_vec()];
        rows.extend(
            ["CPU time", "CPU per row", "elapsed time"]
                .iter()
                .zip(times)
                .map(|(name, metric)| row(name, metric, duration)),
        );
        rows.extend(comparison.counters.iter().map(|counter| row(&counter.name, counter, measured)));
        self.0.push(Block::Table(rows, 1..5));
        let verdict = comparison.verdict().zip(comparison.required).map(|(verdict, required)| {
            let asked = format!("{}% less CPU", measured((required * 1e4).round() / 100.0));
            match verdict {
                TimingVerdict::Verified => format!("Verified: it takes at least {asked}."),
                TimingVerdict::Rejected => format!("Rejected: it does not take {asked}."),
                TimingVerdict::Inconclusive => {
                    format!("Inconclusive: the range spans {asked}. Try more `--pairs`, or a quieter machine.")
                }
            }
        });
        let sentences: Vec<String> = verdict.into_iter().chain(comparison.dearer_ops.iter().cloned()).collect();
        if !sentences.is_empty() {
            self.0.push(Block::Text(sentences.join(" ")));
        }
        self.0.extend(comparison.worse.iter().chain(&comparison.remarks).cloned().map(Block::Text));
        self.0.push(Block::Pairs(times[0].clone(), comparison.subjects.clone()));

        let head = ["op", "state", "subject", "calls", "mean", "p95", "max"]
            .map(String::from)
            .into_iter()
            .chain(counters().map(|counter| counter.name.clone()));
        let calls = |calls: &CallTimes| {
            let names = [calls.op, if calls.cold { "cold" } else { "warm" }, &calls.subject].map(String::from);
            let figures = [grouped(calls.calls as u64)]
                .into_iter()
                .chain([calls.mean_ns, calls.p95_ns, calls.max_ns].map(duration));
            names
                .into_iter()
                .chain(figures)
                .chain(counters().map(|counter| measured(calls.per_call[&counter.name])))
                .collect()
        };
        self.0.push(Block::Text(
            "By kind of op, with counters for each call. The first call of a kind is cold.".to_owned(),
        ));
        self.0.push(Block::Table(
            [head.collect()].into_iter().chain(comparison.calls.iter().map(calls)).collect(),
            3..usize::MAX,
        ));
    }
}
