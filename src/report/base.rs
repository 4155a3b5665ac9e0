//! What has changed since the base, as text.

use super::{Finding, Report};
use crate::data::Class;
use crate::data::text::{counted, measured, table};
use serde::{Deserialize, Serialize};

/// A cost has changed if it is this many times the other, and this much more.
const NOTABLE_FACTOR: f64 = 1.25;
const NOTABLE_COUNT: f64 = 0.5;

/// What the ops of one label cost on one counter. Of each pair, the base's comes first.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    pub candidate: String,
    pub op: String,
    pub counter: String,
    /// The suite did not ask for its counter.
    pub is_minor: bool,
    /// The mean for one op.
    pub costs: [f64; 2],
    /// An axis, and the classes along it.
    pub growth: Option<(String, [Class; 2])>,
    /// The classes differ by more than noise or a growing answer can explain.
    pub has_another_class: bool,
}

impl Change {
    /// Whether it is more work now or less, if it is either.
    fn is_more(&self) -> Option<bool> {
        let ([was, is], classes) = (self.costs, self.growth.as_ref().filter(|_| self.has_another_class));
        let is_notable = was.max(is) > was.min(is) * NOTABLE_FACTOR + NOTABLE_COUNT;
        classes.map(|(_, [was, is])| is > was).or(is_notable.then_some(is > was))
    }

    fn cells(&self, names_candidate: bool) -> Vec<String> {
        let [was, is] = self.costs;
        let change = match () {
            () if (was - is).abs() <= was / 200.0 => String::new(),
            () if was == 0.0 || is == 0.0 => if is > was { "from 0" } else { "to 0" }.to_owned(),
            () if was >= 2.0 * is => format!("{}× less", measured(was / is)),
            () if is >= 2.0 * was => format!("{}× more", measured(is / was)),
            () => format!("{:+.0}%", 100.0 * (is / was - 1.0)),
        };
        let growth = self.growth.as_ref().map(|(axis, [was, is])| match was == is {
            true => is.adjective().to_owned(),
            false => format!("{} → {} in {axis}", was.adjective(), is.adjective()),
        });
        let op = if names_candidate { format!("{}: {}", self.candidate, self.op) } else { self.op.clone() };
        vec![op, self.counter.clone(), measured(was), measured(is), change, growth.unwrap_or_default()]
    }
}

impl Report {
    /// Such as "against main: same answers, less work".
    pub(super) fn against_base(&self) -> Option<String> {
        let is_cost = |finding: &Finding| finding.counter().is_some();
        let has = |more: bool| {
            self.changes
                .iter()
                .any(|change| (!change.is_minor || change.has_another_class) && change.is_more() == Some(more))
        };
        let answers = match self.findings.iter().filter(|finding| !is_cost(finding)).count() {
            0 if self.fixed.iter().all(is_cost) => "same answers".to_owned(),
            0 => "no new wrong answer".to_owned(),
            count => counted(count as u64, "new failure"),
        };
        let work = match (has(false), has(true)) {
            _ if self.findings.iter().any(is_cost) => "more work",
            _ if self.changes.is_empty() => "work not compared",
            (true, false) => "less work",
            (true, true) => "less work in some ops and more in others, within the threshold",
            (false, true) => "more work, within the threshold",
            (false, false) => "same work",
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

    /// A head, and the rows that `keep` picks. `None` if it picks none.
    pub(super) fn change_cells(&self, keep: impl Fn(&Change) -> bool) -> Option<Vec<Vec<String>>> {
        let head = ["op", "counter", "base", "now", "change", "growth"].map(String::from).to_vec();
        let rows =
            self.changes.iter().filter(|change| keep(change)).map(|change| change.cells(self.candidates.len() > 1));
        Some(Vec::from_iter([head].into_iter().chain(rows))).filter(|rows| rows.len() > 1)
    }

    /// The rows that have changed most, at most so many.
    pub(super) fn notable_cells(&self, most: usize) -> Option<Vec<Vec<String>>> {
        let mut notable: Vec<&Change> = self.changes.iter().filter(|change| change.is_more().is_some()).collect();
        let factor =
            |Change { costs: [was, is], .. }: &Change| (100.0 * (was.max(*is) + 1.0) / (was.min(*is) + 1.0)) as u64;
        // A worse class that is no finding has been found harmless.
        let has_finding = |change: &Change| self.findings.iter().any(|found| found.counter() == Some(&change.counter));
        let leads =
            |change: &Change| change.has_another_class && (change.is_more() == Some(false) || has_finding(change));
        notable.sort_by_key(|change| std::cmp::Reverse((leads(change), !change.is_minor, factor(change))));
        notable.truncate(most);
        self.change_cells(|change| notable.iter().any(|other| std::ptr::eq(*other, change)))
    }

    /// What follows the verdict on a terminal.
    pub(super) fn base_lines(&self) -> Vec<String> {
        let findings = self.old_and_fixed().flat_map(|(line, finding)| {
            [line].into_iter().chain(finding.stream().into_iter().map(|line| format!("  {line}")))
        });
        let cells = self.change_cells(|change| !change.is_minor || change.is_more().is_some());
        findings.chain(cells.into_iter().flat_map(|cells| table(&cells, |column| (2..5).contains(&column)))).collect()
    }
}
