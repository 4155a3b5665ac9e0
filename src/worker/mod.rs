//! Where cases run: in worker processes, or in this one.
//!
//! A process of its own gives a subject clean process-wide counters, lets a run survive its crash,
//! and asks no `Send` of it.

#[cfg(feature = "cli")]
mod job;
mod launch;
#[cfg(unix)]
mod pool;
#[cfg(unix)]
mod process;
mod protocol;
#[cfg(unix)]
mod serve;

#[cfg(feature = "cli")]
pub(crate) use job::{Job, Load, Sample, Source};
#[cfg(any(feature = "cli", not(unix)))]
pub(crate) use launch::Ticket;
pub(crate) use launch::{VARIABLE, entry, is_worker, test_name};
pub(crate) use protocol::{Reply, Request, Task};
#[cfg(unix)]
pub(crate) use serve::serve;

use crate::error::{Error, Result};
use crate::execute::{Executor, Position, scratch_root};
use crate::suite::Parts;
use std::ops::ControlFlow;
use std::time::Duration;

#[cfg(not(unix))]
pub(crate) fn serve(_: &crate::Suite, _: &Ticket) -> ! {
    unreachable!("only Unix hands out tickets")
}

/// What a worker may use. Nothing enforces them in process.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub hang: Duration,
    pub memory: u64,
}

enum Venue<'a> {
    Here(Executor<'a>),
    #[cfg(unix)]
    Pool(pool::Pool<'a>),
}

pub(crate) struct Workers<'a> {
    venue: Venue<'a>,
    pub limits: Limits,
}

impl<'a> Workers<'a> {
    pub fn new(suite: &'a Parts, jobs: usize, in_process: bool, limits: Limits) -> Result<Self> {
        if launch::possible() && !in_process {
            #[cfg(unix)]
            return Ok(Workers { venue: Venue::Pool(pool::Pool::new(suite, jobs)), limits });
        }
        let executor = Executor::new(suite, Position::private().map_err(Error::new)?, &scratch_root());
        Ok(Workers { venue: Venue::Here(executor), limits })
    }

    /// Carries out `requests`, several at a time, and shows `on_reply` the replies in their order
    /// until it breaks. So the first failure is the same at any number of jobs.
    pub fn each<T>(
        &mut self,
        mut requests: impl Iterator<Item = Request>,
        mut on_reply: impl FnMut(Request, Reply) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        match &mut self.venue {
            #[cfg(unix)]
            Venue::Pool(pool) => pool.each(self.limits, &mut requests, &mut on_reply),
            Venue::Here(executor) => {
                for request in requests {
                    let reply = request.carry_out(executor)?;
                    if let ControlFlow::Break(outcome) = on_reply(request, reply) {
                        return Ok(Some(outcome));
                    }
                }
                Ok(None)
            }
        }
    }

    pub fn one(&mut self, request: Request) -> Result<Reply> {
        let reply = self.each(std::iter::once(request), |_, reply| ControlFlow::Break(reply))?;
        Ok(reply.expect("one request has one reply"))
    }

    /// Makes the next request run in a fresh process, with nothing left over from earlier cases.
    pub fn restart(&mut self) {
        #[cfg(unix)]
        if let Venue::Pool(pool) = &mut self.venue {
            pool.restart();
        }
    }
}
