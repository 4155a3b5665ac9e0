//! Reads the cost records of versions 1 and 2 as profiles. They have classes and no curves.

use super::contents::{Record, Totals, lost_row, totals};
use crate::corpus::renames::Renames;
use crate::cost::{Cell, Profile, Role, Row, Trial};
use crate::data::{Axis, Bystanders, Case, Class, Label, label_as_text};
use crate::generate::{Sampled, trial_without_hits};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Released {
    version: u64,
    kinds: BTreeSet<String>,
    /// Version 1 has none.
    #[serde(default)]
    search: Option<SavedSearch>,
    rows: Vec<Witness>,
    /// Cases that end in an op which was dear before, and is cheap now. They have costs and no classes.
    #[serde(default)]
    repeats: Vec<Witness>,
    /// Of classes.
    #[serde(default)]
    totals: Totals,
}

/// How to draw the survey's trials again.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedSearch {
    seed: u64,
    build: String,
    /// A hash of the trials, which shows whether the generator still makes the same ones.
    trials: u64,
    axes: Vec<Axis>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Witness {
    #[serde(with = "label_as_text")]
    op: Label,
    #[serde(default)]
    classes: BTreeMap<String, Class>,
    /// The median and the most of what the ops of the search's trials cost, each at its cheapest size.
    #[serde(default)]
    costs: BTreeMap<String, (u64, u64)>,
    witness: Vec<String>,
    setup: String,
    bystanders: Bystanders,
}

impl Witness {
    fn trial(&self, cells: BTreeMap<String, Cell>) -> Trial {
        let bystanders = Some(self.bystanders.clone());
        let case = Case { setup: self.setup.clone(), bystanders, ops: self.witness.clone() };
        Trial { case, role: Role::Lead, sizes: Vec::new(), rows: vec![Row { op: self.op, cells, ..Row::default() }] }
    }

    fn of_classes(&self) -> Trial {
        self.trial(
            self.classes.iter().map(|(counter, class)| (counter.clone(), Cell::new(*class, Vec::new()))).collect(),
        )
    }

    fn of_costs(&self) -> Trial {
        let cell = |most: u64| Cell { least: Some(most as f64), ..Cell::new(Class::Log, Vec::new()) };
        self.trial(self.costs.iter().map(|(counter, (_, most))| (counter.clone(), cell(*most))).collect())
    }
}

impl Released {
    pub fn record(mut self, suite: &Sampled) -> Record {
        let classes = self.rows.iter().flat_map(|row| row.classes.keys().map(|_| (row.op, &*row.bystanders.axis)));
        let lost_row = lost_row(&self.totals, &totals(classes));
        if self.version == 1 {
            self.split_kinds(suite);
        }
        let counters = BTreeSet::from_iter(self.rows.iter().flat_map(|row| row.classes.keys().cloned()));
        let mut profile = Profile {
            build: self.search.as_ref().map(|search| search.build.clone()).unwrap_or_default(),
            counters: counters.into_iter().collect(),
            trials: self.rows.iter().map(Witness::of_classes).collect(),
        };
        let shortcoming = match &self.search {
            Some(search) => self.add_trials(search, suite, &mut profile),
            None => Some("only its witnesses were checked"),
        };
        profile.trials.extend(self.repeats.iter().map(Witness::of_costs));
        Record { kinds: self.kinds, seed: None, profiles: vec![profile], lost_row, shortcoming }
    }

    fn add_trials(&self, search: &SavedSearch, suite: &Sampled, profile: &mut Profile) -> Option<&'static str> {
        let now = Renames::shown_by(suite, self.rows.iter().flat_map(|row| &row.witness));
        let mut trials = Vec::new();
        let mut text = String::new();
        for old in &search.axes {
            let axis = Axis { name: now.axis(&old.name), ..old.clone() };
            let count = suite.defaults.trials.div_ceil(if axis.derived.is_some() { 2 } else { 1 }).max(2);
            for case in (0..count).filter_map(|number| trial_without_hits(suite, search.seed, &axis, number).ok()) {
                let mut case = case.to_text();
                text.extend(case.ops.iter().chain([&case.setup]).map(String::as_str));
                case.bystanders.iter_mut().for_each(|bystanders| bystanders.axis.clone_from(&old.name));
                trials.push(profile.classes_for(&case));
            }
        }
        let are_the_same = fnv::FnvBuildHasher::default().hash_one(text) == search.trials;
        for trial in trials.iter_mut().filter(|_| are_the_same) {
            for witness in self.rows.iter().filter(|row| row.bystanders.axis == trial.case.axis()) {
                let cells = trial.rows.iter_mut().filter(|row| row.op == witness.op).flat_map(|row| &mut row.cells);
                for (counter, cell) in cells {
                    cell.least = witness.costs.get(counter).map(|(_, most)| *most as f64).or(cell.least);
                }
            }
        }
        profile.trials.extend(trials);
        (!are_the_same).then_some("the ops have changed, so only classes were checked")
    }

    /// Version 1 has one kind for all ops of a tagged or wrapped enum. Each row goes to the kind of its witness.
    fn split_kinds(&mut self, suite: &Sampled) {
        let firsts = suite.ops.kinds.iter().map(|kind| (kind.examples[0].first_kind(), kind.name));
        let split: Vec<_> = firsts.filter(|(first, kind)| first != kind && self.kinds.contains(*first)).collect();
        self.kinds.retain(|old| split.iter().all(|(first, _)| first != old));
        self.kinds.extend(split.iter().map(|(_, kind)| kind.to_string()));
        for row in self.rows.iter_mut().filter(|_| !split.is_empty()) {
            let ops = row.witness.iter().rev().filter_map(|text| (suite.op_generator.codec.parse)(text).ok());
            if let Some(op) = ops.into_iter().find(|op| op.first_kind() == row.op.kind) {
                row.op.kind = op.kind;
            }
        }
    }
}
