//! The one rule for whether ops cost more than they did, or less.
//!
//! Ops are compared by where their costs lead at 100,000 units, with the counters of each resource added up.

use super::change::SAME;
use super::{Accepted, Cell, Change, Row, Trial, Verdict};
use crate::data::{Class, Counter, Label, Resource, Unit};
use std::collections::BTreeSet;

pub(super) const HORIZON: f64 = 100_000.0;
/// How many times its earlier cost an op may cost, unless the user or the suite says.
const TOLERANCE: f64 = 2.0;
/// A curve is carried no further than this many times the size that it was measured to, as on an axis of a few files.
const FURTHEST: f64 = 32.0;
/// On fewer units, steps and noise make the shape of a curve.
const SHAPELY: usize = 1_000;
/// Two curves have one shape if they bend alike within this factor.
const ALIKE: f64 = 1.5;

/// The size that a curve is judged at, if it was measured up to `top`.
pub(super) fn horizon(top: usize) -> f64 {
    HORIZON.min(FURTHEST * top as f64)
}

/// What one count adds to its resource. CPU is in blocks, and reads and writes are in bytes.
pub(super) fn weight(counter: &Counter) -> f64 {
    match (&counter.resource, counter.unit) {
        (Resource::Cpu, Unit::Byte) => 1.0 / 16.0,
        (Resource::Cpu, Unit::Call) => 20.0,
        (Resource::Reads | Resource::Writes, Unit::Call) => 4_096.0,
        _ => 1.0,
    }
}

/// How much more of its resource an op may always take, so that one more branch or page is no large factor.
fn floor(counter: &Counter) -> f64 {
    match (&counter.resource, counter.unit) {
        (Resource::Syncs, _) => 0.0,
        (Resource::HeldMemory | Resource::HeldDisk, _) => 1_048_576.0,
        (Resource::Cpu, _) | (_, Unit::Block) => 50.0,
        (Resource::Reads | Resource::Writes, _) | (_, Unit::Byte) => 2_048.0,
        (Resource::Counter(_), _) => 1.0,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Leeway<'a> {
    pub counters: &'a [Counter],
    pub tolerance: Option<f64>,
    pub accepted: &'a [Accepted],
}

/// The rows of `new` are those of `old`, in their order.
pub(crate) fn diff(old: &Trial, new: &Trial, terms: Leeway<'_>) -> Vec<Change> {
    let resources = BTreeSet::from_iter(terms.counters.iter().map(|counter| &counter.resource));
    let mut changes = Vec::new();
    for (index, rows) in old.rows.iter().zip(&new.rows).map(<[&Row; 2]>::from).enumerate() {
        for &resource in &resources {
            let counters = terms.counters.iter().filter(|counter| counter.resource == *resource);
            let cells =
                |counter: &Counter| Some([rows[0].cells.get(&counter.name)?, rows[1].cells.get(&counter.name)?]);
            let cells = Vec::from_iter(counters.filter_map(|counter| Some((counter, cells(counter)?))));
            let pair = BothRows { sizes: [&old.sizes, &new.sizes], cells, explained: rows[1].explained };
            for higher in [NEW, OLD] {
                let Some(gap) = pair.gap(higher, terms.tolerance.unwrap_or(TOLERANCE)) else { continue };
                let mut change = Change {
                    row: index,
                    op: rows[1].op,
                    axis: new.axis().to_owned(),
                    resource: resource.clone(),
                    ..gap
                };
                if change.verdict == Verdict::Dearer && terms.accepted.iter().any(|it| it.allows(&change)) {
                    change.verdict = Verdict::Accepted;
                }
                changes.push(change);
            }
        }
    }
    changes
}

const OLD: usize = 0;
const NEW: usize = 1;

/// One row on one resource, in both profiles.
struct BothRows<'a> {
    sizes: [&'a [usize]; 2],
    cells: Vec<(&'a Counter, [&'a Cell; 2])>,
    explained: bool,
}

