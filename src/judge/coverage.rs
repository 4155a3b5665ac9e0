//! Checks that a search could have found what it did not. What it left out fails the run, or is shown.

use super::failures::{blind, left_running};
use crate::data::DRAINED;
use crate::data::text::{clip, counted, grouped, listed};
use crate::data::{
    Axis, ByTextAlone, Claim, Counter, Error, Failure, Fall, Injected, Notes, Tally, Weight, repeated_ops,
};
use crate::data::{Cut, Doing};
use crate::generate::Sampled;
use std::collections::BTreeSet;

pub(crate) const UNCONFINED: &str = "since an absolute path or a `..` is given only to a subject that is confined to its folder. \
                          That takes workers, on Linux 6.2 or later with Landlock and seccomp";

/// From this many dropped inputs of a fuzzer on, it is an error if they are most of all.
const MANY_DROPPED: u64 = 256;

/// `is_left_out` says that a finding stood in the way of a kind of op, which is no second reason to fail.
///
/// It gives a failure if a probe has seen nothing.
pub(crate) fn of_search(
    suite: &Sampled,
    tally: &Tally,
    axes: &[Axis],
    is_left_out: &dyn Fn(&str) -> bool,
    is_cut: bool,
    notes: &mut Notes,
) -> Option<Failure> {
    if tally.ops == 0 && tally.dropped.is_empty() {
        notes.unjudged(format!("the run of suite `{}` executed no op, so it shows nothing", suite.name));
        return None;
    }
    let untold = format!("the base did not get through {} of {}", grouped(tally.untold), counted(tally.told, "run"));
    match tally.untold {
        _ if suite.has_reference() => {}
        _ if tally.told == 0 => notes.warn("answers were not compared, since there is no reference".to_owned()),
        0 => {}
        _ if tally.untold == tally.told => notes.unjudged(format!("{untold}, so it cannot be the reference")),
        _ => notes.warn(format!("{untold}, so their last answers were not compared")),
    }
    by_text_alone(&tally.by_text, notes);
    match dropped(tally) {
        Ok(warning) => notes.add_all(Weight::Warning, warning),
        Err(too_many) => notes.unjudged(format!("{too_many}. Say with `.valid(…)` which ops are allowed")),
    }
    let unrun: Vec<&str> = suite.ops.kinds.iter().map(|kind| kind.name).filter(|kind| !has_run(tally, kind)).collect();
    if !unrun.is_empty() {
        notes.warn(format!("no case ran {}", listed(unrun)));
    }
    if suite.defaults.trials > 0 {
        growth(tally, axes, is_left_out, is_cut, notes);
    } else if !tally.claims.is_empty() {
        notes.warn("growth not checked, since the suite has `.trials(0)`".to_owned());
    }
    for name in suite.required.iter().filter(|name| !tally.situations.contains_key(*name)) {
        notes.unjudged(format!("suite `{}` must reach the situation `{name}`, and no op did", suite.name));
    }
    notes.add_all(Weight::Warning, tally.short_axes());
    if !tally.unsettled.is_empty() {
        notes.warn(format!("some budgets were not judged: {}", left_running(&tally.unsettled)));
    }
    falls(&tally.fell, notes);
    notes.add_all(
        Weight::Warning,
        tally.excused.iter().map(|error| {
            format!(
                "an inner loop returned {} at the end of a stream, which was let pass; return `Ok` there",
                clip(error, 80)
            )
        }),
    );
    let silent = suite.meter.borrow().silent(&tally.moved);
    // More cases might have moved it.
    if let Some(silent) = silent.as_ref().filter(|_| is_cut) {
        notes.unjudged(format!("the probe `{}` has counted nothing so far", silent.probe));
    }
    silent.filter(|_| !is_cut).map(blind)
}

