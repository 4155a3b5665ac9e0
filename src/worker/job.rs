//! One run of a comparison, as a worker carries it out.

use crate::case::Case;
use crate::error::{Error, Result, listed};
use crate::execute::{Executor, Log, Watch};
use crate::failure::Failure;
use crate::judge::own_code;
use crate::suite::Parts;
use crate::workload::Script;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What is run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Load {
    pub source: Source,
    /// A data folder that takes the place of the load.
    pub from: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Source {
    Workload(String),
    /// Its bystanders, at their first size, are the load.
    Case(Case<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Job {
    /// Count this baseline and then the request's candidate, and compare their answers.
    Count {
        baseline: usize,
    },
    Time,
}

/// One subject's way through the timed ops.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub cpu_ns: Option<u64>,
    pub elapsed_ns: Vec<u64>,
    /// A row of all counters for each op.
    pub counts: Vec<u64>,
}

impl Load {
    pub fn script(&self, suite: &Parts) -> Result<Script> {
        let mut script = match &self.source {
            Source::Workload(name) => {
                let (_, make) = suite.workloads.iter().find(|(known, _)| known == name).ok_or_else(|| {
                    let known = listed(suite.workloads.iter().map(|(name, _)| name));
                    Error::new(format_args!("suite `{}` has no workload `{name}`; its workloads: {known}", suite.name))
                })?;
                own_code("the workload", make)?
            }
            Source::Case(case) => {
                let mut case = suite.parse(case)?;
                let load = case
                    .bystanders
                    .take()
                    .map(|bystanders| own_code("an axis", || suite.load(&bystanders, bystanders.sizes[0]))?);
                let (load, rows) = (load.transpose()?.unwrap_or_default(), case.ops.len() as u64);
                let loaded = load.len();
                case.ops.splice(..0, load);
                Script { case, loaded, rows }
            }
        };
        if self.from.is_some() {
            script.case.ops.drain(..std::mem::take(&mut script.loaded));
        }
        Ok(script)
    }
}

impl Job {
    /// A sample for each subject that ran; or a failure, after as many as came through.
    pub fn carry_out(
        &self,
        executor: &Executor<'_>,
        load: &Load,
        candidate: usize,
    ) -> Result<(Vec<Sample>, Option<Failure>)> {
        let (mut script, from) = (load.script(executor.suite)?, load.from.as_deref());
        // A case is small enough for the reference, whose answers allow for a `LIMIT` with no order.
        let wants_reference = matches!((self, &load.source), (Job::Count { .. }, Source::Case(_)));
        let reference = executor.prepare(&mut script, wants_reference, from)?;
        let sample = |log: &Log| Sample {
            cpu_ns: log.clock.as_ref().and_then(|clock| clock.cpu).map(|cpu| cpu.as_nanos() as u64),
            elapsed_ns: log
                .clock
                .iter()
                .flat_map(|clock| &clock.elapsed)
                .map(|elapsed| elapsed.as_nanos() as u64)
                .collect(),
            counts: log.counts.get(script.loaded * executor.suite.counters.len()..).unwrap_or_default().to_vec(),
        };
        let (first, watch) = match self {
            Job::Count { baseline } => (*baseline, Watch::Counted(reference.as_deref())),
            Job::Time => (candidate, Watch::Timed),
        };
        let first = match (executor.run_script(first, &script, from, watch)?, self) {
            (Err(failure), _) => return Ok((Vec::new(), Some(*failure))),
            (Ok(log), Job::Time) => return Ok((vec![sample(&log)], None)),
            (Ok(log), _) => log,
        };
        let expected = reference.as_deref().unwrap_or(&first.answers);
        Ok(match executor.run_script(candidate, &script, from, Watch::Counted(Some(expected)))? {
            Ok(second) => (vec![sample(&first), sample(&second)], None),
            Err(failure) => (vec![sample(&first)], Some(*failure)),
        })
    }
}