impl BothRows<'_> {
    /// How far the side `higher` is above the other, if it is.
    fn gap(&self, higher: usize, tolerance: f64) -> Option<Change> {
        if self.cells.iter().any(|(_, cells)| cells[OLD].costs.is_empty()) {
            return self.gap_in_class(higher).or_else(|| self.gap_in_least(higher, tolerance));
        }
        // While a curve is in doubt, a change counts if it shows whichever way that goes.
        let readings =
            [false, true].into_iter().filter_map(|doubts_grow| self.gap_in_cost(higher, tolerance, doubts_grow));
        readings.max_by(|ours, theirs| ours.verdict.cmp(&theirs.verdict).then(ours.factor.total_cmp(&theirs.factor)))
    }

    fn gap_in_cost(&self, higher: usize, tolerance: f64, doubts_grow: bool) -> Option<Change> {
        let classes = |cells: [&Cell; 2]| {
            cells.map(|cell| if cell.is_sure || doubts_grow { cell.class } else { cell.class.min(Class::Log) })
        };
        let costs = |cells: [&Cell; 2]| {
            let mut classes = classes(cells);
            // Two curves of one shape must not be led apart because a class ends between them.
            let [lower_bend, higher_bend] = [1 - higher, higher].map(|side| self.bend(side, cells[side]));
            if ALIKE * lower_bend >= higher_bend || self.sizes[OLD][self.top(OLD)] < SHAPELY {
                classes = classes.map(|class| class.max(classes[higher]));
            }
            // Doubt is there to be looked into, so it is carried all the way.
            let horizon = if doubts_grow && !cells[higher].is_sure { HORIZON } else { self.horizon() };
            Some([OLD, NEW].map(|side| self.at(horizon, side, cells[side], classes[side], side == higher)))
        };
        self.weigh(higher, tolerance, costs, classes)
    }

    /// A record of an earlier format has this in place of curves.
    fn gap_in_least(&self, higher: usize, tolerance: f64) -> Option<Change> {
        let costs = |cells: [&Cell; 2]| Some([cells[OLD].least?, cells[NEW].least?]);
        let change = self.weigh(higher, tolerance, costs, |cells| [cells[OLD].class; 2])?;
        (change.verdict == Verdict::Dearer).then_some(Change { grows: false, ..change })
    }

    fn weigh(
        &self,
        higher: usize,
        tolerance: f64,
        costs: impl Fn([&Cell; 2]) -> Option<[f64; 2]>,
        classes: impl Fn([&Cell; 2]) -> [Class; 2],
    ) -> Option<Change> {
        let lower = 1 - higher;
        let weighed = |&(counter, cells): &(_, _)| {
            Some((counter, classes(cells), costs(cells)?.map(|cost| cost * weight(counter))))
        };
        let parts = Vec::from_iter(self.cells.iter().filter_map(weighed));
        let total = [OLD, NEW].map(|side| parts.iter().map(|(.., costs)| costs[side]).sum::<f64>());
        let rise = |costs: &[f64; 2]| costs[higher] - costs[lower];
        let &(counter, classes, _) = parts.iter().max_by(|ours, theirs| rise(&ours.2).total_cmp(&rise(&theirs.2)))?;
        let exceeds = |factor: f64| total[higher] > factor * total[lower].max(f64::MIN_POSITIVE) + floor(counter);
        // A tolerance is for constant factors, and allows no worse class.
        let is_steeper = classes[higher] > classes[lower].max(Class::Log);
        let tolerance = if is_steeper { tolerance.min(TOLERANCE) } else { tolerance };
        let verdict = match higher {
            NEW if exceeds(tolerance) => Verdict::Dearer,
            NEW if exceeds(SAME) => Verdict::More,
            OLD if exceeds(SAME) => Verdict::Less,
            _ => return None,
        };
        let factor = (total[higher] + floor(counter)) / (total[lower] + floor(counter)).max(f64::EPSILON);
        Some(Change { costs: total, factor, ..change(counter, classes, verdict) })
    }

    /// Work may show on other counters in another build, so the worst class of the resource counts.
    fn gap_in_class(&self, higher: usize) -> Option<Change> {
        let worst = |side: usize| {
            self.cells.iter().max_by_key(|(counter, cells)| (cells[side].class, counter.unit != Unit::Byte))
        };
        let classes = [worst(OLD)?.1[OLD].class, worst(NEW)?.1[NEW].class];
        let harmless = if self.explained { Class::Linear } else { Class::Log };
        // Noise can give a large cost a class, but it does not lead far from where it starts.
        let led = |cells: [&Cell; 2]| {
            Some([cells[NEW].costs[0], self.at(self.horizon(), NEW, cells[NEW], cells[NEW].class, true)])
        };
        if higher == NEW && self.weigh(NEW, TOLERANCE, led, |_| classes)?.verdict != Verdict::Dearer {
            return None;
        }
        let verdict = if higher == NEW { Verdict::Dearer } else { Verdict::Less };
        (classes[higher] > classes[1 - higher].max(harmless)).then_some(change(worst(higher)?.0, classes, verdict))
    }

    /// The index of the largest size that both sides have.
    fn top(&self, side: usize) -> usize {
        let others = self.sizes[1 - side].last();
        self.sizes[side].iter().rposition(|&size| others.is_none_or(|&other| size <= 2 * other)).unwrap_or(0)
    }

    /// How many times the rise before it the last rise is, as far as that can tell classes apart.
    fn bend(&self, side: usize, cell: &Cell) -> f64 {
        let [.., first, second, last] = cell.costs[..=self.top(side)] else { return 0.0 };
        ((last - second) / (second - first).max(f64::EPSILON)).min(16.0)
    }

    fn horizon(&self) -> f64 {
        horizon(self.sizes[NEW][self.top(NEW)])
    }

    /// Where a curve of this class leads. It has the slope of its last step or of all, whichever makes the gap smaller.
    fn at(&self, horizon: f64, side: usize, cell: &Cell, class: Class, is_higher: bool) -> f64 {
        let sizes = self.sizes[side];
        let top = self.top(side);
        let power = match class {
            _ if top == 0 => return cell.costs[top],
            Class::Flat | Class::Log => return cell.costs[top],
            Class::Root => 0.5,
            Class::Linear => 1.0,
            Class::Worse => 2.0,
        };
        let scaled = |at: usize| (sizes[at] as f64).powf(power);
        let slope_from = |at: usize| (cell.costs[top] - cell.costs[at]) / (scaled(top) - scaled(at)).max(f64::EPSILON);
        let [last, all] = [top - 1, 0].map(slope_from);
        let slope = if is_higher { last.min(all) } else { last.max(all) };
        cell.costs[top] + slope.max(0.0) * (horizon.powf(power) - scaled(top)).max(0.0)
    }
}

/// Of no row yet.
fn change(counter: &Counter, classes: [Class; 2], verdict: Verdict) -> Change {
    Change {
        row: 0,
        op: Label::default(),
        axis: String::new(),
        resource: counter.resource.clone(),
        verdict,
        costs: [0.0; 2],
        factor: 1.0,
        counter: counter.name.clone(),
        classes,
        grows: classes[if verdict == Verdict::Less { OLD } else { NEW }] > Class::Log,
    }
}

#[cfg(test)]
mod tests;