/// Such an op seems to cost nothing, which any bound allows.
fn falls(falls: &BTreeSet<Fall>, notes: &mut Notes) {
    for counter in BTreeSet::from_iter(falls.iter().map(|fall| &fall.counter)) {
        let own = || falls.iter().filter(|fall| fall.counter == *counter);
        let kinds = listed(BTreeSet::from_iter(own().map(|fall| &fall.op_kind)));
        let weight = if own().any(|fall| fall.is_bounded) { Weight::Unjudged } else { Weight::Warning };
        notes.add(weight, format!(
            "`{counter}` went down during some ops, so the cost of {kinds} is not known. It must be a running total. If \
             the candidate starts it again in some ops, name those with `.restarts({counter:?}, |op| …)`"
        ));
    }
}

/// The base's answers can only be had as `Debug` text.
fn by_text_alone(ByTextAlone { hidden, unknown }: &ByTextAlone, notes: &mut Notes) {
    if !hidden.is_empty() {
        notes.unjudged(format!(
            "the answers to {} could not be compared in full with the base's: some that differ have the same `Debug` text. \
             Answer with what they hold, such as their bytes, or add a reference",
            listed(hidden)
        ));
    }
    if !unknown.is_empty() {
        notes.warn(format!("the answers to {} were compared only as far as `Debug` shows them", listed(unknown)));
    }
}

fn has_run(tally: &Tally, kind: &str) -> bool {
    tally.kinds.iter().any(|(known, _)| known == kind)
}

/// A warning if some cases were dropped, and an error if too many were.
fn dropped(tally: &Tally) -> Result<Option<String>, String> {
    let dropped = tally.dropped_cases();
    let all = tally.cases + tally.trials;
    let what = format!(
        "{} of {} dropped, since the reference failed after a changed op",
        grouped(dropped),
        counted(all, "case")
    );
    let lost: Vec<&String> = tally.dropped.keys().filter(|kind| !kind.is_empty() && !has_run(tally, kind)).collect();
    if !lost.is_empty() {
        return Err(format!("no {} was checked: {what}", listed(lost)));
    }
    if 2 * dropped > all {
        Err(format!("most cases were not checked: {what}"))
    } else {
        Ok((dropped > 0).then_some(what))
    }
}

/// The same for the inputs of a fuzzer, as far as it has come.
pub(crate) fn dropped_inputs(dropped: u64, inputs: u64) -> Result<String, Error> {
    let what = format!(
        "{} of {} inputs dropped, since the reference failed after ops that may be changed",
        grouped(dropped),
        grouped(inputs)
    );
    if dropped >= MANY_DROPPED && 2 * dropped > inputs {
        return Err(Error::new(format_args!("{what}. Say with `.valid(…)` which ops are allowed")));
    }
    Ok(what)
}

/// A claim that no axis has judged fails the run.
fn growth(tally: &Tally, axes: &[Axis], is_left_out: &dyn Fn(&str) -> bool, is_cut: bool, notes: &mut Notes) {
    if axes.is_empty() && is_cut && !tally.claims.is_empty() {
        return notes.unjudged("no growth was judged, since no axis had been derived");
    }
    let axes: BTreeSet<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
    let is_judged = |claim: &Claim, axis: &str| {
        tally.largest.get(axis).is_some_and(|&size| size > 0)
            // What is held is no one op's.
            && (repeated_ops(axis).is_some() || tally.judged.contains(&(axis.to_owned(), claim.label)))
    };
    let mut in_part = BTreeSet::new();
    let mut not_at_all = BTreeSet::new();
    for claim in &tally.claims {
        let usual = || axes.iter().copied().filter(|axis| !axis.ends_with(DRAINED)).collect();
        let along: BTreeSet<&str> = claim.axis.as_deref().map_or_else(usual, |axis| [axis].into());
        let missed: Vec<&str> = along.iter().copied().filter(|axis| !is_judged(claim, axis)).collect();
        let which =
            if missed.len() == along.len() && !is_left_out(claim.label.kind) { &mut not_at_all } else { &mut in_part };
        if !missed.is_empty() {
            which.insert(format!("`{}` along {}", claim.label, listed(missed)));
        }
    }
    let joined = |claims: BTreeSet<String>| (!claims.is_empty()).then(|| Vec::from_iter(claims).join("; "));
    notes.add_all(Weight::Warning, joined(in_part).map(|claims| format!("growth not checked: {claims}")));
    notes.add_all(
        Weight::Unjudged,
        joined(not_at_all).map(|claims| {
            let advice = ". The axis must add data, and the contract must give the op a class at every size";
            format!("no trial could judge the growth of {claims}{}", if is_cut { "" } else { advice })
        }),
    );
}

