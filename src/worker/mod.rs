//! Carries out typed requests, in worker processes or in this one.
//!
//! A process of its own gives a subject clean process-wide counters, lets a run survive its crash,
//! and asks no `Send` of it.

#[cfg(feature = "cli")]
mod compare;
mod examiner;
mod faults;
mod files;
#[cfg(unix)]
mod guardian;
mod here;
mod launch;
mod other_build;
#[cfg(unix)]
mod pool;
#[cfg(unix)]
mod process;
mod request;
#[cfg(unix)]
mod serve;

#[cfg(feature = "cli")]
pub(crate) use compare::{Count, Load, Source, Time, Weigh};
pub(crate) use examiner::{Examiner, StepCost};
pub(crate) use faults::KeepImage;
pub(crate) use files::Files;
pub(crate) use here::Home;
#[cfg(feature = "cli")]
pub(crate) use launch::wanted;
pub(crate) use launch::{VARIABLE, entry, is_doctest, is_worker, look_alikes, test_name};
pub(crate) use other_build::{Tell, varies};
pub(crate) use request::{
    Blame, Check, Failed, Hit, Measure, MeasureAll, Outcome, ReferenceHolds, Reply, Request, RightAnswers, Search,
};
#[cfg(unix)]
pub(crate) use serve::serve;

use crate::data::{Error, Result};
use crate::execute::confine::scratch_root;
use crate::execute::{Executor, Position, Process};
use crate::generate::Sampled;
use crate::subject::Identity;
use std::path::Path;
use std::time::Duration;

#[cfg(not(unix))]
pub(crate) fn serve(_: &Identity, _: Result<&Sampled>) -> ! {
    unreachable!("only Unix starts workers")
}

/// Who is to run a request, and how long one op may take. Nothing enforces that in process.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Terms {
    pub candidate: usize,
    pub hang_limit: Duration,
    /// The worker may ask one of the other build for answers and stored data.
    pub consults_other_build: bool,
}

/// Why there is no reply.
pub(crate) enum Trouble {
    /// No worker could be had, so the next request will fare no better.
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

pub(crate) struct Workers<'a> {
    suite: &'a Sampled,
    venue: Venue<'a>,
}

enum Venue<'a> {
    Here(Executor<'a>),
    #[cfg(unix)]
    Pool(std::cell::RefCell<pool::Pool>),
}

impl<'a> Workers<'a> {
    pub fn new(suite: &'a Sampled, identity: &Identity, jobs: usize, in_process: bool) -> Result<Self> {
        let root = scratch_root()?;
        if launch::possible() && !in_process {
            #[cfg(unix)]
            return Ok(Workers::pool(suite, launch::Launch::new(identity)?, root, jobs));
        }
        let is_main = std::thread::current().name() == Some("main");
        let (position, process) =
            (Position::private().map_err(Error::new)?, if is_main { Process::Own } else { Process::Shared });
        Ok(Workers { suite, venue: Venue::Here(Executor::new(suite, position, &root, process)) })
    }

    #[cfg(unix)]
    fn pool(suite: &'a Sampled, launch: launch::Launch, root: std::path::PathBuf, jobs: usize) -> Self {
        Workers { suite, venue: Venue::Pool(pool::Pool::new(launch, root, jobs, suite.defaults.memory_cap).into()) }
    }

    /// Those of this program and those of `base`, which is the same suite in another build.
    #[cfg(unix)]
    pub fn of_two_builds(suite: &'a Sampled, identity: &Identity, jobs: usize, base: &Path) -> Result<[Self; 2]> {
        let (own, likeness, root) = (launch::Launch::new(identity)?, suite.likeness(), scratch_root()?);
        let [ours, theirs] = [std::env::current_exe().map_err(Error::new)?, base.to_owned()]
            .map(|program| own.across_builds(program, likeness));
        Ok([own.consulting(&theirs), theirs.consulting(&ours)]
            .map(|launch| Workers::pool(suite, launch, root.clone(), jobs)))
    }

    #[cfg(not(unix))]
    pub fn of_two_builds(_: &'a Sampled, _: &Identity, _: usize, _: &Path) -> Result<[Self; 2]> {
        Err(Error::new("a base needs workers, which only Unix has"))
    }

    /// Each request with its reply, in their order, so that the first failure is the same at any number
    /// of jobs. Several are carried out at a time, and other requests may be made in between.
    pub fn all<'w, R: Request + 'w>(
        &'w self,
        terms: Terms,
        requests: impl Iterator<Item = R> + 'w,
    ) -> Box<dyn Iterator<Item = (R, Replied<R::Output>)> + 'w> {
        match &self.venue {
            #[cfg(unix)]
            Venue::Pool(pool) => {
                let mut replies = pool::Replies::new(pool, self.suite, terms, requests);
                // They start at once, so that those of two builds can run side by side.
                replies.send();
                Box::new(replies)
            }
            Venue::Here(executor) => Box::new(requests.map(move |request| {
                let examiner = Examiner::new(self.suite, executor, terms.candidate);
                let reply = here::without_exit(|| request::reply(&request, examiner));
                (request, reply.map_err(Trouble::Suite))
            })),
        }
    }

    pub fn one<R: Request>(&self, terms: Terms, request: R) -> Replied<R::Output> {
        self.all(terms, std::iter::once(request)).next().expect("one request has one reply").1
    }

    /// From now on workers are fresh, with no probe installed, and their calls are not stopped to be looked at.
    #[cfg(feature = "cli")]
    pub fn restart_for_timing(&self) {
        #[cfg(unix)]
        if let Venue::Pool(pool) = &self.venue {
            pool.borrow_mut().stop_watching();
        }
        self.restart();
    }

    /// Makes the next request run in a fresh process, with nothing left over from earlier cases.
    pub fn restart(&self) {
        #[cfg(unix)]
        if let Venue::Pool(pool) = &self.venue {
            pool.borrow_mut().restart();
        }
    }
}
