//! Judges growth: runs a stream at rising sizes until the rule is sure.

use super::climb::{Allowed, Climb, Series};
use super::rule::{Curve, Reading, SCREEN};
use super::rung::Measured;
use super::{Judge, Screen, Tally};
use crate::case::{Bystanders, Case};
use crate::error::Result;
use crate::failure::Failure;
use std::collections::BTreeMap;

/// A conviction must repeat with all sizes scaled by each of these, so that no resize causes it.
const RETRIALS: [f64; 2] = [0.87, 0.74];
/// Once a quadratic load has cost this much, a size below the others is tried before one above.
const DEAR_LOAD: u64 = 1 << 22;
/// Past this much, the next size would take minutes, and the climb ends.
const DEAREST_LOAD: u64 = 1 << 28;

/// A climb, and the evidence on each series that it convicts.
pub(super) type Verdict<'a> = (Climb<'a>, BTreeMap<Series, Failure>);
/// `Err` is a failure of another kind, met on the way.
pub(super) type Climbed<'a> = std::result::Result<Verdict<'a>, Box<Failure>>;

/// One stream on trial.
pub(super) struct Trial<'a> {
    pub case: &'a Case,
    pub bystanders: &'a Bystanders,
    pub allowed: Allowed<'a>,
    /// Whether to go on after the first conviction, until every series is decided.
    pub thorough: bool,
}

impl<'a> Judge<'a> {
    fn by_contract<'b>(
        &'b self,
        bystanders: &'b Bystanders,
    ) -> impl Fn(&Measured, usize) -> Option<crate::contract::Class> + 'b {
        let suite = self.executor.suite;
        move |measured, counter| {
            (counter < suite.judged).then(|| measured.allowed.class(&suite.counters[counter], &bystanders.axis))?
        }
    }

    pub(super) fn growth(&self, case: &Case, bystanders: &Bystanders, tally: &mut Tally) -> Result<Option<Failure>> {
        let allowed = self.by_contract(bystanders);
        Ok(match self.try_thrice(&Trial { case, bystanders, allowed: &allowed, thorough: false }, tally)? {
            Err(failure) => Some(*failure),
            Ok((climb, convicted)) => {
                tally.judged.extend(
                    climb.series().keys().map(|series| (bystanders.axis.clone(), series.label.kind.to_owned())),
                );
                // The counter that shows it most plainly is the one that grew by the most. Bytes always would.
                convicted.into_values().max_by_key(|failure| {
                    failure.growth().map(|growth| (!growth.counter.contains("bytes"), growth.rise() as u64))
                })
            }
        })
    }

    /// Convicts the series that three climbs all do.
    pub(super) fn try_thrice<'t>(&self, trial: &Trial<'t>, tally: &mut Tally) -> Result<Climbed<'t>>
    where
        'a: 't,
    {
        let (first, mut convicted) = match self.climb(trial, &trial.bystanders.sizes, None, tally)? {
            Ok(verdict) => verdict,
            failed => return Ok(failed),
        };
        let ladder = trial.bystanders.from(first.sizes[0]).sizes;
        for scale in RETRIALS {
            if convicted.is_empty() {
                break;
            }
            let sizes: Vec<usize> = ladder.iter().map(|&size| (size as f64 * scale).ceil() as usize).collect();
            match self.climb(trial, &sizes, Some(&convicted), tally)? {
                Ok((_, again)) => convicted.retain(|series, _| again.contains_key(series)),
                failed => return Ok(failed),
            }
        }
        Ok(Ok((first, convicted)))
    }

    /// The quick test that shrinking uses: is the growth that was confirmed still plain at the small sizes?
    pub(super) fn screen(
        &self,
        case: &Case,
        bystanders: &Bystanders,
        screen: &Screen,
        tally: &mut Tally,
    ) -> Result<Option<Failure>> {
        let (counters, allowed) = (&self.executor.suite.counters, self.by_contract(bystanders));
        let mut climb = Climb::new(counters, &allowed, bystanders.warm_up);
        for (index, size) in bystanders.sizes[..SCREEN].iter().map(|size| size / screen.divisor).enumerate() {
            match self.rung(case, Some(size), false, tally)? {
                Ok(stage) => climb.insert(index, size, stage),
                Err(failure) => return Ok(Some(*failure)),
            }
        }
        let plain = |(series, steps): &(Series, Vec<usize>)| {
            let costs = climb.costs(steps, series.counter);
            let curve = Curve { sizes: &climb.sizes, costs: &costs };
            (series.label.kind, &counters[series.counter]) == (&screen.op_kind, &screen.counter)
                && curve.read(series.allowed, false) != Reading::Within
                && curve.increment(SCREEN - 1) >= screen.least_increment
        };
        Ok(climb.series().into_iter().find(plain).map(|(series, steps)| climb.failure(&series, &steps)))
    }

    /// Climbs until no series is in doubt. A retrial follows only the series that stand `accused`.
    fn climb<'t>(
        &self,
        trial: &Trial<'t>,
        sizes: &[usize],
        accused: Option<&BTreeMap<Series, Failure>>,
        tally: &mut Tally,
    ) -> Result<Climbed<'t>>
    where
        'a: 't,
    {
        let mut climb = Climb::new(&self.executor.suite.counters, trial.allowed, trial.bystanders.warm_up);
        let mut convicted = BTreeMap::new();
        // Says whether any series is still in doubt.
        let read = |climb: &Climb<'_>, last: bool, convicted: &mut BTreeMap<Series, Failure>| {
            let (mut readings, steps) = (climb.readings(last), climb.series());
            readings.retain(|(series, _)| {
                accused.is_none_or(|accused| accused.contains_key(series)) && !convicted.contains_key(series)
            });
            for (series, reading) in &mut readings {
                let Some(first) = accused.and_then(|accused| accused[series].growth()) else { continue };
                let again = Curve { sizes: &climb.sizes, costs: &climb.costs(&steps[series], series.counter) };
                if again.echoes(Curve { sizes: &first.sizes, costs: &first.curves[0].1 }, series.allowed) {
                    *reading = Reading::Beyond;
                }
            }
            let beyond = readings.iter().filter(|(_, reading)| *reading == Reading::Beyond);
            convicted.extend(beyond.map(|(series, _)| (*series, climb.failure(series, &steps[series]))));
            readings.iter().any(|(_, reading)| *reading == Reading::Suspect)
        };
        for (index, &size) in sizes.iter().enumerate() {
            // A naive reference may load in quadratic time, so the large sizes go without it.
            let compare = self.contracts && accused.is_none() && index < SCREEN;
            match self.rung(trial.case, Some(size), compare, tally)? {
                Ok(stage) => climb.insert(index, size, stage),
                Err(failure) => return Ok(Err(failure)),
            }
            if index + 1 < SCREEN {
                continue;
            }
            let in_doubt = read(&climb, index + 1 == sizes.len(), &mut convicted);
            let load = climb.quadratic_load().unwrap_or(0);
            if !in_doubt || (!convicted.is_empty() && (!trial.thorough || load > DEAR_LOAD)) {
                break;
            }
            if index + 1 == SCREEN && load > DEAR_LOAD && sizes[0] >= 128 && accused.is_none() {
                match self.rung(trial.case, Some(sizes[0] / 4), false, tally)? {
                    Ok(stage) => climb.insert(0, sizes[0] / 4, stage),
                    Err(failure) => return Ok(Err(failure)),
                }
                read(&climb, false, &mut convicted);
                if !convicted.is_empty() {
                    break;
                }
                climb.drop_lowest();
            }
            if load > DEAREST_LOAD && index >= SCREEN {
                read(&climb, true, &mut convicted);
                break;
            }
        }
        Ok(Ok((climb, convicted)))
    }
}

