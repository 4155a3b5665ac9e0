//! Steers cases round what is known to be dear to run into.

use crate::data::Datum;
use crate::data::value::Value;
use serde::{Deserialize, Serialize};

/// Leaves out ops of one kind, wherever they come after ops of these other kinds in this order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Avoid {
    pub kind: String,
    pub after: Vec<String>,
    /// Only earlier ops with the same key count, or with none.
    pub on_one_key: bool,
}

/// An op's first number or string.
pub(crate) fn key_of(op: &Datum) -> Option<Value> {
    op.tree().atoms().into_iter().next()
}

impl Avoid {
    /// The last of `ops`, when it comes after ops like the others.
    pub fn like(ops: &[Datum]) -> Option<Avoid> {
        let (last, earlier) = ops.split_last()?;
        let key = key_of(last);
        let on_one_key = key.is_some() && earlier.iter().filter_map(key_of).all(|other| Some(other) == key);
        Some(Avoid {
            kind: last.kind.to_owned(),
            after: earlier.iter().map(|op| op.kind.to_owned()).collect(),
            on_one_key,
        })
    }

    pub fn apply(&self, ops: &mut Vec<Datum>) {
        let mut kept: Vec<(&str, Option<Value>)> = Vec::new();
        ops.retain(|op| {
            let key = self.on_one_key.then(|| key_of(op)).flatten();
            let mut related = kept.iter().filter(|(_, other)| other.is_none() || *other == key);
            let is_avoided =
                op.kind == self.kind && self.after.iter().all(|kind| related.any(|(other, _)| other == kind));
            if !is_avoided {
                kept.push((op.kind, key));
            }
            !is_avoided
        });
    }
}
