//! Holds a run to the cost record.

use super::Runner;
use crate::contract::Class;
use crate::corpus::{Record, Witnessed};
use crate::error::{Error, Result, listed};
use crate::failure::{Cause, Failure, Place};
use crate::judge::{Expected, Observation};
use crate::report::Finding;
use crate::worker::{Reply, Task};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Noise can pass for a gentle logarithm, so a flat row fails only once its cost is half as much again.
fn is_worse(seen: &Observation) -> bool {
    let clearly = |growth: &crate::failure::Growth| growth.rise() >= growth.curves[0].1[0] / 2.0;
    seen.convicted && (seen.class > Class::Log || seen.evidence.growth().is_some_and(clearly))
}

impl Runner<'_> {
    pub fn record_of(&self, candidate: usize) -> PathBuf {
        Record::path(&self.folder(), &self.suite.candidates[candidate].name)
    }

    pub fn replay_rows(&mut self, rows: &[Witnessed]) -> Result<Vec<Reply>> {
        let task = |row: &Witnessed| Task::Observe {
            case: row.case(),
            expected: Some(Expected { label: row.op.clone(), classes: row.classes.clone() }),
        };
        self.replies("checking", rows.iter().map(task).collect())
    }

    /// Checks the candidate against its record. One that runs by name only and has none gets the first candidate's.
    pub(super) fn check_record(&mut self, remarks: &mut Vec<String>) -> Result<Vec<Finding>> {
        let candidate = &self.suite.candidates[self.candidate];
        let mut paths = std::iter::once(self.candidate)
            .chain(candidate.by_name_only.then_some(0))
            .map(|candidate| self.record_of(candidate));
        let Some(path) = paths.find(|path| path.exists()) else { return Ok(Vec::new()) };
        let Record { kinds, mut rows, .. } = Record::read(&path)?;
        let accept = self.again.accept(&self.suite.name, &candidate.name);
        if let Some((row, why)) = rows.iter().find_map(|row| Some((row, row.misfit(self.suite)?))) {
            return Err(Error::at(
                &path,
                format_args!(
                    "the witness of `{}` no longer fits the suite: {why}. To write a new record: {accept}",
                    row.op
                ),
            ));
        }
        let mut absent = BTreeSet::new();
        for row in &mut rows {
            absent.extend(
                row.classes
                    .extract_if(.., |counter, _| !self.suite.counters.contains(counter))
                    .map(|(counter, _)| counter),
            );
        }
        rows.retain(|row| !row.classes.is_empty());

        let new_kinds = self.suite.ops.kinds.iter().filter(|kind| !kinds.contains(kind.name));
        let unrecorded = |name: &str| {
            self.caseless(Failure { op_kind: Some(name.to_owned()), ..Failure::new(Cause::Unrecorded, Place::Open) })
        };
        let mut findings: Vec<Finding> = new_kinds.map(|kind| unrecorded(kind.name)).collect();
        let mut improved = BTreeSet::new();
        for (reply, row) in self.replay_rows(&rows)?.into_iter().zip(&rows) {
            let worst = reply.observations.iter().filter(|seen| is_worse(seen)).max_by_key(|seen| seen.class);
            if let Some(mut failure) = reply.failure.or(worst.map(|seen| seen.evidence.clone())) {
                self.blame(&row.case(), &mut failure)?;
                findings.push(self.finding(&self.suite.parse(&row.case())?, failure));
            }
            for (counter, recorded) in row.classes.iter().filter(|(_, recorded)| **recorded > Class::Log) {
                let now = reply
                    .observations
                    .iter()
                    .filter(|seen| seen.evidence.cause.counter() == Some(counter))
                    .map(|seen| seen.class)
                    .max();
                if let Some(now) = now.filter(|&now| now <= Class::Log) {
                    improved.insert(format!(
                        "`{}` in `{}` is {}, not {}",
                        row.op,
                        row.bystanders.axis,
                        now.adjective(),
                        recorded.adjective()
                    ));
                }
            }
        }
        remarks.push(format!(
            "cost record: {} checked",
            crate::report::layout::counted(rows.iter().map(|row| row.classes.len() as u64).sum(), "row")
        ));
        remarks.extend(
            (!absent.is_empty())
                .then(|| format!("not checked, since this build does not count them: {}", listed(&absent))),
        );
        remarks.extend(improved.into_iter().map(|what| format!("improved: {what}. To record that: {accept}")));
        Ok(findings.into_iter().map(|finding| Finding { record: Some(path.clone()), ..finding }).collect())
    }
}
