//! A run of like ops, whose numbers go up or down in even steps, is one line of a case file.

use crate::data::Datum;
use crate::data::value::Value;
use crate::generate::Domain;
use ron::value::RawValue;
use serde::Deserialize;

/// A shorter run is easier to read op by op.
const SHORTEST: usize = 8;

/// The number of ops, and the first two.
#[derive(Deserialize)]
pub(super) enum Repeated {
    RunOf(usize, Box<RawValue>, Box<RawValue>),
}

fn numbers(op: &Value) -> Vec<i128> {
    let mut numbers = Vec::new();
    op.walk(&mut |_, _, value| {
        numbers.extend(if let Value::Int(number, _) = value { Some(*number) } else { None });
        true
    });
    numbers
}

/// `None` if a number no longer fits its type.
fn nth([first, second]: [&Value; 2], index: usize) -> Option<Value> {
    fn step(value: &mut Value, seconds: &mut dyn Iterator<Item = i128>, index: i128) -> Option<()> {
        if let Value::Int(number, int) = value {
            *number = seconds
                .next()?
                .checked_sub(*number)?
                .checked_mul(index)?
                .checked_add(*number)
                .filter(|moved| int.holds(*moved))?;
        }
        value.children_mut().iter_mut().try_for_each(|child| step(child, seconds, index))
    }
    let mut op = first.clone();
    step(&mut op, &mut numbers(second).into_iter(), index as i128).map(|()| op)
}

/// A line for each op or run.
pub(super) fn lines(ops: &[Datum]) -> Vec<String> {
    let trees = Vec::from_iter(ops.iter().map(Datum::tree));
    let mut lines = Vec::new();
    let mut start = 0;
    while start < ops.len() {
        let rest = &trees[start..];
        let follows = |&index: &usize| {
            ops[start].act.is_none() && nth([&rest[0], &rest[1]], index).as_ref() == Some(&rest[index])
        };
        let count = Some(1 + (1..rest.len()).take_while(follows).count()).filter(|count| *count >= SHORTEST);
        lines.push(count.map_or_else(
            || ops[start].text(),
            |count| format!("RunOf({count}, {}, {})", ops[start].text(), ops[start + 1].text()),
        ));
        start += count.unwrap_or(1);
    }
    lines
}

/// The ops of a run that starts with these two.
pub(super) fn ops(domain: &Domain, count: usize, [first, second]: [Datum; 2]) -> Result<Vec<Datum>, String> {
    let trees = [first.tree(), second.tree()];
    if nth(trees.each_ref(), 1).as_ref() != Some(&trees[1]) {
        return Err("the two ops of a run may differ only in their whole numbers".to_owned());
    }
    let op = |index| {
        let op = nth(trees.each_ref(), index).and_then(|tree| (domain.generator.codec.build)(&tree));
        op.filter(|op| domain.generator.allows(op))
            .ok_or_else(|| format!("op {} of this run is not one that the suite allows", index + 1))
    };
    (0..count).map(op).collect()
}