#[cfg(all(test, feature = "arbitrary-1"))]
mod tests {
    use super::*;
    use crate::datum::Datum;
    use crate::execute::{Executor, Position};
    use std::cell::{Cell, RefCell};
    use std::rc::Rc;

    /// Whether a read that costs `read` is convicted when a write costs `write`, and the sizes that were loaded.
    fn climbed(write: fn(u64) -> u64, read: fn(u64) -> u64) -> (bool, Vec<usize>) {
        let (spent, loaded) = (Rc::new(Cell::new(0)), Rc::new(RefCell::new(Vec::new())));
        let (counter, loads) = (spent.clone(), loaded.clone());
        let apply = move |entries: &mut u64, &is_write: &bool| {
            spent.set(spent.get() + if is_write { write(*entries) } else { read(*entries) });
            *entries += u64::from(is_write);
        };
        let suite = crate::suite("ladder", crate::ops::arbitrary::<bool>())
            .reference(|_| (), |(), _| ())
            .candidate("c", |_| 0, apply)
            .counter("steps", move || counter.get())
            .axis("entries", move |n| {
                loads.borrow_mut().push(n);
                vec![true; n]
            })
            .contract(|_| crate::Cost::log())
            .build();
        let executor = Executor::new(suite.parts().unwrap(), Position::private().unwrap(), &std::env::temp_dir());
        loaded.take();
        let sizes = vec![256, 1_024, 4_096, 16_384, 65_536];
        let bystanders = Some(Bystanders { axis: "entries".into(), sizes, warm_up: 0, derived: None });
        let case = Case { setup: Datum::new(()), bystanders, ops: vec![Datum::new(false)] };
        let judge = Judge { executor: &executor, candidate: 0, contracts: true };
        (judge.case(&case, None, &mut Tally::default()).unwrap().is_some(), loaded.take())
    }

    #[test]
    fn a_conviction_takes_two_retrials_and_an_acquittal_none() {
        assert_eq!(climbed(|_| 1, |_| 9), (false, vec![256, 1_024, 4_096]));
        assert_eq!(climbed(|_| 1, |n| n), (true, vec![256, 1_024, 4_096, 16_384, 223, 891, 3_564, 190, 758, 3_032]));
        let resizes = |n: u64| if n.is_power_of_two() { n } else { 1 };
        assert_eq!(climbed(|_| 1, resizes), (false, vec![256, 1_024, 4_096, 16_384, 223, 891, 3_564]));
    }

    #[test]
    fn a_quadratic_load_sends_the_climb_down_and_ends_it_early() {
        assert_eq!(climbed(|n| n, |n| n), (true, vec![256, 1_024, 4_096, 64, 56, 223, 891, 48, 190, 758]));
        let hidden = |n| 1_000_000 + n;
        let sizes = vec![256, 1_024, 4_096, 64, 16_384, 223, 891, 3_564, 14_255, 190, 758, 3_032, 12_125];
        assert_eq!(climbed(|n| 4 * n, hidden), (true, sizes));
        // Neither a cheap quadratic load nor a dear linear one does that.
        assert_eq!(climbed(|n| n / 4, hidden).1[..5], [256, 1_024, 4_096, 16_384, 65_536]);
        assert_eq!(climbed(|_| 1 << 20, hidden).1[..5], [256, 1_024, 4_096, 16_384, 65_536]);
    }
}
