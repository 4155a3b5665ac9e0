//! Judges a candidate after a fault. It may rightly be in any of several states, but must be in one of them.

use super::answers::Digest;
use crate::data::{Answer, Cause, Damage, Failure, History, Outage, Place, Recovery, Result, Script};
use crate::subject::{Parts, own_code};

/// The first op at which the candidate leaves the history that one state would give: by its answer, or by stopping.
/// From where that history itself stops, nothing is judged.
pub(crate) fn departure(
    suite: &Parts,
    script: &Script,
    expected: &History,
    candidate: &History,
) -> Result<Option<usize>> {
    let differs = |index: &usize| match (expected.answer(*index), candidate.answer(*index)) {
        (Some(right), Some(given)) if !right.is_done() => suite.agree(script.op(*index), right, given).is_err(),
        _ => false,
    };
    let wrong = own_code("a comparison of answers", || (candidate.forgotten..candidate.len()).find(differs))?;
    let stop = candidate.stop.as_ref().map(|(place, _)| match place {
        Place::Close => candidate.len(),
        place => place.index(script.loaded).unwrap_or(0),
    });
    Ok(wrong.into_iter().chain(stop.filter(|at| expected.stop.is_none() || *at < expected.len())).min())
}

/// As the suite says, or else as a `Result` prints.
pub(crate) fn is_error(suite: &Parts, answer: &Answer) -> Result<bool> {
    own_code("`.is_error(…)`", || match &suite.promises.is_error {
        _ if answer.is_done() => false,
        Some(is_error) => is_error(answer),
        None => Digest::of(&answer.shown(suite.describe)).start().starts_with("Err("),
    })
}

/// The failure that `shown` is, since it came of the fault that op `index` stands for. `lost` is the first op that is gone.
pub(crate) fn after(script: &Script, index: usize, outage: &Outage, shown: Failure, lost: Option<usize>) -> Failure {
    let step = index - script.loaded;
    let damage = match (&shown.cause, lost) {
        (Cause::Mismatch(_), _) if shown.step().is_none_or(|shown| shown < step) => Damage::Misreported,
        (Cause::Mismatch(_), Some(lost)) => Damage::Lost(script.op(lost).text()),
        (Cause::Mismatch(_), None) => Damage::Torn,
        _ if shown.place == Place::Op(step) => Damage::Unopenable,
        _ => Damage::Stops,
    };
    // Whether wrong data looks lost or torn, and where a broken file is noticed, is chance.
    let manner = if matches!(damage, Damage::Unopenable | Damage::Stops) { "stops" } else { "answers" };
    let is_in_first_open = (0..index).all(|earlier| script.op(earlier).fault().is_some());
    let mark = format!("{:?} {manner} {is_in_first_open}", outage.fault);
    let in_flight = index.checked_sub(1).map(|index| script.op(index)).filter(|op| op.fault().is_none());
    let place = if matches!(damage, Damage::Misreported) { Place::Op(step) } else { shown.place };
    let recovery = Recovery { outage: outage.clone(), step, is_in_first_open, damage, shown: shown.cause, mark };
    let op_kind = in_flight.map(|op| op.kind.to_owned());
    Failure { cause: Cause::Recovery(recovery.into()), place, op_kind, later: Vec::new(), ..shown }
}
