//! Finds ops that can be repeated while the data stays the same size. What a subject holds must not grow with them.
//!
//! Nothing says how much data there is, so two witnesses must agree: more copies change no later answer, and the
//! reference does not hold more after them. With no reference, the second is that no op can bring any of them back.

use super::{AxisKeys, BETWEEN, Deriving, FEW, IN_A_ROW, MANY, Read, answers_differ, axis_of};
use crate::data::{Axis, Case, Counter, Derived, Placement, REPEATED, Result, Tally};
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
    let largest = SIZES.into_iter().rfind(|&size| size as f64 * SHARE * SHARE <= suite.defaults.ops as f64);
    let Some(largest) = largest.filter(|&largest| largest >= LEAST_LARGEST) else {
        return Ok(Some(Err("the suite's round is too short")));
    };
    let trials = Deriving::new(target, keys)?.steady(keys, largest)?;
    Ok(Some(if trials.is_empty() { Err("no op was seen to leave the data the same size") } else { Ok(trials) }))
}

impl Deriving<'_> {
    fn steady(&self, keys: AxisKeys, largest: usize) -> Result<Vec<Case<String>>> {
        let templates = self.templates(keys)?;
        let (mut adders, mut others) = (Vec::new(), Vec::new());
        for template in &templates {
            let alone = axis_of(std::slice::from_ref(template), Placement::Below);
            if let Some(sizes) = self.glimpses(&[], &alone, &templates, &[FEW, MANY], Read::CountsToo)? {
                if answers_differ(&sizes[0], &sizes[1]) { &mut adders } else { &mut others }.push(template.clone());
            }
        }
        // If no answer shows the data, any op may be adding to it.
        let Some(adder) = adders.first() else { return Ok(Vec::new()) };
        let mut units =
            Vec::from_iter(others.iter().map(|other| (axis_of(std::slice::from_ref(other), Placement::Below), "")));
        let has_reference = self.target.suite.has_reference();
        let (readers, mut writers) =
            if has_reference { <_>::default() } else { self.roles(&adders, &others, &templates)? };
        let is_understood = has_reference || readers.len() + writers.len() == others.len();
        units.retain(|(axis, _)| has_reference || readers.contains(&axis.name.as_str()));
        writers.extend(adders.clone());
        for first in adders.iter().filter(|_| is_understood) {
            let on_one_key = (!first.1.is_empty()).then(|| (vec![(first.0.clone(), Vec::new())], " on one key"));
            let pairs = self.pairs_that_show(first, &others, &templates)?.into_iter().map(|pair| (pair.into(), ""));
            for (unit, how) in on_one_key.into_iter().chain(pairs) {
                let axis = axis_of(&unit, Placement::Below);
                if self.changes_answers(&axis, &templates)? != Some(false)
                    || (!has_reference && self.comes_back(&axis, &writers, &templates)?)
                {
                    continue;
                }
                units.push((axis, how));
                // A long value in the place of the one key would be a new key each time.
                let keeps_key = |it: &Derived| unit.len() > 1 || it.long != first.1.first().copied();
                let long =
                    self.with_long_values(&unit).filter(|axis| self.fits(axis) && axis.derived.iter().all(keeps_key));
                if let Some(long) = long
                    && (unit.len() == 1 || self.changes_answers(&long, &templates)? == Some(false))
                {
                    units.push((long, how));
                }
            }
        }
        let upkeep = self.upkeep(adder, &templates)?;
        let mut trials = Vec::new();
        for (mut axis, how) in units {
            let first = templates.iter().find(|(op, _)| axis.name.split('+').next() == Some(op.kind)).unwrap_or(adder);
            let last_op = match how {
                "" => self.unit(first, BETWEEN).unwrap_or_else(|| first.0.text()),
                _ => first.0.text(),
            };
            axis.name += &format!("{REPEATED}{how}");
            axis.derived.iter_mut().for_each(|derived| derived.steady = true);
            let mut sizes: Vec<usize> = SIZES.into_iter().filter(|&size| size <= largest.min(axis.largest)).collect();
            if sizes.last() < Some(&LEAST_LARGEST) || (has_reference && !self.reference_stays_level(&axis)?) {
                continue;
            }
            sizes.iter_mut().for_each(|size| *size = (*size as f64 * SHARE) as usize);
            trials.push(Case {
                bystanders: Some(axis.at(sizes, 0)),
                ..self.steps(None, [&upkeep[..], &[last_op]].concat())
            });
        }
        Ok(trials)
    }

    /// Of the `others`, the kinds that are seen to read the data and leave it, and the ops that are seen to change it.
    fn roles(
        &self,
        adders: &[Template],
        others: &[Template],
        templates: &[Template],
    ) -> Result<(Vec<&'static str>, Vec<Template>)> {
        let (mut readers, mut writers) = (Vec::new(), Vec::new());
        for other in others {
            let (mut reads, mut writes) = (false, false);
            for adder in adders {
                let axis = axis_of(std::slice::from_ref(adder), Placement::Below);
                let own = self.effects(&axis, std::slice::from_ref(other), &[FEW, MANY])?;
                reads |= own.is_some_and(|sizes| answers_differ(&sizes[0], &sizes[1]));
                writes |= !self.pairs_that_show(adder, std::slice::from_ref(other), templates)?.is_empty();
            }
            writers.extend(writes.then(|| other.clone()));
            readers.extend((reads && !writes).then_some(other.0.kind));
        }
        Ok((readers, writers))
    }

    /// Whether one of `writers` shows how many units there have been, as an undo would.
    fn comes_back(&self, axis: &Axis, writers: &[Template], templates: &[Template]) -> Result<bool> {
        for (writer, times) in writers.iter().flat_map(|writer| [(writer, 2), (writer, 3)]) {
            let ops = vec![self.unit(writer, 0).unwrap_or_else(|| writer.0.text()); times];
            let sizes = self.glimpses(&ops, axis, templates, &[1, MANY], Read::Answers)?;
            if sizes.is_none_or(|sizes| answers_differ(&sizes[0], &sizes[1])) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether more units change a later answer. `None` if they cannot be loaded.
    fn changes_answers(&self, axis: &Axis, templates: &[Template]) -> Result<Option<bool>> {
        let Some(effects) = self.effects(axis, templates, &[FEW, MANY])? else {
            return Ok(None);
        };
        let are_ids =
            |steps: &[StepCost]| steps.iter().map(|step| step.answer_hash).collect::<BTreeSet<_>>().len() == IN_A_ROW;
        let mut kinds = templates.iter().zip(effects[0].chunks(IN_A_ROW).zip(effects[1].chunks(IN_A_ROW)));
        Ok(Some(kinds.any(|((op, _), (few, many))| {
            // An op that hands out ids answers anew after every copy, whatever became of them.
            let hands_out_ids =
                axis.name.split_once('+').is_some_and(|(first, _)| first == op.kind) && are_ids(few) && are_ids(many);
            answers_differ(few, many) && !hands_out_ids
        })))
    }

    fn reference_stays_level(&self, axis: &Axis) -> Result<bool> {
        let requests = ASKED.map(|size| ReferenceHolds(self.steps(Some((axis, size)), Vec::new())));
        let held = self
            .target
            .doing(crate::data::Doing::Deriving, || self.target.ask_all(requests.into(), &mut Tally::default()))?;
        Ok(matches!(held[..], [Ok(Some(less)), Ok(Some(more))] if more <= less + NOISE))
    }

    /// The ops with no arguments that change no answer, such as a flush or a compaction. They run before what is
    /// held is read, since a subject may free nothing until it is asked to.
    fn upkeep(&self, adder: &Template, templates: &[Template]) -> Result<Vec<String>> {
        let axis = axis_of(std::slice::from_ref(adder), Placement::Below);
        let (mut upkeep, Some(without)) =
            (Vec::new(), self.glimpses(&[], &axis, templates, &[2 * FEW], Read::Answers)?)
        else {
            return Ok(Vec::new());
        };
        for kind in self.target.suite.ops.kinds.iter().filter(|kind| kind.is_bare && kind.examples[0].act.is_none()) {
            let op = [kind.examples[0].text()];
            if self
                .glimpses(&op, &axis, templates, &[2 * FEW], Read::Answers)?
                .is_some_and(|with| !answers_differ(&without[0], &with[0]))
            {
                upkeep.extend(op);
            }
        }
        Ok(upkeep)
    }
}
