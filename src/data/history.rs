//! What happened when one subject ran one case.

use super::{Datum, Done, Place, Written};
use serde::{Deserialize, Serialize};
use smallbox::{SmallBox, smallbox, space::S4};
use std::any::{Any, TypeId};
use std::cell::OnceCell;
use std::fmt;
use std::time::Duration;

/// What an op returned, with its type erased. Most are small enough to need no allocation.
pub(crate) struct Answer(SmallBox<dyn Any, S4>, Sort);

pub(crate) type Describe = fn(&Answer, &mut fmt::Formatter<'_>) -> fmt::Result;

/// Asking the box for its type takes a call, and the judge asks of every answer.
#[derive(PartialEq)]
enum Sort {
    Given,
    Done,
    Written,
}

impl Answer {
    pub fn new<A: 'static>(answer: A) -> Answer {
        let sort = match TypeId::of::<A>() {
            id if id == const { TypeId::of::<Done>() } => Sort::Done,
            id if id == const { TypeId::of::<Written>() } => Sort::Written,
            _ => Sort::Given,
        };
        Answer(smallbox!(answer), sort)
    }

    pub fn get<A: 'static>(&self) -> &A {
        self.0.downcast_ref().expect("the builder gives each suite one answer type")
    }

    /// `describe` writes an answer of the suite's own type.
    pub fn shown(&self, describe: Describe) -> impl fmt::Debug {
        fmt::from_fn(move |f| match self.written() {
            Some(written) => fmt::Debug::fmt(written, f),
            None if self.is_done() => fmt::Debug::fmt(&Done, f),
            None => describe(self, f),
        })
    }

    pub fn is_done(&self) -> bool {
        self.1 == Sort::Done
    }

    pub fn written(&self) -> Option<&Written> {
        if self.1 == Sort::Written { self.0.downcast_ref() } else { None }
    }
}

/// A case at one size, as subjects take it: the bystanders, then the stream.
pub(crate) struct Script {
    pub setup: Datum,
    ops: Vec<Datum>,
    /// How many of the ops are bystanders.
    pub loaded: usize,
    /// The ops with their picks resolved, filled in as the reference gets to them.
    resolved: OnceCell<Box<[OnceCell<Datum>]>>,
}

impl Script {
    pub fn new(setup: Datum, mut load: Vec<Datum>, stream: &[Datum]) -> Script {
        let loaded = load.len();
        load.extend_from_slice(stream);
        Script { setup, ops: load, loaded, resolved: OnceCell::new() }
    }

    /// Of ops whose picks are resolved already.
    pub fn settled(setup: Datum, ops: Vec<Datum>) -> Script {
        let resolved = ops.iter().cloned().map(OnceCell::from).collect::<Box<[_]>>().into();
        Script { setup, ops, loaded: 0, resolved }
    }

    /// Has the subjects pass over each op from `first` on that has a name which leads out of a folder. It says how many.
    pub fn hold_back_names(&mut self, first: usize) -> u64 {
        let mut tree = super::value::Value::Unit;
        let mut count = 0;
        for op in &mut self.ops[first..] {
            op.write_tree(&mut tree);
            if super::leads_out(&tree) {
                op.act = Some(super::Act::PassOver);
                count += 1;
            }
        }
        count
    }

    pub fn len(&self) -> usize {
        self.ops.len()
    }

    #[inline]
    pub fn op(&self, index: usize) -> &Datum {
        self.resolved.get().and_then(|resolved| resolved[index].get()).unwrap_or(&self.ops[index])
    }

    pub fn op_at(&self, place: Place) -> Option<&Datum> {
        place.index(self.loaded).map(|index| self.op(index))
    }

    pub fn ops(&self) -> impl Iterator<Item = &Datum> {
        (0..self.len()).map(|index| self.op(index))
    }

    /// Op `index` from now on, which `resolve` makes unless an earlier run has.
    pub fn resolve(&self, index: usize, resolve: impl FnOnce(&Datum) -> Datum) -> &Datum {
        let resolved = self.resolved.get_or_init(|| self.ops.iter().map(|_| OnceCell::new()).collect());
        resolved[index].get_or_init(|| resolve(&self.ops[index]))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Panic {
    pub message: String,
    pub location: Option<String>,
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "panicked at {}: {}", self.location.as_deref().unwrap_or("an unknown place"), self.message)
    }
}

/// Why a subject did not come to a clean end.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    Panic(Panic),
    ThreadPanic(Panic),
    /// What the invariant said, and where it is written.
    Invariant(Panic),
    Escape(super::Escape),
    /// Its loop returned this, early or as an error.
    Returned(String),
    /// How its process ended.
    Crash(String),
    Hang(Duration),
}

/// How long the stream took. No verdict of a test depends on it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Times {
    /// Of all threads; `None` where the system does not say.
    pub cpu: Option<Duration>,
    pub elapsed: Vec<Duration>,
}

/// What one subject did, op by op, bystanders first.
#[derive(Default)]
pub(crate) struct History {
    /// The answers after the forgotten ones.
    pub answers: Vec<Answer>,
    /// How many of the first answers were dropped, once judged, to save memory.
    pub forgotten: usize,
    /// A row of all counters for each op.
    pub counts: Vec<u64>,
    /// What the probes said of the stream's ops, by rising index.
    pub notes: Vec<(usize, String)>,
    /// For each counter, whether it moved at all, opening and loading included.
    pub moved: Vec<bool>,
    /// Each op and counter whose cost is not known, since the total went down but not to its start.
    pub fell: Vec<(usize, usize)>,
    /// The op from which on the counts are in doubt, since its work may have run on into later ones.
    pub unsettled: Option<usize>,
    pub times: Times,
    /// What it held after its last op, in memory and on disk, where that was asked and can be seen.
    pub held: [Option<u64>; 2],
    /// An error that its loop returned when the stream ended in an inner loop.
    pub excused: Option<String>,
    pub stop: Option<(Place, Stop)>,
}

impl History {
    /// How many ops were answered.
    pub fn len(&self) -> usize {
        self.forgotten + self.answers.len()
    }

    /// `None` if it is forgotten.
    #[inline]
    pub fn answer(&self, index: usize) -> Option<&Answer> {
        self.answers.get(index.checked_sub(self.forgotten)?)
    }

    pub fn forget_before(&mut self, index: usize) {
        let count = index.saturating_sub(self.forgotten).min(self.answers.len());
        self.forgotten += count;
        self.answers.drain(..count);
    }

    pub fn notes_of(&self, index: usize) -> Vec<String> {
        let from = self.notes.partition_point(|(op, _)| *op < index);
        self.notes[from..].iter().take_while(|(op, _)| *op == index).map(|(_, note)| note.clone()).collect()
    }
}

/// What the judge is given.
#[derive(Clone, Copy)]
pub(crate) struct Histories<'a> {
    /// Of the subject whose answers are right by definition, if one ran.
    pub expected: Option<&'a History>,
    pub candidate: &'a History,
}
