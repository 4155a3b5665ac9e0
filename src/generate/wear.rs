//! Aims ops at bystanders, whatever has loaded them, to delete or update some.

use super::Domain;
use super::derived::{key_paths, set_picks};
use crate::data::value::{Slot, Value};
use crate::data::{Datum, Wear};

/// The ops of `wear`, after this `load` of `size` units. Saved cases depend on exactly these.
pub(crate) fn ops(domain: &Domain, wear: &Wear, load: &[Datum], size: usize) -> Vec<Datum> {
    let Ok(op) = (domain.generator.codec.parse)(&wear.op.0) else { return Vec::new() };
    let mut tree = op.tree();
    let paths = key_paths(&tree, &wear.op.1);
    let first = paths.first().and_then(|(path, _)| tree.at(path)).cloned();
    let keys = first.as_ref().filter(|_| !wear.by_number).map(|like| keys_in(load, like));
    let aimed = |number: usize| {
        let key = match (&first, &keys) {
            (_, Some(keys)) => keys.get(number * keys.len() / size).cloned(),
            (Some(Value::Int(_, int)), None) => Some(Value::Int(number as i128, *int)),
            _ => None,
        };
        for (path, rank) in &paths {
            if let Some((key, atom)) = key.as_ref().zip(tree.at_mut(path)).filter(|(key, atom)| key.same_type(atom)) {
                *atom = after(key, *rank);
            }
        }
        // The picks before it may each have taken one out.
        set_picks(&mut tree, (number - number / wear.one_in) as u16);
        let mut op = (domain.generator.codec.build)(&tree).filter(|op| domain.generator.allows(op))?;
        op.changed = !domain.changeable();
        Some(op)
    };
    (wear.one_in / 2..size).step_by(wear.one_in).filter_map(aimed).collect()
}

/// The values of the field of this type that varies the most.
fn keys_in(load: &[Datum], like: &Value) -> Vec<Value> {
    let mut fields = Vec::<(Slot, Vec<Value>)>::new();
    for op in load {
        op.tree().each_atom_in(
            Slot::default(),
            &mut |slot, atom| match fields.iter_mut().find(|(it, _)| *it == slot) {
                Some((_, values)) if values.last() != Some(atom) => values.push(atom.clone()),
                None if atom.same_type(like) => fields.push((slot, vec![atom.clone()])),
                _ => {}
            },
        );
    }
    fields.into_iter().rev().map(|(_, values)| values).max_by_key(Vec::len).unwrap_or_default()
}

/// So that a range holds its first key, and little more.
fn after(key: &Value, steps: usize) -> Value {
    match key {
        Value::Int(number, int) => Value::Int((number + steps as i128).min(int.highest()), *int),
        _ => key.with_bytes([key.bytes().unwrap_or_default(), vec![0; steps]].concat()),
    }
}
