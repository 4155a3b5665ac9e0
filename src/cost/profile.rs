//! What each op costs, at each size of each axis, on each counter.

use crate::data::{Case, Class, Counter, Label, Tally};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone)]
pub(crate) struct Profile {
    /// How the program was built.
    pub build: String,
    pub counters: Vec<String>,
    pub trials: Vec<Trial>,
}

/// One stream of ops, at rising sizes of one axis.
#[derive(Clone)]
pub(crate) struct Trial {
    pub case: Case<String>,
    pub role: Role,
    pub sizes: Vec<usize>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    /// It climbs its axis.
    Lead,
    /// It stays at the small sizes, unless something shows there.
    Side,
    /// So does this, which repeats an op that was dear once.
    Echo,
}

/// Ops of one trial that do the same work.
#[derive(Clone, Default)]
pub(crate) struct Row {
    pub op: Label,
    /// What sets them apart from the other ops of their label, in words.
    pub form: String,
    /// Indexes into the stream. None stands for all ops of the label.
    pub steps: Vec<usize>,
    /// Their answers grow with the data.
    pub explained: bool,
    /// By counter.
    pub cells: BTreeMap<String, Cell>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub class: Class,
    /// No larger size is needed to tell that.
    pub is_sure: bool,
    /// The mean at each size. There are none if only the class can be compared.
    pub costs: Vec<f64>,
    /// What an op costs at the size where it is cheapest, which leaves out a resize.
    pub least: Option<f64>,
}

impl Cell {
    pub fn new(class: Class, costs: Vec<f64>) -> Cell {
        Cell { class, is_sure: true, costs, least: None }
    }

    /// Holds its class to the worst that is `confirmed` of its op. With none, doubt is growth only if the cost has doubled.
    pub fn settle(&mut self, confirmed: Option<Class>) {
        let has_doubled = self.costs[self.costs.len() - 1] >= 2.0 * self.costs[0];
        let unconfirmed = if self.is_sure || has_doubled { self.class } else { Class::Log };
        self.class = self.class.min(confirmed.unwrap_or(unconfirmed));
        self.is_sure = true;
    }

    /// False if its counter is known to have stayed at zero.
    pub fn has_counted(&self) -> bool {
        self.costs.is_empty() || self.costs.iter().any(|&cost| cost > 0.0)
    }
}

impl Trial {
    pub fn axis(&self) -> &str {
        self.case.axis()
    }

    pub fn note_reach(&self, tally: &mut Tally) {
        self.sizes.last().filter(|size| **size > 0).iter().for_each(|&&size| tally.judge_to(self.axis(), size));
    }

    /// Keeps of the classes of a pass that went further up those that this one does not rule out.
    pub(super) fn take_classes(&mut self, decided: &Trial) {
        let cells = self
            .rows
            .iter_mut()
            .zip(&decided.rows)
            .flat_map(|(row, decided)| row.cells.values_mut().zip(decided.cells.values()));
        for (cell, decided) in cells {
            cell.class = if cell.is_sure { cell.class.min(decided.class) } else { decided.class };
            cell.is_sure = true;
        }
    }
}

impl Profile {
    /// Each row with its axis.
    pub fn rows(&self) -> impl Iterator<Item = (&str, &Row)> {
        self.trials.iter().flat_map(|trial| trial.rows.iter().map(|row| (trial.axis(), row)))
    }

    /// Keeps the cells of these counters, and the rows and trials that then have any.
    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.counters.retain(|name| keeps(name));
        for trial in &mut self.trials {
            trial.rows.iter_mut().for_each(|row| row.cells.retain(|name, _| keeps(name)));
            trial.rows.retain(|row| !row.cells.is_empty());
        }
        self.trials.retain(|trial| !trial.rows.is_empty());
    }

    /// What it says of any stream along the axis of `case`: the worst class of each op, and no cost.
    pub fn classes_for(&self, case: &Case<String>) -> Trial {
        let mut rows = BTreeMap::<Label, Row>::new();
        for (_, row) in self.rows().filter(|(axis, _)| *axis == case.axis()) {
            let all = rows.entry(row.op).or_insert_with(|| Row { op: row.op, ..Row::default() });
            for (counter, cell) in &row.cells {
                let worst = all.cells.entry(counter.clone()).or_insert(Cell::new(cell.class, Vec::new()));
                worst.class = worst.class.max(cell.class);
            }
        }
        Trial { case: case.clone(), role: Role::Lead, sizes: Vec::new(), rows: rows.into_values().collect() }
    }

    /// Forgets the costs that another build would not repeat. There a scan may also show in other trials, so each
    /// gets the worst class along its axis.
    pub fn loosen(&mut self, counters: &[Counter]) {
        let worst = Vec::from_iter(self.trials.iter().map(|trial| self.classes_for(&trial.case)));
        for (trial, worst) in self.trials.iter_mut().zip(worst) {
            for row in &mut trial.rows {
                let worst = worst.rows.iter().find(|other| other.op == row.op).expect("it is along its own axis");
                for counter in counters.iter().filter(|counter| counter.depends_on_build) {
                    row.cells.entry(counter.name.clone()).and_modify(|cell| *cell = worst.cells[&counter.name].clone());
                }
            }
        }
    }
}
