//! Value reuse: ops take their keys from earlier ops, so that wide generators still collide.

use super::{Chance, Domain, one_in, one_of};
use crate::data::Datum;
use crate::data::value::Value;
use fastrand::Rng;

/// Each case draws one of each.
const RATES: [Chance; 4] = [Chance(64), Chance(128), Chance(192), Chance(230)];
const DRIFTS: [Chance; 4] = [Chance(0), Chance(24), Chance(64), Chance(128)];
const CEILINGS: [Option<i128>; 6] = [None, None, None, Some(4), Some(16), Some(256)];
/// Of an op that is aimed at the bystanders.
const AIMED_RATE: Chance = Chance(240);
const AIMED_DRIFT: Chance = Chance(64);
/// That a fresh number is replaced by one at the edge of its type.
const EDGE: Chance = Chance(12);
/// How many of a pool's atoms count as its latest.
const LATEST: usize = 4;

pub(crate) struct Reuse<'a> {
    domain: &'a Domain,
    /// The atoms of earlier ops, one pool for each type and width of slot.
    pools: Vec<(u32, Vec<Value>)>,
    /// That an atom is taken from a pool.
    rate: Chance,
    /// That a taken atom is moved to a neighbour.
    drift: Chance,
    /// Fresh numbers are brought below this, so that they lie close together.
    ceiling: Option<i128>,
    /// Whether the ops that it changes add to its pools.
    learns: bool,
}

impl<'a> Reuse<'a> {
    pub fn new(domain: &'a Domain, rng: &mut Rng) -> Self {
        Reuse {
            domain,
            pools: Vec::new(),
            rate: one_of(&RATES, rng),
            drift: one_of(&DRIFTS, rng),
            ceiling: one_of(&CEILINGS, rng),
            learns: true,
        }
    }

    /// One that nearly always takes an atom, and only of the ops that it is told to remember.
    pub fn fixed(domain: &'a Domain) -> Self {
        Reuse { domain, pools: Vec::new(), rate: AIMED_RATE, drift: AIMED_DRIFT, ceiling: None, learns: false }
    }

    /// Offers the atoms of `op` to later ops.
    pub fn remember(&mut self, op: &Datum) {
        op.tree().for_each_atom(&mut |slot, atom| self.keep(atom, self.domain.seen(slot).map_or(0, |seen| seen.width)));
    }

    /// `op` with some of its atoms replaced, or as it is if the result may not run.
    pub fn apply(&mut self, op: Datum, rng: &mut Rng) -> Datum {
        let domain = self.domain;
        let mut previous = None::<Value>;
        let mut changed = false;
        let kind = domain.kind_index(op.kind).map(|kind| &domain.kinds[kind]);
        if kind.is_some_and(|kind| kind.is_bare) {
            return op;
        }
        let spare = std::cell::RefCell::new(Value::Unit);
        let tree = &mut *kind.map_or(&spare, |kind| &kind.tree).borrow_mut();
        op.write_tree(tree);
        let narrow = !self.learns && rng.bool();
        tree.for_each_atom(&mut |slot, atom| {
            let seen = domain.seen(slot);
            let width = seen.map_or(0, |seen| seen.width);
            let seen = seen.filter(|seen| domain.may_change(seen));
            let (other, known) = if seen.is_some() { self.replacement(atom, width, rng) } else { (None, false) };
            // A narrow range among the bystanders has a small answer, which leaves a scan no excuse.
            let beside = previous.as_ref().filter(|previous| narrow && previous.same_type(atom));
            let taken = beside
                .and_then(|previous| neighbour(previous, rng))
                .or(other)
                .filter(|other| other != atom && seen.is_some_and(|seen| seen.admits(other, None)));
            let known = known && taken.is_some();
            if let Some(other) = taken {
                *atom = other;
                changed = true;
            }
            previous = narrow.then(|| atom.clone());
            if !known && self.learns {
                self.keep(atom, width);
            }
        });
        if changed { domain.build(tree).unwrap_or(op) } else { op }
    }

    /// Another value for `atom`, and whether its pool holds that value already.
    fn replacement(&self, atom: &Value, width: u32, rng: &mut Rng) -> (Option<Value>, bool) {
        let Reuse { rate, drift, ceiling, learns, .. } = *self;
        // Now and then from any slot of its type, since a length may have to meet an index.
        let strays = one_in(8, rng);
        let mut pools =
            self.pools.iter().filter(|(other, pool)| (strays || *other == width) && pool[0].same_type(atom));
        if let Some((_, pool)) = if strays && rng.bool() { pools.next_back() } else { pools.next() }
            && rate.comes_up(rng)
        {
            // Half the time one of the latest: the other end of a range, the key just written.
            let reach = if learns && rng.bool() { pool.len().min(LATEST) } else { pool.len() };
            let earlier = &pool[pool.len() - 1 - rng.usize(..reach)];
            return if drift.comes_up(rng) { (neighbour(earlier, rng), false) } else { (Some(earlier.clone()), true) };
        }
        let fresh = match (atom, ceiling) {
            (Value::Int(_, int), _) if EDGE.comes_up(rng) => {
                Some(Value::Int(one_of(&[0, 1, int.lowest(), int.highest(), int.highest() - 1], rng), *int))
            }
            (Value::Int(number, int), Some(ceiling)) => Some(Value::Int(number % ceiling, *int)),
            _ => None,
        };
        (fresh, false)
    }

    fn keep(&mut self, atom: &Value, width: u32) {
        match self.pools.iter_mut().find(|(other, pool)| *other == width && pool[0].same_type(atom)) {
            Some((_, pool)) => pool.push(atom.clone()),
            None => {
                let mut pool = Vec::with_capacity(16);
                pool.push(atom.clone());
                self.pools.push((width, pool));
            }
        }
    }
}

/// A value that sorts or hashes close to `atom`: the next, the previous, a prefix, an extension.
pub(crate) fn neighbour(atom: &Value, rng: &mut Rng) -> Option<Value> {
    if let Value::Int(number, int) = atom {
        let distance = match rng.u8(..8) {
            0..5 => 1,
            5 => rng.i128(2..=8),
            _ => 1 << rng.u8(1..int.bits.min(64)),
        };
        let moved = number.checked_add(if rng.bool() { distance } else { -distance })?;
        return int.holds(moved).then_some(Value::Int(moved, *int));
    }
    let length = atom.length()?;
    if length > 0 && one_in(3, rng) {
        return Some(atom.without(rng.usize(..length)..length));
    }
    let mut bytes = atom.bytes()?;
    let text = matches!(atom, Value::Text(_));
    match bytes.last_mut() {
        Some(last) if rng.bool() && (!text || (1..127).contains(last)) => {
            *last = last.wrapping_add_signed(if rng.bool() { 1 } else { -1 });
        }
        _ if text => bytes.push(b"\0ab~"[rng.usize(..4)]),
        _ => bytes.push([0, 1, b'a', 255][rng.usize(..4)]),
    }
    Some(atom.with_bytes(bytes))
}
