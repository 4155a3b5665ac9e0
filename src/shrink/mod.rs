//! Makes a failing case smaller while it keeps failing the same way.
//!
//! Every attempt is strictly simpler than the best case so far, so shrinking ends; the oracle may
//! end it sooner.

mod keys;
mod kinds;
mod streams;
#[cfg(all(test, feature = "arbitrary-1"))]
mod tests;
mod values;

use crate::data::value::{Path, Value};
use crate::data::{Case, Datum, Failure, Kind, Place};
use crate::generate::Domain;
use fnv::FnvHashSet;

pub(crate) trait Oracle {
    /// How `case` fails, if it does so in the same way as `like`.
    fn fails(&mut self, case: &Case, like: &Failure) -> Option<Failure>;
    fn improved(&mut self, case: &Case, failure: &Failure);
    fn exhausted(&self) -> bool;
}

/// An op or the setup, in both of its forms.
#[derive(Clone)]
struct Item {
    datum: Datum,
    tree: Value,
    complexity: Vec<u128>,
    fingerprint: u64,
}

impl Item {
    fn new(datum: Datum) -> Item {
        let tree = datum.tree();
        Item { complexity: tree.complexity(), fingerprint: tree.fingerprint(), tree, datum }
    }
}

/// One value in the case: the index of its op, or `None` for the setup, and its path there.
type Spot = (Option<usize>, Path);

#[derive(Clone)]
struct Attempt {
    setup: std::rc::Rc<Item>,
    ops: Vec<std::rc::Rc<Item>>,
    /// The number of bystanders, where there is just one size.
    size: Option<usize>,
}

impl Attempt {
    fn item(&self, op: Option<usize>) -> Option<&Item> {
        op.map_or(Some(&self.setup), |op| self.ops.get(op)).map(|item| &**item)
    }

    fn order(&self) -> impl Ord {
        let ops: Vec<&[u128]> = self.ops.iter().map(|op| &op.complexity[..]).collect();
        (self.size, self.ops.len(), ops, &self.setup.complexity)
    }
}

pub(crate) struct Shrinker<'a> {
    ops: &'a Domain,
    setups: &'a Domain,
    oracle: &'a mut dyn Oracle,
    best: Attempt,
    pub case: Case,
    pub failure: Failure,
    tried: FnvHashSet<(Option<usize>, Vec<u64>)>,
    improvements: usize,
}

impl<'a> Shrinker<'a> {
    pub fn new(ops: &'a Domain, setups: &'a Domain, oracle: &'a mut dyn Oracle, case: Case, failure: Failure) -> Self {
        let item = |datum: &Datum| Item::new(datum.clone()).into();
        let size = case.bystanders.as_ref().and_then(|bystanders| <[usize; 1]>::try_from(&bystanders.sizes[..]).ok());
        let best = Attempt {
            setup: item(&case.setup),
            ops: case.ops.iter().map(item).collect(),
            size: size.map(|[size]| size),
        };
        Shrinker { ops, setups, oracle, best, case, failure, tried: FnvHashSet::default(), improvements: 0 }
    }

    /// Deletes ops and changes none, which shows whether the failure needs a changed op.
    pub fn delete_ops(&mut self) {
        self.cut_tail();
        self.delete_unrelated();
        self.delete_runs();
    }

    pub fn finish(&mut self) {
        // The dearer passes run only when the cheaper ones have nothing left to do.
        let passes: [&[fn(&mut Self)]; 3] = [
            &[Self::fewer_bystanders, Self::join_payloads, Self::rename_keys, Self::simplify_values, Self::delete_runs],
            &[Self::sort_ops],
            &[
                Self::shorter_runs,
                Self::delete_pairs,
                Self::merge_keys,
                Self::shift_numbers,
                Self::simpler_kinds,
                Self::simpler_reader,
            ],
        ];
        let mut tier = 0;
        while tier < passes.len() && !self.oracle.exhausted() {
            let before = self.improvements;
            passes[tier].iter().for_each(|pass| pass(self));
            tier = if self.improvements > before { 0 } else { tier + 1 };
        }
    }

    fn attempt(&mut self, attempt: Attempt) -> bool {
        let Some((case, failure)) = self.test(&attempt, None) else { return false };
        self.adopt(attempt, case, failure);
        true
    }

