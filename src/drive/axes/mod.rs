//! Finds out which ops grow the state, by what they do to later answers and costs.

mod churn;
mod steady;
mod wear;

pub(super) use churn::{PutAndRemove, pairs as churning};
pub(super) use steady::trials as steady_trials;

pub(super) use wear::worn;

pub(super) use super::memo::AxisKeys;

use super::Target;
use super::memo::{Read, Shown, Steps};
use crate::data::{Axis, Case, Derived, Doing, FIRST_SIZE, Label, Place, Placement, Result, SCREEN, Tally, Unit};
use crate::generate::derived::{self, Template};
use crate::worker::{Measure, MeasureAll, StepCost};
use std::collections::BTreeSet;
use std::time::Duration;

/// An axis is tried at these sizes, and the unit in between is looked for.
const FEW: usize = 8;
const BETWEEN: usize = 40;
const MANY: usize = 64;
/// So many of an op in a row drain the smaller size, if it takes items off one by one.
const IN_A_ROW: usize = FEW + 4;
/// A cost is clearly higher once it is this much above a multiple of the other: of three from few units
/// to many, and of eight from a key of 1 to one of 256.
const MARGIN: u64 = 16;
/// The same for the bytes of a counter that the suite did not ask for, which are noisy.
const MARGIN_IN_BYTES: u64 = 256;
const DEARER_WITH_MANY: u64 = 3;
const DEARER_WITH_LARGE_KEY: u64 = 8;
const LARGE_KEY: usize = 256;
/// Of an axis of long values, the first size and the largest.
const LONG_SIZES: [usize; 2] = [32, 8_192];
/// The work of a unit is read between these sizes.
const WEIGHED: [usize; 2] = [16, 64];
const MOST_SHARES: usize = 4;

#[derive(Default)]
pub(super) struct DerivedAxes {
    pub grown: Vec<Axis>,
    /// Kinds whose copies showed no effect, or could not be loaded.
    pub dead: Vec<&'static str>,
}

fn axis_of(templates: &[Template], place: Placement) -> Axis {
    let name = templates.iter().map(|(op, _)| op.kind).collect::<Vec<_>>().join("+");
    let unit = templates.iter().map(|(op, keys)| (op.text(), keys.clone())).collect();
    Axis::new(name, derived::room(templates), Some(Derived { unit, place, steady: false, long: None, churn: None }))
}

/// Lowers the first size of each axis whose units are dear. Where there are several axes, they share the work.
pub(super) fn fit(target: Target<'_>, axes: &mut [Axis], dearest: Duration) -> Result<()> {
    let setup = target.suite.setups.kinds[0].examples[0].text();
    let share = dearest / axes.len().clamp(1, MOST_SHARES) as u32;
    for alike in axes.chunk_by_mut(|ours, theirs| ours.name == theirs.name && ours.first == theirs.first) {
        let axis = &alike[0];
        if axis.largest >> (2 * SCREEN) <= WEIGHED[0] {
            continue;
        }
        let case = Case { setup: setup.clone(), bystanders: Some(axis.at(Vec::new(), 0)), ops: Vec::new() };
        let loads = WEIGHED.map(|size| Measure { case: case.clone(), size, by_contract: false });
        let loads = target.doing(Doing::Measuring, || target.alone().ask_all(loads.into(), &mut Tally::default()))?;
        // The trials will report what has failed.
        let [Ok(less), Ok(more)] = &loads[..] else { continue };
        let unit = more.work.saturating_sub(less.work) / (WEIGHED[1] - WEIGHED[0]) as u32;
        let fits = |first: &usize| unit * (*first << (2 * (SCREEN - 1))) as u32 <= share;
        let first = [FIRST_SIZE, FIRST_SIZE / 4].into_iter().find(fits).unwrap_or(WEIGHED[0]);
        alike.iter_mut().for_each(|axis| axis.first = first.min(axis.first));
    }
    Ok(())
}

/// The units that are `first` and then an op of another kind.
fn pairs(first: &Template, templates: &[Template]) -> impl Iterator<Item = [Template; 2]> {
    templates.iter().filter(|second| second.0.kind != first.0.kind).map(|second| [first.clone(), second.clone()])
}

fn both_orders(first: &[String], then: &[String]) -> [Vec<String>; 2] {
    [[first, then].concat(), first.iter().chain(then.iter().rev()).cloned().collect()]
}

