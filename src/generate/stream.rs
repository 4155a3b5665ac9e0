//! Draws the ops of one case, in that case's own style.

use super::reuse::Reuse;
use super::{Chance, Domain, one_in, one_of};
use crate::data::Datum;
use crate::subject::{Draws, Feed};
use fastrand::Rng;

/// Draws spent on one op before settling for an example from the sample.
const TRIES: usize = 64;

/// That an op repeats an earlier one. Each phase draws one of these, as of the tables below.
const REPEATS: [Chance; 3] = [Chance(0), Chance(16), Chance(64)];
/// That a kind is switched off in a phase of a swarm.
const SWITCHED_OFF: [Chance; 3] = [Chance(64), Chance(112), Chance(160)];
/// The weight of a kind that is on, and of the one that a phase favours.
const WEIGHTS: [usize; 4] = [1, 2, 4, 4];
const FAVOURED_WEIGHTS: [usize; 4] = [4, 4, 16, 48];
/// The most ops that open a swarm in the generator's own mix, and that make a short phase.
const LONGEST_OPENING: usize = 12;
const SHORT_PHASE: usize = 32;

/// The length of a flood's run of one kind.
const RUN: std::ops::RangeInclusive<usize> = 16..=128;
/// That an op of a run is of another kind, as in a queue that is drained while it fills.
const SPRINKLED: [Chance; 4] = [Chance(0), Chance(0), Chance(48), Chance(96)];
/// How many ops of a run lend their keys to the look round, which has this many ops for each kind.
const LENDERS: usize = 12;
const LOOKS: usize = 3;

pub(crate) struct Drawer<'a> {
    domain: &'a Domain,
    pub rng: Rng,
    draws: Draws,
    /// For each kind, ops that were drawn when another was wanted.
    spare: Vec<Vec<Datum>>,
    reuse: Option<Reuse<'a>>,
    /// Holds the keys of bystanders.
    aim: Option<Reuse<'a>>,
}

impl<'a> Drawer<'a> {
    pub fn new(domain: &'a Domain, mut rng: Rng) -> Self {
        let draws = (domain.generator.start)(rng.fork(), Feed::Varied);
        let reuse = (domain.changeable() && !one_in(8, &mut rng)).then(|| Reuse::new(domain, &mut rng));
        Drawer { domain, rng, draws, spare: Vec::new(), reuse, aim: None }
    }

    /// One value of `domain`.
    pub fn one(domain: &Domain, rng: Rng) -> Datum {
        match domain.generator.is_constant {
            true => domain.kinds[0].examples[0].clone(),
            false => Drawer::new(domain, rng).generated(),
        }
    }

