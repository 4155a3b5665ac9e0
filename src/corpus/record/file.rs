//! The text of a cost record.

use super::contents::{Record, Totals, VERSION, lost_row, totals};
use crate::cost::{Cell, Profile, Role, Row, Trial};
use crate::data::one_line;
use crate::data::{Bystanders, Case, Class, Label, label_as_text};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedRecord {
    #[serde(rename = "version")]
    _version: u64,
    seed: u64,
    kinds: BTreeSet<String>,
    profiles: Vec<SavedProfile>,
    totals: Totals,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedProfile {
    build: String,
    counters: Vec<String>,
    trials: Vec<SavedTrial>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTrial {
    bystanders: Option<Bystanders>,
    role: Role,
    sizes: Vec<usize>,
    setup: String,
    ops: Vec<String>,
    rows: Vec<SavedRow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedRow {
    #[serde(with = "label_as_text")]
    op: Label,
    #[serde(default)]
    form: String,
    /// One cost stands for all sizes, and a counter that is left out stayed at zero.
    costs: BTreeMap<String, (Class, Vec<f64>)>,
    steps: Vec<usize>,
}

impl SavedRecord {
    pub fn record(self) -> Record {
        let profiles = Vec::from_iter(self.profiles.into_iter().map(SavedProfile::profile));
        let lost_row = lost_row(&self.totals, &totals_of(&profiles));
        Record { lost_row, ..Record::new(self.kinds, self.seed, profiles) }
    }
}

fn totals_of(profiles: &[Profile]) -> Totals {
    totals(profiles.iter().flat_map(Profile::rows).map(|(axis, row)| (row.op, axis)))
}

impl SavedProfile {
    fn profile(self) -> Profile {
        let trial = |SavedTrial { bystanders, role, sizes, setup, ops, rows }| {
            let row = |SavedRow { op, form, mut costs, steps }| {
                let cell = |counter: &String| {
                    let (class, costs) = costs.remove(counter).unwrap_or((Class::Flat, vec![0.0]));
                    (
                        counter.clone(),
                        Cell::new(class, if let [cost] = costs[..] { vec![cost; sizes.len()] } else { costs }),
                    )
                };
                Row { op, form, steps, explained: false, cells: self.counters.iter().map(cell).collect() }
            };
            Trial { rows: rows.into_iter().map(row).collect(), case: Case { setup, bystanders, ops }, role, sizes }
        };
        Profile { trials: self.trials.into_iter().map(trial).collect(), build: self.build, counters: self.counters }
    }
}

pub(super) fn text(record: &Record) -> String {
    let mut lines = vec![
        "// Written by `cargo twincheck accept`. A run fails if an op costs far more than it does here.".to_owned(),
        format!("(\n    version: {VERSION},\n    seed: {},", record.seed.unwrap_or_default()),
        format!("    kinds: {},\n    profiles: [", one_line(&record.kinds)),
    ];
    for Profile { build, counters, trials } in &record.profiles {
        lines.push(format!("    (build: {}, counters: {}, trials: [", one_line(build), one_line(counters)));
        for Trial { case, role, sizes, rows } in trials {
            let bystanders = one_line(&case.bystanders);
            let role = one_line(role);
            let sizes = one_line(sizes);
            lines.push(format!("        (bystanders: {bystanders}, role: {role}, sizes: {sizes}, rows: ["));
            lines.extend(rows.iter().map(|row| format!("            {},", row_text(row))));
            lines.push(format!("        ], setup: {}, ops: {}),", one_line(&case.setup), one_line(&case.ops)));
        }
        lines.push("    ]),".to_owned());
    }
    lines.push("    ],\n    totals: {".to_owned());
    let totals = totals_of(&record.profiles);
    lines.extend(totals.iter().map(|(op, axes)| format!("        {}: {},", one_line(op), one_line(axes))));
    lines.join("\n") + "\n    },\n)\n"
}

fn row_text(Row { op, form, steps, cells, .. }: &Row) -> String {
    let mut costs = Vec::new();
    for (counter, cell) in cells {
        let mut numbers = Vec::from_iter(cell.costs.iter().map(|cost| ((100.0 * cost).round() / 100.0).to_string()));
        if numbers.iter().all(|number| *number == numbers[0]) {
            numbers.truncate(1);
        }
        if numbers != ["0"] {
            costs.push(format!("{}: ({}, [{}])", one_line(counter), one_line(&cell.class), numbers.join(", ")));
        }
    }
    let form = if form.is_empty() { String::new() } else { format!(" form: {},", one_line(form)) };
    format!("(op: {},{form} costs: {{{}}}, steps: {})", one_line(&op.to_string()), costs.join(", "), one_line(steps))
}
