//! Finds the ops that put a unit in, and those that take it out again, from a few runs on tiny states.

use super::{AxisKeys, Deriving, Read, axis_of};
use crate::data::{Axis, Churn, Placement, Result};
use crate::drive::Target;
use crate::generate::derived::{Template, room};

/// The units that are put in. Ops then look at the second.
const UNITS: usize = 4;

#[derive(Clone)]
pub(in crate::drive) struct PutAndRemove {
    put: Template,
    remove: Option<Template>,
}

impl PutAndRemove {
    /// `churn` is given the op that removes.
    pub fn axis(&self, churn: impl FnOnce((String, Vec<usize>)) -> Churn) -> Axis {
        let mut axis = axis_of(std::slice::from_ref(&self.put), Placement::Below);
        let (op, keys) = self.remove.as_ref().unwrap_or(&self.put);
        let churn = churn((op.text(), keys.clone()));
        let churn =
            if self.remove.is_some() { churn } else { Churn { refill: false, renew: Vec::new(), percent: 0, ..churn } };
        axis.largest = axis.largest.min(room(self.remove.as_slice()));
        axis.name += &self.remove.as_ref().map_or(" in bulk".to_owned(), |(op, _)| format!(" then {}", op.kind));
        axis.derived.iter_mut().for_each(|derived| derived.churn = Some(churn.clone()));
        axis
    }
}

/// Those with an op that removes come first.
pub(in crate::drive) fn pairs(target: Target<'_>) -> Result<Vec<PutAndRemove>> {
    let deriving = Deriving::new(target, AxisKeys::Generated)?;
    let templates = deriving.templates(AxisKeys::Generated)?;
    let copies = |template: &Template, count: usize| {
        (0..count).filter_map(|number| deriving.unit(template, number)).collect::<Vec<_>>()
    };
    // What each of `readers` answers after these ops, or `None` if the run fails.
    let answers = |ops: &[Vec<String>], readers: &[&Template]| -> Result<Vec<Option<u64>>> {
        let run = |reader: &&Template| {
            deriving.steps(None, ops.concat().into_iter().chain(deriving.unit(reader, 1)).collect())
        };
        let outcomes = deriving.measure(readers.iter().map(run).collect(), Read::Answers)?;
        Ok(outcomes.into_iter().map(|outcome| Some(outcome.ok()?.last()?.answer_hash)).collect())
    };
    let all: Vec<&Template> = templates.iter().collect();
    let empty = answers(&[], &all)?;
    let mut pairs = Vec::new();
    let fits = |op: &&&Template| deriving.fits(&axis_of(std::slice::from_ref(op), Placement::Below));
    for put in &deriving.growing(&templates)?.0 {
        let filled = copies(put, UNITS);
        let once = answers(&[copies(put, 1)], &all)?;
        let full = answers(std::slice::from_ref(&filled), &all)?;
        // An op that sets one thing gives the same after one copy as after all.
        let shown = (0..all.len())
            .filter(|&reader| full[reader].is_some() && ![empty[reader], once[reader]].contains(&full[reader]));
        // An op's own answer may be an id that goes on rising.
        let Some(reader) = shown.min_by_key(|&reader| all[reader].0.kind == put.0.kind) else { continue };
        let before = pairs.len();
        for remove in all.iter().filter(fits).filter(|remove| remove.0.kind != put.0.kind) {
            let is_emptied = |count| {
                answers(&[filled.clone(), copies(remove, count)], &[all[reader]]).map(|after| after[0] == empty[reader])
            };
            // One that clears does it at once.
            if is_emptied(UNITS)? && !is_emptied(1)? {
                pairs.push(PutAndRemove { put: put.clone(), remove: Some((*remove).clone()) });
            }
        }
        if pairs.len() == before {
            pairs.push(PutAndRemove { put: put.clone(), remove: None });
        }
    }
    // By key before by position: that reaches every node.
    pairs.sort_by_key(|pair| pair.remove.as_ref().map_or(2, |(_, keys)| usize::from(keys.is_empty())));
    Ok(pairs)
}
