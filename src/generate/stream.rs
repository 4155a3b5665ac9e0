//! Draws the ops of one case, in that case's own style.

use super::Domain;
use super::reuse::Reuse;
use crate::datum::Datum;
use crate::ops::{Draws, Feed};
use fastrand::Rng;

/// Draws spent on one op before settling for a kind that was not wanted.
const TRIES: usize = 64;

pub(crate) struct Drawer<'a> {
    domain: &'a Domain,
    pub rng: Rng,
    draws: Draws<'a>,
    reuse: Option<Reuse<'a>>,
    /// Holds the keys of bystanders.
    aim: Option<Reuse<'a>>,
}

impl<'a> Drawer<'a> {
    pub fn new(domain: &'a Domain, mut rng: Rng) -> Self {
        let draws = domain.generator.generate.start(rng.fork(), Feed::Varied);
        let reuse = (domain.changeable() && rng.u8(..8) != 0).then(|| Reuse::new(domain, &mut rng));
        Drawer { domain, rng, draws, reuse, aim: None }
    }

    /// Makes a third of the later ops take their keys from these.
    pub fn aim_at<'d>(&mut self, bystanders: impl Iterator<Item = &'d Datum>) {
        if self.domain.changeable() {
            let aim = self.aim.get_or_insert_with(|| Reuse::fixed(self.domain));
            bystanders.for_each(|op| aim.remember(op));
        }
    }

    /// A value as the generator makes it.
    pub fn generated(&mut self) -> Datum {
        let drawn = (0..TRIES).find_map(|_| self.domain.admit((self.draws)()?));
        drawn.unwrap_or_else(|| self.example(0))
    }

    /// An op of the kind with this index.
    pub fn of_kind(&mut self, kind: usize) -> Datum {
        let name = self.domain.kinds[kind].name;
        let drawn = (0..TRIES).find_map(|_| self.domain.admit((self.draws)().filter(|op| op.kind == name)?));
        let op = drawn.unwrap_or_else(|| self.example(kind));
        self.reused(op)
    }

    /// A stream in the generator's own mix of kinds.
    pub fn plain(&mut self, length: usize) -> Vec<Datum> {
        self.stream(length, |drawer| {
            let op = drawer.generated();
            drawer.reused(op)
        })
    }

    /// A stream with some kinds switched off and the rest reweighted. Bugs that need a long run
    /// without some op, such as one that clears or flushes, show only here.
    pub fn swarm(&mut self, length: usize) -> Vec<Datum> {
        let rng = &mut self.rng;
        let off = [64, 128][rng.usize(..2)];
        let mut keep: Vec<u8> = self
            .domain
            .kinds
            .iter()
            .map(|_| if rng.u8(..) < off { 0 } else { [32, 96, 255, 255][rng.usize(..4)] })
            .collect();
        let always = rng.usize(..keep.len());
        keep[always] = 255;
        // Thinning the generator's own mix keeps ops that it made rare, perhaps for their price, rare.
        self.stream(length, |drawer| {
            let mut op = drawer.generated();
            for _ in 0..TRIES {
                if drawer.domain.kind_index(op.kind).is_none_or(|kind| drawer.rng.u8(..255) < keep[kind]) {
                    break;
                }
                op = drawer.generated();
            }
            drawer.reused(op)
        })
    }

    fn stream(&mut self, length: usize, mut next: impl FnMut(&mut Self) -> Datum) -> Vec<Datum> {
        // Repeating an op is the one way to hit its key again that suits every generator.
        let repeat = [0, 16, 64][self.rng.usize(..3)];
        let mut ops: Vec<Datum> = Vec::with_capacity(length);
        while ops.len() < length {
            let again = !ops.is_empty() && self.rng.u8(..) < repeat;
            ops.push(if again { ops[self.rng.usize(..ops.len())].clone() } else { next(self) });
        }
        ops
    }

    fn reused(&mut self, op: Datum) -> Datum {
        match self.aim.as_mut().filter(|_| self.rng.u8(..3) == 0).or(self.reuse.as_mut()) {
            Some(reuse) => reuse.apply(op, &mut self.rng),
            None => op,
        }
    }

    fn example(&mut self, kind: usize) -> Datum {
        let examples = &self.domain.kinds[kind].examples;
        examples[self.rng.usize(..examples.len())].clone()
    }
}
