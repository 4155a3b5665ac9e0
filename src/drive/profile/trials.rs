//! The trials of a new profile, and their first few sizes.

use super::Profiler;
use crate::cost::{self, Climb, Role};
use crate::data::text::{grouped, listed};
use crate::data::{Axis, Case, FIRST_SIZE, Result};
use crate::drive::findings::Findings;
use crate::drive::{Target, axes};
use crate::generate::Recipe;
use std::collections::BTreeSet;

/// Along each axis: one for each order of the kinds.
const LEAST_TRIALS: u64 = 2;
/// Beside declared axes, which may load in bulk, a derived one goes no further than this. There is none if a
/// declared one has to end below the second number, since the ops are then too dear.
const LARGEST_BESIDE_DECLARED: usize = 4_096;
const LEAST_DECLARED: usize = 256;
/// An echo is long, so there is one for each so many ops of a round.
const OPS_FOR_AN_ECHO: u64 = 2_000;
const MOST_ECHOES: u64 = 6;
const LEAST_ROUND_TO_WEAR: u64 = 8_000;
/// Trials are measured this many at a time, so that the first are whole however little time there is.
const TOGETHER: usize = 4;
/// With no axis, costs are taken from so many cases of the search.
const PLAIN_CASES: u64 = 8;

/// Trials along the declared axes and those that can be derived. If there is no axis, cases with no bystanders.
pub(in crate::drive) fn draw(target: Target<'_>, seed: u64, remarks: &mut Vec<String>) -> Result<Vec<Case>> {
    let suite = target.suite;
    let mut recipes = Vec::new();
    let mut axes = all_axes(target, remarks)?;
    axes::fit(target, &mut axes, target.settings.dearest())?;
    let worn = if is_light(target, &axes) { axes::worn(target, &axes, axes::AxisKeys::Any)? } else { <_>::default() };
    axes.extend(worn.drained);
    let mut planned = Vec::new();
    for (index, axis) in axes.iter().enumerate() {
        // Each placement of a derived axis has trials of its own.
        let trials = suite.defaults.trials.div_ceil(if axis.derived.is_some() { 2 } else { 1 }).max(LEAST_TRIALS);
        // Beside declared axes, only its first placement has both orders.
        let is_further = axes[..index].iter().any(|other| other.name == axis.name);
        let numbers = if is_further && !suite.axes.is_empty() { index as u64..index as u64 + 1 } else { 0..trials };
        planned.extend(numbers.enumerate().map(|(rank, number)| ((is_further, rank), axis.clone(), number)));
    }
    planned.extend(worn.in_part.into_iter().zip(0..).map(|(axis, number)| ((true, usize::MAX), axis, number)));
    // Each axis has its first trials before any has more, in case the time runs out.
    planned.sort_by_key(|(rank, ..)| *rank);
    recipes.extend(planned.into_iter().map(|(_, axis, number)| Recipe::Trial { seed, axis, number }));
    if recipes.is_empty() {
        recipes.extend((0..PLAIN_CASES).map(|index| Recipe::Plain { seed, index }));
    }
    recipes.iter().map(|recipe| recipe.case(suite)).collect()
}

/// Whether there is time to find the ops that remove, and for the trials that take them.
fn is_light(target: Target<'_>, axes: &[Axis]) -> bool {
    target.suite.defaults.ops >= LEAST_ROUND_TO_WEAR && axes.iter().any(|axis| axis.first == FIRST_SIZE)
}

/// Those in which leaks show.
pub(in crate::drive) fn draw_steady(target: Target<'_>, remarks: &mut Vec<String>) -> Result<Vec<Case>> {
    let trials = axes::steady_trials(target, axes::AxisKeys::Any)?.unwrap_or(Ok(Vec::new()));
    let trials = trials.inspect_err(|why| remarks.push(format!("Leaks were not looked for: {why}.")));
    trials.unwrap_or_default().iter().map(|case| target.suite.parse(case)).collect()
}

fn all_axes(target: Target<'_>, remarks: &mut Vec<String>) -> Result<Vec<Axis>> {
    let declared = target.suite.declared_axes();
    if let Some(Axis { name, largest, .. }) = declared.iter().find(|axis| axis.largest < LEAST_DECLARED) {
        remarks.push(format!("No axis was derived, since `{name}` ends at {}.", grouped(*largest as u64)));
        return Ok(declared);
    }
    let axes::DerivedAxes { mut grown, dead } = axes::derive(target, axes::AxisKeys::Any)?;
    if declared.is_empty() {
        if !dead.is_empty() {
            remarks.push(format!("These did not grow the state, so they are no axes: {}.", listed(&dead)));
        }
        if grown.is_empty() {
            remarks.push("No axis could be derived. Add an `.axis(…)`.".to_owned());
        }
    } else {
        grown.retain(|axis| declared.iter().all(|other| other.name != axis.name));
        grown.iter_mut().for_each(|axis| axis.largest = axis.largest.min(LARGEST_BESIDE_DECLARED));
    }
    Ok([declared, grown].concat())
}

impl Profiler<'_> {
    /// Measures `trials` at their small sizes.
    pub fn start(&mut self, findings: &mut Findings<'_>, trials: &[Case]) -> Result<()> {
        self.add(findings, trials.iter().map(Case::to_text).collect(), Role::Side)
    }

    pub fn choose_leads(&mut self) {
        // The axes that a suite declares are those that its data grows along.
        let has_declared = !self.target().suite.axes.is_empty();
        let climbs = |case: &Case<String>| !case.is_steady() && case.is_derived() != has_declared;
        let cases = self.climbs.iter().map(|climb| &climb.case);
        for axis in BTreeSet::from_iter(cases.filter(|case| climbs(case)).map(|case| case.axis().to_owned())) {
            let along = self.climbs.iter_mut().filter(|climb| climb.case.axis() == axis && !climb.case.is_worn());
            cost::choose_leads(along.collect());
        }
    }

    pub fn add_echoes(&mut self, findings: &mut Findings<'_>) -> Result<()> {
        let suite = self.target().run.suite;
        let most = (suite.defaults.ops / OPS_FOR_AN_ECHO).clamp(1, MOST_ECHOES) as usize;
        self.add(findings, cost::echoes(&self.climbs, &suite.counters, most), Role::Echo)
    }

    fn add(&mut self, findings: &mut Findings<'_>, cases: Vec<Case<String>>, role: Role) -> Result<()> {
        for cases in cases.chunks(TOGETHER) {
            for case in cases {
                let mut climb = Climb::new(case.clone(), role, self.builds.len());
                climb.dearest = self.target().settings.dearest();
                self.climbs.push(climb);
            }
            self.measure_what_runs(findings, |_, climb| climb.glance(0).err())?;
        }
        Ok(())
    }
}
