//! What a builder has gathered, and the checks that turn it into a suite's parts.

use super::parts::{
    Agree, Axis, Candidate, Contract, Defaults, NamedWorkload, Observer, Parts, Reference, Resolve, Shape,
};
use crate::error::{Result, bail, listed};
use crate::execute::{Answer, Meter};
use crate::generate::Domain;
use crate::ops::Generator;
use crate::probe::Probe;
use std::cell::RefCell;

/// Growth needs four sizes, each four times the last.
const LEAST_LARGEST: usize = 64;

pub(super) struct Pending {
    pub name: String,
    ops: Generator,
    setups: Generator,
    reference: Reference,
    pub agree: Option<Agree>,
    pub resolve: Option<Resolve>,
    pub candidates: Vec<Candidate>,
    pub probes: Vec<Box<dyn Probe>>,
    pub may_stay_zero: Vec<String>,
    pub axes: Vec<Axis>,
    pub contract: Option<Contract>,
    pub size: Option<Observer<u64>>,
    pub shape: Option<Shape>,
    pub situations: Vec<(String, Observer<bool>)>,
    pub defaults: Defaults,
    pub workloads: Vec<NamedWorkload>,
    pub mistakes: Vec<String>,
}

impl Pending {
    pub fn new(name: String, ops: Generator, setups: Generator, reference: Reference) -> Pending {
        Pending {
            name,
            ops,
            setups,
            reference,
            agree: None,
            resolve: None,
            candidates: Vec::new(),
            probes: Vec::new(),
            may_stay_zero: Vec::new(),
            axes: Vec::new(),
            contract: None,
            size: None,
            shape: None,
            situations: Vec::new(),
            defaults: Defaults::default(),
            workloads: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    pub fn finish(mut self, agree: Agree, describe: fn(&Answer) -> String) -> Result<Parts> {
        let own: Vec<String> = self.probes.iter().flat_map(|probe| probe.counters()).collect();
        for probe in crate::probe::available(!own.is_empty())
            .filter(|probe| !probe.counters().iter().any(|counter| own.contains(counter)))
        {
            self.may_stay_zero.push(probe.name().to_owned());
            self.probes.push(probe);
        }
        let counters: Vec<String> = self.probes.iter().flat_map(|probe| probe.counters()).collect();
        self.validate(&counters)?;
        Ok(Parts {
            ops: Domain::learn(self.ops, "op")?,
            setups: Domain::learn(self.setups, "setup")?,
            meter: RefCell::new(Meter::new(self.probes, &self.may_stay_zero)),
            name: self.name,
            reference: self.reference,
            agree,
            describe,
            // Switching block counts on must not change what an existing contract means.
            judged: if own.is_empty() { counters.len() } else { own.len() },
            counters,
            shape: self.shape,
            resolve: self.resolve,
            candidates: self.candidates,
            axes: self.axes,
            contract: self.contract,
            size: self.size,
            situations: self.situations,
            defaults: self.defaults,
            workloads: self.workloads,
        })
    }

    fn validate(&self, counters: &[String]) -> Result<()> {
        let fits = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if self.name.is_empty() || self.name.starts_with(['.', '-']) || !self.name.chars().all(fits) {
            bail!("its name is also a folder's: use letters, digits, `-`, `_` and `.`, and start with a letter");
        }
        if let Some(mistake) = self.mistakes.first() {
            bail!("{mistake}");
        }
        if self.candidates.is_empty() {
            bail!("it has no candidate; add one with `.candidate(name, open, apply)`");
        }
        distinct("candidates", self.candidates.iter().map(|candidate| &candidate.name))?;
        distinct("axes", self.axes.iter().map(|axis| &axis.name))?;
        distinct("situations", self.situations.iter().map(|(name, _)| name))?;
        distinct("workloads", self.workloads.iter().map(|(name, _)| name))?;
        distinct("counters", counters)?;
        if self.contract.is_some() && counters.is_empty() {
            bail!(
                "it has a contract but nothing that counts; add a `.probe(…)` or a `.counter(…)`, or run it with `cargo twincheck test`"
            );
        }
        if self.resolve.is_some() && matches!(self.reference, Reference::Looped(_)) {
            bail!("`.resolve(…)` cannot see inside a reference that owns its loop; use `Pick::among` in the subjects");
        }
        if let Some(axis) = self.axes.iter().find(|axis| axis.largest < LEAST_LARGEST) {
            bail!("axis `{}` must be allowed at least {LEAST_LARGEST} units to show growth", axis.name);
        }
        let probes = || self.probes.iter().map(|probe| probe.name());
        if let Some(name) = self.may_stay_zero.iter().find(|name| !probes().any(|probe| probe == *name)) {
            bail!("`.may_stay_zero({name:?})` names no probe; its probes: {}", listed(probes()));
        }
        Ok(())
    }
}

fn distinct<'a>(what: &str, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => bail!("two of its {what} are named `{name}`; rename one"),
        None => Ok(()),
    }
}
