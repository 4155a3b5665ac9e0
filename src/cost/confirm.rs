//! Makes sure that a change would be seen again: on fresh subjects, at other sizes, and as far up as there is doubt.

use super::climb::SCALES;
use super::diff::diff;
use super::{Change, Climb, Leeway, Row, Rung, Trial, Verdict};
use crate::data::{Label, Resource};
use std::collections::BTreeMap;

/// So many passes are enough if their factors are this close to each other, or all this large. Otherwise all are made.
const PASSES: usize = 3;
const CLOSE: f64 = 1.1;
const PLAIN: f64 = 8.0;

/// Compares the last build of a climb with what was recorded of its trial, or else with the first build.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'a> {
    pub climb: &'a Climb,
    pub recorded: Option<&'a Trial>,
    pub terms: Leeway<'a>,
    /// If there are any, it looks only into changes of their ops and resources, in their direction.
    pub about: &'a [Change],
}

impl Inquiry<'_> {
    /// The old trial and the new, as far as the climb usually goes.
    pub fn first_look(&self) -> Result<[Trial; 2], Rung> {
        let height = self.climb.usual_height()?;
        self.trials(&self.rows(height)?, 0, height, false)
    }

    pub fn changes(&self, [old, new]: &[Trial; 2]) -> Vec<Change> {
        let mut changes = diff(old, new, self.terms);
        let is_alike = |change: &Change, other: &Change| {
            (&change.op, &change.resource, change.is_a_rise()) == (&other.op, &other.resource, other.is_a_rise())
        };
        changes.retain(|change| self.about.is_empty() || self.about.iter().any(|other| is_alike(change, other)));
        // A record cannot be measured again, so a small difference may be its own noise.
        changes.retain(|change| {
            self.recorded.is_none()
                || change.verdict >= Verdict::Accepted
                || (!change.is_a_rise() && change.changes_class())
        });
        changes
    }

    /// The changes that every pass shows, and the trials that they are of.
    pub fn confirmed(&self) -> Result<(Vec<Change>, [Trial; 2]), Rung> {
        let usual = self.climb.usual_height()?;
        let first = self.first_look()?;
        let again = self.trials(&first[0].rows, 1, usual, false)?;
        if agreed(self.changes(&first), &self.changes(&again)).is_empty() {
            return Ok((Vec::new(), first));
        }
        let height = match self.recorded.map(|trial| trial.sizes.len()) {
            Some(recorded @ 1..) => recorded,
            _ => self.climb.full_height()?,
        };
        let rows = self.rows(height)?;
        let mut trials = self.trials(&rows, 0, height, false)?;
        // A repeat is cheaper than the next size, and dismisses most noise.
        let mut changes = agreed(self.changes(&trials), &self.changes(&self.trials(&rows, 1, height, false)?));
        let mut top = height;
        while changes.iter().any(|change| self.is_in_doubt(change, &trials)) && self.climb.can_go_past(top) {
            top += 1;
            trials = self.trials(&rows, 0, top, false)?;
            changes = agreed(changes, &self.changes(&trials));
        }
        let decided = self.trials(&rows, 0, top, true)?;
        let mut changes = agreed(self.changes(&decided), &changes);
        let mut passes = vec![changes.clone()];
        while passes.len() < SCALES.len() && !changes.iter().all(|change| is_settled(change, &passes)) {
            let mut again = self.trials(&rows, passes.len(), height, false)?;
            again.iter_mut().zip(&decided).for_each(|(again, decided)| again.take_classes(decided));
            passes.push(self.changes(&again));
            changes = agreed(changes, &passes[passes.len() - 1]);
        }
        Ok((changes, decided))
    }

    fn is_in_doubt(&self, change: &Change, trials: &[Trial; 2]) -> bool {
        let mut counters = self.terms.counters.iter().filter(|counter| counter.resource == change.resource);
        counters.any(|counter| {
            trials.iter().filter_map(|trial| trial.rows[change.row].cells.get(&counter.name)).any(|cell| !cell.is_sure)
        })
    }

    fn rows(&self, height: usize) -> Result<Vec<Row>, Rung> {
        self.recorded.map_or_else(|| self.climb.rows(height), |trial| Ok(trial.rows.clone()))
    }

    fn trials(&self, rows: &[Row], pass: usize, height: usize, is_last: bool) -> Result<[Trial; 2], Rung> {
        let climb = self.climb;
        let of = |build| Ok(climb.trial(rows, self.terms.counters, &climb.pass(build, pass, height)?, is_last));
        Ok([self.recorded.map_or_else(|| of(0), |trial| Ok(trial.clone()))?, of(climb.measured.len() - 1)?])
    }
}

fn twin<'a>(change: &Change, others: &'a [Change]) -> Option<&'a Change> {
    let key = |change: &Change| (change.row, change.is_a_rise());
    others.iter().find(|other| key(other) == key(change) && other.resource == change.resource)
}

/// Those of `changes` that `others` has too, with the milder of the two verdicts.
fn agreed(changes: Vec<Change>, others: &[Change]) -> Vec<Change> {
    let milder =
        |change: Change| Some(Change { verdict: change.verdict.min(twin(&change, others)?.verdict), ..change });
    changes.into_iter().filter_map(milder).collect()
}

fn is_settled(change: &Change, passes: &[Vec<Change>]) -> bool {
    let factors = || passes.iter().filter_map(|pass| twin(change, pass)).map(|change| change.factor);
    let least = factors().fold(f64::INFINITY, f64::min);
    let most = factors().fold(0.0, f64::max);
    passes.len() >= PASSES && (most <= CLOSE * least || least >= PLAIN)
}

/// One confirmed change of each sort is enough. For each other sort among the `suspected`, the one whose trial ranks highest.
pub(crate) fn most_telling<R: Ord>(
    suspected: &[(usize, Change)],
    confirmed: &[(usize, Change)],
    rank: impl Fn(usize) -> R,
) -> Vec<(usize, Change)> {
    type Sort<'a> = (&'a Label, &'a Resource, Verdict, bool);
    fn sort(change: &Change) -> Sort<'_> {
        (&change.op, &change.resource, change.verdict, change.grows)
    }
    let mut open = BTreeMap::<Sort<'_>, Vec<&(usize, Change)>>::new();
    suspected.iter().for_each(|suspect| open.entry(sort(&suspect.1)).or_default().push(suspect));
    for (_, change) in confirmed {
        // With a rise that fails the run or is accepted, a milder one is no news.
        open.retain(|other, _| {
            let is_milder =
                (other.0, other.1, other.2) == (&change.op, &change.resource, Verdict::More) && change.is_a_rise();
            *other != sort(change) && !is_milder
        });
    }
    let first = |suspects: Vec<&(usize, Change)>| {
        suspects.into_iter().rev().max_by_key(|(trial, change)| (rank(*trial), change.amount() as u64)).cloned()
    };
    open.into_values().filter_map(first).collect()
}

#[cfg(test)]
mod tests;
