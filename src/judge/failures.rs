//! The failures that are not read off a pair of histories.

use crate::data::{
    Case, Cause, Counter, Failure, History, Judged, Measurement, Panic, Place, Resource, Script, Side, Stop, Tally,
};
use crate::probe::Blind;

pub(super) fn failure(cause: Cause, place: Place, op_kind: Option<&str>) -> Failure {
    Failure {
        cause,
        place,
        op_kind: op_kind.map(str::to_owned),
        size: None,
        answers: Vec::new(),
        notes: Vec::new(),
        later: Vec::new(),
    }
}

pub(super) fn stopped(side: Side, stop: Stop) -> Cause {
    let panic = |Panic { message, location }, on_thread| Cause::Panic { side, message, location, on_thread };
    match stop {
        Stop::Panic(caught) => panic(caught, false),
        Stop::ThreadPanic(caught) => panic(caught, true),
        Stop::Returned(message) => panic(Panic { message, location: None }, false),
        Stop::Invariant(broken) => Cause::Invariant(broken),
        Stop::Escape(escape) => Cause::Escape { side, escape },
        Stop::Crash(how) => Cause::Crash { side, how },
        Stop::Hang(limit) => Cause::Hang { side, limit },
    }
}

/// The failure of a subject of whose history only the end is known, as when it took its process down.
#[cfg(unix)]
pub(crate) fn ended(case: &Case, size: Option<usize>, side: Side, place: Place, stop: Stop) -> Failure {
    let op = if let Place::Op(index) = place { case.ops.get(index) } else { None };
    Failure { size, ..failure(stopped(side, stop), place, op.map(|op| op.kind)) }
}

/// What was `measured` of a stream alone, with what a subject held after `size` steady units and that stream
/// as the cost of its last op.
pub(crate) fn held(
    counters: &[Counter],
    mut measured: Measurement,
    size: usize,
    (script, history): (&Script, History),
    tally: &mut Tally,
) -> Judged<Measurement> {
    tally.growth_ops += history.len() as u64;
    if let Some((place, stop)) = history.stop {
        let failure = failure(stopped(Side::Candidate, stop), place, script.op_at(place).map(|op| op.kind));
        return Err(Failure { size: Some(size), ..failure }.into());
    }
    let level = |counter: &Counter| match counter.resource {
        Resource::HeldMemory => history.held[0],
        Resource::HeldDisk => history.held[1],
        _ => None,
    };
    tally.note_moved(&counters.iter().map(|counter| level(counter).is_some()).collect::<Vec<_>>());
    let last = measured.ops.len().saturating_sub(1);
    for (index, op) in measured.ops.iter_mut().enumerate() {
        op.counts = counters.iter().map(|counter| level(counter).unwrap_or(0)).collect();
        op.allowed.iter_mut().zip(counters).for_each(|(class, counter)| {
            *class = class.filter(|_| index == last && level(counter).is_some());
        });
    }
    Ok(Measurement { size, ..measured })
}

/// A [`Fragile`](crate::Fragile) key has outlived the candidate and its answers.
pub(crate) fn leaked() -> Failure {
    failure(stopped(Side::Candidate, Stop::Returned("a key was never dropped".to_owned())), Place::Close, None)
}

/// Why the counts after an op of these kinds are not judged.
pub(crate) fn left_running<K: std::fmt::Display>(kinds: impl IntoIterator<Item = K>) -> String {
    format!(
        "work in or before {} ran on for longer than it was waited for, so the clock would decide which op pays for it. \
         Have the op await that work",
        crate::data::text::listed(kinds)
    )
}

pub(crate) fn blind(Blind { probe, why }: Blind) -> Failure {
    failure(Cause::Blind { probe, why }, Place::Open, None)
}

/// `None`, and the case counts as dropped, if the reference failed after a changed op: the generator
/// might never have made that op.
pub(crate) fn unless_dropped(case: &Case, failure: Failure, tally: &mut Tally) -> Option<Failure> {
    let ran = match failure.place {
        Place::Open | Place::Load(_) => 0,
        Place::Op(index) => index + 1,
        Place::Close => case.ops.len(),
    };
    if failure.cause.side() == Side::Candidate || !case.ops.iter().take(ran).any(|op| op.changed) {
        return Some(failure);
    }
    *tally.dropped.entry(failure.op_kind.unwrap_or_default()).or_default() += 1;
    None
}

/// Two builds gave these answers to op `step`.
#[cfg(feature = "cli")]
pub(crate) fn differing(place: Place, op_kind: &str, [base, ours]: [&crate::data::Written; 2]) -> Failure {
    use crate::data::table::Difference;
    use crate::data::{Mismatch, WholeAnswer};
    let whole = [base, ours].map(|answer| WholeAnswer { plain: format!("{answer:?}"), pretty: format!("{answer:#?}") });
    let mismatch = Mismatch::new(&whole[0].plain, &whole[1].plain, String::new());
    let mismatch = mismatch.with(Difference::first([base.tables(), ours.tables()], true));
    failure(
        Cause::Mismatch(Mismatch { whole: Some(whole), is_with_base: true, ..mismatch }.into()),
        place,
        Some(op_kind),
    )
}
