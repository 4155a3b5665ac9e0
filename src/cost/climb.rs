//! One trial on its way up an axis: the sizes that it has been measured at, and the rows that those give.
//!
//! Whatever needs a size that has not been measured gives that size as its `Err`. So a profile is measured a size at a
//! time, and can be stopped between any two.

use super::diff::HORIZON;
use super::series::{answers_bend, judged_ops};
use super::{Cell, Curve, Reading, Role, Row, Trial};
use crate::data::{Case, Class, Counter, Failure, Label, Measurement, SCREEN};
use std::collections::BTreeMap;
use std::time::Duration;

/// Each pass scales all sizes by one of these, so that no resize falls in the stream every time.
pub(super) const SCALES: [f64; 6] = [1.0, 0.87, 0.74, 0.93, 0.8, 0.68];
/// Sizes below a trial's own come first, down to about this one.
const SMALLEST: usize = 12;
/// A lead climbs this far, if nothing is in doubt.
const LEAD_SIZE: usize = 4_096;
/// Once a size has taken this many steps of work, doubt takes a climb no higher.
const DEAREST_SIZE: u64 = 1 << 25;
/// Doubt may take this many times the work that a lead may.
pub(crate) const FOR_DOUBT: u32 = 4;
/// The mean of fewer ops is too noisy for a row of its own.
const LEAST_OPS: usize = 4;

/// A size, and the pass that it is measured for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rung {
    pub pass: usize,
    pub size: usize,
}

impl Rung {
    pub(super) fn scaled(pass: usize, size: usize) -> Rung {
        Rung { pass, size: (size as f64 * SCALES[pass]).ceil() as usize }
    }
}

pub(crate) type Measured = BTreeMap<Rung, Measurement>;

pub(crate) struct Climb {
    pub case: Case<String>,
    pub role: Role,
    /// All sizes that it may reach. A *height* is a number of these.
    ladder: Vec<usize>,
    /// The most work that a lead spends on one size.
    pub dearest: Duration,
    /// It has to go as high as a record did.
    recorded_height: Option<usize>,
    /// For each build. The one under test is the last.
    pub measured: Vec<Measured>,
    /// What has ended it, and in which build.
    pub failure: Option<(usize, Failure)>,
}

impl Climb {
    pub fn new(case: Case<String>, role: Role, builds: usize) -> Climb {
        let mut ladder = case.bystanders.as_ref().map_or(vec![0], |bystanders| bystanders.sizes.clone());
        while !case.is_steady() && ladder[0] / 4 >= SMALLEST {
            ladder.insert(0, ladder[0] / 4);
        }
        let measured = (0..builds).map(|_| Measured::new()).collect();
        Climb { case, role, ladder, dearest: Duration::MAX, recorded_height: None, measured, failure: None }
    }

    /// To be measured at the sizes that `trial` was.
    pub fn again(trial: &Trial) -> Climb {
        let mut climb = Climb::new(trial.case.clone(), trial.role, 1);
        if let Some(last) = trial.sizes.last() {
            climb.ladder.retain(|size| size > last);
            climb.ladder.splice(..0, trial.sizes.iter().copied());
            climb.recorded_height = Some(trial.sizes.len());
        }
        climb
    }

    pub fn warm_up(&self) -> usize {
        self.case.bystanders.as_ref().map_or(0, |bystanders| bystanders.warm_up)
    }

    pub(super) fn small_height(&self) -> usize {
        SCREEN.min(self.ladder.len())
    }

    /// The first few sizes, as one build has measured them.
    pub fn glance(&self, build: usize) -> Result<Vec<&Measurement>, Rung> {
        self.pass(build, 0, self.small_height())
    }

    /// As far as its role takes it.
    pub fn usual_height(&self) -> Result<usize, Rung> {
        self.glance(0)?;
        match (self.recorded_height, self.role) {
            (Some(height), _) => self.pass(0, 0, height).map(|sizes| sizes.len()),
            (None, Role::Lead) => self.full_height(),
            _ => Ok(self.small_height()),
        }
    }

