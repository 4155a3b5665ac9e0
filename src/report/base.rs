//! What has changed since the base, as text.

use super::{Finding, Report};
use crate::cost::Verdict;
use crate::data::Class;
use crate::data::text::{counted, grouped, measured, table};
use serde::{Deserialize, Serialize};

/// What the ops of one label cost on one counter. Of each pair, the base's comes first.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Work {
    pub candidate: String,
    pub op: String,
    pub counter: String,
    /// Empty if there is none.
    pub axis: String,
    pub size: usize,
    /// The mean for one op.
    pub costs: [f64; 2],
    /// If they are known.
    pub classes: Option<[Class; 2]>,
    /// On the line of the counter that has changed most, for each resource whose change is confirmed.
    pub verdict: Option<Verdict>,
}

impl Work {
    fn cells(&self, names_candidate: bool) -> Vec<String> {
        let [was, is] = self.costs;
        let change = match self.verdict {
            None => String::new(),
            _ if was == 0.0 || is == 0.0 => if is > was { "from 0" } else { "to 0" }.to_owned(),
            _ if was >= 2.0 * is => format!("{}× less", measured(was / is)),
            _ if is >= 2.0 * was => format!("{}× more", measured(is / was)),
            _ => format!("{:+.0}%", 100.0 * (is / was - 1.0)),
        };
        let change = if self.verdict == Some(Verdict::Accepted) { change + ", accepted" } else { change };
        let growth = self.classes.map(|[was, is]| match was == is {
            true => is.adjective().to_owned(),
            false => format!("{} → {} in {}", was.adjective(), is.adjective(), self.axis),
        });
        let op = if names_candidate { format!("{}: {}", self.candidate, self.op) } else { self.op.clone() };
        let on = if self.size == 0 { String::new() } else { format!("{} {}", grouped(self.size as u64), self.axis) };
        vec![op, self.counter.clone(), measured(was), measured(is), change, on, growth.unwrap_or_default()]
    }
}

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
