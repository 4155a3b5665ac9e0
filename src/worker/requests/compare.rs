//! The requests of a comparison.

use crate::data::text::listed;
use crate::data::{Case, Error, History, Result, Script, Side, Tally, Times, Transcript, bail};
use crate::execute::{Plan, Watch, Who};
use crate::generate::Sampled;
use crate::judge::Standard;
use crate::subject::{Workload, own_code};
use crate::worker::Examiner;
use crate::worker::request::{Failed, Outcome, Request, outcome};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What is run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Load {
    pub source: Timed,
    /// A data folder that takes the place of the load.
    pub from: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Timed {
    Workload(String),
    /// Its bystanders, at their first size, are the load.
    Case(Box<Case<String>>),
}

impl Load {
    pub fn workload(&self, suite: &Sampled) -> Result<Workload> {
        let mut workload = match &self.source {
            Timed::Workload(name) => {
                let (_, make) = suite.workloads.iter().find(|(known, _)| known == name).ok_or_else(|| {
                    let known = listed(suite.workloads.iter().map(|(name, _)| name));
                    Error::new(format_args!("suite `{}` has no workload `{name}`; its workloads: {known}", suite.name))
                })?;
                own_code("the workload", make)?
            }
            Timed::Case(case) => {
                let case = suite.parse(case)?;
                let script = suite.script(&case, case.first_size())?;
                let load = script.ops().take(script.loaded).cloned().collect();
                Workload { setup: script.setup, load, rows: case.ops.len() as u64, timed: case.ops }
            }
        };
        if self.from.is_some() {
            workload.load.clear();
        }
        Ok(workload)
    }

    /// The timed ops.
    fn case(&self, suite: &Sampled) -> Result<Case> {
        self.workload(suite).map(|workload| Case { setup: workload.setup, bystanders: None, ops: workload.timed })
    }

    fn script(&self, examiner: Examiner<'_>) -> Result<Script> {
        let workload = self.workload(examiner.suite)?;
        let mut script = Script::new(workload.setup, workload.load, &workload.timed);
        if let Timed::Case(_) = self.source {
            examiner.hold_back_names(&mut script, 0)?;
            if examiner.executor.held_back.get() > 0 {
                bail!("the case has an absolute path or a `..`, and nothing confines the subjects here");
            }
        }
        if self.from.is_some() && examiner.executor.has_picks(&script) {
            bail!("ops with picks cannot run on a data folder, since the reference has to resolve them");
        }
        Ok(script)
    }
}

/// Counts the baseline and then the candidate, whose answers must agree. For each, a row of all
/// counters for each timed op.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CountBoth {
    pub load: Load,
    pub baseline: usize,
}

impl Request for CountBoth {
    type Output = [Vec<u64>; 2];

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        self.load.case(suite)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Self::Output>> {
        let script = self.load.script(examiner)?;
        let from = self.load.from.as_deref();
        // A case is small enough for the reference, whose answers allow for a `LIMIT` with no order.
        let is_case = matches!(self.load.source, Timed::Case(_)) && from.is_none();
        let reference = examiner.executor.reference().filter(|_| is_case || examiner.executor.has_picks(&script));
        let timed_counts = |history: &mut History| {
            history.counts.get(script.loaded * examiner.suite.counters.len()..).unwrap_or_default().to_vec()
        };
        let runs =
            [(self.baseline, reference), (examiner.candidate, reference.or(Some(Who::Candidate(self.baseline))))];
        let mut counts = <Self::Output>::default();
        for ((candidate, leader), counts) in runs.into_iter().zip(&mut counts) {
            let plan = Plan { candidate, leader, watch: Watch::Measured, checks_invariants: false, from };
            match examiner.run(&script, plan, None, Standard::Survey(None), tally, timed_counts)? {
                Ok((_, kept)) => *counts = kept,
                Err(failure) if failure.cause.side() == Side::Candidate => {
                    return Ok(Err(Failed::new(*failure, 0, candidate)));
                }
                Err(failure) if reference.is_none() => return Ok(Err(Failed::new(*failure, 0, self.baseline))),
                Err(failure) => bail!("the reference cannot run these ops: it failed at {:?}", failure.place),
            }
        }
        Ok(Ok(counts))
    }
}

/// Counts the candidate alone, and gives its answers to the timed ops too, for another build to be held to.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CountAlone {
    pub load: Load,
    /// The answers are given as text, and the reference, if there is one, must agree with them.
    pub looks_closely: bool,
}

impl Request for CountAlone {
    type Output = (Vec<u64>, Transcript);

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        self.load.case(suite)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Self::Output>> {
        let script = self.load.script(examiner)?;
        let from = self.load.from.as_deref();
        let is_led = (self.looks_closely && from.is_none()) || examiner.executor.has_picks(&script);
        let leader = examiner.executor.reference().filter(|_| is_led);
        let plan =
            Plan { candidate: examiner.candidate, leader, watch: Watch::Measured, checks_invariants: false, from };
        // The answers must not be forgotten on the way.
        examiner.suite.looks_back.set(true);
        let keep = |history: &mut History| {
            let counts = history.counts.get(script.loaded * examiner.suite.counters.len()..).unwrap_or_default();
            let told = examiner.transcript(&script, history, self.looks_closely)?;
            Ok((
                counts.to_vec(),
                Transcript {
                    by_text: told.by_text,
                    first: 0,
                    answers: told.answers.into_iter().skip(script.loaded).collect(),
                },
            ))
        };
        match examiner.run(&script, plan, None, Standard::Survey(None), tally, keep)? {
            Ok((_, kept)) => kept.map(Ok),
            Err(failure) => Ok(Err(Failed::new(*failure, 0, examiner.candidate))),
        }
    }
}

/// Times the candidate, with no probe.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Time(pub Load);

impl Request for Time {
    type Output = Times;

    const IS_COUNTED: bool = false;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        self.0.case(suite)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Times>> {
        let script = self.0.script(examiner)?;
        if examiner.executor.has_picks(&script) {
            examiner.executor.lead(&script, &mut |_| {})?;
        }
        let plan = Plan {
            candidate: examiner.candidate,
            leader: None,
            watch: Watch::Timed,
            checks_invariants: false,
            from: self.0.from.as_deref(),
        };
        let times = |history: &mut History| std::mem::take(&mut history.times);
        let judged = examiner.run(&script, plan, None, Standard::Survey(None), tally, times)?;
        Ok(outcome(judged.map(|(_, times)| times), examiner))
    }
}
