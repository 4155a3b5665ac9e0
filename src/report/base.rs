//! What has changed since the base, as text.

use super::{Finding, Report, Work};
use crate::cost::Verdict;

use crate::data::text::{counted, table};

impl Report {
    /// Such as "against main: same answers, less work".
    pub(super) fn against_base(&self) -> Option<String> {
        let is_cost = |finding: &Finding| finding.counter().is_some();
        let has = |verdict| self.work.iter().any(|work| work.verdict == Some(verdict));
        let accepted = self.known.iter().filter(|known| self.acceptances.contains(&known.file)).count();
        let answers = match self.findings.iter().filter(|finding| !is_cost(finding)).count() {
            0 if accepted > 0 => format!("{}, as accepted", counted(accepted as u64, "changed answer")),
            0 if self.fixed.iter().all(is_cost) => "same answers".to_owned(),
            0 => "no new wrong answer".to_owned(),
            count => counted(count as u64, "new failure"),
        };
        let more = [
            (Verdict::Dearer, "as is known"),
            (Verdict::Accepted, "as accepted"),
            (Verdict::More, "within the tolerance"),
        ];
        let work = match (has(Verdict::Less), more.into_iter().find(|(verdict, _)| has(*verdict))) {
            _ if self.findings.iter().any(is_cost) => "more work".to_owned(),
            _ if self.work.is_empty() => "work not compared".to_owned(),
            (true, None) => "less work".to_owned(),
            (true, Some((_, why))) => format!("less work in some ops and more in others, {why}"),
            (false, Some((_, why))) => format!("more work, {why}"),
            (false, None) => "same work".to_owned(),
        };
        let others = [(self.fixed.len(), "fixed"), (self.old.len(), "old")].into_iter().filter(|(count, _)| *count > 0);
        let others: String = others.map(|(count, age)| format!(" · {count} {age}")).collect();
        self.base.as_ref().map(|base| format!("against {base}: {answers}, {work}{others}"))
    }

    /// A line for each finding that does not fail the run.
    pub(super) fn old_and_fixed(&self) -> impl Iterator<Item = (String, &Finding)> {
        let all =
            self.fixed.iter().map(|finding| ("fixed", finding)).chain(self.old.iter().map(|finding| ("old", finding)));
        all.map(|(age, finding)| (format!("{age}: {}. {}", finding.kind(), finding.headline()), finding))
    }

    /// A head, and these lines. `None` if there are none.
    pub(super) fn work_cells<'a>(&self, lines: impl Iterator<Item = &'a Work>) -> Option<Vec<Vec<String>>> {
        let head = ["op", "counter", "base", "now", "change", "on", "growth"].map(String::from).to_vec();
        let rows = lines.map(|work| work.cells(self.candidates.len() > 1));
        Some(Vec::from_iter([head].into_iter().chain(rows))).filter(|rows| rows.len() > 1)
    }

    /// The lines that have changed, the worst first, and of those the largest. Each verdict has at `most` so many.
    pub(super) fn changed_work(&self, most: usize) -> impl Iterator<Item = &Work> {
        let mut changed = Vec::from_iter(self.work.iter().filter(|work| work.verdict.is_some()));
        changed.sort_by_key(|Work { verdict, costs: [was, is], .. }| {
            let factor = (100.0 * (was.max(*is) + 1.0) / (was.min(*is) + 1.0)) as u64;
            std::cmp::Reverse((*verdict, factor))
        });
        let of_each = changed.chunk_by(|ours, theirs| ours.verdict == theirs.verdict);
        Vec::from_iter(of_each.flat_map(|lines| lines.iter().take(most).copied())).into_iter()
    }

    /// What follows the verdict on a terminal.
    pub(super) fn base_lines(&self) -> Vec<String> {
        let findings = self.old_and_fixed().flat_map(|(line, finding)| {
            [line].into_iter().chain(finding.stream().into_iter().map(|line| format!("  {line}")))
        });
        let cells = self.work_cells(self.changed_work(usize::MAX));
        findings.chain(cells.into_iter().flat_map(|cells| table(&cells, |column| (2..5).contains(&column)))).collect()
    }
}
