//! What a generator makes, learned from a sample.
//!
//! Changing a tree can make an op that the generator never would, such as a range with its ends
//! swapped. Keeping changed ops inside what the sample shows stops most of those.

use crate::data::value::{Slot, SlotHasher, Value, kind_among};
use crate::data::{Datum, Result, bail};
use crate::subject::{Feed, Generator};
use fastrand::Rng;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::hash::BuildHasherDefault;
use std::rc::Rc;

const SAMPLE: usize = 1024;
/// The sample is smaller if the generator rejects nearly all of this many draws.
const MOST_DRAWS: usize = 16 * SAMPLE;
/// The first sightings are enough to find a simple value, and comparing is dear.
const COMPARED: usize = 256;
/// A slot with no more values than this is a vocabulary, and no other value is assumed to fit.
const VOCABULARY: usize = 24;
/// Fewer sightings than this say too little about what a slot cannot hold.
const ENOUGH: usize = 16;
/// Order is tracked between the first few atoms of an op, as the pairs are many.
const ORDERED_ATOMS: usize = 6;

type BySlot<K, V> = HashMap<K, V, BuildHasherDefault<SlotHasher>>;

pub(crate) struct Domain {
    pub generator: Rc<Generator>,
    /// In order of declaration.
    pub kinds: Vec<OpKind>,
    /// Running totals of how often each kind came up.
    pub running_shares: Vec<usize>,
    slots: BySlot<Slot, Seen>,
    /// How often the first atom was less than, equal to and greater than the second.
    orders: BySlot<(Slot, Slot), [usize; 3]>,
    has_floats: bool,
    /// Whether any slot may take a hard value.
    pub has_edges: bool,
}

pub(crate) struct OpKind {
    pub name: &'static str,
    pub examples: Vec<Datum>,
    /// It has no fields, so one example is all there is.
    pub is_bare: bool,
    /// That of its last op, which the next is written over.
    pub tree: RefCell<Value>,
}

/// The values sighted in one slot.
#[derive(Default)]
pub(crate) struct Seen {
    count: usize,
    /// Up to one more than `VOCABULARY`.
    distinct: Vec<Value>,
    /// The simplest value, of each variant if the slot holds an enum.
    pub simplest: Vec<Value>,
    /// Of a number, its value; of text or a list, its length.
    pub range: Option<(i128, i128)>,
    /// Numbers with the lowest bit set, and in the upper half of their type's bit patterns.
    odd: usize,
    high: usize,
    letters: BTreeSet<char>,
    /// Holds any value of its type, as a derived generator's field does.
    pub free: bool,
    /// Lists with no item.
    empty: usize,
    /// Whether a float was negative, huge, infinite and NaN, and whether a `char` took four bytes.
    extremes: [bool; 5],
    /// Slots of one type and about one range probably hold the same thing, such as keys.
    pub width: u32,
    /// For each of `simplest`, its complexity, until the sample is read.
    complexities: Vec<Vec<u128>>,
}

impl Domain {
    pub fn learn(generator: Rc<Generator>, what: &str) -> Result<Domain> {
        let mut draws = (generator.start)(Rng::with_seed(0), Feed::Plain);
        let valid = |datum: &Datum| generator.allows(datum);
        let count = if generator.is_constant { ENOUGH } else { SAMPLE };
        let sample: Vec<Datum> = (0..MOST_DRAWS).filter_map(|_| draws(None)).filter(valid).take(count).collect();
        drop(draws);
        if sample.is_empty() {
            bail!("the generator made no valid {what} in {} tries", MOST_DRAWS);
        }
        let mut domain = Domain {
            generator,
            kinds: Vec::new(),
            running_shares: Vec::new(),
            slots: <_>::default(),
            orders: <_>::default(),
            has_floats: false,
            has_edges: false,
        };
        for datum in sample {
            domain.note(datum);
        }
        domain.kinds.sort_by_cached_key(|kind| kind.examples[0].tree().variant());
        if domain.kinds.iter().any(|kind| kind.examples.iter().any(|op| op.act != kind.examples[0].act)) {
            bail!("it has an op named `Reopen`, and `.reopen()` adds another; remove one of them");
        }
        for example in domain.kinds.iter().flat_map(|kind| kind.examples.iter().take(2)) {
            let text = match example.try_text() {
                Ok(text) => text,
                Err(error) => bail!("the {what} `{}` cannot be written as RON: {error}", example.kind),
            };
            match (domain.generator.codec.parse)(&text) {
                Err(error) => bail!("the {what} `{text}` cannot be read back from RON: {}", error.code),
                Ok(read) if read.kind != example.kind => bail!(
                    "the {what} `{text}` does not survive being saved: it is read back as another variant. Remove \
                     `#[serde(untagged)]`, or make the variants differ"
                ),
                Ok(_) => {}
            }
        }
        domain.running_shares = domain
            .kinds
            .iter()
            .scan(0, |total, kind| {
                *total += kind.examples.len();
                Some(*total)
            })
            .collect();
        domain.slots.values_mut().for_each(Seen::settle);
        let has_edges =
            |seen: &Seen| seen.free || matches!(seen.distinct[0], Value::Float(_) | Value::Char(_) | Value::List(_));
        domain.has_edges = domain.slots.values().any(has_edges);
        Ok(domain)
    }