    /// Runs `attempt` if it is simpler and new. It must fail as the best case does, though in an op of `kind` if given.
    fn test(&mut self, attempt: &Attempt, kind: Option<&str>) -> Option<(Case, Failure)> {
        if self.oracle.exhausted() || attempt.order() >= self.best.order() {
            return None;
        }
        let fingerprints = attempt.ops.iter().chain([&attempt.setup]).map(|item| item.fingerprint).collect();
        if !self.tried.insert((attempt.size, fingerprints)) {
            return None;
        }
        let mut case = self.case.with_ops(attempt.ops.iter().map(|op| op.datum.clone()).collect());
        case.setup = attempt.setup.datum.clone();
        match (attempt.size, self.best.size) {
            (Some(size), _) => case.bystanders.iter_mut().for_each(|bystanders| bystanders.sizes = vec![size]),
            (None, Some(_)) => case.bystanders = None,
            (None, None) => {}
        }
        let in_other_op = kind.map(|kind| self.failure.in_op(Some(kind.to_owned())));
        self.oracle.fails(&case, in_other_op.as_ref().unwrap_or(&self.failure)).map(|failure| (case, failure))
    }

    fn adopt(&mut self, attempt: Attempt, case: Case, failure: Failure) {
        self.best = attempt;
        self.case = case;
        self.failure = failure;
        self.improvements += 1;
        self.cut_tail();
        self.oracle.improved(&self.case, &self.failure);
    }

    /// Ops after the failing one never ran, so they go without a test. Growth is about them all.
    fn cut_tail(&mut self) {
        let keep = match self.failure.place {
            _ if self.is_growth() => return,
            Place::Open | Place::Load(_) => 0,
            Place::Op(index) => index + 1,
            Place::Close => return,
        };
        self.best.ops.truncate(keep);
        self.case.ops.truncate(keep);
    }

    fn is_growth(&self) -> bool {
        self.failure.cause.kind() == Kind::Growth
    }

    fn domain(&self, op: Option<usize>) -> &'a Domain {
        if op.is_some() { self.ops } else { self.setups }
    }

    fn value(&self, (op, path): &Spot) -> Option<&Value> {
        self.best.item(*op)?.tree.at(path)
    }

    /// `base` with new values in some spots, if every op that changes may run.
    fn edited<'s>(&self, base: &Attempt, edits: impl IntoIterator<Item = (&'s Spot, Value)>) -> Option<Attempt> {
        let mut trees = std::collections::BTreeMap::<Option<usize>, Value>::new();
        for ((op, path), value) in edits {
            let original = &base.item(*op)?.tree;
            *trees.entry(*op).or_insert_with(|| original.clone()).at_mut(path)? = value;
        }
        let mut attempt = base.clone();
        for (op, tree) in trees {
            let item = Item::new(self.domain(op).rebuild(&base.item(op)?.tree, tree)?).into();
            *op.map_or(&mut attempt.setup, |op| &mut attempt.ops[op]) = item;
        }
        Some(attempt)
    }

    fn try_edits<'s>(&mut self, edits: impl IntoIterator<Item = (&'s Spot, Value)>) -> bool {
        self.edited(&self.best, edits).is_some_and(|attempt| self.attempt(attempt))
    }

    /// Tries `value` in all of `spots` at once.
    fn try_value(&mut self, spots: &[Spot], value: &Value) -> bool {
        self.try_edits(spots.iter().map(|spot| (spot, value.clone())))
    }
}

/// Calls `works` on numbers below `known`, which works, until it has found the least one that does,
/// assuming that larger ones are no worse. Small results take few calls.
fn least(known: u128, mut works: impl FnMut(u128) -> bool) {
    let mut low = 0;
    let mut high = known;
    for guess in [0, 1, 2] {
        if guess >= high || works(guess) {
            return;
        }
        low = guess + 1;
    }
    // Most numbers that are needed at all are at their threshold already, or are not ordered.
    if low < high && !works(high - 1) && !works(high / 2) {
        return;
    }
    while low < high {
        let middle = if high / low > 4 { low * (high / low).isqrt() } else { low + (high - low) / 2 };
        if works(middle) { high = middle } else { low = middle + 1 }
    }
}
