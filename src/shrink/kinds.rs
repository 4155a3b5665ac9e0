//! Passes that replace an op by one of another kind.

use super::streams::SHORT;
use super::{Attempt, Item, Shrinker};
use crate::data::Kind;
use crate::data::value::{Slot, Value};

/// `shape` with its atoms taken from `keys`, in order, as far as their types fit.
fn with_keys(shape: &Value, mut keys: Vec<Value>) -> Value {
    let mut op = shape.clone();
    op.for_each_atom(&mut |_, atom| {
        if let Some(index) = keys.iter().position(|key| key.same_type(atom)) {
            *atom = keys.remove(index);
        }
    });
    op
}

impl<'a> Shrinker<'a> {
    /// The simplest op of each kind.
    fn shapes(&self) -> &'a [Value] {
        self.ops.seen(Slot::default()).map_or(&[], |seen| &seen.simplest)
    }

    /// Replaces an op by one of an earlier kind, with the same keys.
    pub(super) fn simpler_kinds(&mut self) {
        let length = Some(self.best.ops.len()).filter(|&length| length <= SHORT).unwrap_or(0);
        for op in 0..length.saturating_sub(1) {
            for shape in self.shapes() {
                let Some(item) = self.best.ops.get(op) else { return };
                if self.try_value(&[(Some(op), Vec::new())], &with_keys(shape, item.tree.atoms())) {
                    break;
                }
            }
        }
    }

    /// A long run of one kind often stands for one op, as filling a buffer does for a flush, or
    /// crosses a threshold that has a smaller twin.
    pub(super) fn shorter_runs(&mut self) {
        let ops = self.best.ops.clone();
        let mut start = 0;
        for run in ops.chunk_by(|a, b| a.datum.kind == b.datum.kind).map(<[_]>::len) {
            let end = start + run;
            if run >= 4 && end < ops.len() {
                let half = run.next_power_of_two().min(run + 1) / 2;
                if self.attempt(self.keeping(|index, _| !(end - half..end).contains(&index))) {
                    return;
                }
                for (kept, bare) in [1, 2]
                    .into_iter()
                    .flat_map(|kept| self.ops.kinds.iter().filter(|kind| kind.is_bare).map(move |bare| (kept, bare)))
                {
                    // The run's last op may belong to what follows.
                    for spared in [0, 1] {
                        let mut attempt = self.best.clone();
                        attempt.ops.splice(start + kept..end - spared, [Item::new(bare.examples[0].clone()).into()]);
                        if self.attempt(attempt) {
                            return;
                        }
                    }
                }
            }
            start = end;
        }
    }

    /// A wrong state shows in several kinds of read. This takes the simplest, so that one bug gives
    /// one case. A read that fails on less of the state has found another bug, and is not taken.
    pub(super) fn simpler_reader(&mut self) {
        let ops = self.best.ops.clone();
        let Some(last) = ops.last().filter(|_| {
            self.failure.cause.kind() == Kind::Mismatch && self.failing_op().is_some() && ops.len() <= SHORT
        }) else {
            return;
        };
        let state = ops.iter().rposition(|op| op.datum.kind != last.datum.kind).map_or(0, |index| index + 1);
        let mut keys: Vec<Value> = ops.iter().rev().flat_map(|op| op.tree.atoms()).collect();
        let mut seen = fnv::FnvHashSet::default();
        keys.retain(|key| seen.len() < 3 && seen.insert(key.clone()));
        let readers = self.shapes().iter().flat_map(|shape| {
            [shape.clone()].into_iter().chain(keys.iter().map(|key| with_keys(shape, vec![key.clone()])))
        });
        for reader in readers.filter(|reader| state > 0 && reader.variant() != last.tree.variant()).collect::<Vec<_>>()
        {
            let cut = self.keeping(|index, _| index <= state);
            let Some(attempt) = self.edited(&cut, [(&(Some(state), Vec::new()), reader)]) else { continue };
            let kind = attempt.ops[state].datum.kind;
            let Some((case, failure)) = self.test(&attempt, Some(kind)) else { continue };
            let without = |index: usize| {
                let mut shorter: Attempt = attempt.clone();
                shorter.ops.remove(index);
                shorter
            };
            if (0..state).all(|index| self.test(&without(index), Some(kind)).is_none()) {
                return self.adopt(attempt, case, failure);
            }
        }
    }
}