/// Why these cases do not show that the candidate gets through faults, if they do not.
pub(crate) fn why_faults_show_nothing(injected: &Injected) -> Option<String> {
    let mut unfollowed = injected.unfollowed.clone();
    unfollowed
        .extend(injected.mapped.iter().filter(|_| injected.writes == 0).map(|name| format!("a mapping of {name}")));
    if unfollowed.is_empty() {
        return injected
            .writers
            .is_empty()
            .then(|| "no fault could be injected, since no op wrote to a file in `env.dir()`".to_owned());
    }
    let ways = Vec::from_iter(unfollowed).join(", and through ");
    Some(format!(
        "faults were not checked in full: the candidate writes through {ways}, which cannot be followed write by write"
    ))
}

/// A suite that has asked for the probe must not pass without it.
pub(crate) fn leaks_unchecked(held: &Counter, why: &str, notes: &mut Notes) {
    notes.add(if held.is_budgeted { Weight::Unjudged } else { Weight::Remark }, format!("leaks not checked: {why}"));
}

/// What any job may have left out.
pub(crate) fn of_run(suite: &Sampled, tally: &Tally, notes: &mut Notes) {
    if tally.held_back > 0 {
        let are_most = 2 * tally.held_back > tally.ops + tally.growth_ops;
        let weight = if are_most { Weight::Unjudged } else { Weight::Warning };
        notes.add(weight, format!("{} not run, {UNCONFINED}", counted(tally.held_back, "op")));
    }
    // Watching files may show a finding, but not that there is none.
    if let Some(why) = suite.lacks_counter() {
        notes.take(Weight::Unjudged);
        notes.unjudged(why);
    }
}

/// Says why the run was cut short, if that is a reason to fail or the cause of one.
pub(crate) fn of_cut(cut: Cut, shares: &[(Doing, f64)], summary: impl FnOnce() -> String, notes: &mut Notes) {
    let why = match cut {
        Cut::Signal => {
            // The user knows why the rest is missing.
            notes.take(Weight::Unjudged);
            return notes.unjudged(format!("the run was stopped. It had got this far: {}", summary()));
        }
        Cut::Backstop => "this machine took far longer than the counted work should, so the run was ended early",
        Cut::Limit if notes.of(Weight::Unjudged).next().is_some() => "the time ran out",
        Cut::Limit => return,
    };
    let large = shares.iter().filter(|(_, share)| *share >= 0.05);
    let went = Vec::from_iter(large.map(|(doing, share)| format!("{:.0}% to {}", 100.0 * share, doing.words())));
    let advice = match shares.first() {
        Some((Doing::Deriving, _)) => "Declare an `.axis(…)`, so that none has to be derived",
        Some((Doing::Measuring, _)) => {
            "Load bystanders in one commit, with an `.axis(…)` of an op that adds many, or build with `opt-level = 1`"
        }
        Some((Doing::Replaying, _)) => "Delete saved cases that are slow",
        _ => "Make cases shorter with `.round_of(2_000)`, or build with `opt-level = 1`",
    };
    notes.unjudged(format!(
        "{why}: it went {}. {advice}. Or give the run longer, with TWINCHECK_TIME or TWINCHECK_ROUNDS=1",
        went.join(", ")
    ));
}

/// Makes each warning a reason to fail.
pub(crate) fn deny_warnings(notes: &mut Notes, never_reached: Option<String>) {
    for warning in never_reached.into_iter().chain(notes.take(Weight::Warning)) {
        notes.unjudged(format!("warnings are denied: {warning}"));
    }
}

/// What could not be judged is an error, unless that would hide a finding.
pub(crate) fn conclude(notes: &Notes, has_passed: bool) -> Result<(), Error> {
    let unjudged = Vec::from_iter(notes.of(Weight::Unjudged).cloned());
    if has_passed && !unjudged.is_empty() { Err(Error::new(unjudged.join("\n"))) } else { Ok(()) }
}