fn answers_differ(ours: &[StepCost], theirs: &[StepCost]) -> bool {
    ours.iter().zip(theirs).any(|(ours, theirs)| ours.answer_hash != theirs.answer_hash)
}

/// Axes of one kind of op, at each placement, and of pairs such as "add, then finish".
pub(super) fn derive(target: Target<'_>, keys: AxisKeys) -> Result<DerivedAxes> {
    Deriving::new(target, keys)?.axes(keys)
}

struct Deriving<'a> {
    target: Target<'a>,
    /// The ops whose answers hold an id or a time. Of those, only the size says anything of the state.
    unsteady: BTreeSet<Label>,
}

impl<'a> Deriving<'a> {
    fn new(target: Target<'a>, keys: AxisKeys) -> Result<Self> {
        let deriving = Deriving { target, unsteady: BTreeSet::new() };
        if let Some(unsteady) = deriving.shown(|shown| shown.unsteady.get(&keys).cloned()) {
            return Ok(Deriving { target, unsteady });
        }
        let templates = deriving.templates(keys)?;
        let on_one_key = |template: &Template| deriving.unit(template, 1).unwrap_or_else(|| template.0.text());
        // Each kind comes right after each other, before a third can undo that.
        let after =
            |first| deriving.steps(None, templates.iter().flat_map(|second| [first, second].map(on_one_key)).collect());
        let twice = templates.iter().flat_map(|first| [after(first), after(first)]);
        let outcomes = deriving.measure_afresh(twice.collect(), Read::Answers)?;
        let steps = outcomes.chunks(2).flat_map(|runs| runs[0].iter().flatten().zip(runs[1].iter().flatten()));
        let unsteady = steps.filter(|(first, second)| first.answer_hash != second.answer_hash);
        let unsteady = BTreeSet::from_iter(unsteady.map(|(step, _)| step.label));
        deriving.shown(|shown| shown.unsteady.insert(keys, unsteady.clone()));
        Ok(Deriving { target, unsteady })
    }

    fn shown<T>(&self, look: impl FnOnce(&mut Shown) -> T) -> T {
        look(self.target.derived.borrow_mut().entry(self.target.terms.candidate).or_default())
    }

    /// Whether some op costs clearly more in `more`, on some counter.
    fn dearer(&self, less: &[StepCost], more: &[StepCost], factor: u64) -> bool {
        let suite = self.target.suite;
        suite.counters.iter().enumerate().any(|(index, counter)| {
            let margin = if counter.unit == Unit::Byte && !counter.is_budgeted { MARGIN_IN_BYTES } else { MARGIN };
            let mut costs =
                less.iter().zip(more).filter_map(|(less, more)| less.counts.get(index).zip(more.counts.get(index)));
            costs.any(|(less, more)| *more > less * factor + margin)
        })
    }

    /// One for each kind of op.
    fn templates(&self, keys: AxisKeys) -> Result<Vec<Template>> {
        let ops = &self.target.suite.ops;
        let mut templates: Vec<Template> = (0..ops.kinds.len()).map(|kind| derived::template(ops, kind)).collect();
        templates.retain(|(op, _)| op.act.is_none());
        for template in templates.iter_mut().filter(|(op, _)| op.changed) {
            if !(keys == AxisKeys::Any || ops.generator.valid.is_some()) || self.is_a_size(template)? {
                template.1.clear();
            }
        }
        Ok(templates)
    }

    fn axes(&self, keys: AxisKeys) -> Result<DerivedAxes> {
        let templates = self.templates(keys)?;
        let (growing, dead) = self.growing(&templates)?;
        let mut grown = Vec::new();
        for first in &growing {
            let unit = std::slice::from_ref(first);
            let places = if first.1.is_empty() { 1 } else { 3 };
            let placed = [Placement::Below, Placement::Above, Placement::Among].map(|place| axis_of(unit, place));
            grown.extend(
                placed.into_iter().take(places).chain(self.with_long_values(unit)).filter(|axis| self.fits(axis)),
            );
            // A pair of two ops that each grow the state shows nothing that they do not show alone.
            let pairs = self.pairs_that_show(first, &dead, &templates)?;
            grown.extend(pairs.iter().map(|pair| axis_of(pair, Placement::Below)));
        }
        // What one op adds may show only once another has finished it.
        if grown.is_empty() {
            for pair in templates.iter().flat_map(|first| pairs(first, &templates)) {
                let axis = axis_of(&pair, Placement::Below);
                grown.extend(self.grows(&axis, &templates)?.then_some(axis));
            }
        }
        Ok(DerivedAxes { grown, dead: dead.iter().map(|(op, _)| op.kind).collect() })
    }

