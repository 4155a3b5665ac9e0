//! Finds out which ops grow the state, by what they do to later answers and costs.

use super::Runner;
use crate::case::{Along, Case, Derived, Placement};
use crate::error::Result;
use crate::failure::Place;
use crate::generate::derived::{self, Template};
use crate::judge::StepCost;
use crate::worker::{Reply, Task};

/// An axis is tried at these sizes, and the unit in between is looked for.
const FEW: usize = 8;
const BETWEEN: usize = 40;
const MANY: usize = 64;

#[derive(Default)]
pub(crate) struct DerivedAxes {
    pub grown: Vec<Along>,
    /// Kinds whose copies showed no effect, or could not be loaded.
    pub dead: Vec<&'static str>,
}

fn along(templates: &[Template], place: Placement) -> Along {
    Along {
        axis: templates.iter().map(|(op, _)| op.kind).collect::<Vec<_>>().join("+"),
        largest: derived::room(templates),
        derived: Some(Derived { unit: templates.iter().map(|(op, keys)| (op.text(), keys.clone())).collect(), place }),
    }
}

/// The axes whose unit is `first` and then an op of another kind.
fn pairs(first: &Template, templates: &[Template]) -> impl Iterator<Item = Along> {
    let others = templates.iter().filter(|second| second.0.kind != first.0.kind);
    others.map(|second| along(&[first.clone(), second.clone()], Placement::Below))
}

fn answers_differ(ours: &[StepCost], theirs: &[StepCost]) -> bool {
    ours.iter().zip(theirs).any(|(ours, theirs)| ours.answer != theirs.answer)
}

/// Whether some op costs clearly more in `more`, on some counter.
fn dearer(less: &[StepCost], more: &[StepCost], factor: u64) -> bool {
    less.iter()
        .zip(more)
        .any(|(less, more)| less.counts.iter().zip(&more.counts).any(|(less, more)| *more > less * factor + 16))
}

impl Runner<'_> {
    /// Axes of one kind of op, at each placement, and of pairs such as "add, then finish".
    /// Only if `bold` do they use keys that the generator would not make.
    pub(crate) fn derive_axes(&mut self, bold: bool) -> Result<DerivedAxes> {
        let ops = &self.suite.ops;
        let mut templates: Vec<Template> = (0..ops.kinds.len()).map(|kind| derived::template(ops, kind)).collect();
        for template in templates.iter_mut().filter(|(op, _)| op.changed) {
            if !(bold || ops.generator.valid.is_some()) || self.is_a_size(template)? {
                template.1.clear();
            }
        }
        let mut axes = DerivedAxes::default();
        for first in &templates {
            let alone = along(std::slice::from_ref(first), Placement::Below);
            let Some(grown) = self.grown_along(&alone, &templates)? else {
                axes.dead.push(first.0.kind);
                continue;
            };
            let places = if first.1.is_empty() { 1 } else { 3 };
            let placed = [Placement::Below, Placement::Above, Placement::Among]
                .map(|place| along(std::slice::from_ref(first), place));
            axes.grown.extend(placed.into_iter().take(places).filter(|along| self.fits(along)));
            for pair in pairs(first, &templates) {
                if self.effects(&pair, &templates, &[MANY])?.is_some_and(|after| answers_differ(&grown, &after[0])) {
                    axes.grown.push(pair);
                }
            }
        }
        // What one op adds may show only once another has finished it.
        if axes.grown.is_empty() {
            for pair in templates.iter().flat_map(|first| pairs(first, &templates)) {
                axes.grown.extend(self.grown_along(&pair, &templates)?.map(|_| pair));
            }
        }
        // A pair of two ops that each grow the state shows nothing that they do not show alone.
        let dead = &axes.dead;
        axes.grown.retain(|along| along.axis.split_once('+').is_none_or(|(_, second)| dead.contains(&second)));
        Ok(axes)
    }

    /// The effects at the larger size, if they show more state than those at the smaller.
    fn grown_along(&mut self, along: &Along, templates: &[Template]) -> Result<Option<Vec<StepCost>>> {
        Ok(match self.effects(along, templates, &[FEW, MANY])?.as_deref() {
            Some([few, many]) if answers_differ(few, many) || dearer(few, many, 3) => Some(many.clone()),
            _ => None,
        })
    }

    /// Whether the suite allows the axis's ops at both of its ends.
    fn fits(&self, along: &Along) -> bool {
        let unit = |number: usize| derived::units(&self.suite.ops, along.derived.as_ref()?, number..number + 1);
        [0, 1, 2, along.largest - 1].into_iter().all(|number| unit(number).is_some())
    }

    /// Whether what looks like a key is a count, so that a large one makes the op dear.
    fn is_a_size(&mut self, template: &Template) -> Result<bool> {
        let alone = |number| self.unit(template, number).map(|op| self.steps(None, vec![op]));
        let (Some(small), Some(large)) = (alone(1), alone(256)) else { return Ok(true) };
        let replies = self.replies("deriving", vec![small, large])?;
        Ok(replies.iter().any(|reply| reply.failure.is_some()) || dearer(&replies[0].steps, &replies[1].steps, 8))
    }

    /// At each size, what every kind of op then does to a unit that only the larger size has. Each
    /// runs on a fresh load, since one may clear it. `None` if the axis cannot be loaded.
    fn effects(
        &mut self,
        along: &Along,
        templates: &[Template],
        sizes: &[usize],
    ) -> Result<Option<Vec<Vec<StepCost>>>> {
        if !self.fits(along) {
            return Ok(None);
        }
        let mut tasks = Vec::new();
        for &size in sizes {
            for template in templates {
                let op = self.unit(template, BETWEEN).unwrap_or_else(|| template.0.text());
                // Twelve in a row drain the smaller size, if the op takes items off one by one.
                tasks.push(self.steps(Some((along, size)), vec![op; FEW + 4]));
            }
        }
        let replies = self.replies("deriving", tasks)?;
        let loaded =
            |reply: &Reply| !reply.failure.as_ref().is_some_and(|failure| matches!(failure.place, Place::Load(_)));
        let padded = |reply: &Reply| {
            let blank = StepCost { label: String::new(), counts: Vec::new(), answer: 0, size: 0 };
            reply.steps.iter().cloned().chain(std::iter::repeat(blank)).take(FEW + 4).collect::<Vec<_>>()
        };
        Ok(replies.iter().all(loaded).then(|| {
            replies.chunks(templates.len()).map(|replies| replies.iter().flat_map(padded).collect()).collect()
        }))
    }

    fn unit(&self, template: &Template, number: usize) -> Option<String> {
        let derived = along(std::slice::from_ref(template), Placement::Below).derived?;
        Some(derived::units(&self.suite.ops, &derived, number..number + 1)?[0].text())
    }

    fn steps(&self, load: Option<(&Along, usize)>, ops: Vec<String>) -> Task {
        let setup = self.suite.setups.kinds[0].examples[0].text();
        Task::Steps { case: Case { setup, bystanders: load.map(|(along, size)| along.at(vec![size], 0)), ops } }
    }
}
