//! Chooses, from what trials show at a few small sizes, which of them climb on and which are added. It convicts nothing.

use super::series::judged_ops;
use super::{Climb, FLOOR, Role, Row, Trial, trends};
use crate::data::{Case, Counter, Label, Measurement, SCREEN, Unit};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// From 16 to 256 units a logarithm at most doubles.
const SUSPECT_GAIN: f64 = 2.5;
/// Of one axis.
const MOST_LEADS: usize = 2;
/// An op gets an echo if it costs this many times what is usual for its label.
const DEAR: u64 = 8;
/// In an echo, the op comes this often after each of the last few ops of every other kind.
const ECHO_LENGTH: usize = 5;
const OPS_OF_A_KIND: usize = 2;

/// The labels whose cost rises like a scan's, each with how many times as high it ends. The steepest come first.
pub(crate) fn steep_ops(measured: &[&Measurement], warm_up: usize) -> Vec<(Label, f64)> {
    let mut steep = Vec::new();
    if measured.len() < SCREEN {
        return steep;
    }
    for trend in trends(measured, warm_up) {
        let gain = trend.costs[SCREEN - 1] / trend.costs[0].max(1.0);
        let curve = trend.curve();
        if curve.ends_steeply(trend.series.allowed) && (gain >= SUSPECT_GAIN || curve.increment(SCREEN - 1) >= FLOOR) {
            steep.push((trend.series.label, gain));
        }
    }
    steep.sort_by(|ours, theirs| theirs.1.total_cmp(&ours.1));
    let mut seen = BTreeSet::new();
    steep.retain(|(label, _)| seen.insert(*label));
    steep
}

/// The kinds of those that are worth a trial of their own at once.
pub(crate) fn suspects(measured: &[&Measurement], warm_up: usize) -> Vec<&'static str> {
    let mut seen = BTreeSet::new();
    let steep = steep_ops(measured, warm_up).into_iter().filter(|(_, gain)| *gain >= SUSPECT_GAIN);
    steep.map(|(label, _)| label.kind).filter(|kind| seen.insert(*kind)).collect()
}

/// Makes leads of the fewest trials of an axis in which every op meets the bystanders, before one such as `Clear` has
/// taken them away. They are there for as long as some answer depends on how many were loaded.
pub(crate) fn choose_leads(mut climbs: Vec<&mut Climb>) {
    let mut met = vec![BTreeSet::new(); climbs.len()];
    let mut earliest = BTreeMap::<Label, (usize, usize)>::new();
    for (trial, climb) in climbs.iter().enumerate() {
        let Ok(measured) = &climb.glance(0) else { continue };
        let few = &measured[0].ops;
        let many = &measured[measured.len() - 1].ops;
        let last = few.iter().zip(many).rposition(|(few, many)| few.answer_hash != many.answer_hash);
        for (step, _) in judged_ops(measured, climb.warm_up()) {
            let label = many[step].label;
            if Some(step) <= last {
                met[trial].insert(label);
            }
            earliest.entry(label).and_modify(|first| *first = (step, trial).min(*first)).or_insert((step, trial));
        }
    }
    for (label, (_, trial)) in &earliest {
        if !met.iter().any(|labels| labels.contains(label)) {
            met[*trial].insert(*label);
        }
    }
    for _ in 0..MOST_LEADS {
        let best = (0..met.len()).rev().max_by_key(|&trial| met[trial].len());
        let Some(best) = best.filter(|&best| !met[best].is_empty()) else { return };
        climbs[best].role = Role::Lead;
        let done = met[best].clone();
        met.iter_mut().for_each(|labels| labels.retain(|label| !done.contains(label)));
    }
}

/// Leaves trials out until their work is at `most` this: sides before leads, and the later ones first. One stays if no
/// other has its ops along its axis.
pub(crate) fn within(mut trials: Vec<(Trial, Duration)>, most: Duration) -> Vec<Trial> {
    for role in [Role::Side, Role::Echo, Role::Lead] {
        for index in (0..trials.len()).rev() {
            let (trial, _) = &trials[index];
            let is_elsewhere = |row: &Row| {
                let mut others =
                    trials.iter().enumerate().filter(|(other, (it, _))| *other != index && it.axis() == trial.axis());
                others.any(|(_, (other, _))| other.rows.iter().any(|other| other.op == row.op))
            };
            let is_over = trials.iter().map(|(_, work)| work).sum::<Duration>() > most;
            if is_over && trial.role == role && trial.rows.iter().all(is_elsewhere) {
                trials.remove(index);
            }
        }
    }
    trials.into_iter().map(|(trial, _)| trial).collect()
}

