//! The workers of one build, or this process in their place.

use super::process::launch;
#[cfg(unix)]
use super::process::pool;
use super::request::{self, Replied, Request, Terms, Trouble};
use super::{Examiner, Pace, here};
use crate::data::{Error, Result};
use crate::execute::confine::scratch_root;
use crate::execute::{Executor, Position, Process};
use crate::generate::Sampled;
use crate::subject::Identity;
use std::path::Path;
use std::rc::Rc;

pub(crate) struct Workers<'a> {
    suite: &'a Sampled,
    pace: Rc<Pace<'a>>,
    venue: Venue<'a>,
}

enum Venue<'a> {
    Here(Executor<'a>),
    #[cfg(unix)]
    Pool(std::cell::RefCell<pool::Pool>),
}

impl<'a> Workers<'a> {
    pub fn new(
        suite: &'a Sampled,
        identity: &Identity,
        pace: Rc<Pace<'a>>,
        jobs: usize,
        in_process: bool,
    ) -> Result<Self> {
        let root = scratch_root()?;
        if launch::possible() && !in_process {
            #[cfg(unix)]
            return Ok(Workers::pool(suite, pace, launch::Launch::new(identity)?, root, jobs));
        }
        let is_main = std::thread::current().name() == Some("main");
        let position = Position::private().map_err(Error::new)?;
        let process = if is_main { Process::Own } else { Process::Shared };
        Ok(Workers { suite, pace, venue: Venue::Here(Executor::new(suite, position, &root, process)) })
    }

    #[cfg(unix)]
    pub(super) fn pool(
        suite: &'a Sampled,
        pace: Rc<Pace<'a>>,
        launch: launch::Launch,
        root: std::path::PathBuf,
        jobs: usize,
    ) -> Self {
        Workers {
            suite,
            pace,
            venue: Venue::Pool(pool::Pool::new(launch, root, jobs, suite.defaults.memory_cap).into()),
        }
    }

    /// Those of this program and those of `base`, which is the same suite in another build.
    #[cfg(unix)]
    pub fn of_two_builds(
        suite: &'a Sampled,
        identity: &Identity,
        pace: Rc<Pace<'a>>,
        jobs: usize,
        base: &Path,
    ) -> Result<[Self; 2]> {
        let own = launch::Launch::new(identity)?;
        let likeness = suite.likeness();
        let root = scratch_root()?;
        let [ours, theirs] = [std::env::current_exe().map_err(Error::new)?, base.to_owned()]
            .map(|program| own.across_builds(program, likeness));
        Ok([own.consulting(&theirs), theirs.consulting(&ours)]
            .map(|launch| Workers::pool(suite, pace.clone(), launch, root.clone(), jobs)))
    }

    #[cfg(not(unix))]
    pub fn of_two_builds(_: &'a Sampled, _: &Identity, _: Rc<Pace<'a>>, _: usize, _: &Path) -> Result<[Self; 2]> {
        Err(Error::new("a base needs workers, which only Unix has"))
    }

    /// Each request with its reply, in their order, so that the first failure is the same at any number
    /// of jobs. Several are carried out at a time, and other requests may be made in between.
    pub fn all<'w, R: Request + 'w>(
        &'w self,
        terms: Terms,
        requests: impl Iterator<Item = R> + 'w,
    ) -> Box<dyn Iterator<Item = (R, Replied<R::Output>)> + 'w> {
        let replies: Box<dyn Iterator<Item = _>> = match &self.venue {
            #[cfg(unix)]
            Venue::Pool(pool) => {
                let mut replies = pool::Replies::new(pool, self.suite, &self.pace, terms, requests);
                // They start at once, so that those of two builds can run side by side.
                replies.send();
                Box::new(replies)
            }
            Venue::Here(executor) => Box::new(requests.map(move |request| {
                let examiner = Examiner::new(self.suite, executor, terms.candidate);
                let reply = || here::without_exit(|| request::reply(&request, examiner)).map_err(Trouble::Suite);
                let reply = self.pace.check(terms.until).map_err(Trouble::Workers).and_then(|()| reply());
                (request, reply)
            })),
        };
        Box::new(
            replies
                .inspect(|(_, reply): &(R, Replied<_>)| reply.iter().for_each(|reply| self.pace.charge(&reply.tally))),
        )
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
