//! Cases in which the subject is stopped on the way, and the ops that then audit what it has kept.

use super::stream::Drawer;
use super::{Salt, Sampled, one_in, one_of, rng_for};
use crate::data::{Act, Axis, Build, Case, Datum, Fault, Result};
use crate::subject::own_code;
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The most ops before a switch of builds.
const BEFORE_A_SWITCH: [usize; 4] = [4, 16, 64, 200];
const BEFORE_A_FAULT: [usize; 6] = [1, 2, 4, 8, 24, 100];
/// An audit runs on every image, so with a budget below this its three parts have at most these lengths.
const SLOW_SUITE: u64 = 16_000;
const SHORT_AUDIT: [usize; 3] = [5, 3, 2];
/// One case in so many has a second fault.
const SECOND_FAULT: u8 = 4;
/// The ops of each kind in an audit, and how many of the last ops lend it their keys.
const LOOKS: usize = 3;
const LENDERS: usize = 12;
/// The same, where the keys are in many files.
const LOOKS_ALL_OVER: usize = 16;

/// The suite's own kinds of op that `keep` picks by their names.
fn kinds(suite: &Sampled, keep: impl Fn(&str) -> bool) -> Vec<usize> {
    let all = suite.ops.kinds.iter().enumerate();
    all.filter(|(_, kind)| kind.examples[0].act.is_none() && keep(kind.name)).map(|(index, _)| index).collect()
}

/// Ops of these kinds, most of them on the keys of `earlier`. The kinds come in turn, since some will be writes.
fn audit(suite: &Sampled, earlier: &[Datum], mut kinds: Vec<usize>, looks: usize, rng: &mut Rng) -> Vec<Datum> {
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    let mut ops = Vec::new();
    for _ in 0..looks {
        rng.shuffle(&mut kinds);
        for &kind in &kinds {
            let lenders = &earlier[earlier.len().saturating_sub(one_of(&[1, 2, LENDERS, usize::MAX], rng))..];
            ops.push(drawer.on_keys_of(kind, rng.choice(lenders)));
        }
    }
    ops
}

/// Small case `index` of those in which the build `to` takes over.
pub(crate) fn switching(suite: &Sampled, seed: u64, index: u64, to: Build) -> Result<Case> {
    let mut rng = rng_for(&[seed, index, Salt::Interrupted as u64]);
    own_code("the generator", || {
        let mut case = super::case(suite, seed, index);
        let most = one_of(&BEFORE_A_SWITCH, &mut rng);
        case.ops.truncate(rng.usize(1..=most));
        let audit = audit(suite, &case.ops, kinds(suite, |_| true), LOOKS, &mut rng);
        case.ops.extend([Act::SwitchTo(to).into()].into_iter().chain(audit));
        case
    })
}

/// The build `to` takes over at the end of `case`, and runs ops of each of these kinds in turn on keys from all over it.
pub(crate) fn switch_after(
    suite: &Sampled,
    seed: u64,
    index: u64,
    mut case: Case,
    kinds: &[usize],
    to: Build,
) -> Result<Case> {
    let mut rng = rng_for(&[seed, index, Salt::Interrupted as u64]);
    let script = suite.script(&case, case.first_size())?;
    let earlier = Vec::from_iter(script.ops().filter(|op| op.act.is_none()));
    own_code("the generator", || {
        let mut drawer = Drawer::new(&suite.ops, rng.fork());
        case.ops.push(Act::SwitchTo(to).into());
        let looks = if suite.defaults.ops < SLOW_SUITE { LOOKS_ALL_OVER / 2 } else { LOOKS_ALL_OVER };
        for &kind in kinds {
            case.ops.extend((0..looks).map(|_| drawer.on_keys_of(kind, rng.choice(&earlier).copied())));
        }
        case
    })
}

/// How to make a case with a fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Faulty {
    pub seed: u64,
    pub index: u64,
    pub fault: Fault,
    /// The kind of the op in flight. With none, the fault is in the first open.
    pub in_flight: Option<String>,
    /// The kinds of op that are known to write to files. The audit starts with the others.
    pub writers: BTreeSet<String>,
    pub axis: Option<Axis>,
}

impl Faulty {
    pub(super) fn case(&self, suite: &Sampled) -> Case {
        let mut rng = rng_for(&[self.seed, self.index, Salt::Faulty as u64]);
        let mut case = super::case(suite, rng.u64(..), self.index);
        case.bystanders = self.axis.as_ref().map(|axis| axis.at(vec![super::sizes(axis, &mut rng)[0]], 0));
        let most = one_of(&BEFORE_A_FAULT, &mut rng);
        case.ops.truncate(if self.in_flight.is_some() { rng.usize(..=most) } else { 0 });
        let mut drawer = Drawer::new(&suite.ops, rng.fork());
        drawer.remember(case.ops.iter());
        // The ops that the case has are of any kind, and a state is made by writes.
        let writers = kinds(suite, |name| self.writers.contains(name));
        let writes = if self.in_flight.is_some() { rng.usize(..=most.min(LOOKS)) } else { 0 };
        let kinds = (0..writes).filter_map(|_| rng.choice(&writers).copied());
        let in_flight = self.in_flight.as_ref().and_then(|name| suite.ops.kind_index(name));
        case.ops.extend(kinds.chain(in_flight).map(|kind| drawer.of_kind(kind)));

        if one_in(SECOND_FAULT, &mut rng) {
            // With no op between them, the second fault is in the recovery from the first.
            case.ops.push(Act::InjectFault(self.fault).into());
            let between = (0..rng.usize(..3)).filter_map(|_| rng.choice(&writers).copied());
            case.ops.extend(between.map(|kind| drawer.of_kind(kind)));
        }
        inject(suite, &mut case, self.fault, &self.writers, &mut rng);
        case
    }
}

/// Ends `case` with a fault and an audit: reads, then ops of every kind, and after a reopen reads again.
pub(crate) fn inject(suite: &Sampled, case: &mut Case, fault: Fault, writers: &BTreeSet<String>, rng: &mut Rng) {
    let mut earlier: Vec<Datum> = case.ops.iter().filter(|op| op.act.is_none()).cloned().collect();
    if earlier.iter().any(|op| writers.contains(op.kind)) {
        earlier.retain(|op| writers.contains(op.kind));
    }
    let readers = kinds(suite, |name| !writers.contains(name));
    case.ops.push(Act::InjectFault(fault).into());
    let most = if suite.defaults.ops < SLOW_SUITE { SHORT_AUDIT } else { [usize::MAX; 3] };
    case.ops.extend(audit(suite, &earlier, readers.clone(), LOOKS, rng).into_iter().take(most[0]));
    let mut any = audit(suite, &earlier, kinds(suite, |_| true), 1, rng);
    any.truncate(most[1]);
    earlier.extend(any.iter().filter(|op| writers.contains(op.kind)).cloned());
    // A suite that has an op of this name gets its own.
    let reopen = (suite.ops.generator.codec.parse)("Reopen").ok().filter(|op| suite.ops.generator.allows(op));
    case.ops
        .extend(any.into_iter().chain(reopen).chain(audit(suite, &earlier, readers, 1, rng).into_iter().take(most[2])));
}