    /// It goes one size further if an answer is about to stop growing, as a page does, since a scan shows only then.
    pub fn full_height(&self) -> Result<usize, Rung> {
        if self.case.is_steady() {
            return self.glance(0).map(|sizes| sizes.len());
        }
        let mut height = self.small_height();
        while self.ladder.get(height).is_some_and(|&size| size <= LEAD_SIZE) {
            self.pass(0, 0, height)?;
            if self.next_work(height) > self.dearest {
                break;
            }
            height += 1;
        }
        let measured = self.pass(0, 0, height)?;
        let goes_on = answers_bend(&measured, self.warm_up()) && self.can_go_past(height);
        self.pass(0, 0, height + usize::from(goes_on)).map(|sizes| sizes.len())
    }

    pub fn dearest_in_doubt(&self) -> Duration {
        self.dearest.saturating_mul(FOR_DOUBT)
    }

    /// What the size above these will take, in the dearer build.
    fn next_work(&self, height: usize) -> Duration {
        let of_build = |build| match self.pass(build, 0, height).ok()?[..] {
            [.., before, top] => Some(top.next_work(before)),
            _ => None,
        };
        (0..self.measured.len()).filter_map(of_build).max().unwrap_or_default()
    }

    pub(super) fn can_go_past(&self, height: usize) -> bool {
        let is_cheap = |measured: &Measured| {
            let top = measured.get(&Rung { pass: 0, size: self.ladder[height - 1] });
            top.is_some_and(|top| top.load.iter().chain([&top.stream]).all(|&work| work <= DEAREST_SIZE))
        };
        self.ladder.get(height).is_some_and(|&next| next as f64 <= HORIZON)
            && self.measured.iter().all(is_cheap)
            && self.next_work(height) <= self.dearest_in_doubt()
    }

    /// A repeat has only the last few sizes.
    pub fn pass(&self, build: usize, pass: usize, height: usize) -> Result<Vec<&Measurement>, Rung> {
        let first = if pass == 0 { 0 } else { height.saturating_sub(SCREEN) };
        let rungs = self.ladder[first..height].iter().map(|&size| Rung::scaled(pass, size));
        rungs.map(|rung| self.measured[build].get(&rung).ok_or(rung)).collect()
    }