    /// Makes a third of the later ops take their keys from these.
    pub fn aim_at<'d>(&mut self, bystanders: impl Iterator<Item = &'d Datum>) {
        if self.domain.changeable() {
            let aim = self.aim.get_or_insert_with(|| Reuse::fixed(self.domain));
            bystanders.for_each(|op| aim.remember(op));
        }
    }

    /// Lets later ops take their keys from these.
    pub fn remember<'d>(&mut self, ops: impl Iterator<Item = &'d Datum>) {
        if let Some(reuse) = &mut self.reuse {
            ops.for_each(|op| reuse.remember(op));
        }
    }

    /// `op` with other values: changed where that is allowed, or else drawn again.
    pub fn varied(&mut self, op: Datum) -> Datum {
        match self.domain.kind_index(op.kind).filter(|_| self.reuse.is_none() || self.rng.bool()) {
            Some(kind) => self.of_kind(kind),
            None => self.reused(op),
        }
    }

    /// A value as the generator makes it.
    pub fn generated(&mut self) -> Datum {
        let drawn = (0..TRIES).find_map(|_| self.domain.admit((self.draws)(None)?));
        drawn.unwrap_or_else(|| self.example(0))
    }

    /// An op of the kind with this index.
    pub fn of_kind(&mut self, kind: usize) -> Datum {
        let op = self.generated_of_kind(kind);
        self.reused(op)
    }

    /// An op of this kind that has the values of `lender`, in their order, as far as the generator could make them.
    pub fn on_keys_of(&mut self, kind: usize, lender: Option<&Datum>) -> Datum {
        let op = self.generated_of_kind(kind);
        let domain = self.domain;
        let original = op.tree();
        let mut keys = lender.map(|lender| lender.tree().atoms()).unwrap_or_default();
        // A write of the same values would change nothing, and a range needs a second end of its own.
        let mut tree = original.clone();
        let mut left = one_of(&[1, 1, 2, usize::MAX], &mut self.rng);
        tree.for_each_atom(&mut |slot, atom| {
            let seen = domain.seen(slot).filter(|seen| domain.may_change(seen));
            let fits = |key: &_| atom.same_type(key) && seen.is_some_and(|seen| seen.admits(key, None));
            if let Some(index) = keys.iter().position(fits).filter(|_| left > 0) {
                *atom = keys.remove(index);
                left -= 1;
            }
        });
        let mut moved = (tree != original).then(|| domain.build(&tree)).flatten();
        moved.iter_mut().for_each(|moved| moved.changed |= !domain.changeable());
        moved.unwrap_or(op)
    }

    fn generated_of_kind(&mut self, kind: usize) -> Datum {
        let domain = self.domain;
        if domain.kinds[kind].is_bare {
            return domain.kinds[kind].examples[0].clone();
        }
        let name = domain.kinds[kind].name;
        let spare = self.spare.get_mut(kind).and_then(Vec::pop);
        let mut draw = || {
            let op = domain.admit((self.draws)(Some(name))?)?;
            if std::ptr::eq(op.kind, name) || op.kind == name {
                return Some(op);
            }
            self.spare.resize(domain.kinds.len(), Vec::new());
            self.spare[domain.kind_index(op.kind)?].push(op);
            None
        };
        spare.or_else(|| (0..TRIES).find_map(|_| draw())).unwrap_or_else(|| self.example(kind))
    }

    /// A stream in the generator's own mix of kinds.
    pub fn plain(&mut self, length: usize) -> Vec<Datum> {
        let mut ops = Vec::with_capacity(length);
        self.extend(&mut ops, length, None);
        ops
    }

    /// A stream in a few phases, each with some kinds switched off and the rest reweighted. Bugs that
    /// need a long run without some op, such as one that clears or flushes, show only here. So do
    /// those that need a state built by some kinds and then read by others.
    pub fn swarm(&mut self, length: usize) -> Vec<Datum> {
        let mut ops = Vec::with_capacity(length);
        // Without this, a third of the streams would never write what the rest of their ops read.
        if !one_in(4, &mut self.rng) {
            let opening = self.rng.usize(..=length / 4).min(LONGEST_OPENING);
            self.extend(&mut ops, opening, None);
        }
        let longest =
            one_of(&[length, length.div_ceil(3), length.min(SHORT_PHASE), length.min(SHORT_PHASE)], &mut self.rng);
        while ops.len() < length {
            let weights = self.weights();
            let end = ops.len() + self.rng.usize(longest.div_ceil(2)..=longest);
            self.extend(&mut ops, end.min(length), Some(&weights));
        }
        ops
    }

    /// Long runs of one kind with fresh values, each followed by a look round. A buffer that must
    /// fill, or a count that must wrap, needs more of one op than any mix gives.
    pub fn flood(&mut self, length: usize) -> Vec<Datum> {
        let mut ops = Vec::with_capacity(length);
        let kinds = &self.domain.kinds;
        while ops.len() < length {
            // An op with no fields seldom adds anything, so it gets fewer runs.
            let picks = [(); 2].map(|()| Drawer::pick(&self.domain.running_shares, &mut self.rng));
            let kind = picks[usize::from(kinds[picks[0]].is_bare)];
            // Room is left for the look round, without which the run would show nothing.
            let run = self.rng.usize(RUN).min((length - ops.len()) * 3 / 4).max(1);
            let others = [(); 2].map(|()| Drawer::pick(&self.domain.running_shares, &mut self.rng));
            let sprinkled = one_of(&SPRINKLED, &mut self.rng);
            for _ in 0..run {
                let kind = if sprinkled.comes_up(&mut self.rng) { one_of(&others, &mut self.rng) } else { kind };
                ops.push(self.generated_of_kind(kind));
            }
            self.remember(ops[ops.len() - run..].iter().step_by(run.div_ceil(LENDERS)));
            let weights = self.rng.bool().then(|| self.weights());
            let end = ops.len() + LOOKS * kinds.len();
            self.extend(&mut ops, end.min(length), weights.as_deref());
        }
        ops
    }

    /// Running totals of a weight for each kind. The generator's own mix is a factor, which keeps
    /// ops that it made rare, perhaps for their price, rare.
    fn weights(&mut self) -> Vec<usize> {
        let kinds = &self.domain.kinds;
        let rng = &mut self.rng;
        let off = one_of(&SWITCHED_OFF, rng);
        let mut total = 0;
        let favourite = Drawer::pick(&self.domain.running_shares, rng);
        let favour = one_of(&FAVOURED_WEIGHTS, rng);
        let weight = |(index, kind): (usize, &super::domain::OpKind)| {
            let factor = if off.comes_up(rng) { 0 } else { one_of(&WEIGHTS, rng) };
            total += kind.examples.len() * if index == favourite { favour } else { factor };
            total
        };
        kinds.iter().enumerate().map(weight).collect()
    }

    fn pick(running_totals: &[usize], rng: &mut Rng) -> usize {
        let lot = rng.usize(..running_totals[running_totals.len() - 1]);
        running_totals.partition_point(|&total| total <= lot)
    }

    /// Draws ops until there are `end`, in the generator's own mix unless there are weights.
    fn extend(&mut self, ops: &mut Vec<Datum>, end: usize, weights: Option<&[usize]>) {
        // Repeating an op is the one way to hit its key again that suits every generator.
        let repeat = one_of(&REPEATS, &mut self.rng);
        let start = ops.len();
        while ops.len() < end {
            ops.push(match weights {
                _ if ops.len() > start && repeat.comes_up(&mut self.rng) => {
                    ops[self.rng.usize(start..ops.len())].clone()
                }
                Some(weights) => {
                    let kind = Drawer::pick(weights, &mut self.rng);
                    self.of_kind(kind)
                }
                None => {
                    let op = self.generated();
                    self.reused(op)
                }
            });
        }
    }

    fn reused(&mut self, op: Datum) -> Datum {
        match self.aim.as_mut().filter(|_| one_in(3, &mut self.rng)).or(self.reuse.as_mut()) {
            Some(reuse) => reuse.apply(op, &mut self.rng),
            None => op,
        }
    }

    fn example(&mut self, kind: usize) -> Datum {
        let examples = &self.domain.kinds[kind].examples;
        examples[self.rng.usize(..examples.len())].clone()
    }
}
