//! Judges growth: runs a stream at rising sizes until the rule is sure.

use super::rule::{Curve, Reading, SCREEN};
use super::rung::Measured;
use super::{Judge, Screen, Tally};
use crate::case::{Bystanders, Case};
use crate::contract::Class;
use crate::error::Result;
use crate::failure::{Cause, Failure, Growth, Place};
use std::collections::BTreeMap;

/// A conviction must repeat with all sizes scaled by each of these, so that no resize causes it.
const RETRIALS: [f64; 2] = [0.87, 0.74];

/// The ops of one kind that are held to one class on one counter. Their mean cost is judged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Series {
    pub kind: &'static str,
    pub counter: usize,
    pub allowed: Class,
}

/// A stream as measured at the sizes climbed so far.
pub(super) struct Climb<'a> {
    counters: &'a [String],
    bystanders: &'a Bystanders,
    pub sizes: Vec<usize>,
    pub rungs: Vec<Vec<Measured>>,
}

/// A climb and the series that it convicts, or a failure of another kind met on the way.
type Climbed<'a> = std::result::Result<(Climb<'a>, Vec<Series>), Box<Failure>>;

impl<'a> Judge<'a> {
    pub(super) fn growth(&self, case: &Case, bystanders: &Bystanders, tally: &mut Tally) -> Result<Option<Failure>> {
        let (first, mut convicted) = match self.climb(case, bystanders, &bystanders.sizes, None, tally)? {
            Ok(climbed) => climbed,
            Err(failure) => return Ok(Some(*failure)),
        };
        for scale in RETRIALS {
            if convicted.is_empty() {
                break;
            }
            let sizes: Vec<usize> =
                bystanders.sizes.iter().map(|&size| (size as f64 * scale).ceil() as usize).collect();
            match self.climb(case, bystanders, &sizes, Some(&convicted), tally)? {
                Ok((_, again)) => convicted = again,
                Err(failure) => return Ok(Some(*failure)),
            }
        }
        // The counter that shows it most plainly is the one that grew by the most.
        let rise = |series: &Series| {
            let costs = first.costs(&first.series()[series], series.counter);
            costs[costs.len() - 1] - costs[0]
        };
        Ok(convicted.iter().max_by(|a, b| rise(a).total_cmp(&rise(b))).map(|series| first.failure(series)))
    }

    /// The quick test that shrinking uses: is the growth that was confirmed still plain at the small sizes?
    pub(super) fn screen(
        &self,
        case: &Case,
        bystanders: &Bystanders,
        screen: &Screen,
        tally: &mut Tally,
    ) -> Result<Option<Failure>> {
        let mut climb = Climb::new(&self.executor.suite.counters, bystanders);
        for &size in &bystanders.sizes[..SCREEN] {
            match self.rung(case, Some(size), false, tally)? {
                Ok(rung) => climb.push(size, rung),
                Err(failure) => return Ok(Some(*failure)),
            }
        }
        let plain = |(series, steps): &(Series, Vec<usize>)| {
            let costs = climb.costs(steps, series.counter);
            let curve = Curve { sizes: &climb.sizes, costs: &costs };
            (series.kind, &climb.counters[series.counter]) == (&screen.op_kind, &screen.counter)
                && curve.read(series.allowed, false) != Reading::Within
                && curve.increment(SCREEN - 1) >= screen.least_increment
        };
        Ok(climb.series().into_iter().find(plain).map(|(series, _)| climb.failure(&series)))
    }

