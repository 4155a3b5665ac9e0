//! What a run has covered.

use crate::case::Held;
use crate::contract::{Cost, Limit};
use crate::execute::{Trace, View};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// Cases without bystanders, and the ops that the candidate took in them.
    pub cases: u64,
    pub ops: u64,
    /// Ops in runs with bystanders, loading included.
    pub growth_ops: u64,
    /// A list, as this is counted for every op and kinds are few.
    pub kinds: Vec<(Cow<'static, str>, u64)>,
    pub largest: BTreeMap<String, usize>,
    pub situations: BTreeMap<String, u64>,
    /// For each counter, whether it ever moved.
    pub moved: Vec<bool>,
    /// The first op of each kind that was held to a growth class, for each axis named.
    pub held: Vec<Held>,
    /// Each axis and kind of op whose growth a trial has judged.
    pub judged: BTreeSet<(String, String)>,
}

impl Tally {
    pub fn add_run(&mut self, trace: &Trace, with_bystanders: bool) {
        self.note_moved(&trace.moved);
        let taken = (trace.agreed() + usize::from(trace.fault.is_some())).min(trace.ops.len());
        if with_bystanders {
            self.growth_ops += taken as u64;
            return;
        }
        self.cases += 1;
        self.ops += taken as u64;
        trace.ops[..taken].iter().for_each(|op| self.count(Cow::Borrowed(op.kind), 1));
    }

    pub fn add_contract(&mut self, allowed: &Cost, view: &View<'_>) {
        let op = view.op();
        for bound in allowed.bounds.iter().filter(|bound| matches!(bound.limit, Limit::Growth(_))) {
            for axis in bound.axes.iter().copied().map(Some).chain(bound.axes.is_empty().then_some(None)) {
                if !self.holds(op.kind, axis) {
                    let (kind, axis) = (op.kind.to_owned(), axis.map(str::to_owned));
                    self.held.push(Held { kind, axis, setup: view.setup().text(), op: op.text(), changed: op.changed });
                }
            }
        }
    }

    fn holds(&self, kind: &str, axis: Option<&str>) -> bool {
        self.held.iter().any(|held| held.kind == kind && held.axis.as_deref() == axis)
    }

    /// The ops that were held to a class along `axis`, of the kinds that no trial along it has judged.
    pub fn unjudged<'a>(&'a self, axis: &'a str) -> impl Iterator<Item = &'a Held> {
        let is_along = move |held: &&Held| held.axis.as_ref().is_none_or(|named| named == axis);
        self.held
            .iter()
            .filter(is_along)
            .filter(move |held| !self.judged.contains(&(axis.to_owned(), held.kind.clone())))
    }

    pub fn reach(&mut self, axis: &str, size: usize) {
        let largest = self.largest.entry(axis.to_owned()).or_default();
        *largest = size.max(*largest);
    }

    pub fn merge(&mut self, other: Tally) {
        self.cases += other.cases;
        self.ops += other.ops;
        self.growth_ops += other.growth_ops;
        for held in other.held {
            self.held.extend((!self.holds(&held.kind, held.axis.as_deref())).then_some(held));
        }
        self.judged.extend(other.judged);
        self.note_moved(&other.moved);
        other.kinds.into_iter().for_each(|(kind, count)| self.count(kind, count));
        other.largest.iter().for_each(|(axis, &size)| self.reach(axis, size));
        other.situations.into_iter().for_each(|(name, count)| *self.situations.entry(name).or_default() += count);
    }

    fn count(&mut self, kind: Cow<'static, str>, count: u64) {
        match self.kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, total)) => *total += count,
            None => self.kinds.push((kind, count)),
        }
    }

    fn note_moved(&mut self, moved: &[bool]) {
        self.moved.resize(self.moved.len().max(moved.len()), false);
        self.moved.iter_mut().zip(moved).for_each(|(ever, now)| *ever |= now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(held: &[(&str, Option<&str>)], moved: &[bool]) -> Tally {
        let held = held.iter().map(|&(kind, axis)| Held {
            kind: kind.into(),
            axis: axis.map(String::from),
            setup: String::new(),
            op: String::new(),
            changed: false,
        });
        Tally {
            cases: 3,
            ops: 5,
            growth_ops: 7,
            kinds: vec![("Get".into(), 5)],
            situations: [("empty".into(), 3)].into(),
            moved: moved.into(),
            held: held.collect(),
            ..Tally::default()
        }
    }

    #[test]
    fn merging_adds_counts_and_keeps_one_op_for_each_kind_and_axis() {
        let mut all = tally(&[("Get", Some("keys"))], &[true, true, false]);
        all.merge(tally(&[("Get", Some("keys")), ("Get", Some("files")), ("Put", None)], &[true, false, false, true]));
        assert_eq!((all.cases, all.ops, all.growth_ops, all.situations["empty"]), (6, 10, 14, 6));
        assert_eq!((&all.kinds[..], &all.moved[..]), (&[("Get".into(), 10)][..], &[true, true, false, true][..]));

        all.judged.insert(("keys".into(), "Put".into()));
        let unjudged = |axis| all.unjudged(axis).map(|held| &held.kind[..]).collect::<Vec<_>>();
        assert_eq!(["keys", "files", "other"].map(unjudged), [vec!["Get"], vec!["Get", "Put"], vec!["Put"]]);
    }
}
