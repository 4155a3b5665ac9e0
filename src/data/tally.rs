//! What a run has covered, and what it has left out.

use super::Label;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// An op that a contract held to a growth class, with the setup in which it did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub label: Label,
    /// `None` stands for every axis.
    pub axis: Option<String>,
    pub setup: String,
    /// The last few ops before it.
    pub lead_up: Vec<String>,
    pub op: String,
    pub changed: bool,
}

/// What the contract allows an op on one counter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Allowance {
    pub label: Label,
    pub counter: String,
    pub class: Option<super::Class>,
    pub budget: Option<u64>,
    pub least: Option<u64>,
    /// The contract has read counts, as an amortised one does, so a fix may move those two.
    pub follows_counts: bool,
}

/// A counter's total went down during an op, which then seems to cost nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Fall {
    pub counter: String,
    pub op_kind: String,
    /// The contract has a bound on that cost.
    pub is_bounded: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// Cases without bystanders, and the ops that the candidate took in them.
    pub cases: u64,
    pub ops: u64,
    /// Cases with bystanders, and the ops in them, loading included.
    pub trials: u64,
    pub growth_ops: u64,
    /// A list, as this is counted for every op and kinds are few.
    pub kinds: Vec<(Cow<'static, str>, u64)>,
    pub largest: BTreeMap<String, usize>,
    pub situations: BTreeMap<String, u64>,
    /// For each counter, whether it ever moved.
    pub moved: Vec<bool>,
    /// The first claim for each label and axis named.
    pub claims: Vec<Claim>,
    /// The contract has a class that holds for what the candidate holds.
    pub forbids_leaks: bool,
    /// Of the ops that were asked about.
    pub allowances: Vec<Allowance>,
    /// Each axis and label whose growth a trial has judged.
    pub judged: BTreeSet<(String, Label)>,
    /// For each axis, the largest size at which one has.
    pub judged_to: BTreeMap<String, usize>,
    /// Each axis, label and counter whose cost was still rising like a scan at the largest size.
    pub cut_short: BTreeSet<(String, Label, String)>,
    /// Cases in which a changed op brought down the reference, by the kind of op that it fell in.
    pub dropped: BTreeMap<String, u64>,
    /// Ops that were passed over, since nothing confines what their names may lead to.
    pub held_back: u64,
    pub fell: BTreeSet<Fall>,
    /// The kinds of op that left work running, after which no budget was judged in their case.
    pub unsettled: BTreeSet<String>,
    /// The first error that a loop returned when a stream ended in an inner loop.
    pub excused: Option<String>,
    /// Runs in which the base was to give the right answers, and those that it did not get through.
    pub told: u64,
    pub untold: u64,
    pub by_text: super::ByTextAlone,
    /// Cases in which a subject opened what another had stored.
    pub switches: u64,
    pub injected: super::Injected,
    /// The largest of each way to build one.
    pub big_states: BTreeMap<String, usize>,
    /// All that the workers did, as the CPU time that its counts stand for.
    pub work: Duration,
    /// The functions that have run, by the indexes of their first blocks.
    pub reached: BTreeSet<u32>,
}

impl Tally {
    pub fn dropped_cases(&self) -> u64 {
        self.dropped.values().sum()
    }

    pub fn has_claim(&self, label: Label, axis: Option<&str>) -> bool {
        self.claims.iter().any(|claim| claim.label == label && claim.axis.as_deref() == axis)
    }

    /// The claims that apply along `axis`, and that no trial along it has judged.
    pub fn unjudged<'a>(&'a self, axis: &'a str) -> impl Iterator<Item = &'a Claim> {
        let applies =
            move |claim: &&Claim| claim.axis.as_ref().map_or(!axis.ends_with(super::DRAINED), |named| named == axis);
        self.claims.iter().filter(applies).filter(move |claim| !self.judged.contains(&(axis.to_owned(), claim.label)))
    }

    pub fn short_axes(&self) -> impl Iterator<Item = String> {
        self.cut_short.iter().map(|(axis, label, counter)| {
            format!(
                "the axis `{axis}` is too short to tell whether `{label}` is a scan: `{counter}` still rises at its end"
            )
        })
    }

