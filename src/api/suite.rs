//! A suite: ops, reference, candidates, probes, axes and contracts for one subsystem.

use crate::data::{Error, Result};
use crate::generate::Sampled;
use crate::subject::{Identity, Parts, own_code};
use std::cell::LazyCell;

/// A finished suite, with its types erased.
pub struct Suite {
    pub(crate) identity: Identity,
    former_names: Vec<String>,
    /// Sampling the generator waits for first use: a worker builds many suites and serves one.
    sampled: LazyCell<Result<Sampled>, Box<dyn FnOnce() -> Result<Sampled>>>,
}

impl Suite {
    pub(super) fn new(
        identity: Identity,
        former_names: Vec<String>,
        parts: impl FnOnce() -> Result<Parts> + 'static,
    ) -> Suite {
        let name = identity.name.clone();
        let sample = move || {
            let sampled = own_code("a probe", parts).flatten().and_then(|parts| Sampled::new(parts.into()));
            sampled.map_err(|error| Error::new(format_args!("suite `{name}`: {error}")))
        };
        Suite { identity, former_names, sampled: LazyCell::new(Box::new(sample)) }
    }

    /// The name given to [`suite`](super::suite()).
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// Its name, and then its former ones.
    pub(crate) fn names(&self) -> Vec<&str> {
        std::iter::once(&self.identity.name).chain(&self.former_names).map(String::as_str).collect()
    }

    pub(crate) fn sampled(&self) -> Result<&Sampled> {
        self.sampled.as_ref().map_err(Error::clone)
    }

    /// What a worker does in place of the run.
    pub(super) fn serve(&self) -> ! {
        crate::worker::serve(&self.identity, self.sampled())
    }

    /// A sound suite may still be unable to pass in this build.
    pub(crate) fn runnable(&self) -> Result<&Sampled> {
        let suite = self.sampled()?;
        suite.lacks_counter().map_or(Ok(suite), |why| Err(Error::new(why)))
    }
}
