//! A suite with its types erased: all that the other layers know of the user's code.

use super::view::Viewed;
use super::{Generator, Invariant, OwnCounter, StateType, View};
use super::{Reference, Subject};
use crate::data::table::{Order, Rules, Waiver, lens};
use crate::data::text::listed;
use crate::data::{Answer, Axis, Cost, Counter, Datum, Describe, Equality, Error, Fault, Label, Result, bail};
use crate::probe::Meter;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::Location;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

type ChooseSetup = Box<dyn Fn(&Datum, usize) -> Datum>;
type Resolve = Box<dyn Fn(&dyn Any, &Datum) -> Datum>;
type Agree = Box<dyn Fn(&Datum, &Answer, &Answer) -> std::result::Result<(), String>>;
type Equate = Box<dyn Fn(&Answer, &Answer) -> Equality>;
type MakeWorkload = Box<dyn Fn() -> Workload>;
type Shape = Box<dyn Fn(&Datum) -> &'static str>;
type Question<Of, T> = Box<dyn Fn(&Of) -> T>;
type Observer<T> = Box<dyn Fn(&View<'_>) -> T>;
/// A contract with fresh state.
pub(crate) type ContractForCase = Box<dyn FnMut(&View<'_>) -> Cost>;

pub(crate) struct Parts {
    pub name: String,
    pub former_names: Vec<String>,
    pub op_generator: Rc<Generator>,
    pub setup_generator: Rc<Generator>,
    pub reference: Reference,
    /// The expression that gives the suite's builder, if its subjects are not written where they are added.
    pub written_as: Option<String>,
    /// What an exported test imports.
    pub imports: Vec<String>,
    pub invariants: Vec<Invariant>,
    pub agree: Agree,
    /// `agree` is a rule of the suite's own, and not `==`.
    pub has_rule: bool,
    pub describe: Describe,
    /// The answers' own `Debug` is not what `describe` writes.
    pub has_viewer: bool,
    pub table_rules: Rules,
    pub row_order: Option<Question<Datum, Order>>,
    /// In a suite with no reference, it shows whether `Debug` leaves something out.
    pub equality: Equate,
    pub meter: RefCell<Meter>,
    pub counters: Vec<Counter>,
    /// Those of them that are read from the candidate.
    pub own_counters: Vec<OwnCounter>,
    /// How many of the first counters are of the probes that the suite has added.
    pub asked_counters: usize,
    /// How many of the first counters are read around every op.
    pub cheap_counters: usize,
    /// Set once the suite's code has asked for one of the others, which are then always read too.
    pub needs_dear_counters: Cell<bool>,
    pub shape: Option<Shape>,
    pub resolve: Option<Resolve>,
    pub candidates: Vec<Candidate>,
    pub axes: Vec<DeclaredAxis>,
    pub contract: Option<Contract>,
    pub size: Option<Observer<u64>>,
    pub situations: Vec<(String, Observer<bool>)>,
    /// The situations that a search must reach.
    pub required: Vec<String>,
    pub allows_thread_panics: bool,
    pub keeps_history: bool,
    /// What subjects may change beside their own folders.
    pub writes_to: Vec<PathBuf>,
    pub promises: Promises,
    /// Set once the suite's code has asked for earlier answers, which can then no longer be forgotten.
    pub looks_back: Cell<bool>,
    pub defaults: Defaults,
    pub workloads: Vec<(String, MakeWorkload)>,
}

/// What a suite says of its candidates under faults, where that is not the default.
#[derive(Default)]
pub(crate) struct Promises {
    pub is_durable: Option<Question<Datum, bool>>,
    pub parts: Option<Question<Datum, Vec<Datum>>>,
    pub is_error: Option<Question<Answer, bool>>,
}

pub(crate) struct Candidate {
    pub name: String,
    pub subject: Subject,
    /// `None` if it owns its loop.
    pub state: Option<StateType>,
    pub by_name_only: bool,
    pub written_at: &'static Location<'static>,
}

pub(crate) struct DeclaredAxis {
    pub name: String,
    pub former_names: Vec<String>,
    pub largest: usize,
    pub written_at: &'static Location<'static>,
    pub ops: Box<dyn Fn(usize) -> Vec<Datum>>,
    pub setup: Option<ChooseSetup>,
}

pub(crate) struct Contract {
    pub start: Box<dyn Fn() -> ContractForCase>,
    /// It folds state over earlier ops, so it must see the bystanders too.
    pub stateful: bool,
}

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line compares"))]
pub(crate) struct Workload {
    pub setup: Datum,
    /// These are off the clock.
    pub load: Vec<Datum>,
    pub timed: Vec<Datum>,
    pub rows: u64,
}

/// What a suite asks for unless the settings say otherwise.
pub(crate) struct Defaults {
    /// Of one round. Cases and trials are shorter if they are few.
    pub ops: u64,
    /// A run is one round, however long that takes.
    pub is_one_round: bool,
    pub trials: u64,
    pub hang_limit: Duration,
    pub memory_cap: u64,
    /// How many times its earlier cost an op may cost.
    pub tolerance: Option<f64>,
    pub faults: Vec<Fault>,
    pub denies_warnings: bool,
    /// `None` leaves it to the length of a round.
    pub fault_cases: Option<u64>,
}

impl Default for Defaults {
    fn default() -> Self {
        Defaults {
            ops: 50_000,
            is_one_round: false,
            trials: 4,
            hang_limit: Duration::from_secs(20),
            memory_cap: 4 << 30,
            tolerance: None,
            faults: Vec::new(),
            denies_warnings: false,
            fault_cases: None,
        }
    }
}

impl Parts {
    /// A suite with nothing but a reference, whose `agree` is still to be set.
    pub fn new(name: String, ops: Generator, setups: Generator, reference: Reference, describe: Describe) -> Parts {
        Parts {
            name,
            former_names: Vec::new(),
            op_generator: ops.into(),
            setup_generator: setups.into(),
            reference,
            written_as: None,
            imports: Vec::new(),
            invariants: Vec::new(),
            agree: Box::new(|_, _, _| unreachable!("the builder sets the rule before it ends")),
            has_rule: false,
            describe,
            has_viewer: false,
            table_rules: Rules::default(),
            row_order: None,
            equality: Box::new(|_, _| Equality::Equal),
            meter: Meter::new(Vec::new()).into(),
            counters: Vec::new(),
            own_counters: Vec::new(),
            asked_counters: 0,
            cheap_counters: 0,
            needs_dear_counters: Cell::new(false),
            shape: None,
            resolve: None,
            candidates: Vec::new(),
            axes: Vec::new(),
            contract: None,
            size: None,
            situations: Vec::new(),
            required: Vec::new(),
            allows_thread_panics: false,
            keeps_history: false,
            writes_to: Vec::new(),
            promises: Promises::default(),
            looks_back: Cell::new(false),
            defaults: Defaults::default(),
            workloads: Vec::new(),
        }
    }

    /// Its name, and then its former ones.
    pub fn names(&self) -> Vec<&str> {
        std::iter::once(&self.name).chain(&self.former_names).map(String::as_str).collect()
    }

    pub fn label(&self, op: &Datum) -> Label {
        Label { kind: op.kind, shape: self.shape.as_ref().filter(|_| op.act.is_none()).map_or("", |shape| shape(op)) }
    }

    /// `Err` holds how the answers to `op` differ, or nothing if the rule does not say.
    pub fn agree(&self, op: &Datum, expected: &Answer, actual: &Answer) -> std::result::Result<(), String> {
        self.under_table_rules(op, || (self.agree)(op, expected, actual))
    }

    /// An answer to `op`, without what the suite waives.
    pub fn shown(&self, op: &Datum, answer: &Answer) -> impl Debug {
        std::fmt::from_fn(move |f| self.under_table_rules(op, || answer.shown(self.describe).fmt(f)))
    }

    /// Of the Arrow answers to `op`.
    pub fn row_order(&self, op: &Datum) -> Order {
        match self.row_order.as_ref().filter(|_| op.act.is_none()).map_or(Order::Same, |order| order(op)) {
            Order::Same if self.table_rules.waives(Waiver::RowOrder) => Order::Any,
            order => order,
        }
    }

    #[inline]
    pub fn under_table_rules<T>(&self, op: &Datum, code: impl FnOnce() -> T) -> T {
        let rules = &self.table_rules;
        if rules.waivers.is_empty() && rules.row_id.is_none() && self.row_order.is_none() {
            return code();
        }
        lens::under(Rules { order: self.row_order(op), ..rules.clone() }, code)
    }

    pub fn has_reference(&self) -> bool {
        !matches!(self.reference, Reference::None)
    }

    pub fn axis(&self, name: &str) -> Result<&DeclaredAxis> {
        self.axes.iter().find(|axis| axis.name == name).ok_or_else(|| {
            let known = listed(self.axes.iter().map(|axis| &axis.name));
            Error::new(format_args!("suite `{}` has no axis `{name}`; its axes: {known}", self.name))
        })
    }

    pub fn declared_axes(&self) -> Vec<Axis> {
        self.axes.iter().map(|axis| Axis::new(axis.name.clone(), axis.largest, None)).collect()
    }

    /// The index of a counter that the suite's own code has named.
    pub fn counter(&self, name: &str) -> Result<usize> {
        let Some(index) = self.counter_index(name) else {
            bail!(
                "suite `{}` names the counter `{name}`, which no probe reads; add a `.probe(…)` or \
                 `.counter(…)` for it. Its counters: {}",
                self.name,
                listed(&self.counters)
            );
        };
        if index >= self.cheap_counters && !self.counters[index].is_level() {
            self.needs_dear_counters.set(true);
        }
        Ok(index)
    }

    pub fn counter_index(&self, name: &str) -> Option<usize> {
        self.counters.iter().position(|counter| counter.name == name)
    }

    /// Why the contract cannot be judged in this build, if it cannot.
    pub fn lacks_counter(&self) -> Option<String> {
        (self.contract.is_some() && self.cheap_counters == 0).then(|| {
            format!(
                "suite `{}`: it has a contract but nothing that counts its work; add a `.probe(…)` or a `.counter(…)`, \
                 or run it with `cargo twincheck test`. If files are all that matters, add `.probe(probe::io())`",
                self.name
            )
        })
    }

    pub fn candidate(&self, name: &str) -> Result<usize> {
        match self.candidates.iter().position(|candidate| candidate.name == name) {
            Some(index) => Ok(index),
            None => {
                let known = listed(self.candidates.iter().map(|candidate| &candidate.name));
                bail!("suite `{}` has no candidate `{name}`; its candidates: {known}", self.name)
            }
        }
    }

    /// The reference has the index after the last candidate, so that it can be counted and timed like one.
    pub fn name_of(&self, candidate: usize) -> &str {
        self.candidates.get(candidate).map_or("reference", |candidate| &candidate.name)
    }

    /// The candidates with these names, or the default ones if there are no names.
    pub fn select(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            return Ok((0..self.candidates.len()).filter(|&index| !self.candidates[index].by_name_only).collect());
        }
        names.iter().map(|name| self.candidate(name)).collect()
    }
}

impl Viewed for Parts {
    fn counters(&self) -> &[Counter] {
        &self.counters
    }

    fn counter(&self, name: &str) -> Result<usize> {
        Parts::counter(self, name)
    }

    fn reference(&self) -> &Reference {
        &self.reference
    }

    fn keep_answers(&self) {
        self.looks_back.set(true);
    }
}
