//! Gives each op of a survey the worst class that its trials confirm.

use super::trends::{evidence, note_cut_short};
use crate::cost::{self, Aim, Climb, Curve, Reading, Rung, Trend};
use crate::data::{Blamed, Case, Class, Failure, Growth, Label, Place, SCREEN, Tally};
use crate::subject::Parts;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The worst growth found for one label of op, axis and counter.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SurveyRow {
    pub op: Label,
    pub class: Class,
    /// The answer grows too.
    pub explained: bool,
    pub witness: Case<String>,
    pub evidence: Failure,
    pub blame: Vec<Blamed>,
}

impl SurveyRow {
    pub fn axis(&self) -> &str {
        self.witness.axis()
    }

    pub fn growth(&self) -> &Growth {
        self.evidence.growth().expect("an observation's evidence is a growth")
    }

    pub fn step(&self) -> usize {
        if let Place::Op(step) = self.evidence.place { step } else { 0 }
    }

    /// Worse than logarithmic, with no answer to explain it.
    pub fn stands_out(&self) -> bool {
        self.class > if self.explained { Class::Linear } else { Class::Log }
    }
}

pub(crate) fn assessed(climb: &Climb) -> std::result::Result<Vec<Trend<'_>>, Rung> {
    cost::assess(
        climb.case.bystanders.as_ref().expect("a trial has bystanders"),
        Aim::All,
        climb.dearest_in_doubt(),
        &climb.measured[0],
    )
}

pub(crate) fn row(suite: &Parts, climb: &Climb, trend: &Trend<'_>) -> SurveyRow {
    SurveyRow {
        op: trend.series.label,
        class: trend.class(),
        explained: trend.series.explained,
        witness: climb.case.clone(),
        evidence: evidence(&suite.counters, trend),
        blame: Vec::new(),
    }
}

/// A row for each label, axis and counter, in that order, with the whole trial as its witness. The small sizes are
/// read only for ops that have not `climbed`.
pub(crate) fn worst_rows(
    suite: &Parts,
    climbs: &[Climb],
    climbed: &BTreeSet<usize>,
    tally: &mut Tally,
) -> Vec<SurveyRow> {
    let mut seen = BTreeMap::<(Label, String, String), [Vec<SurveyRow>; 2]>::new();
    for (index, climb) in climbs.iter().enumerate() {
        let high = climbed.contains(&index).then(|| assessed(climb).ok()).flatten();
        if let Some((trends, bystanders)) = high.as_ref().zip(climb.case.bystanders.as_ref()) {
            note_cut_short(suite, bystanders, trends, tally);
        }
        let is_high = high.is_some();
        let low = || climb.glance(0).map(|measured| cost::trends(&measured, climb.warm_up())).unwrap_or_default();
        for row in high.unwrap_or_else(low).iter().map(|trend| row(suite, climb, trend)) {
            let key = (row.op, row.axis().to_owned(), row.growth().counter.name.clone());
            seen.entry(key).or_default()[usize::from(is_high)].push(row);
        }
    }
    // What looks like a scan and was not followed has no class.
    let is_gentle = |row: &SurveyRow| {
        let growth = row.growth();
        Curve { sizes: &growth.sizes, costs: &growth.costs }.read(growth.allowed, false) == Reading::Within
    };
    let of_small_sizes = |low: Vec<SurveyRow>| low.iter().all(is_gentle).then(|| worst(low)).flatten();
    seen.into_values().filter_map(|[low, high]| worst(high).or_else(|| of_small_sizes(low))).collect()
}

fn worst(mut rows: Vec<SurveyRow>) -> Option<SurveyRow> {
    // Noise alone makes a few trials rise, so flat is told from logarithmic on the mean of them all.
    let mut gentle: Vec<&mut SurveyRow> = rows.iter_mut().filter(|row| row.class <= Class::Log).collect();
    if let Some(first) = gentle.first() {
        let mean = |at: usize| gentle.iter().map(|row| row.growth().costs[at]).sum::<f64>() / gentle.len() as f64;
        let costs: [f64; SCREEN] = std::array::from_fn(mean);
        let class = Curve { sizes: &first.growth().sizes[..SCREEN], costs: &costs }.class_within(Class::Log);
        gentle.iter_mut().for_each(|row| row.class = class);
    }
    // Growth that the answer explains is shown only if the op has no form without it. After a `Clear` it is the same form.
    let explained = rows.iter().filter(|row| row.explained).map(|row| row.witness.ops[row.step()].clone());
    let explained = BTreeSet::from_iter(explained);
    let is_narrow = |row: &SurveyRow| !explained.contains(&row.witness.ops[row.step()]);
    rows.into_iter().max_by_key(|row| (row.stands_out(), is_narrow(row), row.class, row.growth().dearest[SCREEN - 1]))
}
