//! A suite: ops, reference, candidates, probes, axes and contracts for one subsystem.

#[cfg(feature = "tokio-1")]
mod asynchronous;
mod builder;
mod draft;
mod parts;
mod pending;
mod rule;

#[cfg(feature = "tokio-1")]
pub use asynchronous::Async;
pub use builder::Builder;
pub use draft::{Draft, suite};
pub(crate) use parts::{Parts, Reference};
pub use rule::{ByEquality, ByRule};

use crate::error::{Error, Result};
use crate::execute::{Answer, catch};
use std::cell::LazyCell;

/// A finished suite, with its types erased.
pub struct Suite {
    name: String,
    /// Sampling the generator waits for first use: a worker builds many suites and serves one.
    parts: LazyCell<Result<Parts>, Box<dyn FnOnce() -> Result<Parts>>>,
}

impl Suite {
    fn new(pending: pending::Pending, agree: parts::Agree, describe: fn(&Answer) -> String) -> Suite {
        let name = pending.name.clone();
        let finish = move || {
            let name = pending.name.clone();
            catch(|| pending.finish(agree, describe))
                .unwrap_or_else(|panic| Err(Error::new(format_args!("its generator {panic}"))))
                .map_err(|error| Error::new(format_args!("suite `{name}`: {error}")))
        };
        Suite { name, parts: LazyCell::new(Box::new(finish)) }
    }

    /// The name given to [`suite`].
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn parts(&self) -> Result<&Parts> {
        self.parts.as_ref().map_err(Error::clone)
    }
}
