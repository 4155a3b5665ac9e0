//! Axes derived from the generator: so many copies of an op or two, each with a fresh key.

use super::{Domain, Seen};
use crate::data::value::{Path, Value};
use crate::data::{Datum, Derived, Placement};

/// Keys of one unit are this far from the next unit's, so that its ranges stay apart.
const STRIDE: i128 = 4;
/// A narrower number is a count or a flag, and too small for fresh keys anyway.
const LEAST_BITS: u8 = 16;
/// How many of the sampled ops of a kind its template is chosen from.
const EXAMPLES: usize = 32;
/// The bytes of a long value: more than a page.
const LONG: usize = 4_504;
/// The largest size of an axis that does not set its own.
pub(crate) const LARGEST: usize = 262_144;

/// An op, and which of its atoms, counted in order, are keys.
pub(crate) type Template = (Datum, Vec<usize>);

/// The op of this kind that stands for it in derived axes.
pub(crate) fn template(domain: &Domain, kind: usize) -> Template {
    let mut examples: Vec<Template> =
        domain.kinds[kind].examples.iter().take(EXAMPLES).map(|example| with_keys(domain, example)).collect();
    let most = examples.iter().map(|(_, keys)| keys.len().min(2)).max().unwrap_or(0);
    examples.retain(|(_, keys)| keys.len().min(2) == most);
    // The very simplest tends to do nothing: a limit of 0, an empty list.
    examples.sort_by_cached_key(|(op, _)| op.tree().complexity());
    examples.swap_remove(examples.len() / 3)
}

/// Atoms that take any value are keys. If there are none, the first that could be one is.
fn with_keys(domain: &Domain, example: &Datum) -> Template {
    let mut tree = example.tree();
    let mut free = Vec::new();
    let mut first = None;
    let mut index = 0;
    tree.for_each_atom(&mut |slot, atom| {
        let is_tag = matches!(atom, Value::Text(text) if text == example.kind);
        if !is_tag && !matches!(atom, Value::Int(_, int) if int.bits < LEAST_BITS) {
            if domain.seen(slot).is_some_and(|seen| seen.free) {
                free.push(index);
            }
            first.get_or_insert(index);
        }
        index += 1;
    });
    set_picks(&mut tree, 0);
    free.truncate(STRIDE as usize);
    each_key(&mut tree, &free, |rank, atom| *atom = fresh(atom, Placement::Below, 0, rank, LARGEST));
    let mut op = (domain.generator.codec.build)(&tree).unwrap_or_else(|| example.clone());
    // Whether copies with fresh keys go past what the generator makes.
    op.changed = free.is_empty() && first.is_some();
    (op, if free.is_empty() { Vec::from_iter(first) } else { free })
}

pub(super) fn set_picks(value: &mut Value, back: u16) {
    let is_pick = value.is_pick();
    for child in value.children_mut() {
        match child {
            Value::Int(index, _) if is_pick => *index = back.into(),
            _ => set_picks(child, back),
        }
    }
}

/// The same op with a long value, and which of its atoms is to be that. `None` if the generator makes none.
pub(crate) fn with_long_value(domain: &Domain, (op, keys): &Template) -> Option<(Template, Option<usize>)> {
    if let Some(long) = domain.generator.lengthen.and_then(|lengthen| lengthen(op)) {
        return Some(((long, keys.clone()), None));
    }
    let mut atoms = Vec::new();
    op.tree().each_atom_in(<_>::default(), &mut |slot, atom| {
        let may_be_long = |seen: &Seen| seen.free || seen.range.is_some_and(|(_, most)| most >= LONG as i128 * 3 / 4);
        atoms.push(atom.length().is_some() && domain.seen(slot).is_some_and(may_be_long));
    });
    // Other ops must still be able to name it by its key.
    let long = atoms.iter().rposition(|&may| may).filter(|index| atoms.len() == 1 || keys.first() != Some(index))?;
    Some(((op.clone(), keys.clone()), Some(long)))
}

