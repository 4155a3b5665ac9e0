//! The growth class of every op.

use super::text::blame_table;
use crate::data::text::{clip, listed, measured, printable, table};
use crate::data::{Class, Label, Unit};
use crate::judge::survey::SurveyRow;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

impl SurveyRow {
    /// Its counter is one of the many that the suite did not ask for, so it is shown only if it stands out.
    fn is_quiet(&self) -> bool {
        !self.growth().counter.is_budgeted && !self.is_of_blocks()
    }

    fn is_of_blocks(&self) -> bool {
        self.growth().counter.name == "blocks"
    }

    /// The bystanders, the witness and the probes' notes.
    pub fn details(&self) -> Vec<String> {
        let derived = self.witness.bystanders.iter().flat_map(super::text::made_of);
        let witness = format!("witness: {}", clip(&self.witness.ops[self.step()], 110));
        derived.chain([witness]).chain(self.prepared_by()).chain(self.evidence.notes.iter().cloned()).collect()
    }

    /// The other ops before the witness. Without them it would seem to be dear on the bystanders as loaded.
    fn prepared_by(&self) -> Option<String> {
        let ops = &self.witness.ops;
        let step = self.step();
        match &ops[..step].iter().filter(|op| **op != ops[step]).collect::<Vec<_>>()[..] {
            [] => None,
            [op] => Some(format!("after: {}", clip(op, 110))),
            others => {
                let kinds: BTreeSet<&str> = others.iter().filter_map(|op| op.split('(').next()).collect();
                Some(format!("after {} other ops: {}", others.len(), clip(&listed(kinds), 110)))
            }
        }
    }

    pub fn class_name(&self) -> String {
        let name = ["flat", "log", "root", "linear", "worse"][self.class as usize];
        if self.class > Class::Log && !self.stands_out() { format!("{name}, as its answer") } else { name.to_owned() }
    }
}

/// The growth of every kind of op of one candidate. `Display` gives the table that the command line prints.
#[derive(Clone, Serialize, Deserialize)]
pub struct Survey {
    pub(crate) suite: String,
    pub(crate) candidate: String,
    pub(crate) seed: u64,
    pub(crate) rows: Vec<SurveyRow>,
    pub(crate) remarks: Vec<String>,
    /// Where it was recorded.
    pub(crate) record: Option<PathBuf>,
}

impl Survey {
    pub(crate) fn class_of(&self, op: Label, axis: &str, counter: &str) -> Option<Class> {
        let row =
            self.rows.iter().find(|row| row.op == op && row.axis() == axis && row.growth().counter.name == counter);
        row.map(|row| row.class)
    }

    /// Of the rows that stand out, the plainest one for each op and axis.
    pub(crate) fn highlights(&self) -> Vec<usize> {
        let plainness = |row: &SurveyRow| {
            (row.class, row.is_of_blocks(), row.growth().counter.unit != Unit::Byte, row.growth().rise() as u64)
        };
        let mut chosen: Vec<usize> = Vec::new();
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.stands_out()) {
            match chosen
                .last_mut()
                .filter(|last| (&self.rows[**last].op, self.rows[**last].axis()) == (&row.op, row.axis()))
            {
                Some(last) if plainness(row) > plainness(&self.rows[*last]) => *last = index,
                Some(_) => {}
                None => chosen.push(index),
            }
        }
        // A scan that shows without wear is the same scan.
        let is_unworn = |row: &&SurveyRow| row.witness.bystanders.iter().all(|it| it.wear.is_none());
        let unworn = Vec::from_iter(chosen.iter().map(|&index| &self.rows[index]).filter(is_unworn));
        chosen.retain(|&index| {
            !self.rows[index].witness.is_worn() || unworn.iter().all(|row| row.op != self.rows[index].op)
        });
        chosen
    }

    pub(crate) fn cells(&self) -> Vec<Vec<String>> {
        let cells = |row: &SurveyRow| {
            let growth = row.growth();
            let witness = clip(&row.witness.ops[row.step()], 60);
            let slope = if row.class > Class::Log { measured(growth.slope()) } else { String::new() };
            let cost = measured(growth.costs[0]);
            vec![
                row.op.to_string(),
                row.axis().to_owned(),
                growth.counter.name.clone(),
                row.class_name(),
                cost,
                slope,
                witness,
            ]
        };
        let head = ["op", "axis", "counter", "class", "base cost", "per unit", "witness"].map(String::from).to_vec();
        std::iter::once(head)
            .chain(self.rows.iter().filter(|row| !row.is_quiet() || row.stands_out()).map(cells))
            .collect()
    }

    pub(crate) fn afterword(&self) -> Vec<String> {
        let quiet = self.rows.iter().filter(|row| row.is_quiet()).map(|row| &row.growth().counter.name);
        let quiet: BTreeSet<&String> = quiet.collect();
        (!quiet.is_empty())
            .then(|| format!("Also counted, and shown only where they grow: {}.", listed(quiet)))
            .into_iter()
            .chain(self.remarks.iter().cloned())
            .chain(self.record.iter().map(|file| format!("Recorded in {}.", file.display())))
            .collect()
    }

    pub(crate) fn headline(row: &SurveyRow) -> String {
        let class = row.class.adjective();
        let growth = row.growth();
        if row.witness.is_steady() {
            let counter = &growth.counter;
            let slope = measured(growth.slope());
            return format!("What is held is {class} in `{}`: {slope} `{counter}` for each unit.", row.axis());
        }
        format!(
            "`{}` is {class} in `{}`: {} `{}` for each unit.",
            row.op,
            row.axis(),
            measured(growth.slope()),
            growth.counter
        )
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indented = |lines: Vec<String>| lines.iter().map(|line| format!("  {line}\n")).collect::<String>();
        let mut text = format!("{} / {}: survey · seed {}\n\n", self.suite, self.candidate, self.seed);
        text += &indented(table(&self.cells(), |column| matches!(column, 4 | 5)));
        for row in self.highlights().into_iter().map(|index| &self.rows[index]) {
            text += &format!(
                "\n{}\n{}",
                Survey::headline(row),
                indented([row.details(), blame_table(&row.evidence, &row.blame)].concat())
            );
        }
        let remarks: String = self.afterword().into_iter().map(|remark| remark + "\n").collect();
        if !remarks.is_empty() {
            text += &format!("\n{remarks}");
        }
        f.write_str(&printable(&text))
    }
}

impl fmt::Debug for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
