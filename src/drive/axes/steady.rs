//! Finds ops that can be repeated while the data stays the same size. What a subject holds must not grow with them.
//!
//! Nothing says how much data there is, so two witnesses must agree: more copies change no later answer, and the
//! reference does not hold more after them.

use super::{AxisKeys, BETWEEN, Deriving, FEW, IN_A_ROW, MANY, Read, answers_differ, axis_of};
use crate::data::{Axis, Case, Counter, Placement, REPEATED, Result, Tally};
use crate::drive::Target;
use crate::generate::derived::Template;
use crate::worker::{ReferenceHolds, StepCost};
use std::collections::BTreeSet;

/// The sizes are this share of a power of four, and so are those of the repeats all between two resizes of a
/// list or a hash table.
const SHARE: f64 = 0.8;
const SIZES: [usize; 6] = [64, 256, 1_024, 4_096, 16_384, 65_536];
/// With fewer units, a write-ahead log is still on its way to its usual size.
const LEAST_LARGEST: usize = 4_096;
/// The reference is asked at these sizes, and may gain this many bytes between them.
const ASKED: [usize; 2] = [128, 2_048];
const NOISE: u64 = 1_024;

/// A trial for each such op or pair of ops, or why there is none.
type Trials = std::result::Result<Vec<Case<String>>, &'static str>;

/// `None` if the suite is not watched for this.
pub(in crate::drive) fn trials(target: Target<'_>, keys: AxisKeys) -> Result<Option<Trials>> {
    let suite = target.suite;
    if suite.keeps_history || !suite.counters.iter().any(Counter::is_level) {
        return Ok(None);
    }
    if !suite.has_reference() {
        return Ok(Some(Err("only a reference can show that the data stays the same size")));
    }
    let largest = SIZES.into_iter().rfind(|&size| size as f64 * SHARE * SHARE <= suite.defaults.ops as f64);
    let Some(largest) = largest.filter(|&largest| largest >= LEAST_LARGEST) else {
        return Ok(Some(Err("the suite's budget of ops is too small")));
    };
    let trials = Deriving::new(target, keys)?.steady(keys, largest)?;
    Ok(Some(if trials.is_empty() { Err("no op was seen to leave the data the same size") } else { Ok(trials) }))
}

impl Deriving<'_> {
    fn steady(&self, keys: AxisKeys, largest: usize) -> Result<Vec<Case<String>>> {
        let templates = self.templates(keys)?;
        let mut units = Vec::<(Vec<Template>, &str)>::new();
        let mut adders = Vec::new();
        for template in &templates {
            match self.changes_answers(std::slice::from_ref(template), &templates)? {
                Some(true) => adders.push(template),
                Some(false) => units.push((vec![template.clone()], "")),
                None => {}
            }
        }
        // If no answer shows the data, any op may be adding to it.
        let Some(&adder) = adders.first() else { return Ok(Vec::new()) };
        let others: Vec<Template> = units.iter().map(|(unit, _)| unit[0].clone()).collect();
        for &first in &adders {
            let on_one_key = (!first.1.is_empty()).then(|| (vec![(first.0.clone(), Vec::new())], " on one key"));
            let pairs = others.iter().map(|second| (vec![first.clone(), second.clone()], ""));
            for (unit, how) in on_one_key.into_iter().chain(pairs) {
                if self.changes_answers(&unit, &templates)? == Some(false) {
                    units.push((unit, how));
                }
            }
        }
        let upkeep = self.upkeep(adder, &templates)?;
        let mut trials = Vec::new();
        for (unit, how) in units {
            let mut axis = axis_of(&unit, Placement::Below);
            axis.name += &format!("{REPEATED}{how}");
            axis.derived.iter_mut().for_each(|derived| derived.steady = true);
            let mut sizes: Vec<usize> = SIZES.into_iter().filter(|&size| size <= largest.min(axis.largest)).collect();
            if sizes.last() < Some(&LEAST_LARGEST) || !self.reference_stays_level(&axis)? {
                continue;
            }
            sizes.iter_mut().for_each(|size| *size = (*size as f64 * SHARE) as usize);
            let ops = [&upkeep[..], &[self.unit(&unit[0], BETWEEN).unwrap_or_else(|| unit[0].0.text())]].concat();
            trials.push(Case { bystanders: Some(axis.at(sizes, 0)), ..self.steps(None, ops) });
        }
        Ok(trials)
    }

    /// Whether more copies of `unit` change a later answer. `None` if they cannot be loaded.
    fn changes_answers(&self, unit: &[Template], templates: &[Template]) -> Result<Option<bool>> {
        let Some(effects) = self.effects(&axis_of(unit, Placement::Below), templates, &[FEW, MANY])? else {
            return Ok(None);
        };
        let are_ids =
            |steps: &[StepCost]| steps.iter().map(|step| step.answer_hash).collect::<BTreeSet<_>>().len() == IN_A_ROW;
        let mut kinds = templates.iter().zip(effects[0].chunks(IN_A_ROW).zip(effects[1].chunks(IN_A_ROW)));
        Ok(Some(kinds.any(|((op, _), (few, many))| {
            // An op that hands out ids answers anew after every copy, whatever became of them.
            let hands_out_ids = unit.len() > 1 && unit[0].0.kind == op.kind && are_ids(few) && are_ids(many);
            answers_differ(few, many) && !hands_out_ids
        })))
    }

    fn reference_stays_level(&self, axis: &Axis) -> Result<bool> {
        let requests = ASKED.map(|size| ReferenceHolds(self.steps(Some((axis, size)), Vec::new())));
        let held = self.target.ask_all("deriving", requests.into(), &mut Tally::default())?;
        Ok(matches!(held[..], [Ok(Some(less)), Ok(Some(more))] if more <= less + NOISE))
    }

    /// The ops with no arguments that change no answer, such as a flush or a compaction. They run before what is
    /// held is read, since a subject may free nothing until it is asked to.
    fn upkeep(&self, adder: &Template, templates: &[Template]) -> Result<Vec<String>> {
        let axis = axis_of(std::slice::from_ref(adder), Placement::Below);
        let (mut upkeep, Some(without)) = (Vec::new(), self.effects(&axis, templates, &[MANY])?) else {
            return Ok(Vec::new());
        };
        for kind in self.target.suite.ops.kinds.iter().filter(|kind| kind.is_bare && kind.examples[0].act.is_none()) {
            let op = [kind.examples[0].text()];
            if self
                .effects_after(&op, &axis, templates, &[MANY], Read::Answers)?
                .is_some_and(|with| !answers_differ(&without[0], &with[0]))
            {
                upkeep.extend(op);
            }
        }
        Ok(upkeep)
    }
}
