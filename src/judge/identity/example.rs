//! A failure as ops alone: some that prepare a state, and the last, which shows it.
//!
//! To ask whether a case holds the cause of an earlier finding, the finding's ops are tried with the
//! case's own values.

use crate::data::value::Value;
use crate::data::{Case, Datum, Failure, Kind, Place, Result};
use crate::generate::{Domain, Sampled, key_of};

/// A case of no more ops than this has been cut down, so it is worth looking at in every way.
const SHORT: usize = 12;
/// A reader is tried on no more of a state's keys than this: in a long case, and in a short one.
const MOST_KEYS: [usize; 2] = [4, 64];
/// So many ways in which a short case holds a state are tried.
const MOST_WAYS: usize = 16;

#[derive(Clone)]
pub(crate) struct Example {
    /// It has no bystanders: they are the first of its ops.
    pub case: Case,
    pub failure: Failure,
    /// How many of the ops were bystanders.
    pub loaded: usize,
}

impl Example {
    /// `None` if the failure is not at one size. In opening or closing, it has no last op to show it.
    pub fn of(suite: &Sampled, case: &Case, failure: &Failure) -> Result<Option<Example>> {
        if failure.cause.kind() == Kind::Growth {
            return Ok(None);
        }
        let script = suite.script(case, failure.size)?;
        let (count, place) = match failure.place.index(script.loaded) {
            Some(last) => (last + 1, Place::Op(last)),
            None => (if failure.place == Place::Open { 0 } else { script.len() }, failure.place),
        };
        Ok((count <= script.len()).then(|| Example {
            case: Case {
                setup: script.setup.clone(),
                bystanders: None,
                ops: script.ops().take(count).cloned().collect(),
            },
            failure: Failure { place, size: None, later: Vec::new(), ..failure.clone() },
            loaded: script.loaded,
        }))
    }

    pub fn state(&self) -> &[Datum] {
        &self.case.ops[..self.case.ops.len() - usize::from(self.last_op().is_some())]
    }

    pub fn last_op(&self) -> Option<&Datum> {
        self.failure.step().and(self.case.ops.last())
    }

    /// The last op, of a failure that has one.
    pub fn reader(&self) -> &Datum {
        &self.case.ops[self.case.ops.len() - 1]
    }

    pub fn with(&self, state: impl IntoIterator<Item = Datum>, reader: Datum) -> Case {
        self.case.with_ops(state.into_iter().chain([reader]).collect())
    }

    pub fn is_short(&self) -> bool {
        self.case.ops.len() <= SHORT
    }

    /// Its reader, moved to each of the last keys of a state that is part of `whole`, or else as it is.
    pub fn readers_for(&self, domain: &Domain, state: &[Datum], whole: &Example) -> Vec<Datum> {
        let reads = self.reader().tree().atoms();
        let written = atoms(self.state());
        let anchor = written.iter().find(|atom| reads.contains(atom));
        let anchor = anchor
            .or_else(|| written.iter().find(|atom| reads.iter().any(|read| read.same_type(atom))))
            .or(reads.first());
        let mut readers = Vec::new();
        if let Some(anchor) = anchor {
            let mut keys = atoms(state);
            let mut seen = fnv::FnvHashSet::default();
            keys.retain(|key| key.same_type(anchor) && seen.insert(key.clone()));
            readers.extend(
                keys.iter()
                    .rev()
                    .take(MOST_KEYS[usize::from(whole.is_short())])
                    .filter_map(|key| edited(domain, self.reader(), |atom| moved(atom, anchor, key))),
            );
        }
        if readers.is_empty() { vec![self.reader().clone()] } else { readers }
    }

    /// The state of `other`, if that differs only in the kind of op that puts the first data in, such as a batch. It is
    /// then made with this one's kind, and with the key that `other` reads and what it wrote.
    pub fn state_by_other_writes(&self, domain: &Domain, other: &Example) -> Option<Vec<Datum>> {
        let [(first, rest), (their_first, their_rest)] = [self, other].map(|example| {
            let state = example.state();
            state.split_at(state.iter().take_while(|op| op.kind == state[0].kind).count())
        });
        let are_writes = [first, their_first].iter().all(|ops| !atoms(ops).is_empty());
        let has_same_rest = rest.iter().map(|op| op.kind).eq(their_rest.iter().map(|op| op.kind));
        if !are_writes || !has_same_rest || first[0].kind == their_first[0].kind || first.len() > their_first.len() {
            return None;
        }
        let ours = self.last_op()?.tree().atoms();
        let theirs = other.last_op()?.tree().atoms();
        let mut written = atoms(their_first);
        written.retain(|atom| !theirs.contains(atom));
        let with_values = |op| {
            edited(domain, op, |atom| {
                let read = ours.iter().position(|read| read == atom).and_then(|index| theirs.get(index));
                read.filter(|read| read.same_type(atom))
                    .or_else(|| written.iter().rfind(|value| value.same_type(atom)))
                    .cloned()
            })
        };
        first.iter().map(with_values).chain(their_rest.iter().cloned().map(Some)).collect()
    }

