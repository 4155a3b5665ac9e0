//! A suite with its types erased: all that the stages know of the user's code.

use crate::case::{Along, Bystanders, Case};
use crate::contract::Cost;
use crate::datum::Datum;
use crate::error::{Error, Result, bail, listed};
use crate::execute::{Answer, Meter, Scratch, Session, View};
use crate::generate::{Domain, derived};
use crate::workload::Script;
use std::any::Any;
use std::cell::RefCell;
use std::time::Duration;

/// Runs a subject through a session, given the setup and a scratch folder.
pub(crate) type Subject = Box<dyn Fn(&Datum, &Scratch, &mut Session<'_>)>;
pub(crate) type Open = Box<dyn Fn(&Datum, &Scratch) -> Box<dyn Any>>;
pub(crate) type Apply = Box<dyn Fn(&mut dyn Any, &Datum) -> Answer>;
pub(crate) type Resolve = Box<dyn Fn(&dyn Any, &Datum) -> Datum>;
/// `Err` holds how the answers differ, or nothing if the rule does not say.
pub(crate) type Agree = Box<dyn Fn(&Datum, &Answer, &Answer) -> std::result::Result<(), String>>;
pub(crate) type NamedWorkload = (String, Box<dyn Fn() -> Script>);
pub(crate) type Shape = Box<dyn Fn(&Datum) -> &'static str>;
pub(crate) type Observer<T> = Box<dyn Fn(&View<'_>) -> T>;
/// A contract with fresh state, for one case.
pub(crate) type Judge = Box<dyn FnMut(&View<'_>) -> Cost>;

pub(crate) struct Parts {
    pub name: String,
    pub ops: Domain,
    pub setups: Domain,
    pub reference: Reference,
    pub agree: Agree,
    pub describe: fn(&Answer) -> String,
    pub meter: RefCell<Meter>,
    pub counters: Vec<String>,
    /// How many of the counters contracts are about. The rest are there for surveys only.
    pub judged: usize,
    pub shape: Option<Shape>,
    pub resolve: Option<Resolve>,
    pub candidates: Vec<Candidate>,
    pub axes: Vec<Axis>,
    pub contract: Option<Contract>,
    pub size: Option<Observer<u64>>,
    pub situations: Vec<(String, Observer<bool>)>,
    pub defaults: Defaults,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line compares"))]
    pub workloads: Vec<NamedWorkload>,
}

pub(crate) enum Reference {
    /// Its state can be shown to a contract and to the resolver of picks.
    Stepped(Open, Apply),
    Looped(Subject),
}

pub(crate) struct Candidate {
    pub name: String,
    pub subject: Subject,
    pub by_name_only: bool,
}

pub(crate) struct Axis {
    pub name: String,
    pub largest: usize,
    pub ops: Box<dyn Fn(usize) -> Vec<Datum>>,
}

pub(crate) struct Contract {
    pub start: Box<dyn Fn() -> Judge>,
    /// It folds state over earlier ops, so it must see the bystanders too.
    pub stateful: bool,
}

/// What a suite asks for unless the settings say otherwise.
pub(crate) struct Defaults {
    pub ops: u64,
    pub trials: u64,
    pub hang_limit: Duration,
    pub memory_cap: u64,
}

impl Default for Defaults {
    fn default() -> Self {
        Defaults { ops: 50_000, trials: 4, hang_limit: Duration::from_secs(20), memory_cap: 4 << 30 }
    }
}

impl Parts {
    pub fn axis(&self, name: &str) -> Result<&Axis> {
        self.axes.iter().find(|axis| axis.name == name).ok_or_else(|| {
            let known = listed(self.axes.iter().map(|axis| &axis.name));
            Error::new(format_args!("suite `{}` has no axis `{name}`; its axes: {known}", self.name))
        })
    }

    /// With no axis declared, a name must be one that a derived axis could have.
    pub fn check_axis(&self, name: &str) -> Result<()> {
        if !self.axes.is_empty() {
            return self.axis(name).map(drop);
        }
        if name.split('+').any(|kind| self.ops.kind_index(kind).is_none()) {
            let kinds = listed(self.ops.kinds.iter().map(|kind| kind.name));
            bail!("suite `{}` has no axis `{name}`; a derived axis is named after kinds of op: {kinds}", self.name);
        }
        Ok(())
    }

    pub fn declared_axes(&self) -> Vec<Along> {
        self.axes.iter().map(|axis| Along { axis: axis.name.clone(), largest: axis.largest, derived: None }).collect()
    }

    /// The ops that load `size` bystanders.
    pub fn load(&self, bystanders: &Bystanders, size: usize) -> Result<Vec<Datum>> {
        let Some(derived) = &bystanders.derived else { return Ok((self.axis(&bystanders.axis)?.ops)(size)) };
        derived::units(&self.ops, derived, 0..size).ok_or_else(|| {
            Error::new(format_args!(
                "the derived axis `{}` makes an op that suite `{}` does not allow",
                bystanders.axis, self.name
            ))
        })
    }

    pub fn counter(&self, name: &str) -> Result<usize> {
        self.counters[..self.judged].iter().position(|counter| counter == name).ok_or_else(|| {
            Error::new(format_args!(
                "suite `{}` names the counter `{name}`, which no probe reads; add a `.probe(…)` or \
                 `.counter(…)` for it. Its counters: {}",
                self.name,
                listed(&self.counters[..self.judged])
            ))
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

    /// The candidates with these names, or the default ones if there are no names.
    pub fn select(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            return Ok((0..self.candidates.len()).filter(|&index| !self.candidates[index].by_name_only).collect());
        }
        names.iter().map(|name| self.candidate(name)).collect()
    }

    pub fn parse(&self, case: &Case<String>) -> Result<Case> {
        let parse = |domain: &Domain, text: &String| {
            (domain.generator.codec.parse)(text)
                .map_err(|error| Error::new(format_args!("`{text}` cannot be read back from RON: {}", error.code)))
        };
        Ok(Case {
            setup: parse(&self.setups, &case.setup)?,
            bystanders: case.bystanders.clone(),
            ops: case.ops.iter().map(|op| parse(&self.ops, op)).collect::<Result<_>>()?,
        })
    }
}
