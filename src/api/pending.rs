//! What a builder has gathered, and the checks that turn it into a suite's parts.

use super::Suite;
use crate::data::text::listed;
use crate::data::{Result, bail};
use crate::probe::{Meter, Probe};
use crate::subject::{Parts, Reference};
use std::hash::Hasher;

/// Growth needs four sizes, each four times the last.
const LEAST_LARGEST: usize = 64;

pub(super) struct Pending {
    pub parts: Parts,
    /// Of the subjects' closures.
    pub types: fnv::FnvHasher,
    pub probes: Vec<Box<dyn Probe>>,
    pub may_stay_zero: Vec<String>,
    pub mistakes: Vec<String>,
}

impl Pending {
    pub fn new(parts: Parts) -> Pending {
        Pending {
            parts,
            types: Default::default(),
            probes: Default::default(),
            may_stay_zero: Default::default(),
            mistakes: Default::default(),
        }
    }

    pub fn finish(mut self) -> Suite {
        self.parts.counters = self.probes.iter().flat_map(|probe| probe.typed_counters()).collect();
        self.parts.asked_counters = self.parts.counters.len();
        let identity = crate::subject::Identity::of(&self.parts, self.types.finish());
        Suite::new(identity, self.parts.former_names.clone(), move || self.with_probes())
    }

    /// Adds the probes that need no set-up. Trying them starts them, so it waits for the suite's first use.
    fn with_probes(mut self) -> Result<Parts> {
        let fitted = crate::probe::fit(std::mem::take(&mut self.probes), &self.may_stay_zero);
        self.parts.counters = fitted.iter().flat_map(|fitted| fitted.counters.clone()).collect();
        self.validate(&fitted.iter().map(|fitted| fitted.probe.name()).collect::<Vec<_>>())?;
        let meter = Meter::new(fitted);
        Ok(Parts { cheap_counters: meter.cheap_counters(), meter: meter.into(), ..self.parts })
    }

    fn validate(&self, probes: &[&str]) -> Result<()> {
        let parts = &self.parts;
        let fits = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if parts.names().iter().any(|name| name.is_empty() || name.starts_with(['.', '-']) || !name.chars().all(fits)) {
            bail!("its name is also a folder's: use letters, digits, `-`, `_` and `.`, and start with a letter");
        }
        if let Some(mistake) = self.mistakes.first() {
            bail!("{mistake}");
        }
        if parts.candidates.is_empty() {
            bail!("it has no candidate; add one with `.candidate(name, open, apply)`");
        }
        distinct("candidates", parts.candidates.iter().map(|candidate| &candidate.name))?;
        distinct("names", [&parts.name].into_iter().chain(&parts.former_names))?;
        distinct("axes", parts.axes.iter().flat_map(|axis| [&axis.name].into_iter().chain(&axis.former_names)))?;
        distinct("situations", parts.situations.iter().map(|(name, _)| name))?;
        distinct("workloads", parts.workloads.iter().map(|(name, _)| name))?;
        distinct("counters", parts.counters.iter().map(|counter| &counter.name))?;
        let situations = || parts.situations.iter().map(|(name, _)| name);
        if let Some(name) = parts.required.iter().find(|name| !situations().any(|known| known == *name)) {
            bail!("`.must_reach({name:?})` names no situation; its situations: {}", listed(situations()));
        }
        if parts.resolve.is_some() && matches!(parts.reference, Reference::Looped(_)) {
            bail!("`.resolve(…)` cannot see inside a reference that owns its loop; use `Pick::among` in the subjects");
        }
        if parts.resolve.is_some() && !parts.has_reference() {
            bail!("`.resolve(…)` needs a reference; use `Pick::among` or `Pick::opaque` in the candidate");
        }
        let states = || parts.candidates.iter().filter_map(|candidate| candidate.state);
        let of_invariants = parts.invariants.iter().map(|invariant| ("invariant".to_owned(), invariant.check.of));
        let of_counters = parts.own_counters.iter().flat_map(|counter| {
            counter.readers.iter().map(|reader| (format!("counter `{}`", counter.name), reader.of))
        });
        let mut readers = of_invariants.chain(of_counters);
        if let Some((what, of)) = readers.find(|(_, of)| states().all(|state| state.id != of.id)) {
            bail!(
                "its {what} is of a `{}`, which is the state of no candidate; their states: {}. A candidate that \
                 owns its loop asserts its invariants itself, after `stream.answer(…)`, and counts in a cell that it \
                 shares with its counter",
                of.name,
                listed(states().map(|state| state.name))
            );
        }
        if let Some(axis) = parts.axes.iter().find(|axis| axis.largest < LEAST_LARGEST) {
            bail!("axis `{}` must be allowed at least {LEAST_LARGEST} units to show growth", axis.name);
        }
        if let Some(factor) = parts.defaults.tolerance.filter(|factor| factor.is_nan() || *factor < 1.0) {
            bail!("`.cost_tolerance(…)` takes a factor of at least 1, not {factor}");
        }
        if let Some(name) = self.may_stay_zero.iter().find(|name| !probes.contains(&name.as_str())) {
            bail!("`.may_stay_zero({name:?})` names no probe; its probes: {}", listed(probes));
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