    pub fn reach(&mut self, axis: &str, size: usize) {
        let largest = self.largest.entry(axis.to_owned()).or_default();
        *largest = size.max(*largest);
    }

    pub fn judge_to(&mut self, axis: &str, size: usize) {
        let largest = self.judged_to.entry(axis.to_owned()).or_default();
        *largest = size.max(*largest);
    }

    pub fn merge(&mut self, other: Tally) {
        self.cases += other.cases;
        self.ops += other.ops;
        self.trials += other.trials;
        self.growth_ops += other.growth_ops;
        self.held_back += other.held_back;
        self.told += other.told;
        self.untold += other.untold;
        self.switches += other.switches;
        self.work += other.work;
        self.forbids_leaks |= other.forbids_leaks;
        for (name, size) in other.big_states {
            self.big_states.entry(name).and_modify(|largest| *largest = size.max(*largest)).or_insert(size);
        }
        self.injected.merge(other.injected);
        for claim in other.claims {
            if !self.has_claim(claim.label, claim.axis.as_deref()) {
                self.claims.push(claim);
            }
        }
        self.allowances.extend(other.allowances);
        self.judged.extend(other.judged);
        other.judged_to.iter().for_each(|(axis, &size)| self.judge_to(axis, size));
        self.reached.extend(other.reached);
        self.cut_short.extend(other.cut_short);
        self.excused = self.excused.take().or(other.excused);
        self.fell.extend(other.fell);
        self.unsettled.extend(other.unsettled);
        self.by_text.merge(other.by_text);
        self.note_moved(&other.moved);
        other.kinds.into_iter().for_each(|(kind, count)| self.count(kind, count));
        other.largest.iter().for_each(|(axis, &size)| self.reach(axis, size));
        other.situations.into_iter().for_each(|(name, count)| *self.situations.entry(name).or_default() += count);
        other.dropped.into_iter().for_each(|(kind, count)| *self.dropped.entry(kind).or_default() += count);
    }

    #[inline]
    pub fn count(&mut self, kind: Cow<'static, str>, count: u64) {
        match super::value::kind_among(&kind, self.kinds.iter().map(|(known, _)| &**known)) {
            Some(index) => self.kinds[index].1 += count,
            None => self.kinds.push((kind, count)),
        }
    }

    pub fn note_moved(&mut self, moved: &[bool]) {
        self.moved.resize(self.moved.len().max(moved.len()), false);
        self.moved.iter_mut().zip(moved).for_each(|(ever, now)| *ever |= now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(claims: &[(&str, Option<&str>)], moved: &[bool]) -> Tally {
        let claim = |&(label, axis): &(&str, Option<&str>)| Claim {
            label: Label::new(label, ""),
            axis: axis.map(String::from),
            ..Claim::default()
        };
        Tally {
            cases: 3,
            ops: 5,
            growth_ops: 7,
            kinds: vec![("Get".into(), 5)],
            situations: [("empty".into(), 3)].into(),
            dropped: [("Get".into(), 2)].into(),
            moved: moved.into(),
            claims: claims.iter().map(claim).collect(),
            ..Tally::default()
        }
    }

    #[test]
    fn merging_adds_counts_and_keeps_one_claim_for_each_label_and_axis() {
        let mut all = tally(&[("Get", Some("keys"))], &[true, true, false]);
        all.merge(tally(&[("Get", Some("keys")), ("Get", Some("files")), ("Put", None)], &[true, false, false, true]));
        assert_eq!(
            (all.cases, all.ops, all.growth_ops, all.situations["empty"], all.dropped_cases()),
            (6, 10, 14, 6, 4)
        );
        assert_eq!((&all.kinds[..], &all.moved[..]), (&[("Get".into(), 10)][..], &[true, true, false, true][..]));

        all.judged.insert(("keys".into(), Label::new("Put", "")));
        let unjudged = |axis| all.unjudged(axis).map(|claim| claim.label.kind).collect::<Vec<_>>();
        assert_eq!(["keys", "files", "other"].map(unjudged), [vec!["Get"], vec!["Get", "Put"], vec!["Put"]]);
    }
}
