//! Writes a survey to the cost record.

use crate::corpus::{Record, Witnessed};
use crate::error::Result;
use crate::report::Row;
use crate::run::Runner;
use std::path::PathBuf;

impl Runner<'_> {
    pub(super) fn accept(&mut self, surveyed: &[Row]) -> Result<PathBuf> {
        let mut rows: Vec<Witnessed> = Vec::new();
        for row in surveyed {
            let same =
                rows.iter().position(|other| other.op == row.op && other.case() == row.witness).unwrap_or_else(|| {
                    let (case, bystanders) =
                        (row.witness.clone(), row.witness.bystanders.clone().expect("a trial has bystanders"));
                    rows.push(Witnessed {
                        op: row.op.clone(),
                        classes: <_>::default(),
                        witness: case.ops,
                        setup: case.setup,
                        bystanders,
                    });
                    rows.len() - 1
                });
            rows[same].classes.insert(row.growth().counter.clone(), row.class);
        }
        // What is written is what the check itself makes of each witness, so unchanged code passes it.
        for (reply, row) in self.replay_rows(&rows)?.into_iter().zip(&mut rows) {
            for seen in reply.observations.iter().filter(|seen| seen.convicted) {
                row.classes.extend(seen.evidence.cause.counter().map(|counter| (counter.to_owned(), seen.class)));
            }
        }
        // Counters that this build lacks, such as blocks, keep their rows.
        let path = self.record_of(self.candidate);
        for mut row in if path.exists() { Record::read(&path)?.rows } else { Vec::new() } {
            row.classes.retain(|counter, _| !self.suite.counters.contains(counter));
            rows.extend((!row.classes.is_empty() && row.misfit(self.suite).is_none()).then_some(row));
        }
        Record::new(self.suite.ops.kinds.iter().map(|kind| kind.name.to_owned()).collect(), rows).write(&path)?;
        Ok(path)
    }
}