/// Work that an op does once, such as filling a cache, may come to be done each time. Only a stream that makes it dear
/// again and again shows that. So these are such streams, for the ops that were far dearer than usual at every size.
pub(crate) fn echoes(climbs: &[Climb], counters: &[Counter], most: usize) -> Vec<Case<String>> {
    let mut costs = BTreeMap::<(Label, usize), Vec<(u64, usize, usize)>>::new();
    for (trial, climb) in climbs.iter().enumerate().filter(|(_, climb)| !climb.case.is_steady()) {
        let Ok(measured) = climb.glance(0) else { continue };
        for (step, _) in judged_ops(&measured, climb.warm_up()).into_iter().filter(|(_, explained)| !explained) {
            for (index, _) in counters.iter().enumerate().filter(|(_, it)| it.is_budgeted && it.unit != Unit::Byte) {
                let least = measured.iter().map(|at| at.ops[step].counts[index]).min().unwrap_or(0);
                costs.entry((measured[0].ops[step].label, index)).or_default().push((least, trial, step));
            }
        }
    }
    // For each label and trial, the op that stands out most.
    let mut dearest = BTreeMap::<(Label, usize), (u64, usize)>::new();
    for ((label, _), mut ops) in costs {
        ops.sort_unstable();
        let usual = ops[ops.len() / 2].0 + 1;
        for (cost, trial, step) in ops.into_iter().filter(|(cost, ..)| cost / usual >= DEAR) {
            dearest
                .entry((label, trial))
                .and_modify(|it| *it = (cost / usual, step).max(*it))
                .or_insert((cost / usual, step));
        }
    }
    let mut dearest = Vec::from_iter(dearest);
    dearest.sort_by_key(|(_, (factor, _))| std::cmp::Reverse(*factor));
    // Every label has its turn before any has a second.
    let mut turns = BTreeMap::<Label, usize>::new();
    dearest.sort_by_cached_key(|((label, _), _)| *turns.entry(*label).and_modify(|turn| *turn += 1).or_default());
    dearest.into_iter().take(most).filter_map(|((_, trial), (_, step))| echo(&climbs[trial], step)).collect()
}

fn echo(climb: &Climb, step: usize) -> Option<Case<String>> {
    let measured = climb.glance(0).ok()?;
    let stream = &climb.case.ops;
    let mut triggers = Vec::<usize>::new();
    for earlier in (0..=step).rev() {
        let kind = |step: usize| measured[0].ops[step].label.kind;
        let alike = Vec::from_iter(triggers.iter().filter(|&&other| kind(other) == kind(earlier)));
        if alike.len() < OPS_OF_A_KIND && alike.iter().all(|&&other| stream[other] != stream[earlier]) {
            triggers.push(earlier);
        }
    }
    let pairs = triggers.into_iter().flat_map(|trigger| [[trigger, step]; ECHO_LENGTH].concat());
    Some(climb.case.with_ops((0..=step).chain(pairs).map(|step| stream[step].clone()).collect()))
}

#[test]
fn a_record_that_is_too_much_work_keeps_its_leads_and_a_row_of_each_op() {
    let trial = |role, kind| {
        let case = Case { setup: String::new(), bystanders: None, ops: Vec::new() };
        let rows = vec![Row { op: Label { kind, shape: "" }, ..Row::default() }];
        (Trial { case, role, sizes: Vec::new(), rows }, Duration::from_secs(1))
    };
    let kept = |seconds| {
        let all = vec![trial(Role::Side, "Get"), trial(Role::Lead, "Get"), trial(Role::Side, "Put")];
        Vec::from_iter(within(all, Duration::from_secs(seconds)).iter().map(|it| (it.role, it.rows[0].op.kind)))
    };
    assert_eq!(kept(3).len(), 3);
    assert_eq!(kept(0), [(Role::Lead, "Get"), (Role::Side, "Put")]);
}
