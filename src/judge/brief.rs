//! What the judge is to look for in a run, and what to let pass.

use super::Sought;
use crate::data::{Class, Counter, Failure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
pub(crate) struct Brief<'a> {
    pub standard: Standard<'a>,
    /// Ops are measured only if there is one.
    pub size: Option<usize>,
    /// The bystanders are steady, so only what is held gets a class.
    pub is_steady: bool,
    /// Other tests run in this process. A suite with probes of its own is then held to no counter that sees them.
    pub is_shared: bool,
    pub lenience: &'a Lenience,
    /// Whether a mismatch is to hold both answers whole.
    pub whole_answers: bool,
    /// The ops of the stream whose allowances are to be told.
    pub asked: &'a [usize],
}

/// What costs are held to.
#[derive(Clone, Copy)]
pub(crate) enum Standard<'a> {
    /// The suite's contract, with these bystanders' axis if there are any. Situations see the ops too.
    Contract(Option<&'a str>),
    /// No budget, and the class that is sought, or else logarithmic growth.
    Survey(Option<&'a Sought>),
}

/// What a trial has shown already, and must not stop at again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lenience {
    /// Answers and budgets are not judged.
    pub growth_only: bool,
    /// A kind of op, a counter, and the class that was found.
    found: Vec<(String, String, Class)>,
}

impl Lenience {
    pub const NONE: &Lenience = &Lenience { growth_only: false, found: Vec::new() };

    pub fn allow(&mut self, failure: &Failure) {
        match failure.growth().zip(failure.op_kind.as_ref()) {
            Some((growth, kind)) => {
                self.found
                    .extend(growth.growing_counters().map(|counter| (kind.clone(), counter.clone(), growth.found)));
            }
            None => self.growth_only = true,
        }
    }

    pub(super) fn class(&self, kind: &str, counter: &Counter, by_contract: Class) -> Class {
        let found = self.found.iter().filter(|found| (&found.0[..], &found.1[..]) == (kind, &counter.name[..]));
        found.map(|(.., class)| *class).fold(by_contract, Class::max)
    }
}
