//! Searches cases with faults, and says what they could not show.

use super::findings::Findings;
use super::{Budget, search};
use crate::data::Weight;
use crate::data::text::counted;
use crate::data::{Fault, Injected, Result};

use crate::generate::{Faulty, Recipe, rng_for};
use crate::judge::coverage;
use crate::report::Report;
use std::time::Instant;

/// Unless the suite says, there is a case for each so many ops of the budget, for crashes and again for errors.
const OPS_FOR_A_CASE: u64 = 500;
const LEAST_CASES: u64 = 16;
/// The cases go in rounds, each of which knows from those before it which kinds of op write.
const ROUND: u64 = 16;
/// Of so many cases, one is of any kind of op, one is on bystanders, and one is of the first open.
const ANY_KIND: u64 = 4;
const LOADED: u64 = 8;
const FIRST_OPEN: u64 = 32;

pub(super) fn search(findings: &mut Findings<'_>, sharers: usize, report: &mut Report) -> Result<()> {
    let target = findings.target;
    let mut injected = Injected::default();
    let faults = target.faults();
    if faults.is_empty() || findings.is_done() {
        return Ok(());
    }
    // A process that a subject has left running would not get through the filter for faults.
    target.workers.restart();
    let outcome = faults.iter().try_for_each(|&fault| inject(findings, fault, sharers, &mut injected));
    target.workers.restart();
    outcome?;
    if !findings.is_done() {
        review(&injected, report);
    }
    report.tally.injected.merge(injected);
    Ok(())
}

fn inject(findings: &mut Findings<'_>, fault: Fault, sharers: usize, injected: &mut Injected) -> Result<()> {
    let suite = findings.target.run.suite;
    let settings = findings.target.run.settings;
    let started = Instant::now();
    let usual = suite.defaults.fault_cases.unwrap_or((suite.defaults.ops / OPS_FOR_A_CASE).max(LEAST_CASES));
    let kinds = Vec::from_iter(suite.ops.kinds.iter().map(|kind| kind.name.to_owned()));
    let axes = suite.declared_axes();
    // However small the budget, the open and each kind of op meet a fault.
    let least = kinds.len() as u64 + 1;
    let (count, time) = match settings.budget {
        Some(Budget::Time(time)) => (u64::MAX, Some(time / sharers as u32)),
        Some(Budget::Ops(ops)) => ((usual.saturating_mul(ops) / suite.defaults.ops.max(1)).max(least), None),
        None => (usual.max(least), None),
    };
    let mut done = 0;
    while done < count && !findings.is_done() && (done == 0 || time.is_none_or(|time| started.elapsed() < time)) {
        let writers = injected.writers.clone();
        let case = |number: u64| {
            let seed = settings.seed;
            let index = settings.shard.nth(number);
            let mut rng = rng_for(&[index, seed]);
            let in_flight = match rng.choice(&writers) {
                _ if number.is_multiple_of(FIRST_OPEN.max(least)) => None,
                _ if number < least => kinds.get(number as usize - 1),
                Some(writer) if rng.u64(..ANY_KIND) > 0 => Some(writer),
                _ => rng.choice(&kinds),
            };
            // Each error runs the whole case again.
            let is_loaded = number % LOADED == LOADED - 1 && fault != Fault::Errors;
            let axis = rng.choice(&axes).filter(|_| is_loaded);
            Recipe::Faulty(
                Faulty {
                    seed,
                    index,
                    fault,
                    in_flight: in_flight.cloned(),
                    writers: writers.clone(),
                    axis: axis.cloned(),
                }
                .into(),
            )
        };
        let end = if done == 0 { least } else { count.min(done + ROUND) };
        let share = time.map_or(done as f64 / count as f64, |time| started.elapsed().div_duration_f64(time));
        injected.merge(search::among(findings, &mut (done..end).map(case), share)?.injected);
        done = end;
    }
    Ok(())
}

fn review(injected: &Injected, report: &mut Report) {
    let Injected { cases, images, errors, passed_over, .. } = *injected;
    report.notes.add_all(Weight::Unjudged, coverage::why_faults_show_nothing(injected));
    let passed_over = if passed_over > 0 {
        format!("; {} of long ops met none", counted(passed_over, "call"))
    } else {
        String::new()
    };
    let images = counted(images, "crash image");
    let errors = counted(errors, "I/O error");
    let cases = counted(cases, "case");
    report.notes.remark(format!("faults: {images} and {errors} in {cases}{passed_over}"));
}
