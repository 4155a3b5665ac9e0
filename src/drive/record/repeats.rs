//! Work that an op does once, such as filling a cache or repairing an index, must not come to be done every time.
//!
//! A row cannot show that: its class and its highest cost are those of the one dear time.

use super::search::{self, confirmed};
use crate::corpus::RecordRow;
use crate::data::{Case, Cause, Class, Costs, Datum, Result};
use crate::drive::findings::Findings;
use crate::drive::trials::Observed;
use crate::drive::{Target, blame};
use crate::judge::{Expectation, Expected, most_allowed};
use crate::report::Finding;
use crate::worker::{Measure, Observe};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// An op that is dear only after more ops than this is paying off their work, and is left to its row.
const LONGEST_LEAD_UP: usize = 4;
const MOST_TRIES: usize = 64;
/// Of ops that are alike, so many are tried until one is cheap when it comes again.
const MOST_CASES: usize = 8;

/// A case that ends in an op which costs far more than is usual for its label.
struct Dear<'a> {
    label: &'a str,
    counter: &'a str,
    cost: u64,
    case: Case,
}

/// For each op that is dear now and then: the short cases in which it is dear once, and cheap when it comes again.
pub(super) fn find(target: Target<'_>, observed: &Observed, rows: &[RecordRow]) -> Result<Vec<RecordRow>> {
    let (mut repeats, mut done) = (Vec::new(), BTreeSet::new());
    for alike in dear_ops(target, observed, rows) {
        for dear in alike.into_iter().take(MOST_CASES) {
            let Case { setup, ops, .. } = dear.case.to_text();
            let texts = (setup, ops);
            if done.contains(&texts) {
                break;
            }
            let found = dear.repeats(target)?;
            if !found.is_empty() {
                repeats.extend(found);
                done.insert(texts);
                break;
            }
        }
    }
    Ok(repeats)
}

/// Those that may be dear for one reason go together, the dearest first: they share label, counter and order of magnitude.
fn dear_ops<'a>(target: Target<'_>, observed: &'a Observed, rows: &'a [RecordRow]) -> Vec<Vec<Dear<'a>>> {
    let mut all = BTreeMap::<_, Vec<Dear<'_>>>::new();
    for row in rows {
        for (counter, costs) in row.costs.iter().filter(|(counter, _)| !target.suite.is_minor(counter)) {
            let usual = most_allowed(counter, costs.usual, super::tolerance(target));
            for (trial, seen) in search::seen(observed, row, counter) {
                for &(step, cost) in seen.least_costs.iter().filter(|(_, cost)| *cost > usual) {
                    let dear =
                        Dear { label: &row.op, counter, cost, case: trial.with_ops(trial.ops[..=step].to_vec()) };
                    all.entry((&row.op, counter, Reverse(cost.ilog10()))).or_default().push(dear);
                }
            }
        }
    }
    all.values_mut().for_each(|alike| alike.sort_by_key(|dear| Reverse(dear.cost)));
    all.into_values().collect()
}

impl Dear<'_> {
    /// The op comes twice more: alone, and after each op that led up to it.
    fn repeats(mut self, target: Target<'_>) -> Result<Vec<RecordRow>> {
        if !self.cut_down(target)? {
            return Ok(Vec::new());
        }
        let (op, lead_up) = self.case.ops.split_last().expect("it ends in the dear op");
        let row = |trigger: Option<&Datum>| {
            let again = || trigger.into_iter().chain([op]);
            self.row_if_cheap(target, self.case.ops.iter().chain(again()).chain(again()).cloned().collect()).transpose()
        };
        std::iter::once(None).chain(lead_up.iter().map(Some)).filter_map(row).collect()
    }

    /// Deletes ever smaller parts of the lead-up, while the op keeps half its cost. False if too much is left.
    fn cut_down(&mut self, target: Target<'_>) -> Result<bool> {
        let counter = target.suite.counters.iter().position(|name| name == self.counter).expect("it was measured");
        let (mut part, mut start) = (self.case.ops.len() - 1, 0);
        for _ in 0..MOST_TRIES {
            let lead_up = self.case.ops.len() - 1;
            if start >= lead_up {
                if part <= 1 || lead_up == 0 {
                    break;
                }
                (part, start) = (part.div_ceil(2), 0);
            }
            let mut shorter = self.case.clone();
            shorter.ops.drain(start..lead_up.min(start + part));
            let steps = target.ask(Measure(shorter.to_text()))?.outcome.unwrap_or_default();
            if steps.last().is_some_and(|last| last.label == self.label && last.counts[counter] >= self.cost / 2) {
                self.case = shorter;
            } else {
                start += part;
            }
        }
        Ok(self.case.ops.len() - 1 <= LONGEST_LEAD_UP)
    }

    /// Only the last of `ops` is judged.
    fn row_if_cheap(&self, target: Target<'_>, ops: Vec<Datum>) -> Result<Option<RecordRow>> {
        let warm_up = ops.iter().filter(|op| op.kind == ops[ops.len() - 1].kind).count() - 1;
        let mut case = self.case.with_ops(ops).to_text();
        case.bystanders.iter_mut().for_each(|bystanders| bystanders.warm_up = warm_up);
        let expected = Expected::only(self.label, self.counter, Expectation { class: Class::Worse, budget: None });
        let seen = target.ask(Observe { case: case.clone(), expected: Some(expected) })?.outcome.unwrap_or_default();
        let costs = Costs::of(seen.iter().flat_map(|seen| &seen.least_costs).map(|(_, cost)| *cost).collect());
        let is_cheap = |costs: &Costs| most_allowed(self.counter, costs.most, super::tolerance(target)) < self.cost / 2;
        Ok(costs.filter(is_cheap).map(|costs| RecordRow {
            costs: [(self.counter.to_owned(), costs)].into(),
            ..RecordRow::of(self.label.to_owned(), case)
        }))
    }
}

/// `compares` says whether the costs on a counter can be compared in this build.
pub(super) fn check(
    findings: &mut Findings<'_>,
    path: &Path,
    repeats: &[RecordRow],
    compares: impl Fn(&str) -> bool,
) -> Result<()> {
    let target = findings.target;
    for row in repeats {
        for (counter, then) in row.costs.iter().filter(|(counter, _)| compares(counter)) {
            if findings.is_done() {
                return Ok(());
            }
            let budget = Some(most_allowed(counter, then.most, super::tolerance(target)));
            let expected = Expected::only(&row.op, counter, Expectation { class: Class::Worse, budget });
            let case = target.suite.parse(&row.case())?;
            let Some(mut failure) = confirmed(findings, &expected, &case)? else { continue };
            if let Cause::Budget { allowed, .. } = &mut failure.cause {
                *allowed = then.most;
                failure.notes.push("when the record was written, only the first such op was dear".to_owned());
            }
            // It is short already, and shrinking would end at the first op, which was always dear.
            if !findings.count_as_earlier(&failure, "") {
                let finding = blame::add(target, target.finding(&case, failure));
                findings.add(&case, Finding { record: Some(path.to_owned()), ..finding });
            }
        }
    }
    Ok(())
}