    fn note(&mut self, datum: Datum) {
        let kind = self.kind_index(datum.kind).unwrap_or_else(|| {
            let tree = datum.tree();
            let is_bare = tree.children() == [Value::Unit] && tree.variant().is_some();
            self.kinds.push(OpKind { name: datum.kind, is_bare, examples: Vec::new(), tree: tree.into() });
            self.kinds.len() - 1
        });
        let OpKind { tree, examples, .. } = &mut self.kinds[kind];
        datum.write_tree(tree.get_mut());
        tree.get_mut().each_in(Slot::default(), &mut |slot, value| {
            self.has_floats |= matches!(value, Value::Float(_));
            self.slots.entry(slot).or_default().note(value);
        });
        each_order(tree.get_mut(), |pair, order| self.orders.entry(pair).or_default()[(order as i8 + 1) as usize] += 1);
        examples.push(datum);
    }

    pub fn kind_index(&self, name: &str) -> Option<usize> {
        kind_among(name, self.kinds.iter().map(|kind| kind.name))
    }

    #[inline]
    pub fn seen(&self, slot: Slot) -> Option<&Seen> {
        self.slots.get(&slot)
    }

    /// Whether the search may change generated ops.
    pub fn changeable(&self) -> bool {
        self.generator.valid.is_some() || self.generator.derived
    }

    /// Whether a changed op can be one that the generator would not make, with no check to say so.
    pub fn may_stray(&self) -> bool {
        self.generator.valid.is_none() && self.generator.derived && !self.orders.is_empty()
    }

    /// Whether the search may put another value in `slot`.
    pub fn may_change(&self, slot: &Seen) -> bool {
        self.generator.valid.is_some() || slot.free
    }

    /// A freshly drawn value, made fit for a case file; `None` if the suite calls it invalid.
    #[inline]
    pub fn admit(&self, drawn: Datum) -> Option<Datum> {
        let drawn = if self.has_floats { (self.generator.codec.build)(&drawn.tree()).unwrap_or(drawn) } else { drawn };
        self.generator.allows(&drawn).then_some(drawn)
    }

    /// The op for a tree whose atoms were each checked with [`Seen::admits`].
    pub fn build(&self, tree: &Value) -> Option<Datum> {
        let mut datum = (self.generator.codec.build)(tree)?;
        let mut is_ordered = true;
        if self.generator.valid.is_none() {
            each_order(tree, |pair, order| {
                // Unless two of its atoms are related, a derived generator could have made it.
                datum.changed = true;
                is_ordered &= self.allows_order(pair, order);
            });
        }
        (is_ordered && self.generator.allows(&datum)).then_some(datum)
    }

    /// The op for `tree`, a changed form of `original`, if it may run.
    pub fn rebuild(&self, original: &Value, tree: Value) -> Option<Datum> {
        let mut fits = true;
        if self.generator.valid.is_none() {
            tree.walk(&mut |path, slot, value| {
                let moved = || value.variant().is_some() && original.any(&|part| part == value);
                let untouched = original.at(path) == Some(value) || moved();
                // A value too rare for the sample stretches the range as far as itself.
                let was = original.at(path).and_then(magnitude);
                fits &= untouched || self.seen(slot).is_none_or(|seen| seen.admits(value, was));
                !untouched && !value.is_pick()
            });
        }
        if fits { self.build(&tree) } else { None }
    }

    /// Two atoms that were always in one order stay in it.
    fn allows_order(&self, pair: (Slot, Slot), order: Ordering) -> bool {
        let Some(counts @ [less, _, greater]) = self.orders.get(&pair) else { return true };
        counts.iter().sum::<usize>() < ENOUGH || (*less > 0 && *greater > 0) || counts[(order as i8 + 1) as usize] > 0
    }
}

/// Visits the order of each pair of like atoms in `tree`.
fn each_order(tree: &Value, mut visit: impl FnMut((Slot, Slot), Ordering)) {
    let mut earlier = [(Slot::default(), tree); ORDERED_ATOMS];
    let mut count = 0;
    tree.each_atom_in(Slot::default(), &mut |slot, atom| {
        if count < ORDERED_ATOMS {
            let alike = earlier[..count].iter().filter(|(_, other)| other.same_type(atom));
            alike.for_each(|(first, other)| visit((*first, slot), other.key_order(atom)));
            earlier[count] = (slot, atom);
            count += 1;
        }
    });
}

fn magnitude(value: &Value) -> Option<i128> {
    match value {
        Value::Int(number, _) => Some(*number),
        _ => value.length().map(|length| length as i128),
    }
}

