//! Makes a failure of a confirmed rise in cost, and says what a shorter case must show to stand for it.

use super::sought::dearer;
use super::{Excess, Sought};
use crate::cost::{Change, Changes, Climb, Rung, Trial, Verdict};
use crate::data::text::{counted, measured};
use crate::data::{Cause, Class, Counter, Failure, Unit};
use std::cmp::Reverse;

/// An op that costs more than the record or the base allows.
pub(crate) struct Rise<'a> {
    pub climb: &'a Climb,
    pub change: &'a Change,
    trials: &'a [Trial; 2],
    /// The index of the change's counter.
    counter: usize,
}

/// The changes that fail a run, with the easiest to understand first.
pub(crate) fn dearer_first<'a>(changes: &'a Changes, climbs: &'a [Climb], counters: &[Counter]) -> Vec<Rise<'a>> {
    let dearer = changes.confirmed.iter().filter(|(_, change)| change.verdict == Verdict::Dearer);
    let mut rises = Vec::from_iter(dearer.map(|(index, change)| Rise {
        climb: &climbs[*index],
        change,
        trials: &changes.trials[index],
        counter: counters.iter().position(|counter| counter.name == change.counter).expect("it was measured"),
    }));
    rises.sort_by_key(|Rise { climb, change, counter, .. }| {
        let Counter { is_budgeted, unit, .. } = counters[*counter];
        (
            !change.changes_class(),
            climb.case.is_derived(),
            !is_budgeted,
            unit == Unit::Byte,
            Reverse(change.factor as u64),
        )
    });
    rises
}

impl Rise<'_> {
    /// How many of the trial's ops it takes.
    pub fn length(&self) -> usize {
        self.trials[1].rows[self.change.row].steps.last().expect("a row has ops") + 1
    }

    /// The number of bystanders that shows it plainly.
    pub fn size(&self) -> usize {
        self.trials[1].sizes[self.plainest_size().0]
    }

    /// As it was measured: the two means, and the dearest op.
    pub fn failure(&self) -> Failure {
        let [was, is] = self.plainest_size().1;
        let measured = &self.climb.measured[self.climb.measured.len() - 1][&Rung { pass: 0, size: self.size() }];
        let steps = &self.trials[1].rows[self.change.row].steps;
        let step = *steps.iter().max_by_key(|&&step| measured.ops[step].counts[self.counter]).expect("a row has ops");
        let costs = [was.round() as u64, is.ceil() as u64];
        dearer(&self.change.counter, costs, self.climb.case.bystanders.is_some(), measured, step)
    }

    /// Growth past the earlier class. Flat against logarithmic is not told apart.
    pub fn steeper(&self) -> Sought {
        self.sought(Excess::Class(self.change.classes[0].max(Class::Log)))
    }

    /// A cost that is nearer to the new mean than to the old.
    pub fn higher(&self, warm_up: usize) -> Sought {
        let [was, is] = self.plainest_size().1;
        self.sought(Excess::Cost { most: was.midpoint(is) as u64, warm_up })
    }

    fn sought(&self, excess: Excess) -> Sought {
        Sought { label: self.change.op, counter: self.change.counter.clone(), excess }
    }

    /// The failure of a case that shows what is sought, with the class or the means that were compared.
    pub fn as_compared(&self, mut shown: Failure) -> Failure {
        if let Cause::Growth(growth) = &mut shown.cause {
            growth.allowed = self.change.classes[0];
        } else {
            shown.cause = self.failure().cause;
            shown.notes.insert(0, self.note(self.size(), self.plainest_size().1));
        }
        shown
    }

    /// The index of the first size at which the rise is about as plain as at any, and the two means there.
    fn plainest_size(&self) -> (usize, [f64; 2]) {
        let [old, new] = self.trials.each_ref().map(|trial| &trial.rows[self.change.row].cells[&self.change.counter]);
        let all = Vec::from_iter(old.costs.iter().zip(&new.costs).map(|(old, new)| [*old, *new]).enumerate());
        let factor = |(_, [old, new]): &(usize, [f64; 2])| new / old.max(f64::EPSILON);
        let enough = all.last().map_or(0.0, factor).powf(0.9);
        let plain = all.iter().find(|size| factor(size) >= enough).or(all.last());
        plain.copied().unwrap_or((0, [old.least.unwrap_or(0.0), new.costs[0]]))
    }

    fn note(&self, size: usize, [was, is]: [f64; 2]) -> String {
        let change = self.change;
        let row = &self.trials[1].rows[self.change.row];
        let ops = format!("{} {}", counted(row.steps.len() as u64, "op"), row.form);
        let mut note = format!("The mean of {} went from {} to {}", ops.trim_end(), measured(was), measured(is));
        if size > 0 {
            note += &format!(", on {} of `{}`", counted(size as u64, "unit"), change.axis);
        }
        if change.grows && change.costs[0] > 0.0 {
            let factor = measured(change.costs[1] / change.costs[0]);
            note += &format!(". On more data, that leads to {factor} times the {}", change.resource);
        }
        note + "."
    }
}
