//! What a contract can see of a history, one op at a time.

use super::{Reference, Scratch};
use crate::data::{Answer, Counter, Datum, History, Result, Script};
use std::any::Any;
use std::cell::{Cell, Ref, RefCell};

/// A second reference that trails the op being looked at. Few contracts ask for it, so it starts
/// on first use; in return the reference's type need not be `Clone`.
pub(crate) struct Trailing<'a> {
    /// Its state, and how many ops it has applied.
    state: RefCell<Option<(Box<dyn Any>, usize)>>,
    scratch: Scratch,
    /// Told of each op, since catching up with many bystanders is no hang.
    progress: Box<dyn Fn() + 'a>,
}

impl<'a> Trailing<'a> {
    pub fn new(scratch: Scratch, progress: impl Fn() + 'a) -> Self {
        Trailing { state: RefCell::new(None), scratch, progress: Box::new(progress) }
    }
}

/// What a view needs of the suite whose code is shown it.
pub(crate) trait Viewed {
    fn counters(&self) -> &[Counter];
    fn counter(&self, name: &str) -> Result<usize>;
    fn reference(&self) -> &Reference;
    /// From now on no answer may be forgotten.
    fn keep_answers(&self);
}

pub(crate) struct View<'a> {
    pub suite: &'a dyn Viewed,
    pub script: &'a Script,
    pub history: &'a History,
    pub trailing: &'a Trailing<'a>,
    /// Set once the suite's code has asked for a count in this case.
    pub has_read_counts: &'a Cell<bool>,
    /// Among all ops, bystanders first. Views of one history must be made in rising order.
    pub index: usize,
}

impl<'a> View<'a> {
    pub fn op(&self) -> &'a Datum {
        self.script.op(self.index)
    }

    pub fn answer(&self) -> &'a Answer {
        self.history.answer(self.index).expect("an answer is forgotten only once it is judged")
    }

    /// The ops before this one. If some answers are forgotten, the case has to run again.
    pub fn earlier(&self) -> impl DoubleEndedIterator<Item = (&'a Datum, &'a Answer)> + use<'a> {
        let script = self.script;
        let history = self.history;
        self.suite.keep_answers();
        (history.forgotten..self.index)
            .zip(&history.answers)
            .map(|(index, answer)| (script.op(index), answer))
            .filter(|(_, answer)| !answer.is_done())
    }

    /// Empty if no counter was read.
    pub fn counts(&self) -> &'a [u64] {
        let width = self.suite.counters().len();
        self.history.counts.get(self.index * width..(self.index + 1) * width).unwrap_or_default()
    }

    #[track_caller]
    pub fn count(&self, counter: &str) -> u64 {
        self.has_read_counts.set(true);
        match self.suite.counter(counter) {
            Ok(index) if self.suite.counters()[index].is_level() => {
                panic!("`{counter}` is a level, and no op has a count of it")
            }
            // The case runs again if the counter was not read.
            Ok(counter) => self.counts().get(counter).copied().unwrap_or(0),
            Err(error) => panic!("{error}"),
        }
    }

    pub fn reference(&self) -> Ref<'a, dyn Any> {
        let Trailing { state, scratch, progress } = self.trailing;
        // Borrowed already means that this step has asked before, and it has caught up.
        if let Ok(mut trailing) = state.try_borrow_mut() {
            match self.suite.reference() {
                Reference::Stepped(stepped) => {
                    let _opaques = scratch.opaques.enter();
                    let (state, done) =
                        trailing.get_or_insert_with(|| ((stepped.open)(&self.script.setup, scratch), 0));
                    for index in *done..self.index {
                        progress();
                        stepped.step(&mut **state, self.script.op(index));
                    }
                    *done = self.index;
                }
                Reference::Looped(_) | Reference::None => *trailing = Some((Box::new(()), 0)),
            }
        }
        Ref::map(state.borrow(), |trailing| &*trailing.as_ref().expect("started above").0)
    }
}
