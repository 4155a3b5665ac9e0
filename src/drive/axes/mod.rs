//! Finds out which ops grow the state, by what they do to later answers and costs.

mod churn;
mod steady;

pub(super) use churn::{PutAndRemove, pairs as churning};
pub(super) use steady::trials as steady_trials;

use super::Target;
use crate::data::{Axis, Case, Derived, Label, Place, Placement, Result, Unit};
use crate::generate::derived::{self, Template};
use crate::worker::{MeasureAll, StepCost};
use std::collections::BTreeSet;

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

/// The steps of a case, or the place at which it failed.
type Steps = std::result::Result<Vec<StepCost>, Place>;

/// What is read of each step. Counts take far longer.
#[derive(Clone, Copy, PartialEq)]
enum Read {
    Answers,
    CountsToo,
}

/// Which keys derived axes may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AxisKeys {
    /// Those that the generator could make, or that the suite's check allows.
    Generated,
    Any,
}

#[derive(Default)]
pub(super) struct DerivedAxes {
    pub grown: Vec<Axis>,
    /// Kinds whose copies showed no effect, or could not be loaded.
    pub dead: Vec<&'static str>,
}

fn axis_of(templates: &[Template], place: Placement) -> Axis {
    Axis {
        name: templates.iter().map(|(op, _)| op.kind).collect::<Vec<_>>().join("+"),
        largest: derived::room(templates),
        derived: Some(Derived {
            unit: templates.iter().map(|(op, keys)| (op.text(), keys.clone())).collect(),
            place,
            steady: false,
            churn: None,
        }),
    }
}

/// The axes whose unit is `first` and then an op of another kind.
fn pairs(first: &Template, templates: &[Template]) -> impl Iterator<Item = Axis> {
    let others = templates.iter().filter(|second| second.0.kind != first.0.kind);
    others.map(|second| axis_of(&[first.clone(), second.clone()], Placement::Below))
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
        let templates = deriving.templates(keys)?;
        let on_one_key = |template: &Template| deriving.unit(template, 1).unwrap_or_else(|| template.0.text());
        // Each kind comes right after each other, before a third can undo that.
        let after =
            |first| deriving.steps(None, templates.iter().flat_map(|second| [first, second].map(on_one_key)).collect());
        let twice = templates.iter().flat_map(|first| [after(first), after(first)]);
        let outcomes = deriving.measure(twice.collect(), Read::Answers)?;
        let steps = outcomes.chunks(2).flat_map(|runs| runs[0].iter().flatten().zip(runs[1].iter().flatten()));
        let unsteady = steps.filter(|(first, second)| first.answer_hash != second.answer_hash);
        Ok(Deriving { target, unsteady: unsteady.map(|(step, _)| step.label).collect() })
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
        let mut axes = DerivedAxes::default();
        for first in &templates {
            let alone = axis_of(std::slice::from_ref(first), Placement::Below);
            let Some(grown) = self.grown(&alone, &templates)? else {
                axes.dead.push(first.0.kind);
                continue;
            };
            let places = if first.1.is_empty() { 1 } else { 3 };
            let placed = [Placement::Below, Placement::Above, Placement::Among]
                .map(|place| axis_of(std::slice::from_ref(first), place));
            axes.grown.extend(placed.into_iter().take(places).filter(|axis| self.fits(axis)));
            for pair in pairs(first, &templates) {
                if self.effects(&pair, &templates, &[MANY])?.is_some_and(|after| answers_differ(&grown, &after[0])) {
                    axes.grown.push(pair);
                }
            }
        }
        // What one op adds may show only once another has finished it.
        if axes.grown.is_empty() {
            for pair in templates.iter().flat_map(|first| pairs(first, &templates)) {
                axes.grown.extend(self.grown(&pair, &templates)?.map(|_| pair));
            }
        }
        // A pair of two ops that each grow the state shows nothing that they do not show alone.
        let dead = &axes.dead;
        axes.grown.retain(|axis| {
            axis.derived
                .iter()
                .flat_map(|derived| self.target.suite.kinds_in(derived))
                .skip(1)
                .all(|second| dead.contains(&second))
        });
        Ok(axes)
    }

    /// The effects at the larger size, if they show more state than those at the smaller.
    fn grown(&self, axis: &Axis, templates: &[Template]) -> Result<Option<Vec<StepCost>>> {
        Ok(match self.effects_after(&[], axis, templates, &[FEW, MANY], Read::CountsToo)?.as_deref() {
            Some([few, many]) if answers_differ(few, many) || self.dearer(few, many, DEARER_WITH_MANY) => {
                Some(many.clone())
            }
            _ => None,
        })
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
        let target = self.target;
        let mut all = Vec::new();
        let request = |cases: &[_]| MeasureAll { cases: cases.to_vec(), answers_only: read == Read::Answers };
        let shares = cases.chunks(cases.len().div_ceil(target.settings.jobs).max(1)).map(request);
        for (share, reply) in target.run.workers.all(target.terms, shares) {
            match reply?.outcome {
                Ok(steps) => all.extend(steps),
                // One case took its worker down, and with it all that was known of the others.
                Err(lost) => {
                    let (before, after) = share.cases.split_at(lost.index.min(share.cases.len() - 1));
                    all.extend(self.measure(before.to_vec(), read)?);
                    all.push(Err(lost.failure.place));
                    all.extend(self.measure(after[1..].to_vec(), read)?);
                }
            }
            target.progress("deriving", all.len() as f64 / cases.len() as f64);
        }
        let unsteady = all.iter_mut().flatten().flatten().filter(|step| self.unsteady.contains(&step.label));
        unsteady.for_each(|step| step.answer_hash = step.answer_size);
        Ok(all)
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
