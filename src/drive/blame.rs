//! Asks a worker for the lines behind a cost failure.

use super::Target;
use crate::data::{Blamed, Case, Doing, Error, Failure, Growth, Place, Result, SCREEN};
use crate::report::Finding;
use crate::worker::Blame;

/// The lines to blame for each failure. There are none unless it is a cost failure and this build can name them.
pub(super) fn all<'a>(
    target: Target<'_>,
    failures: impl Iterator<Item = (&'a Case<String>, &'a Failure)>,
) -> Vec<Result<Vec<Blamed>>> {
    let requests: Vec<Option<Blame>> = failures.map(|(case, failure)| request(case, failure)).collect();
    let mut replies = target.workers.all(target.to_the_end().terms, requests.iter().flatten().cloned());
    let lines = |request: &Option<Blame>| {
        let Some((_, reply)) = request.as_ref().and_then(|_| replies.next()) else { return Ok(Vec::new()) };
        reply?
            .outcome
            .map_err(|failed| Error::new(format_args!("a {} while it was watched", failed.failure.cause.kind())))
    };
    target.doing(Doing::Blaming, || requests.iter().map(lines).collect())
}

pub(super) fn lines(target: Target<'_>, finding: &Finding) -> Result<Vec<Blamed>> {
    all(target, [(&finding.case, &finding.failure)].into_iter()).remove(0)
}

fn request(case: &Case<String>, failure: &Failure) -> Option<Blame> {
    let counter =
        failure.cause.counter().filter(|counter| crate::probe::blame::is_possible(counter) && !failure.is_leak())?;
    let Place::Op(step) = failure.place else { return None };
    let mut case = case.clone();
    case.ops.truncate(step + 1);
    if let Some(bystanders) = &mut case.bystanders {
        let size = failure.size.unwrap_or(bystanders.sizes[0]);
        bystanders.sizes = failure.growth().map_or_else(|| vec![size], sizes_that_show);
    }
    Some(Blame { case, step, counter: counter.to_owned() })
}

/// Profiling is slow, so it takes the smallest two sizes between which the cost doubles.
fn sizes_that_show(growth: &Growth) -> Vec<usize> {
    let doubles = (1..growth.sizes.len()).find(|&at| growth.dearest[at] >= 2 * growth.dearest[at - 1].max(1));
    let upper = doubles.unwrap_or(0).max(SCREEN - 1);
    growth.sizes[upper - 1..=upper].to_vec()
}

/// The lines, or none and a note on `failure` that says why.
pub(super) fn or_note(lines: Result<Vec<Blamed>>, failure: &mut Failure) -> Vec<Blamed> {
    lines.inspect_err(|error| failure.notes.push(format!("no line is blamed: {error}"))).unwrap_or_default()
}

/// The finding with its lines, or with why there are none.
pub(super) fn add(target: Target<'_>, mut finding: Finding) -> Finding {
    if target.is_blamed {
        finding.blame = or_note(lines(target, &finding), &mut finding.failure);
    }
    finding
}
