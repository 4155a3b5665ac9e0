//! A request, and the reply of its own type that it gets.

use super::Examiner;
use crate::data::{Case, Error, Failure, Judged, Result, Tally};
use crate::generate::Sampled;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// What tells a request from the others on its way to another process.
pub(crate) trait Sendable {
    #[cfg(unix)]
    const NAME: &str;
}

pub(crate) trait Request: Sendable + Clone + Serialize {
    type Output: Serialize + DeserializeOwned;

    /// Probes slow what they count.
    const IS_COUNTED: bool = true;

    /// Its case with this index. Most have one.
    fn case(&self, suite: &Sampled, index: usize) -> Result<Case>;

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Self::Output>>;
}

/// Who is to run a request, and how long one op may take. Nothing enforces that in process.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub candidate: usize,
    pub hang_limit: Duration,
    /// The worker may ask one of the other build for answers and stored data.
    pub consults_other_build: bool,
    /// There is no reply once the run has taken this long.
    #[serde(skip)]
    pub until: Option<Duration>,
}

/// Why there is no reply.
pub(crate) enum Trouble {
    /// No worker could be had, or the time is up, so the next request will fare no better.
    Workers(Error),
    /// The suite's own code failed on this request.
    Suite(Error),
}

impl From<Trouble> for Error {
    fn from((Trouble::Workers(error) | Trouble::Suite(error)): Trouble) -> Error {
        error
    }
}

pub(crate) type Replied<T> = std::result::Result<Reply<T>, Trouble>;

/// What was asked for, or the failure that came first.
pub(crate) type Outcome<T> = std::result::Result<T, Box<Failed>>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply<T> {
    pub tally: Tally,
    pub outcome: Outcome<T>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Failed {
    pub failure: Failure,
    /// Which of the request's cases.
    pub index: usize,
    /// The candidate that was running, or was to run.
    pub candidate: usize,
    /// The end of what the worker printed.
    #[serde(skip)]
    pub output: String,
}

impl Failed {
    pub fn new(failure: Failure, index: usize, candidate: usize) -> Box<Failed> {
        Box::new(Failed { failure, index, candidate, output: String::new() })
    }
}

pub(super) fn outcome<T>(judged: Judged<T>, examiner: Examiner<'_>) -> Outcome<T> {
    judged.map_err(|failure| Failed::new(*failure, 0, examiner.candidate))
}

pub(super) fn reply<R: Request>(request: &R, examiner: Examiner<'_>) -> Result<Reply<R::Output>> {
    let mut tally = Tally::default();
    let _home = super::here::Home::keep();
    examiner.executor.position.set_case(0);
    if R::IS_COUNTED {
        // A probe that cannot see is reported where it is needed.
        drop(examiner.executor.start_probes());
    }
    let (outcome, work) = examiner.weighing(|| request.carry_out(examiner, &mut tally));
    tally.work = work;
    tally.held_back = examiner.executor.held_back.take();
    outcome.map(|outcome| Reply { tally, outcome })
}