    /// Those whose copies grow the state, and the others.
    fn growing(&self, templates: &[Template]) -> Result<(Vec<Template>, Vec<Template>)> {
        let (mut growing, mut dead) = (Vec::new(), Vec::new());
        for template in templates {
            let grows = self.grows(&axis_of(std::slice::from_ref(template), Placement::Below), templates)?;
            if grows { &mut growing } else { &mut dead }.push(template.clone());
        }
        Ok((growing, dead))
    }

    /// Whether the larger size shows more state than the smaller.
    fn grows(&self, axis: &Axis, templates: &[Template]) -> Result<bool> {
        let effects = self.glimpses(&[], axis, templates, &[FEW, MANY], Read::CountsToo)?;
        Ok(
            matches!(effects.as_deref(), Some([few, many]) if answers_differ(few, many) || self.dearer(few, many, DEARER_WITH_MANY)),
        )
    }

    /// `first` with each of `seconds` that changes what it leaves.
    fn pairs_that_show(
        &self,
        first: &Template,
        seconds: &[Template],
        templates: &[Template],
    ) -> Result<Vec<[Template; 2]>> {
        let left_by = |unit: &[Template]| {
            self.glimpses(&[], &axis_of(unit, Placement::Below), templates, &[2 * FEW], Read::Answers)
        };
        let Some(alone) = left_by(std::slice::from_ref(first))? else { return Ok(Vec::new()) };
        let mut shown = Vec::new();
        for pair in pairs(first, seconds) {
            shown.extend(left_by(&pair)?.is_some_and(|after| answers_differ(&alone[0], &after[0])).then_some(pair));
        }
        Ok(shown)
    }

    /// The axis of `unit`, if its first op can have a long value.
    fn with_long_values(&self, unit: &[Template]) -> Option<Axis> {
        let (first, long) = derived::with_long_value(&self.target.suite.ops, &unit[0])?;
        let mut axis = axis_of(&[&[first], &unit[1..]].concat(), Placement::Below);
        axis.derived.as_mut()?.long = long;
        [axis.first, axis.largest] = [LONG_SIZES[0], axis.largest.min(LONG_SIZES[1])];
        Some(axis)
    }

    /// Whether the suite allows the axis's ops at both of its ends.
    fn fits(&self, axis: &Axis) -> bool {
        let unit = |number: usize| derived::units(&self.target.suite.ops, axis.derived.as_ref()?, number..number + 1);
        [0, 1, 2, axis.largest - 1].into_iter().all(|number| unit(number).is_some())
    }

    /// Whether what looks like a key is a count, so that a large one makes the op dear.
    fn is_a_size(&self, template: &Template) -> Result<bool> {
        let alone = |number| self.unit(template, number).map(|op| self.steps(None, vec![op]));
        let (Some(small), Some(large)) = (alone(1), alone(LARGE_KEY)) else { return Ok(true) };
        Ok(match &self.measure(vec![small, large], Read::CountsToo)?[..] {
            [Ok(small), Ok(large)] => self.dearer(small, large, DEARER_WITH_LARGE_KEY),
            _ => true,
        })
    }

    fn measure(&self, cases: Vec<Case<String>>, read: Read) -> Result<Vec<Steps>> {
        let keys = Vec::from_iter(cases.into_iter().map(|case| (case, read)));
        let new = Vec::from_iter(keys.iter().filter(|key| self.shown(|shown| !shown.steps.contains_key(key))).cloned());
        let measured = self.measure_afresh(new.iter().map(|(case, _)| case.clone()).collect(), read)?;
        let mut all = self.shown(|shown| {
            shown.steps.extend(new.into_iter().zip(measured));
            Vec::from_iter(keys.iter().map(|key| shown.steps[key].clone()))
        });
        let unsteady = all.iter_mut().flatten().flatten().filter(|step| self.unsteady.contains(&step.label));
        unsteady.for_each(|step| step.answer_hash = step.answer_size);
        Ok(all)
    }

