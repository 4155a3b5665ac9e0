//! Finds the ops that delete or update bystanders: they do something to those, and nothing where there are none.

use super::{AxisKeys, Deriving, Read, both_orders};
use crate::data::{Axis, DRAINED, Datum, Result, Wear};
use crate::drive::Target;
use crate::generate::derived::Template;
use crate::generate::wear;

/// The units that are tried, and the share of them that a trial wears.
const UNITS: usize = 6;
const ONE_IN: usize = 8;
/// Of the axes, and of the ops for each.
const MOST: usize = 3;

#[derive(Default)]
pub(in crate::drive) struct Worn {
    /// Some bystanders of each are deleted or updated.
    pub in_part: Vec<Axis>,
    /// All are deleted. These are derived ones, with names of their own.
    pub drained: Vec<Axis>,
}

pub(in crate::drive) fn worn(target: Target<'_>, axes: &[Axis], keys: AxisKeys) -> Result<Worn> {
    let deriving = Deriving::new(target, keys)?;
    let templates = deriving.templates(keys)?;
    let mut worn = Worn::default();
    let first_of_each = axes.chunk_by(|ours, theirs| ours.name == theirs.name).map(|alike| &alike[0]);
    let is_plain = |axis: &&Axis| axis.wear.is_none() && axis.derived.iter().all(|derived| derived.unit.len() == 1);
    let (derived, declared): (Vec<_>, Vec<_>) = first_of_each.filter(is_plain).partition(|axis| axis.derived.is_some());
    for axis in declared.into_iter().take(MOST).chain(derived.into_iter().take(MOST)) {
        let found = deriving.wear_of(axis, &templates)?;
        let drains = found.iter().find(|(_, drains)| *drains && axis.derived.is_some());
        let name = axis.name.clone() + DRAINED;
        worn.drained.extend(drains.map(|(wear, _)| Axis { name, wear: Some(wear.clone()), ..axis.clone() }));
        let in_part = found.into_iter().take(MOST).map(|(wear, _)| Wear { one_in: ONE_IN, ..wear });
        worn.in_part.extend(in_part.map(|wear| Axis { wear: Some(wear), ..axis.clone() }));
    }
    Ok(worn)
}

impl Deriving<'_> {
    /// Each with whether it leaves none. Those come first.
    fn wear_of(&self, axis: &Axis, templates: &[Template]) -> Result<Vec<(Wear, bool)>> {
        let suite = self.target.suite;
        let load = suite.load(&axis.at(Vec::new(), 0), UNITS)?;
        let ways = |(op, keys): &Template| {
            let wear = |by_number| Wear { op: (op.text(), keys.clone()), by_number, one_in: 1 };
            [wear(false), wear(true)].map(|wear| {
                let ops = Vec::from_iter(wear::ops(&suite.ops, &wear, &load, UNITS).iter().map(Datum::text));
                (wear, ops)
            })
        };
        // Neighbours in the order look at different units, so that one seldom hides what another would show.
        let look = |(index, it)| ways(it).map(|(_, ops)| ops.get(index % UNITS).cloned());
        let looks = Vec::from_iter(templates.iter().enumerate().flat_map(look).flatten());
        let answers = |size: usize, first: &[String]| -> Result<Option<Vec<u64>>> {
            let cases = both_orders(first, &looks).map(|ops| self.steps((size > 0).then_some((axis, size)), ops));
            let steps =
                self.measure(cases.into(), Read::Answers)?.into_iter().collect::<std::result::Result<Vec<_>, _>>();
            Ok(steps
                .ok()
                .map(|both| both.iter().flat_map(|steps| &steps[first.len()..]).map(|it| it.answer_hash).collect()))
        };
        let (Some(empty), Some(full)) = (answers(0, &[])?, answers(UNITS, &[])?) else { return Ok(Vec::new()) };
        let shown = Vec::from_iter((0..full.len()).filter(|&step| empty[step] != full[step]));
        let mut found = Vec::new();
        for template in templates {
            for (wear, ops) in ways(template) {
                let is_own = axis.derived.iter().any(|derived| derived.unit[0] == wear.op) && !wear.op.1.is_empty();
                if is_own {
                    found.push((wear, false));
                    break;
                }
                let Some(after) = answers(UNITS, &ops)?.filter(|after| *after != full) else { continue };
                // One that clears leaves nothing to measure.
                if answers(0, &ops)?.as_ref() == Some(&empty) && answers(UNITS, &ops[..1])?.as_ref() != Some(&after) {
                    // An id that has gone on rising still shows.
                    let drains = 2 * shown.iter().filter(|&&step| after[step] == empty[step]).count() > shown.len();
                    found.push((wear, drains));
                    break;
                }
            }
        }
        found.sort_by_key(|(wear, drains)| (!drains, wear.op.1.is_empty()));
        Ok(found)
    }
}