    /// Its state with every value moved by one amount, which keeps how they are related.
    pub fn varied_state(&self, domain: &Domain, by: i8) -> Option<Vec<Datum>> {
        let vary = |atom: &Value| match atom {
            Value::Int(number, int) => [number + i128::from(by), number - i128::from(by)]
                .into_iter()
                .find(|&to| int.holds(to))
                .map(|to| Value::Int(to, *int)),
            _ => Some(atom.with_bytes([vec![b'a' + by.unsigned_abs() % 26], atom.bytes()?].concat())),
        };
        self.state().iter().map(|op| edited(domain, op, vary)).collect()
    }

    /// Each way to pick ops of the kinds of its state from `other`, in order, if that is short. The latest come first.
    pub fn states_in(&self, other: &Example) -> Vec<Vec<usize>> {
        let ops = if other.is_short() { other.state() } else { &[] };
        let mut ways = vec![Vec::new()];
        for like in self.state().iter().rev() {
            let earlier = |way: &Vec<usize>| {
                let of_kind =
                    (0..way.first().copied().unwrap_or(ops.len())).rev().filter(|&index| ops[index].kind == like.kind);
                Vec::from_iter(of_kind.map(|index| [&[index], &way[..]].concat()))
            };
            ways = ways.iter().flat_map(earlier).collect();
        }
        ways.truncate(MOST_WAYS);
        ways
    }

    /// The indexes of ops of the kinds of its state, in order, with the last at `end` of `ops` or before. Each is the
    /// latest that will do, which it does if two share a key where its own do. `key` stands for the one that is read.
    /// It also says whether each has done so.
    pub fn state_within(&self, ops: &[Datum], end: usize, key: Option<&Value>) -> Option<(Vec<usize>, bool)> {
        // Its own keys, each with the one that stands for it.
        let mut keys = Vec::from_iter(self.last_op().and_then(key_of).zip(key.cloned()));
        let mut chosen = Vec::new();
        let mut before = end + 1;
        let mut all_fit = true;
        for (position, like) in self.state().iter().enumerate().rev() {
            let own_key = key_of(like);
            let wanted = keys.iter().find(|(own, _)| Some(own) == own_key.as_ref()).map(|(_, theirs)| theirs);
            let fits = |index: &usize| match (key_of(&ops[*index]), wanted) {
                (other, Some(wanted)) => other.as_ref() == Some(wanted),
                (other, None) => keys.iter().all(|(_, taken)| Some(taken) != other.as_ref()),
            };
            let mut of_kind = (position..before).rev().filter(|&index| ops[index].kind == like.kind);
            let fitting = of_kind.clone().find(fits);
            all_fit &= fitting.is_some();
            before = fitting.or_else(|| of_kind.next())?;
            keys.extend(own_key.zip(key_of(&ops[before])));
            chosen.push(before);
        }
        chosen.reverse();
        Some((chosen, all_fit))
    }
}

fn atoms(ops: &[Datum]) -> Vec<Value> {
    ops.iter().flat_map(|op| op.tree().atoms()).collect()
}

/// `atom`, standing to `to` as it did to `from`.
fn moved(atom: &Value, from: &Value, to: &Value) -> Option<Value> {
    match (atom, from, to) {
        (Value::Int(number, int), Value::Int(from, of), Value::Int(to, _)) if int == of => {
            Some(Value::Int(number.saturating_sub(*from).saturating_add(*to).clamp(int.lowest(), int.highest()), *int))
        }
        _ => (atom == from).then(|| to.clone()),
    }
}

/// `op` with the atoms that `edit` replaces, if such an op may run.
fn edited(domain: &Domain, op: &Datum, mut edit: impl FnMut(&Value) -> Option<Value>) -> Option<Datum> {
    let original = op.tree();
    let mut tree = op.tree();
    tree.for_each_atom(&mut |_, atom| *atom = edit(atom).unwrap_or_else(|| atom.clone()));
    if tree == original { Some(op.clone()) } else { domain.rebuild(&original, tree) }
}