    fn measure_afresh(&self, cases: Vec<Case<String>>, read: Read) -> Result<Vec<Steps>> {
        let target = self.target.alone();
        let mut all = Vec::new();
        let request = |cases: &[_]| MeasureAll { cases: cases.to_vec(), answers_only: read == Read::Answers };
        let shares = cases.chunks(cases.len().div_ceil(target.settings.jobs).max(1)).map(request);
        let mut replies = target.run.workers.all(target.terms, shares);
        while let Some((share, reply)) = target.doing(Doing::Deriving, || replies.next()) {
            match reply?.outcome {
                Ok(steps) => all.extend(steps),
                // One case took its worker down, and with it all that was known of the others.
                Err(lost) => {
                    let (before, after) = share.cases.split_at(lost.index.min(share.cases.len() - 1));
                    all.extend(self.measure_afresh(before.to_vec(), read)?);
                    all.push(Err(lost.failure.place));
                    all.extend(self.measure_afresh(after[1..].to_vec(), read)?);
                }
            }
        }
        Ok(all)
    }

    /// Like [`effects_after`](Self::effects_after), but all kinds share a load, which is far less work. They come in
    /// both orders, and each has a unit of its own, so that one seldom hides what another would show.
    fn glimpses(
        &self,
        first: &[String],
        axis: &Axis,
        templates: &[Template],
        sizes: &[usize],
        read: Read,
    ) -> Result<Option<Vec<Vec<StepCost>>>> {
        if !self.fits(axis) {
            return Ok(None);
        }
        let most = sizes[sizes.len() - 1];
        let numbers = (most / 3..most).rev().cycle();
        let ops =
            templates.iter().zip(numbers).map(|(it, number)| self.unit(it, number).unwrap_or_else(|| it.0.text()));
        // An op with a key of its own drains nothing.
        let times = templates.iter().map(|(op, keys)| if keys.is_empty() || op.changed { FEW + 1 } else { 1 });
        let ops = Vec::from_iter(ops.zip(times).flat_map(|(op, times)| vec![op; times]));
        let cases =
            sizes.iter().flat_map(|&size| both_orders(first, &ops).map(|ops| self.steps(Some((axis, size)), ops)));
        match self.measure(cases.collect(), read)?.into_iter().collect::<std::result::Result<Vec<_>, _>>() {
            Ok(steps) => Ok(Some(
                steps.chunks(2).map(|both| [&both[0][first.len()..], &both[1][first.len()..]].concat()).collect(),
            )),
            Err(Place::Load(_)) => Ok(None),
            // The op that failed has hidden the others.
            Err(_) => self.effects_after(first, axis, templates, sizes, read),
        }
    }

    /// At each size, what every kind of op then does to a unit that only the larger size has. Each
    /// runs on a fresh load, since one may clear it. `None` if the axis cannot be loaded.
    fn effects(&self, axis: &Axis, templates: &[Template], sizes: &[usize]) -> Result<Option<Vec<Vec<StepCost>>>> {
        self.effects_after(&[], axis, templates, sizes, Read::Answers)
    }

    /// The same, with the ops `first` in between.
    fn effects_after(
        &self,
        first: &[String],
        axis: &Axis,
        templates: &[Template],
        sizes: &[usize],
        read: Read,
    ) -> Result<Option<Vec<Vec<StepCost>>>> {
        if !self.fits(axis) {
            return Ok(None);
        }
        let mut requests = Vec::new();
        for &size in sizes {
            for template in templates {
                let op = self.unit(template, BETWEEN).unwrap_or_else(|| template.0.text());
                requests.push(self.steps(Some((axis, size)), [first, &vec![op; IN_A_ROW]].concat()));
            }
        }
        let outcomes = self.measure(requests, read)?;
        let is_loaded = !outcomes.iter().any(|outcome| matches!(outcome, Err(Place::Load(_))));
        let padded = |outcome: &Steps| {
            outcome
                .iter()
                .flatten()
                .skip(first.len())
                .cloned()
                .chain(std::iter::repeat(StepCost::default()))
                .take(IN_A_ROW)
                .collect::<Vec<_>>()
        };
        Ok(is_loaded.then(|| {
            outcomes.chunks(templates.len()).map(|outcomes| outcomes.iter().flat_map(padded).collect()).collect()
        }))
    }

    fn unit(&self, template: &Template, number: usize) -> Option<String> {
        let derived = axis_of(std::slice::from_ref(template), Placement::Below).derived?;
        Some(derived::units(&self.target.suite.ops, &derived, number..number + 1)?[0].text())
    }

    fn steps(&self, load: Option<(&Axis, usize)>, ops: Vec<String>) -> Case<String> {
        let setup = self.target.suite.setups.kinds[0].examples[0].text();
        Case { setup, bystanders: load.map(|(axis, size)| axis.at(vec![size], 0)), ops }
    }
}
