//! A counter that a candidate keeps in its own state.

use super::{Reader, State};
use crate::data::Datum;
use std::cell::Cell;
use std::rc::Rc;

type Restarts = Box<dyn Fn(&Datum) -> bool>;

pub(crate) struct OwnCounter {
    pub name: String,
    /// One for each type of candidate.
    pub readers: Vec<Reader<u64>>,
    pub restarts: Option<Restarts>,
    /// What all ops so far have cost, which never goes back. The counter's probe reads this.
    pub sum: Rc<Cell<u64>>,
    /// Of the subject that is running: its total when it opened, and before the next op.
    at_open: Cell<u64>,
    before: Cell<u64>,
}

impl OwnCounter {
    pub fn new(name: &str, reader: Reader<u64>) -> OwnCounter {
        OwnCounter {
            name: name.to_owned(),
            readers: vec![reader],
            restarts: None,
            sum: Default::default(),
            at_open: Default::default(),
            before: Default::default(),
        }
    }

    pub fn reads<S: 'static>(&self) -> bool {
        self.readers.iter().any(|reader| reader.of.id == std::any::TypeId::of::<S>())
    }

    fn total(&self, state: State<'_>) -> u64 {
        self.readers.iter().find_map(|reader| reader.read(state)).unwrap_or(0)
    }

    /// A total may be kept in the files, so what it reads at first is nobody's cost.
    pub fn open(&self, state: State<'_>) {
        self.pass_over(state);
        self.at_open.set(self.before.get());
    }

    /// What has been counted since the last op is no op's cost.
    pub fn pass_over(&self, state: State<'_>) {
        self.before.set(self.total(state));
    }

    /// `None` if the total has gone down, but not to where it starts.
    pub fn cost(&self, op: &Datum, state: State<'_>) -> Option<u64> {
        let total = self.total(state);
        let before = self.before.replace(total);
        let cost = match self.restarts.as_ref().is_some_and(|restarts| restarts(op)) {
            true => total,
            false => total.checked_sub(before).or((total <= self.at_open.get()).then_some(0))?,
        };
        self.sum.update(|sum| sum.wrapping_add(cost));
        Some(cost)
    }
}
