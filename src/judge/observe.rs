//! Measures with no contract: what class each cost is in, and what each op did.

use super::ladder::Trial;
use super::rule::{Curve, Reading, SCREEN};
use super::rung::Measured;
use super::{Judge, Tally};
use crate::case::Case;
use crate::contract::Class;
use crate::error::Result;
use crate::failure::Failure;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How the ops of one label grow on one counter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub label: String,
    pub class: Class,
    /// Their answers grow too.
    pub explained: bool,
    /// Three climbs agree that it is past the class that was expected.
    pub convicted: bool,
    /// The curves and the dearest op, as a growth finding would show them.
    pub evidence: Failure,
}

/// One op at one size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StepCost {
    pub label: String,
    pub counts: Vec<u64>,
    /// A hash of the answer.
    pub answer: u64,
    pub size: u64,
}

/// Narrows an observation to one label, and the class expected on each of some counters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Expected {
    pub label: String,
    pub classes: BTreeMap<String, Class>,
}

type Outcome<T> = Result<std::result::Result<Vec<T>, Box<Failure>>>;

impl Judge<'_> {
    /// Every series of a case with a ladder of sizes. Unless `expected` says otherwise, each is
    /// followed for as long as it may be past logarithmic.
    pub fn observe(&self, case: &Case, expected: Option<&Expected>, tally: &mut Tally) -> Outcome<Observation> {
        let Some(bystanders) = &case.bystanders else { return Ok(Ok(Vec::new())) };
        let counters = &self.executor.suite.counters;
        let allowed = |measured: &Measured, counter: usize| match expected {
            Some(Expected { label, classes }) => {
                classes.get(&counters[counter]).copied().filter(|_| measured.label.to_string() == *label)
            }
            None => Some(Class::Log),
        };
        let (climb, convicted) =
            match self.try_thrice(&Trial { case, bystanders, allowed: &allowed, thorough: true }, tally)? {
                Ok(verdict) => verdict,
                Err(failure) => return Ok(Err(failure)),
            };
        let mut observations = Vec::new();
        for (series, steps) in climb.series().into_iter().filter(|(series, _)| !convicted.contains_key(series)) {
            let costs = climb.costs(&steps, series.counter);
            let curve = Curve { sizes: &climb.sizes, costs: &costs };
            let class = if series.allowed > Class::Log && curve.read(Class::Log, false) != Reading::Within {
                curve.class().clamp(Class::Root, series.allowed)
            } else if costs[SCREEN - 1] - costs[0] >= (0.08 * costs[0]).max(1.0) {
                Class::Log
            } else {
                Class::Flat
            };
            let (label, evidence) = (series.label.to_string(), climb.failure(&series, &steps));
            observations.push(Observation { label, class, explained: series.explained, convicted: false, evidence });
        }
        observations.extend(convicted.into_iter().map(|(series, evidence)| Observation {
            label: series.label.to_string(),
            class: evidence.growth().map_or(series.allowed, |growth| growth.found),
            explained: series.explained,
            convicted: true,
            evidence,
        }));
        Ok(Ok(observations))
    }

    /// The ops of a case, at its first size.
    pub fn steps(&self, case: &Case, tally: &mut Tally) -> Outcome<StepCost> {
        let size = case.bystanders.as_ref().map_or(0, |bystanders| bystanders.sizes[0]);
        let cost = |measured: Measured| StepCost {
            label: measured.label.to_string(),
            counts: measured.counts,
            answer: measured.fingerprint,
            size: measured.size,
        };
        Ok(self.rung(case, Some(size), self.contracts, tally)?.map(|stage| stage.steps.into_iter().map(cost).collect()))
    }
}
