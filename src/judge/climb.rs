//! A stream as measured at rising sizes, and the series of costs in it.

use super::rule::{Curve, Reading};
use super::rung::{Label, Measured, Stage};
use crate::contract::Class;
use crate::failure::{Cause, Failure, Growth, Place};
use std::collections::BTreeMap;

/// The ops of one label that are held to one class on one counter. Their mean cost is judged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Series {
    pub label: Label,
    pub counter: usize,
    pub allowed: Class,
    /// Their answers grow with the bystanders.
    pub explained: bool,
}

/// The class that an op is held to on the counter with this index, if any.
pub(super) type Allowed<'a> = &'a dyn Fn(&Measured, usize) -> Option<Class>;

pub(super) struct Climb<'a> {
    counters: &'a [String],
    allowed: Allowed<'a>,
    warm_up: usize,
    pub sizes: Vec<usize>,
    pub stages: Vec<Stage>,
}

impl<'a> Climb<'a> {
    pub fn new(counters: &'a [String], allowed: Allowed<'a>, warm_up: usize) -> Self {
        Climb { counters, allowed, warm_up, sizes: Vec::new(), stages: Vec::new() }
    }

    pub fn insert(&mut self, index: usize, size: usize, stage: Stage) {
        self.sizes.insert(index, size);
        self.stages.insert(index, stage);
    }

    pub fn drop_lowest(&mut self) {
        self.sizes.remove(0);
        self.stages.remove(0);
    }

    /// What the latest load cost, if that grows quadratically on some counter.
    pub fn quadratic_load(&self) -> Option<u64> {
        let [.., lower, upper] = &self.stages[..] else { return None };
        lower.load.iter().zip(&upper.load).filter(|&(&lower, &upper)| upper / 10 > lower).map(|(_, &upper)| upper).max()
    }

    fn top(&self) -> &[Measured] {
        &self.stages[self.stages.len() - 1].steps
    }

    /// The steps of each series.
    pub fn series(&self) -> BTreeMap<Series, Vec<usize>> {
        let mut series = BTreeMap::<Series, Vec<usize>>::new();
        let mut sightings = BTreeMap::<&str, usize>::new();
        for (step, Measured { label, .. }) in self.top().iter().enumerate() {
            let seen = sightings.entry(label.kind).or_default();
            *seen += 1;
            if *seen <= self.warm_up {
                continue;
            }
            let across = || self.stages.iter().map(|stage| &stage.steps[step]);
            // How much a longer answer may cost cannot be known, so it excuses all linear growth.
            let explained = across().zip(across().skip(1)).any(|(lower, upper)| upper.size > lower.size);
            for counter in 0..self.counters.len() {
                let classes: Option<Vec<Class>> = across().map(|at| (self.allowed)(at, counter)).collect();
                if let Some(loosest) = classes.and_then(|classes| classes.into_iter().max()) {
                    let allowed = if explained { loosest.max(Class::Linear) } else { loosest };
                    series.entry(Series { label: *label, counter, allowed, explained }).or_default().push(step);
                }
            }
        }
        series
    }

    pub fn costs(&self, steps: &[usize], counter: usize) -> Vec<f64> {
        let total = |stage: &Stage| steps.iter().map(|&step| stage.steps[step].counts[counter] as f64).sum::<f64>();
        self.stages.iter().map(|stage| total(stage) / steps.len() as f64).collect()
    }

    pub fn readings(&self, last: bool) -> Vec<(Series, Reading)> {
        let read = |(series, steps): (Series, Vec<usize>)| {
            (
                series,
                Curve { sizes: &self.sizes, costs: &self.costs(&steps, series.counter) }.read(series.allowed, last),
            )
        };
        self.series().into_iter().map(read).collect()
    }

    /// The evidence on a series so far, and the step whose cost rose the most.
    pub fn growth(&self, series: &Series, steps: &[usize]) -> (Growth, usize) {
        let at = |stage: &Stage, step: usize| stage.steps[step].counts[series.counter];
        let rise = |&&step: &&usize| {
            (
                self.top()[step].counts[series.counter].saturating_sub(at(&self.stages[0], step)),
                at(&self.stages[0], step),
            )
        };
        let dearest = *steps.iter().rev().max_by_key(rise).expect("a series has steps");
        let others = (0..self.counters.len()).filter(|&counter| counter != series.counter);
        let curves: Vec<(String, Vec<f64>)> = std::iter::once(series.counter)
            .chain(others)
            .map(|counter| (self.counters[counter].clone(), self.costs(steps, counter)))
            .collect();
        let growth = Growth {
            counter: curves[0].0.clone(),
            allowed: series.allowed,
            found: Curve { sizes: &self.sizes, costs: &curves[0].1 }.class(),
            sizes: self.sizes.clone(),
            curves,
            dearest: self.stages.iter().map(|stage| at(stage, dearest)).collect(),
        };
        (growth, dearest)
    }

    pub fn failure(&self, series: &Series, steps: &[usize]) -> Failure {
        let (growth, dearest) = self.growth(series, steps);
        Failure {
            op_kind: Some(series.label.kind.to_owned()),
            answers: self.top().iter().map(|measured| measured.answer.clone()).collect(),
            notes: self.top()[dearest].notes.clone(),
            ..Failure::new(Cause::Growth(growth), Place::Op(dearest))
        }
    }
}