    /// The sizes that growth is read from. Below a trial's own, what is bounded may still be filling up.
    pub fn for_growth<'m, T>(&self, sizes: &[usize], all: &'m [T]) -> &'m [T] {
        let own = self.case.first_size().unwrap_or(0);
        let first = sizes.iter().filter(|&&size| 2 * size < own).count();
        &all[first.min(all.len().saturating_sub(SCREEN))..]
    }

    /// The ops that do the same work, going by the first build. The rows have no cells.
    pub fn rows(&self, height: usize) -> Result<Vec<Row>, Rung> {
        let measured = self.pass(0, 0, height)?;
        let top = &measured[measured.len() - 1].ops;
        let mut all = BTreeMap::<(Label, bool), BTreeMap<Option<Form>, Vec<usize>>>::new();
        for (step, explained) in judged_ops(&measured, self.warm_up()) {
            let ops = &self.case.ops;
            let form = match self.role {
                Role::Echo if step >= 3 && ops[step - 1..=step] == ops[step - 3..step - 1] => {
                    Some(Form::After(&ops[step - 1]))
                }
                Role::Echo => continue,
                _ if explained => None,
                _ => Some(Form::Answering(top[step].answer_hash)),
            };
            let is_judged = top[step].allowed.iter().any(Option::is_some)
                && (self.role != Role::Echo || Some(&ops[step]) == ops.last());
            if is_judged {
                all.entry((top[step].label, explained)).or_default().entry(form).or_default().push(step);
            }
        }
        let mut rows = Vec::new();
        for ((label, explained), forms) in all {
            let (mut large, small): (Vec<_>, Vec<_>) =
                forms.into_iter().partition(|(_, steps)| steps.len() >= LEAST_OPS);
            let mut rest = Vec::from_iter(small.into_iter().flat_map(|(_, steps)| steps));
            large.sort_by_key(|(_, steps)| std::cmp::Reverse(steps.len()));
            if (1..LEAST_OPS).contains(&rest.len()) {
                rest.extend(large.pop().into_iter().flat_map(|(_, steps)| steps));
            }
            rest.sort_unstable();
            for (form, steps) in large.into_iter().chain([(None, rest)]).filter(|(_, steps)| !steps.is_empty()) {
                let form = match form {
                    Some(Form::Answering(_)) => format!("answering {}", top[steps[0]].answer_start),
                    Some(Form::After(_)) => format!("again after {}", top[steps[0] - 1].label),
                    None if explained => "with a growing answer".to_owned(),
                    None => String::new(),
                };
                rows.push(Row { op: label, form, steps, explained, cells: BTreeMap::new() });
            }
        }
        Ok(rows)
    }

    /// What the ops of `rows` cost in one build and pass. If it `is_last`, no curve is left in doubt.
    pub fn trial(&self, rows: &[Row], counters: &[Counter], measured: &[&Measurement], is_last: bool) -> Trial {
        let sizes = Vec::from_iter(measured.iter().map(|at| at.size));
        let top = &measured[measured.len() - 1].ops;
        let judged = judged_ops(measured, self.warm_up());
        let fill = |row: &Row| {
            let mut steps = row.steps.clone();
            if steps.is_empty() {
                let own = Vec::from_iter(judged.iter().filter(|(step, _)| top[*step].label == row.op));
                let plain = own.iter().any(|(_, explained)| !explained);
                steps.extend(own.iter().filter(|(_, explained)| !plain || !explained).map(|(step, _)| step));
            }
            // Of a steady trial only the last op is judged.
            steps.retain(|&step| top.get(step).is_some_and(|op| op.allowed.iter().any(Option::is_some)));
            let Some(&first) = steps.first() else { return Row { op: row.op, ..Row::default() } };
            let cell = |(index, counter): (usize, &Counter)| {
                let costs = Vec::from_iter(measured.iter().map(|at| at.mean(&steps, index)));
                let least = |&step: &usize| measured.iter().map(|at| at.ops[step].counts[index]).min().unwrap_or(0);
                let least = steps.iter().map(least).sum::<u64>() as f64 / steps.len() as f64;
                let (class, is_sure) = self.class(&sizes, &costs, is_last);
                (counter.name.clone(), Cell { class, is_sure, costs, least: Some(least) })
            };
            let counters = counters.iter().enumerate().filter(|(index, _)| top[first].allowed[*index].is_some());
            let explained = judged.iter().any(|(step, explained)| *explained && steps.contains(step));
            let cells = counters.map(cell).collect();
            Row { op: top[first].label, form: row.form.clone(), steps, explained, cells }
        };
        let rows = rows.iter().map(fill).collect();
        Trial { case: self.case.clone(), role: self.role, sizes, rows }
    }

    /// The class that a curve seems to have, and whether that is sure.
    fn class(&self, sizes: &[usize], costs: &[f64], is_last: bool) -> (Class, bool) {
        if costs.len() < SCREEN {
            return (Class::Flat, true);
        }
        let curve = Curve { sizes: self.for_growth(sizes, sizes), costs: self.for_growth(sizes, costs) };
        let (class, is_sure) = match curve.read(Class::Log, is_last) {
            Reading::Within => return (curve.class_within(Class::Log), true),
            // A buffer that is still filling looks like a leak.
            Reading::Beyond => (curve.class(), is_last || !self.case.is_steady()),
            Reading::Suspect => (curve.class(), is_last),
        };
        // A cache that runs over rises as steeply as a square, but from nothing, and not for long.
        let may_be_worse = match curve.read(Class::Linear, is_last) {
            Reading::Within => false,
            // Where a square is too dear to climb on, the size below stands in for the one above.
            Reading::Suspect if is_last => {
                let from = costs.len().saturating_sub(SCREEN + 1);
                Curve { sizes: &sizes[from..], costs: &costs[from..] }.read(Class::Linear, true) == Reading::Beyond
            }
            Reading::Suspect | Reading::Beyond => true,
        };
        (if may_be_worse { class } else { class.min(Class::Linear) }, is_sure)
    }
}

/// What tells ops of one label apart. Misses all answer alike, and so fall together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form<'a> {
    Answering(u64),
    After(&'a String),
}