impl Seen {
    fn note(&mut self, value: &Value) {
        self.count += 1;
        if self.distinct.len() <= VOCABULARY && !self.distinct.contains(value) {
            self.distinct.push(value.clone());
        }
        if let Some(size) = magnitude(value) {
            self.range = Some(self.range.map_or((size, size), |(low, high)| (low.min(size), high.max(size))));
        }
        match value {
            Value::Int(number, int) => {
                self.odd += usize::from(number & 1 == 1);
                self.high += usize::from(*number < 0 || (!int.signed && *number > int.highest() / 2));
            }
            Value::Text(text) => self.letters.extend(text.chars().filter(char::is_ascii)),
            Value::List(items) => self.empty += usize::from(items.is_empty()),
            Value::Float(bits) => {
                let number = f64::from_bits(*bits);
                let extremes = [number < 0.0, number.abs() > 1e30, number.is_infinite(), number.is_nan()];
                self.extremes.iter_mut().zip(extremes).for_each(|(ever, now)| *ever |= now);
            }
            Value::Char(c) => self.extremes[4] |= c.len_utf8() == 4,
            _ => {}
        }
        match self.simplest.iter().position(|known| known.variant() == value.variant()) {
            Some(known) if self.count <= COMPARED && self.simplest[known] != *value => {
                let complexity = value.complexity();
                if complexity < self.complexities[known] {
                    self.simplest[known] = value.clone();
                    self.complexities[known] = complexity;
                }
            }
            Some(_) => {}
            None => {
                self.simplest.push(value.clone());
                self.complexities.push(value.complexity());
            }
        }
    }

    fn settle(&mut self) {
        self.simplest.sort_by_cached_key(Value::complexity);
        let balanced = |part: usize| (self.count / 8..=self.count - self.count / 8).contains(&part) && part > 0;
        let (low, high) = self.range.unwrap_or_default();
        self.free = self.count >= ENOUGH
            && match &self.distinct[0] {
                Value::Int(_, int) => {
                    let margin = (int.highest() / 8 - int.lowest() / 8) * 2;
                    let spans = low <= int.lowest() + margin && high >= int.highest() - margin;
                    spans && balanced(self.odd) && balanced(self.high) && self.distinct.len() >= ENOUGH - 4
                }
                Value::Text(_) => low == 0 && self.letters.iter().any(char::is_ascii_control),
                Value::Bytes(_) | Value::List(_) => {
                    low == 0 && self.distinct.iter().filter_map(Value::bytes).flatten().any(|byte| byte >= 128)
                }
                _ => false,
            };
        let bits = (high.unsigned_abs() + high.unsigned_abs() / 8).saturating_add(1).ilog2() + 1;
        self.width = if self.free || self.range.is_none() { 0 } else { bits };
        self.complexities = Vec::new();
    }

    /// Whether `value` looks like something the generator would put here, given that it did make a
    /// number or length of `was`. Children are not checked.
    pub fn admits(&self, value: &Value, was: Option<i128>) -> bool {
        if self.free {
            return true;
        }
        let range = self.range.map(|(low, high)| (low.min(was.unwrap_or(low)), high.max(was.unwrap_or(high))));
        let in_range = || magnitude(value).zip(range).is_none_or(|(size, (low, high))| (low..=high).contains(&size));
        match value {
            Value::Int(..) | Value::Text(_) | Value::Char(_) | Value::Float(_) | Value::Bool(_)
                if !self.vocabulary().is_empty() =>
            {
                self.distinct.contains(value)
            }
            // Numbers that were all even are likely aligned.
            Value::Int(number, _) => in_range() && (self.odd > 0 || self.distinct.contains(value) || *number == 0),
            Value::Text(text) => in_range() && text.chars().all(|c| !c.is_ascii() || self.letters.contains(&c)),
            _ => in_range(),
        }
    }

    /// Whether the generator seems to make any value of the type of `edge`, and so could have made that.
    pub fn reaches(&self, edge: &Value, is_derived: bool) -> bool {
        let [negative, huge, infinite, nan, wide] = self.extremes;
        match edge {
            _ if self.count < ENOUGH => false,
            Value::Float(bits) if f64::from_bits(*bits).is_nan() => negative && huge && (nan || is_derived),
            Value::Float(bits) => negative && huge && (infinite || is_derived || f64::from_bits(*bits).is_finite()),
            Value::Char(_) => wide && self.distinct.len() >= ENOUGH - 4,
            // A derived list goes on for as long as a coin says so.
            Value::List(_) if !self.free => {
                let is_by_coin = (self.count / 3..=self.count * 2 / 3).contains(&self.empty);
                is_derived && is_by_coin && self.range.is_some_and(|(_, longest)| longest >= 4)
            }
            _ => self.free,
        }
    }

    /// The first values sighted.
    pub fn distinct(&self) -> &[Value] {
        &self.distinct
    }

    /// The items of the first lists sighted.
    pub fn items(&self) -> Vec<&Value> {
        self.distinct.iter().flat_map(Value::children).collect()
    }

    /// The values sighted, if they are few.
    pub fn vocabulary(&self) -> &[Value] {
        let repeats = self.distinct.len() <= VOCABULARY.min(self.count / 2);
        if repeats && !self.free { &self.distinct } else { &[] }
    }
}
