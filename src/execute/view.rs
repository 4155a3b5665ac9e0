//! What a contract can see of a finished run, one op at a time.

use super::{Answer, Executor, Scratch, Trace};
use crate::datum::Datum;
use crate::suite::Reference;
use std::any::Any;
use std::cell::{Ref, RefCell};

/// A second reference that trails the op being looked at. Few contracts ask for it, so it starts
/// on first use; in return the reference's type need not be `Clone`.
pub(crate) struct Trailing {
    /// Its state, and how many ops it has applied.
    state: RefCell<Option<(Box<dyn Any>, usize)>>,
    scratch: Scratch,
}

impl Trailing {
    pub fn new(executor: &Executor<'_>) -> Trailing {
        Trailing { state: RefCell::new(None), scratch: executor.scratch() }
    }
}

pub(crate) struct View<'a> {
    pub executor: &'a Executor<'a>,
    pub trace: &'a Trace,
    pub trailing: &'a Trailing,
    /// Among all ops, bystanders first. Views of one trace must be made in rising order.
    pub index: usize,
}

impl<'a> View<'a> {
    pub fn op(&self) -> &'a Datum {
        &self.trace.ops[self.index]
    }

    pub fn setup(&self) -> &'a Datum {
        &self.trace.setup
    }

    pub fn answer(&self) -> &'a Answer {
        &self.trace.log.answers[self.index]
    }

    pub fn counts(&self) -> &'a [u64] {
        let width = self.executor.suite.counters.len();
        &self.trace.log.counts[self.index * width..][..width]
    }

    #[track_caller]
    pub fn count(&self, counter: &str) -> u64 {
        match self.executor.suite.counter(counter) {
            Ok(counter) => self.counts()[counter],
            Err(error) => panic!("{error}"),
        }
    }

    pub fn reference(&self) -> Ref<'a, dyn Any> {
        // Borrowed already means that this step has asked before, and it has caught up.
        if let Ok(mut trailing) = self.trailing.state.try_borrow_mut() {
            match &self.executor.suite.reference {
                Reference::Stepped(open, apply) => {
                    let (state, done) = trailing.get_or_insert_with(|| (open(self.setup(), &self.trailing.scratch), 0));
                    for op in &self.trace.ops[*done..self.index] {
                        self.executor.position.set_side(None);
                        apply(&mut **state, op);
                    }
                    *done = self.index;
                }
                Reference::Looped(_) => *trailing = Some((Box::new(()), 0)),
            }
        }
        Ref::map(self.trailing.state.borrow(), |trailing| &*trailing.as_ref().expect("started above").0)
    }
}