/// Saved cases depend on these exact bytes.
fn long_value(like: &Value, number: usize) -> Value {
    let mix = |at: u64| (at ^ (at >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let words = (0..LONG as u64 / 8).map(|at| mix(mix(mix(((number as u64) << 16) + at + 1))));
    let as_text = |word: u64| (word & 0x3f3f_3f3f_3f3f_3f3f) + 0x3030_3030_3030_3030;
    let is_text = matches!(like, Value::Text(_));
    like.with_bytes(words.flat_map(|word| if is_text { as_text(word) } else { word }.to_le_bytes()).collect())
}

/// The most units that the keys of these templates have room for.
pub(crate) fn room(templates: &[Template]) -> usize {
    let mut most = LARGEST;
    for (op, keys) in templates {
        each_key(&mut op.tree(), keys, |_, atom| {
            if let Value::Int(_, int) = atom {
                most = most.min(((int.highest() / STRIDE).min(LARGEST as i128) + 1) as usize);
            }
        });
    }
    most
}

/// Visits each key with the number of keys of its type before it.
fn each_key(tree: &mut Value, keys: &[usize], mut visit: impl FnMut(usize, &mut Value)) {
    for (path, rank) in key_paths(tree, keys) {
        visit(rank, tree.at_mut(&path).expect("a path of this tree"));
    }
}

/// The path to each key, with the number of keys of its type before it.
pub(super) fn key_paths(tree: &Value, keys: &[usize]) -> Vec<(Path, usize)> {
    let mut index = 0;
    let mut found = Vec::<(Path, usize)>::new();
    tree.walk(&mut |path, _, value| {
        if value.is_atom() && keys.contains(&index) {
            let alike = found.iter().filter(|(other, _)| tree.at(other).is_some_and(|other| other.same_type(value)));
            found.push((path.to_vec(), alike.count()));
        }
        index += usize::from(value.is_atom());
        !value.is_atom() && !value.is_pick()
    });
    found
}

fn templates(domain: &Domain, unit: &[(String, Vec<usize>)]) -> Option<Vec<Template>> {
    let parse = |(text, keys): &(String, Vec<usize>)| Some(((domain.generator.codec.parse)(text).ok()?, keys.clone()));
    unit.iter().map(parse).collect()
}

/// The ops of the units with these numbers; `None` if one does not fit its type or is not valid.
pub(crate) fn units(domain: &Domain, derived: &Derived, numbers: std::ops::Range<usize>) -> Option<Vec<Datum>> {
    units_of(domain, derived, &derived.unit, numbers)
}

/// The same with other ops, which get the keys that the axis's own would.
pub(super) fn units_of(
    domain: &Domain,
    derived: &Derived,
    unit: &[(String, Vec<usize>)],
    numbers: impl Iterator<Item = usize>,
) -> Option<Vec<Datum>> {
    let room = room(&templates(domain, &derived.unit)?);
    let templates = templates(domain, unit)?;
    let mut ops = Vec::new();
    let with_paths = |(op, keys): &Template| (op.tree(), key_paths(&op.tree(), keys), None);
    let mut trees: Vec<(Value, _, Option<Datum>)> = templates.iter().map(with_paths).collect();
    ops.reserve(numbers.size_hint().0 * trees.len());
    let long =
        derived.long.filter(|_| unit == derived.unit).and_then(|atom| key_paths(&trees.first()?.0, &[atom]).pop());
    for number in numbers {
        for (index, (tree, keys, last)) in trees.iter_mut().enumerate() {
            for (path, rank) in keys.iter() {
                let key = tree.at_mut(path)?;
                *key = fresh(key, derived.place, number, *rank, room);
            }
            let long = long.as_ref().filter(|_| index == 0);
            if let Some((path, _)) = long {
                let value = tree.at_mut(path)?;
                *value = long_value(value, number);
            }
            // With no key, every copy is the first.
            if last.is_none() || !keys.is_empty() || long.is_some() {
                *last = Some((domain.generator.codec.build)(tree).filter(|op| domain.generator.allows(op))?);
            }
            ops.extend(last.clone());
        }
    }
    Some(ops)
}

/// Key `rank` of unit `number`. Saved cases depend on these exact values.
fn fresh(like: &Value, place: Placement, number: usize, rank: usize, room: usize) -> Value {
    // Reversed bits spread the first n numbers evenly, whatever n is.
    let spread = (number as u32).reverse_bits();
    if let Value::Int(_, int) = like {
        let low = int.lowest().max(i64::MIN.into());
        let high = int.highest().min(u64::MAX.into());
        let start = match place {
            Placement::Below => number as i128 * STRIDE,
            Placement::Above => high + 1 - (room as i128 - number as i128) * STRIDE,
            Placement::Among => low + (((high - low + 1) * i128::from(spread)) >> 32) / STRIDE * STRIDE,
        };
        return Value::Int(start + rank as i128, *int);
    }
    let start: &[u8] = match (place, like) {
        (Placement::Below, _) => b"\0",
        (Placement::Above, Value::Text(_)) => "\u{10ffff}".as_bytes(),
        (Placement::Above, _) => b"\xff\xff",
        (Placement::Among, Value::Text(_)) => &[(spread >> 25) as u8],
        (Placement::Among, _) => &[(spread >> 24) as u8],
    };
    like.with_bytes([start, format!("{number:07}{rank}").as_bytes()].concat())
}

/// The ops of unit `i` as Rust expressions, which give what [`units`] does.
pub(crate) fn unit_in_rust(domain: &Domain, derived: &Derived) -> Option<Vec<String>> {
    let templates = templates(domain, &derived.unit).filter(|_| derived.churn.is_none())?;
    // Its keys are like no other value, so they can be found in the text.
    let room = room(&templates);
    let place = derived.place;
    let number = room - 7;
    let mut ops = Vec::new();
    for (op, (_, keys)) in units(domain, derived, number..number + 1)?.iter().zip(&templates) {
        let mut holes = Vec::new();
        each_key(&mut op.tree(), keys, |rank, key| holes.extend(fresh_in_rust(key, place, rank, room)));
        ops.push(op.rust(&holes).ok()?);
    }
    Some(ops)
}

/// The literal of `key`, and [`fresh`] for any unit `i`.
fn fresh_in_rust(key: &Value, place: Placement, rank: usize, room: usize) -> Option<(String, String)> {
    const SPREAD: &str = "(i as u32).reverse_bits()";
    let first = fresh(key, place, 0, rank, room);
    if let (Value::Int(number, int), Value::Int(first, _)) = (key, &first) {
        let span = int.highest().min(u64::MAX.into()) - int.lowest().max(i64::MIN.into()) + 1;
        let step = if place == Placement::Among {
            format!("(({span} * i128::from({SPREAD})) >> 32) / {STRIDE}")
        } else {
            "i as i128".to_owned()
        };
        return Some((number.to_string(), format!("({first} + {step} * {STRIDE}) as _")));
    }
    let digits = format!("{{i:07}}{rank}");
    let start = first.bytes()?;
    let start = &start[..start.len() - "00000000".len()];
    let bytes = match place {
        Placement::Among => format!("[&[({SPREAD} >> 24) as u8], format!({digits:?}).as_bytes()].concat()"),
        _ => format!("[&{start:?}, format!({digits:?}).as_bytes()].concat()"),
    };
    Some(match key {
        Value::Text(text) if place == Placement::Among => (
            format!("{text:?}.into()"),
            format!("format!(\"{{}}{digits}\", char::from(({SPREAD} >> 25) as u8)).into()"),
        ),
        Value::Text(text) => (
            format!("{text:?}.into()"),
            format!("format!({:?}).into()", format!("{}{digits}", str::from_utf8(start).ok()?)),
        ),
        Value::Bytes(literal) => (format!("b\"{}\".to_vec().into()", literal.escape_ascii()), bytes + ".into()"),
        _ => (format!("vec!{:?}", key.bytes()?), bytes),
    })
}
