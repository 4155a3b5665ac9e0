//! What a run covered, as text.

use super::{Again, Finding, Known, Report};
use crate::data::text::{clip, counted, grouped, printable, table};
use crate::data::{Weight, repeated_ops};
use std::fmt;

const REASON_WIDTH: usize = 100;

impl Report {
    /// What the run covered, a line for each aspect.
    pub(crate) fn coverage(&self) -> Vec<String> {
        if !self.searched {
            return self.known_line().into_iter().chain(self.all_remarks().cloned()).collect();
        }
        let tally = &self.tally;
        let list =
            |title: &str, items: Vec<String>| (!items.is_empty()).then(|| format!("{title}: {}", items.join(", ")));
        let mut kinds = tally.kinds.clone();
        kinds.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        let all: u64 = kinds.iter().map(|(_, count)| count).sum();
        let share = |count: u64| {
            if count * 100 < all { "<1".to_owned() } else { ((count * 100 + all / 2) / all.max(1)).to_string() }
        };
        let sized = |(name, &size): (&String, &usize)| format!("{name} {}", grouped(size as u64));
        let reached = self.situations().filter(|(_, count)| *count > 0);
        let lines = [
            list("ops", kinds.iter().map(|(kind, count)| format!("{kind} {}%", share(*count))).collect()),
            list("largest sizes", tally.largest.iter().map(sized).collect()),
            list("big states", tally.big_states.iter().map(sized).collect()),
            list("reached", reached.map(|(name, count)| format!("{name} ({})", grouped(count))).collect()),
            self.never_reached(),
            self.known_line(),
        ];
        lines.into_iter().flatten().chain(self.all_remarks().cloned()).collect()
    }

    pub(crate) fn never_reached(&self) -> Option<String> {
        let missed: Vec<&str> = self.situations().filter(|(_, count)| *count == 0).map(|(name, _)| name).collect();
        (self.searched && !missed.is_empty()).then(|| format!("NEVER REACHED: {}", missed.join(", ")))
    }

    pub(crate) fn known_line(&self) -> Option<String> {
        let each = |Known { kind, op_kind, why, hits, .. }: &Known| {
            let op = op_kind.as_ref().map(|op| format!(" in `{op}`")).unwrap_or_default();
            let hits = if *hits > 0 { format!(", hit by {}", counted(*hits, "case")) } else { String::new() };
            format!("{kind}{op} ({}{hits})", clip(&why.replace('\n', " "), REASON_WIDTH))
        };
        (!self.known.is_empty()).then(|| format!("known: {}", Vec::from_iter(self.known.iter().map(each)).join("; ")))
    }

    /// A heading, and a row for each finding, if there are several.
    pub(super) fn overview(&self) -> Option<(String, Vec<Vec<String>>)> {
        let row = |(index, finding): (usize, &Finding)| {
            let number = (index + 1).to_string();
            let hits = grouped(finding.hits());
            vec![
                number,
                hits,
                finding.candidate.clone(),
                finding.kind().to_string(),
                clip(&finding.headline(), REASON_WIDTH),
            ]
        };
        let head = ["", "cases", "candidate", "kind", ""].map(String::from).to_vec();
        let rows = || [head].into_iter().chain(self.findings.iter().enumerate().map(row)).collect();
        (self.findings.len() > 1).then(|| (format!("{}: {} findings", self.suite, self.findings.len()), rows()))
    }

    pub(crate) fn all_remarks(&self) -> impl Iterator<Item = &String> {
        self.notes.of(Weight::Remark).chain(self.notes.of(Weight::Warning))
    }

    /// The line that a test prints although it passes.
    pub(crate) fn warning(&self) -> Option<String> {
        let all: Vec<String> = self
            .known_line()
            .into_iter()
            .chain(self.never_reached())
            .chain(self.notes.of(Weight::Warning).cloned())
            .collect();
        (!all.is_empty()).then(|| printable(&format!("twincheck: `{}` passed · {}", self.suite, all.join(" · "))))
    }

    /// What follows the findings of a run that failed.
    pub(super) fn afterword(&self) -> Vec<String> {
        let unsettled = self.unsettled.iter().map(|file| {
            format!(
                "{}: flaky, or fixed since. It failed in the fuzzer and passes now; remove it if that is right.",
                file.display()
            )
        });
        let again = self.findings.first().filter(|_| self.base.is_some()).and_then(|finding| match &finding.again {
            Again::Rerun { command, .. } => Some(format!("again: TWINCHECK_SEED={} {command}", self.seed)),
            _ => None,
        });
        unsettled
            .chain(again)
            .chain(
                self.notes
                    .of(Weight::Unjudged)
                    .chain(&self.known_line())
                    .chain(self.all_remarks())
                    .map(|remark| format!("{}: {remark}", self.suite)),
            )
            .collect()
    }

    /// Such as " · growth judged to 3,912 `rows`".
    pub(super) fn how_far(&self) -> String {
        let axes = || self.tally.judged_to.iter().filter(|(axis, _)| repeated_ops(axis).is_none());
        let along = |(axis, &size): (&String, &usize)| format!("{} `{axis}`", grouped(size as u64));
        match (axes().max_by_key(|(_, size)| **size), axes().min_by_key(|(_, size)| **size)) {
            (Some(most), Some(least)) if *most.1 > 2 * least.1 => {
                format!(" · growth judged to {} at least, and {} at most", along(least), along(most))
            }
            (_, least) => least.map(|least| format!(" · growth judged to {}", along(least))).unwrap_or_default(),
        }
    }

    pub(crate) fn summary(&self) -> String {
        let tally = &self.tally;
        let replayed = counted(self.replayed, "case");
        if !self.searched {
            return format!("{replayed} replayed");
        }
        let growth = if tally.growth_ops > 0 {
            let what = if tally.largest.is_empty() { "in big states" } else { "for growth" };
            format!(" and {} more {what}", grouped(tally.growth_ops))
        } else {
            String::new()
        };
        format!(
            "{}, {}{growth}{} · {replayed} replayed · seed {}",
            counted(tally.cases, "case"),
            counted(tally.ops, "op"),
            self.how_far(),
            self.seed
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(verdict) = self.against_base() {
            // A pass says that in its summary.
            let how_far = if self.passed() { String::new() } else { self.how_far() };
            let lines: String = self.base_lines().iter().map(|line| format!("  {line}\n")).collect();
            writeln!(f, "{}", printable(&format!("{} {verdict}{how_far}\n\n{lines}", self.suite)))?;
        }
        if !self.passed() {
            let overview = self.overview().map(|(heading, rows)| {
                printable(&format!("{heading}\n\n  {}\n", table(&rows, |column| column < 2).join("\n  ")))
            });
            let findings: Vec<String> =
                overview.into_iter().chain(self.findings.iter().map(Finding::to_string)).collect();
            let rest = Some(self.afterword())
                .filter(|lines| !lines.is_empty())
                .map(|lines| printable(&lines.join("\n")) + "\n");
            return f.write_str(&findings.into_iter().chain(rest).collect::<Vec<_>>().join("\n"));
        }
        let mut text = format!("{} / {}: pass. {}\n", self.suite, self.candidates.join(", "), self.summary());
        text.extend(self.coverage().iter().map(|line| format!("  {line}\n")));
        f.write_str(&printable(&text))
    }
}
