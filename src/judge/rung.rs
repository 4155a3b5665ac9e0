//! Judges one run of a case, at one size: answers, budgets, and what growth will need.

use super::{Judge, Tally};
use crate::case::Case;
use crate::contract::Cost;
use crate::error::{Error, Result};
use crate::execute::{Trace, Trailing, View, catch};
use crate::failure::{Cause, Failure, Place, clip};
use std::hash::BuildHasher;

/// The kind of an op, and the shape that the suite gives it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label {
    pub kind: &'static str,
    shape: &'static str,
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.shape.is_empty() { f.write_str(self.kind) } else { write!(f, "{} ({})", self.kind, self.shape) }
    }
}

/// A case as measured at one size.
pub(super) struct Stage {
    /// What loading the bystanders cost, on each counter.
    pub load: Vec<u64>,
    pub steps: Vec<Measured>,
}

/// One op of the stream, as measured at one size.
pub(super) struct Measured {
    pub label: Label,
    pub fingerprint: u64,
    pub counts: Vec<u64>,
    pub allowed: Cost,
    pub size: u64,
    pub answer: String,
    pub notes: Vec<String>,
}

/// The stream's ops at one size, or what went wrong there.
pub(super) type Rung = std::result::Result<Stage, Box<Failure>>;

const ANSWER_WIDTH: usize = 60;

impl Judge<'_> {
    /// Runs `case` on `size` bystanders. Ops are measured only if there are any.
    pub(super) fn rung(&self, case: &Case, size: Option<usize>, compare: bool, tally: &mut Tally) -> Result<Rung> {
        let (executor, suite) = (self.executor, self.executor.suite);
        if let Err((probe, why)) = suite.meter.borrow_mut().start() {
            return Ok(Err(Failure::new(Cause::Blind { probe, why }, Place::Open).into()));
        }
        executor.position.set_size(size);
        let mut ops = match case.bystanders.as_ref().zip(size) {
            Some((bystanders, size)) => {
                tally.reach(&bystanders.axis, size);
                own_code("an axis", || suite.load(bystanders, size))??
            }
            None => Vec::new(),
        };
        let loaded = ops.len();
        ops.extend_from_slice(&case.ops);
        let mut trace = executor.run(self.candidate, &case.setup, ops, loaded, compare);
        tally.add_run(&trace, size.is_some());

        let mut measured = Vec::new();
        let overrun =
            own_code("the contract or a situation", || self.review(&trace, size.is_some(), &mut measured, tally))??;
        let Some((place, cause)) = overrun.or(trace.fault.take()) else {
            let mut load = vec![0; suite.counters.len()];
            for (index, count) in trace.log.counts[..loaded * load.len()].iter().enumerate() {
                load[index % suite.counters.len()] += count;
            }
            return Ok(Ok(Stage { load, steps: measured }));
        };

        let mut failure = Failure::new(cause, place);
        failure.size = size;
        failure.op_kind = place.index(loaded).map(|index| trace.ops[index].kind.to_owned());
        let answered = trace.log.answers.iter().take(trace.agreed()).skip(loaded);
        failure.answers = answered.map(|answer| clip(&(suite.describe)(answer), ANSWER_WIDTH)).collect();
        match place {
            Place::Op(index) if failure.cause.counter().is_some() => failure.notes = trace.log.notes[index].clone(),
            Place::Load(index) => {
                failure.notes.push(format!("bystander op {}: {}", index + 1, trace.ops[index].text()))
            }
            _ => {}
        }
        Ok(Err(Box::new(failure)))
    }

    /// Shows the contract and the situations each op that was answered rightly, up to the first overrun.
    fn review(
        &self,
        trace: &Trace,
        measure: bool,
        measured: &mut Vec<Measured>,
        tally: &mut Tally,
    ) -> Result<Option<(Place, Cause)>> {
        let (executor, suite) = (self.executor, self.executor.suite);
        let measure = measure && !suite.counters.is_empty();
        if suite.contract.is_none() && suite.situations.is_empty() && !measure {
            return Ok(None);
        }
        let trailing = Trailing::new(executor);
        let contract = suite.contract.as_ref().filter(|_| self.contracts);
        let first = if contract.is_some_and(|contract| contract.stateful) { 0 } else { trace.loaded };
        let mut contract = contract.map(|contract| (contract.start)());
        for index in first..trace.agreed() {
            let view = View { executor, trace, trailing: &trailing, index };
            let allowed = contract.as_mut().map_or_else(Cost::any, |contract| contract(&view));
            let Some(step) = index.checked_sub(trace.loaded) else { continue };
            tally.add_contract(&allowed, &view);
            if let Some(cause) = self.overrun(&allowed, view.counts())? {
                return Ok(Some((Place::Op(step), cause)));
            }
            for (name, _) in suite.situations.iter().filter(|(_, reached)| self.contracts && reached(&view)) {
                *tally.situations.entry(name.clone()).or_default() += 1;
            }
            if measure {
                let answer = (suite.describe)(view.answer());
                measured.push(Measured {
                    label: Label {
                        kind: view.op().kind,
                        shape: suite.shape.as_ref().map_or("", |shape| shape(view.op())),
                    },
                    fingerprint: BuildHasher::hash_one(&fnv::FnvBuildHasher::default(), &answer),
                    counts: view.counts().to_vec(),
                    allowed,
                    size: words(&answer).saturating_add(suite.size.as_ref().map_or(0, |size| size(&view))),
                    answer: clip(&answer, ANSWER_WIDTH),
                    notes: trace.log.notes[step].clone(),
                });
            }
        }
        Ok(None)
    }

    fn overrun(&self, allowed: &Cost, counts: &[u64]) -> Result<Option<Cause>> {
        let suite = self.executor.suite;
        for bound in &allowed.bounds {
            bound.counters.iter().try_for_each(|counter| suite.counter(counter).map(drop))?;
            bound.axes.iter().try_for_each(|axis| suite.check_axis(axis))?;
        }
        let mut judged = suite.counters.iter().zip(counts).take(suite.judged);
        Ok(judged.find_map(|(counter, &spent)| {
            let allowed = allowed.budget(counter).filter(|&allowed| spent > allowed)?;
            Some(Cause::Budget { counter: counter.clone(), allowed, spent })
        }))
    }
}

/// A panic in the suite's own code is a mistake in the suite, not a finding.
pub(crate) fn own_code<T>(what: &str, run: impl FnOnce() -> T) -> Result<T> {
    catch(run).map_err(|panic| Error::new(format_args!("{what} {panic}")))
}

/// The size of an answer, from its `Debug` text. Words, not characters: an id that gains a digit
/// is no larger an answer. Only a very long word counts as several.
fn words(text: &str) -> u64 {
    text.as_bytes().split(|byte| b" ,".contains(byte)).map(|word| 1 + word.len() as u64 / 64).sum()
}
