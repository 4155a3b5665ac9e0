//! Cases with values at the edges of their types, which no generator makes often, and most never do.

use super::stream::Drawer;
use super::{Domain, Salt, Sampled, one_in, one_of, rng_for};
use crate::data::value::{IntType, Slot, Value};
use crate::data::{Case, Datum};
use fastrand::Rng;

pub(crate) const LENGTH: usize = 24;
/// A case has at most so many long values, and none is longer than this share of the suite's budget.
const MOST_LONG: usize = 2;
const SHARE_OF_BUDGET: u64 = 6;
/// Lengths are beside these powers of two: from a small node to past two pages.
const POWERS: std::ops::RangeInclusive<u32> = 4..=13;

const CHARS: [char; 28] = [
    '\0',
    '\n',
    '\r',
    '\t',
    ' ',
    '/',
    '\\',
    '"',
    '\'',
    '`',
    ',',
    ';',
    ':',
    '=',
    '|',
    '%',
    '_',
    '*',
    '.',
    '\u{7f}',
    '\u{80}',
    'ß',
    '\u{301}',
    '\u{2028}',
    '\u{feff}',
    '\u{ffff}',
    '\u{1f600}',
    char::MAX,
];
const WORDS: [&str; 10] = ["", "\r\n", "..", "//", "--", "NULL", "-1", "00", "e\u{301}", "İ"];
const FLOATS: [f64; 14] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
    f64::MAX,
    f64::MIN,
    f64::MIN_POSITIVE,
    5e-324,
    f32::MAX as f64,
    9_007_199_254_740_992.0,
    9_223_372_036_854_775_808.0,
];

struct Hardener<'a> {
    domain: &'a Domain,
    rng: Rng,
    longest: usize,
    long_ones: usize,
}

/// Each hard op is followed by others on its keys, to read back what it wrote.
pub(super) fn case(suite: &Sampled, seed: u64, index: u64) -> Case {
    let mut rng = rng_for(&[seed, index, Salt::Hard as u64]);
    let setup = Drawer::one(&suite.setups, rng.fork());
    let mut drawer = Drawer::new(&suite.ops, rng.fork());
    let longest = (suite.defaults.ops / SHARE_OF_BUDGET) as usize;
    let mut hardener = Hardener { domain: &suite.ops, rng: rng.fork(), longest, long_ones: 0 };
    let mut ops = Vec::new();
    while ops.len() < LENGTH {
        ops.extend(drawer.plain(1));
        let Some(hard) = hardener.harden(&ops[ops.len() - 1]) else { continue };
        let readers = (0..rng.usize(1..=3)).map(|_| drawer.on_keys_of(rng.usize(..suite.ops.kinds.len()), Some(&hard)));
        let readers: Vec<Datum> = readers.collect();
        ops.pop();
        ops.extend([hard].into_iter().chain(readers));
    }
    ops.truncate(LENGTH);
    Case { setup, bystanders: None, ops }
}

impl Hardener<'_> {
    /// `op` with one of its values at an edge, if it has one that may be.
    fn harden(&mut self, op: &Datum) -> Option<Datum> {
        let mut tree = self.domain.has_edges.then(|| op.tree())?;
        let mut spots = Vec::new();
        tree.walk(&mut |path, slot, value| {
            if value.is_atom() || matches!(value, Value::Float(_) | Value::Char(_) | Value::List(_)) {
                spots.push((path.to_vec(), slot));
            }
            !value.is_atom() && !value.is_pick()
        });
        let (path, slot) = self.rng.choice(spots)?;
        let value = tree.at_mut(&path)?;
        let seen = self.domain.seen(slot)?;
        let generator = &self.domain.generator;
        *value = self.edge(value, slot).filter(|edge| seen.reaches(edge, generator.derived))?;
        let mut hard = self.domain.build(&tree)?;
        hard.changed |= !self.domain.changeable();
        // Through the tree once more, as a float of 32 bits must go.
        self.domain.admit(hard.clone()).map(|mut admitted| {
            admitted.changed = hard.changed;
            admitted
        })
    }

    fn edge(&mut self, value: &Value, slot: Slot) -> Option<Value> {
        let is_long = value.length().is_some() && self.long_ones < MOST_LONG && one_in(6, &mut self.rng);
        let length = Some((1 << self.rng.u32(POWERS)) + self.rng.usize(..3) - 1)
            .filter(|length| is_long && *length <= self.longest);
        self.long_ones += usize::from(length.is_some());
        let rng = &mut self.rng;
        let items = self.domain.seen(slot)?.items();
        let is_of_bytes = items.iter().all(|item| matches!(item, Value::Int(_, IntType::BYTE)));
        Some(match (value, length) {
            (Value::Int(_, int), _) => Value::Int(number(*int, rng), *int),
            (Value::Float(_), _) => Value::Float(one_of(&FLOATS, rng).to_bits()),
            (Value::Char(_), _) => Value::Char(one_of(&CHARS, rng)),
            // A character of several bytes may then lie across any boundary.
            (Value::Text(_), Some(length)) => {
                let letter = one_of(&['a', 'a', 'é', '\u{1f600}'], rng);
                Value::Text(
                    "a".repeat(length % letter.len_utf8()) + &letter.to_string().repeat(length / letter.len_utf8()),
                )
            }
            (Value::Text(text), None) => {
                let piece = if one_in(4, rng) { one_of(&WORDS, rng).to_owned() } else { one_of(&CHARS, rng).into() };
                let around = [["", ""], ["a", ""], ["", "a"], ["a", "b"], [text, ""]];
                Value::Text(one_of(&around, rng).join(&piece))
            }
            (Value::List(_), Some(length)) if !is_of_bytes => {
                Value::List((0..length).map(|_| self.fresh_item(&items, slot.child(value, 0))).collect())
            }
            (Value::List(_), None) if !is_of_bytes => return None,
            (_, length) => {
                let length = length.unwrap_or_else(|| rng.usize(1..=3));
                let filler = one_of(&[Some(0), Some(255), None], rng);
                value.with_bytes((0..length).map(|_| filler.unwrap_or_else(|| rng.u8(..))).collect())
            }
        })
    }

    /// One that was sighted, with other numbers where any will do, so that a set or a batch gets as large as the list.
    fn fresh_item(&mut self, items: &[&Value], slot: Slot) -> Value {
        let mut item = one_of(items, &mut self.rng).clone();
        item.for_each_atom_in(slot, &mut |slot, atom| {
            if let (Value::Int(number, int), true) = (atom, self.domain.seen(slot).is_some_and(|seen| seen.free)) {
                *number = self.rng.i128(int.lowest()..=int.highest());
            }
        });
        item
    }
}

/// Beside a power of two, where a narrower type or a variable-length encoding ends.
fn number(int: IntType, rng: &mut Rng) -> i128 {
    let power = 1i128 << one_of(&[0, 7, 8, 14, 15, 16, 24, 31, 32, 53, 63, 64], rng);
    let number = (power + rng.i128(-1..=1)) * if int.signed && rng.bool() { -1 } else { 1 };
    number.clamp(int.lowest(), int.highest())
}
