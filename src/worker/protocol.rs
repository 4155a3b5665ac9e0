//! What a parent asks of a worker, and how either of them carries it out.

use crate::case::Case;
use crate::error::Result;
use crate::execute::Executor;
use crate::failure::{Failure, Side};
use crate::generate;
use crate::judge::{Judge, Screen, Tally, own_code};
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
    Trial {
        seed: u64,
        axis: usize,
        number: u64,
    },
    Judge {
        case: Case<String>,
        screen: Option<Screen>,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub tally: Tally,
    pub failure: Option<Failure>,
    /// The index of the case that failed, in a search.
    pub index: u64,
    /// The end of what the code under test printed, if it failed.
    #[serde(skip)]
    pub output: String,
}

impl Task {
    /// The case of this task, or of a search the one with this index.
    pub fn case(&self, suite: &crate::suite::Parts, index: u64) -> Result<Case> {
        match self {
            Task::Search { seed, .. } => own_code("the generator", || generate::case(suite, *seed, index)),
            Task::Trial { seed, axis, number } => {
                own_code("the generator", || generate::trial(suite, *seed, *axis, *number))
            }
            Task::Judge { case, .. } => suite.parse(case),
        }
    }
}

impl Request {
    pub fn carry_out(&self, executor: &Executor<'_>) -> Result<Reply> {
        let judge = Judge { executor, candidate: self.candidate };
        let (indexes, screen) = match &self.task {
            Task::Search { indexes, .. } => (&indexes[..], None),
            Task::Trial { .. } => (&[0][..], None),
            Task::Judge { screen, .. } => (&[0][..], screen.as_ref()),
        };
        let mut reply = Reply::default();
        for &index in indexes {
            executor.position.set_case(index);
            let case = self.task.case(executor.suite, index)?;
            reply.failure = judge.case(&case, screen, &mut reply.tally)?.filter(|failure| !excused(&case, failure));
            reply.index = index;
            if reply.failure.is_some() {
                break;
            }
        }
        Ok(reply)
    }
}

/// A changed op that brings down the reference is an op that the generator would not have made.
pub(super) fn excused(case: &Case, failure: &Failure) -> bool {
    failure.cause.side() == Side::Reference && case.has_changed_op()
}
