//! Compares two candidates on one stream: the same answers first, then pairs of timings.

mod against;
mod summary;

use crate::data::Doing;
pub(crate) use against::SavedComparison;
use summary::Pair;

use super::{Run, Target};
use crate::data::{Case, Place, Result, Times, bail};
use crate::report::Finding;
use crate::report::comparison::Comparison;
use crate::subject::Workload;
use crate::worker::{CountAlone, CountBoth, Failed, Load, Time};

/// Or which of the two failed, and how.
type Sided<T> = std::result::Result<T, (usize, Box<Failed>)>;

/// With a base, the baseline is of that build.
pub(crate) fn compare(run: &Run<'_>, subjects: Pair<usize>, load: &Load, pairs: usize) -> Result<Comparison> {
    let workload = load.workload(run.suite)?;
    if workload.timed.is_empty() {
        bail!("there is no op to time");
    }
    let of_base = run.swapped();
    let targets = [of_base.as_ref().unwrap_or(run).target(subjects[0]).alone(), run.target(subjects[1]).alone()];
    let mut names = targets.map(|target| target.name().to_owned());
    run.settings.base.iter().for_each(|base| names[0] += &format!(" at {}", base.name));
    let mut comparison = Comparison { suite: run.suite.name.clone(), subjects: names, ..Comparison::default() };
    run.pace.turn_to(Doing::Measuring);
    let measured = match count(targets, load, &workload, pairs)? {
        Ok(counted) => time(targets, load, pairs)?.map(|timed| (counted, timed)),
        Err(failed) => Err(failed),
    };
    match measured {
        Ok((counted, timed)) => {
            summary::Pairs { counters: &run.suite.counters, counted, timed }.fill(&mut comparison, &workload)?
        }
        Err((side, failed)) => {
            comparison.finding = Some(Finding { of_baseline: side == 0, ..excerpt(targets[side], workload, *failed) })
        }
    }
    Ok(comparison)
}

/// Counted pairs: two if they agree exactly, and otherwise as many as are timed.
fn count(
    targets: Pair<Target<'_>>,
    load: &Load,
    workload: &Workload,
    pairs: usize,
) -> Result<Sided<Vec<Pair<Vec<u64>>>>> {
    let mut counted = Vec::new();
    let [baseline, candidate] = targets.map(|target| target.terms.candidate);
    while counted.len() < pairs && !matches!(&counted[..], [first, second] if first == second) {
        let pair = if targets[1].others.is_some() {
            count_in_two_builds(targets, load, workload, false)?
        } else {
            let outcome = targets[1].ask(CountBoth { load: load.clone(), baseline })?.outcome;
            outcome.map_err(|failed| (usize::from(failed.candidate == candidate), failed))
        };
        match pair {
            Ok(pair) => counted.push(pair),
            Err(failed) => return Ok(Err(failed)),
        }
    }
    Ok(Ok(counted))
}

fn count_in_two_builds(
    targets: Pair<Target<'_>>,
    load: &Load,
    workload: &Workload,
    looks_closely: bool,
) -> Result<Sided<Pair<Vec<u64>>>> {
    let [before, after] = targets.map(|target| target.ask(CountAlone { load: load.clone(), looks_closely }));
    let ((before, told), (after, answered)) = match (before?.outcome, after?.outcome) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(failed), _) => return Ok(Err((0, failed))),
        (_, Err(failed)) => return Ok(Err((1, failed))),
    };
    // Answers that the suite's rule lets differ have each been held to the reference.
    let suite = targets[1].suite;
    let are_vouched_for = looks_closely && suite.has_reference() && load.from.is_none();
    match told.first_difference(&answered).filter(|_| !are_vouched_for) {
        None => Ok(Ok([before, after])),
        Some(_) if !looks_closely => count_in_two_builds(targets, load, workload, true),
        Some(step) => {
            let answers = [&told.answers[step], &answered.answers[step]];
            let failure = crate::judge::differing(Place::Op(step), workload.timed[step].kind, answers);
            Ok(Err((1, Failed::new(failure, 0, targets[1].terms.candidate))))
        }
    }
}

fn time(targets: Pair<Target<'_>>, load: &Load, pairs: usize) -> Result<Sided<Vec<Pair<Times>>>> {
    targets.iter().for_each(|target| target.workers.restart_for_timing());
    targets[1].pace.turn_to(Doing::Timing);
    let mut timed = vec![Pair::<Times>::default(); pairs];
    for (index, pair) in timed.iter_mut().enumerate() {
        // They take turns to go first, so that a drift favours neither.
        for side in [index % 2, 1 - index % 2] {
            match targets[side].ask(Time(load.clone()))?.outcome {
                Ok(times) => pair[side] = times,
                Err(failed) => return Ok(Err((side, failed))),
            }
        }
    }
    Ok(Ok(timed))
}

/// The finding, with the timed ops as far as the one that failed.
fn excerpt(target: Target<'_>, Workload { setup, mut timed, .. }: Workload, failed: Failed) -> Finding {
    timed.truncate(if let Place::Op(step) = failed.failure.place { step + 1 } else { 0 });
    Finding { output: failed.output, ..target.finding(&Case { setup, bystanders: None, ops: timed }, failed.failure) }
}
