//! What a parent asks of a worker, and how either of them carries it out.

use crate::case::{Along, Case, Held};
use crate::error::Result;
use crate::execute::Executor;
use crate::failure::{Blamed, Failure, Side};
use crate::generate;
use crate::judge::{Expected, Judge, Observation, Screen, StepCost, Tally, own_code};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub candidate: usize,
    pub task: Task,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Generate and judge these cases, up to the first failure.
    Search {
        seed: u64,
        indexes: Vec<u64>,
    },
    /// Judge a trial, or if `loaded` a long stream at one size.
    Trial {
        seed: u64,
        along: Along,
        number: u64,
        loaded: bool,
    },
    /// Judge a trial of one kind of op, which the others left unjudged.
    Aimed {
        seed: u64,
        along: Along,
        held: Held,
    },
    Judge {
        case: Case<String>,
        screen: Option<Screen>,
    },
    /// These three use no contract.
    Observe {
        case: Case<String>,
        expected: Option<Expected>,
    },
    Steps {
        case: Case<String>,
    },
    Blame {
        case: Case<String>,
        step: usize,
        counter: String,
    },
    #[cfg(feature = "cli")]
    Compare {
        load: super::Load,
        job: super::Job,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub tally: Tally,
    pub failure: Option<Failure>,
    /// The index of the case that failed, in a search.
    pub index: u64,
    pub observations: Vec<Observation>,
    pub steps: Vec<StepCost>,
    pub blame: Vec<Blamed>,
    #[cfg(feature = "cli")]
    pub samples: Vec<super::Sample>,
    /// The end of what the code under test printed, if it failed.
    #[serde(skip)]
    pub output: String,
}

impl Task {
    /// The case of this task, or of a search the one with this index.
    pub fn case(&self, suite: &crate::suite::Parts, index: u64) -> Result<Case> {
        match self {
            Task::Search { seed, .. } => own_code("the generator", || generate::case(suite, *seed, index)),
            Task::Trial { seed, along, number, loaded } => {
                let draw = if *loaded { generate::loaded_case } else { generate::trial };
                own_code("the generator or an axis", || draw(suite, *seed, along, *number))?
            }
            Task::Aimed { seed, along, held } => {
                own_code("the generator or an axis", || generate::aimed_trial(suite, *seed, along, held))?
            }
            #[cfg(feature = "cli")]
            Task::Compare { load, .. } => load.script(suite).map(|script| script.case),
            Task::Judge { case, .. } | Task::Observe { case, .. } | Task::Steps { case } | Task::Blame { case, .. } => {
                suite.parse(case)
            }
        }
    }
}

impl Request {
    pub fn carry_out(&self, executor: &Executor<'_>) -> Result<Reply> {
        let mut reply = Reply::default();
        let indexes = if let Task::Search { indexes, .. } = &self.task { &indexes[..] } else { &[0] };
        for &index in indexes {
            executor.position.set_case(index);
            reply.index = index;
            reply.failure = self.one_case(executor, index, &mut reply)?;
            if reply.failure.is_some() {
                break;
            }
        }
        Ok(reply)
    }

    fn one_case(&self, executor: &Executor<'_>, index: u64, reply: &mut Reply) -> Result<Option<Failure>> {
        let judge = |contracts| Judge { executor, candidate: self.candidate, contracts };
        let case = std::cell::LazyCell::new(|| self.task.case(executor.suite, index));
        let (case, tally) = (|| case.as_ref().map_err(Clone::clone), &mut reply.tally);
        let failure = match &self.task {
            Task::Search { .. } | Task::Trial { .. } | Task::Aimed { .. } => judge(true).case(case()?, None, tally)?,
            Task::Judge { screen, .. } => judge(true).case(case()?, screen.as_ref(), tally)?,
            Task::Observe { expected, .. } => {
                keep(judge(false).observe(case()?, expected.as_ref(), tally)?, &mut reply.observations)
            }
            Task::Steps { .. } => keep(judge(false).steps(case()?, tally)?, &mut reply.steps),
            Task::Blame { step, counter, .. } => {
                keep(Ok(judge(false).blame(case()?, *step, counter)?), &mut reply.blame)
            }
            #[cfg(feature = "cli")]
            Task::Compare { load, job } => {
                let (samples, failure) = job.carry_out(executor, load, self.candidate)?;
                reply.samples = samples;
                failure
            }
        };
        match failure {
            Some(failure) if !excused(case()?, &failure) => Ok(Some(failure)),
            _ => Ok(None),
        }
    }
}

/// Puts what was measured in its place, or gives the failure that came first.
fn keep<T>(outcome: std::result::Result<T, Box<Failure>>, place: &mut T) -> Option<Failure> {
    outcome.map(|measured| *place = measured).err().map(|failure| *failure)
}

/// A changed op that brings down the reference is an op that the generator would not have made.
pub(super) fn excused(case: &Case, failure: &Failure) -> bool {
    failure.cause.side() == Side::Reference && case.has_changed_op()
}