    /// Climbs until no series is in doubt. A retrial follows only the series that stand `accused`.
    fn climb<'c>(
        &self,
        case: &Case,
        bystanders: &'c Bystanders,
        sizes: &[usize],
        accused: Option<&[Series]>,
        tally: &mut Tally,
    ) -> Result<Climbed<'c>>
    where
        'a: 'c,
    {
        let mut climb = Climb::new(&self.executor.suite.counters, bystanders);
        for (index, &size) in sizes.iter().enumerate() {
            // A naive reference may load in quadratic time, so the large sizes go without it.
            let compare = accused.is_none() && index < SCREEN;
            match self.rung(case, Some(size), compare, tally)? {
                Ok(rung) => climb.push(size, rung),
                Err(failure) => return Ok(Err(failure)),
            }
            if index + 1 < SCREEN {
                continue;
            }
            let mut readings = climb.readings(index + 1 == sizes.len());
            readings.retain(|(series, _)| accused.is_none_or(|accused| accused.contains(series)));
            let convicted: Vec<Series> =
                readings.iter().filter(|(_, reading)| *reading == Reading::Beyond).map(|(series, _)| *series).collect();
            if !convicted.is_empty() || readings.iter().all(|(_, reading)| *reading == Reading::Within) {
                return Ok(Ok((climb, convicted)));
            }
        }
        Ok(Ok((climb, Vec::new())))
    }
}

impl<'a> Climb<'a> {
    pub fn new(counters: &'a [String], bystanders: &'a Bystanders) -> Self {
        Climb { counters, bystanders, sizes: Vec::new(), rungs: Vec::new() }
    }

    pub fn push(&mut self, size: usize, rung: Vec<Measured>) {
        self.sizes.push(size);
        self.rungs.push(rung);
    }

    fn top(&self) -> &[Measured] {
        &self.rungs[self.rungs.len() - 1]
    }

    /// The steps of each series.
    fn series(&self) -> BTreeMap<Series, Vec<usize>> {
        let mut series = BTreeMap::<Series, Vec<usize>>::new();
        let mut sightings = BTreeMap::<&str, usize>::new();
        for (step, measured) in self.top().iter().enumerate() {
            let seen = sightings.entry(measured.kind).or_default();
            *seen += 1;
            if *seen <= self.bystanders.warm_up {
                continue;
            }
            let across = || self.rungs.iter().map(|rung| &rung[step]);
            // How much a longer answer may cost cannot be known, so it excuses all linear growth.
            let excused = across().zip(across().skip(1)).any(|(lower, upper)| upper.size > lower.size);
            for (counter, name) in self.counters.iter().enumerate() {
                let classes: Option<Vec<Class>> =
                    across().map(|at| at.allowed.class(name, &self.bystanders.axis)).collect();
                if let Some(loosest) = classes.and_then(|classes| classes.into_iter().max()) {
                    let allowed = if excused { loosest.max(Class::Linear) } else { loosest };
                    series.entry(Series { kind: measured.kind, counter, allowed }).or_default().push(step);
                }
            }
        }
        series
    }

    fn costs(&self, steps: &[usize], counter: usize) -> Vec<f64> {
        let total = |rung: &Vec<Measured>| steps.iter().map(|&step| rung[step].counts[counter] as f64).sum::<f64>();
        self.rungs.iter().map(|rung| total(rung) / steps.len() as f64).collect()
    }

    fn readings(&self, last: bool) -> Vec<(Series, Reading)> {
        let read = |(series, steps): (Series, Vec<usize>)| {
            (
                series,
                Curve { sizes: &self.sizes, costs: &self.costs(&steps, series.counter) }.read(series.allowed, last),
            )
        };
        self.series().into_iter().map(read).collect()
    }

    fn failure(&self, series: &Series) -> Failure {
        let (steps, top) = (&self.series()[series], self.top());
        let dearest =
            *steps.iter().rev().max_by_key(|&&step| top[step].counts[series.counter]).expect("a series has steps");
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
            dearest: self.rungs.iter().map(|rung| rung[dearest].counts[series.counter]).collect(),
        };
        Failure {
            op_kind: Some(series.kind.to_owned()),
            answers: top.iter().map(|measured| measured.answer.clone()).collect(),
            notes: top[dearest].notes.clone(),
            ..Failure::new(Cause::Growth(growth), Place::Op(dearest))
        }
    }
}
