//! The cost record: the classes that a survey found, each with the case that shows it.

use super::format::{check_bystanders, one_line, whole};
use super::renames::Renames;
use super::save::write_atomically;
use super::{Loaded, flawed};
use crate::data::{Axis, Bystanders, Case, Class, Costs, Error, Result, ron_options};
use crate::generate::Sampled;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const VERSION: u64 = 2;
const EXTENSION: &str = "costs";
/// What git puts before our side, the base's and theirs, and after them.
const CONFLICT: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// How many classes there are for each op and axis.
type Totals = BTreeMap<String, BTreeMap<String, usize>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    version: u64,
    /// Every kind of op that the generator made.
    pub kinds: BTreeSet<String>,
    /// Version 1 has none.
    #[serde(default)]
    pub search: Option<Search>,
    pub rows: Vec<RecordRow>,
    /// Cases that end in an op which was dear before, and is cheap now. They have costs and no classes.
    #[serde(default)]
    pub repeats: Vec<RecordRow>,
    /// Shows that a row has been lost. A record may be without.
    #[serde(default)]
    totals: Totals,
}

/// How to run the survey's trials again.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Search {
    pub seed: u64,
    /// How the program was built.
    pub build: String,
    /// A hash of the trials, which shows whether the generator still makes the same ones.
    pub trials: u64,
    pub axes: Vec<Axis>,
}

/// The rows of a survey that share a witness.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecordRow {
    pub op: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<String, Class>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub costs: BTreeMap<String, Costs>,
    pub witness: Vec<String>,
    pub setup: String,
    pub bystanders: Bystanders,
}

impl RecordRow {
    /// With no class and no cost yet.
    pub fn of(op: String, trial: Case<String>) -> RecordRow {
        let (classes, costs) = Default::default();
        let bystanders = trial.bystanders.expect("a trial has bystanders");
        RecordRow { op, classes, costs, witness: trial.ops, setup: trial.setup, bystanders }
    }

    pub fn case(&self) -> Case<String> {
        Case { setup: self.setup.clone(), bystanders: Some(self.bystanders.clone()), ops: self.witness.clone() }
    }

    /// The op without its shape.
    pub fn kind(&self) -> &str {
        self.op.split_once(" (").map_or(&self.op, |(kind, _)| kind)
    }

    /// Why the suite cannot check it, if it cannot.
    pub fn fits(&self, suite: &Sampled) -> std::result::Result<(), String> {
        if !self.bystanders.show_growth() {
            return Err("it needs four sizes".to_owned());
        }
        check_bystanders(suite, &self.bystanders)?;
        whole(&suite.setups, &self.setup)?;
        let ops = self.witness.iter().map(|op| whole(&suite.ops, op)).collect::<std::result::Result<Vec<_>, _>>()?;
        let has_op = ops.iter().any(|op| op.kind == self.kind());
        if has_op { Ok(()) } else { Err(format!("it holds no `{}`", self.kind())) }
    }
}

pub(super) fn is_record(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

fn totals(rows: &[RecordRow]) -> Totals {
    let mut totals = Totals::new();
    for row in rows {
        *totals.entry(row.op.clone()).or_default().entry(row.bystanders.axis.clone()).or_default() += row.classes.len();
    }
    totals
}

impl Record {
    pub fn new(kinds: BTreeSet<String>, search: Search, mut rows: Vec<RecordRow>, repeats: Vec<RecordRow>) -> Record {
        rows.sort_by_cached_key(|row| {
            (row.op.clone(), row.bystanders.axis.clone(), row.classes.keys().next().cloned())
        });
        Record { version: VERSION, kinds, search: Some(search), totals: totals(&rows), rows, repeats }
    }

    /// Version 1 has one kind for all ops of a tagged or wrapped enum. Each row goes to the kind of its witness.
    fn split_kinds(&mut self, suite: &Sampled) {
        let firsts = suite.ops.kinds.iter().map(|kind| (kind.examples[0].first_kind(), kind.name));
        let split: Vec<_> = firsts.filter(|(first, kind)| first != kind && self.kinds.contains(*first)).collect();
        if split.is_empty() {
            return;
        }
        self.kinds.retain(|old| split.iter().all(|(first, _)| first != old));
        self.kinds.extend(split.iter().map(|(_, kind)| kind.to_string()));
        for row in &mut self.rows {
            let ops = row.witness.iter().rev().filter_map(|text| (suite.op_generator.codec.parse)(text).ok());
            if let Some(op) = ops.into_iter().find(|op| op.first_kind() == row.kind()) {
                row.op = row.op.replacen(op.first_kind(), op.kind, 1);
            }
        }
        self.totals = totals(&self.rows);
    }

    /// Gives ops and axes that have been renamed their new names.
    fn follow_renames(&mut self, suite: &Sampled) {
        let now = Renames::shown_by(suite, self.rows.iter().flat_map(|row| &row.witness));
        self.search.iter_mut().flat_map(|search| &mut search.axes).for_each(|axis| axis.name = now.axis(&axis.name));
        self.kinds = self.kinds.iter().map(|old| now.kind(old)).collect();
        for row in self.rows.iter_mut().chain(&mut self.repeats) {
            row.op = now.label(&row.op);
            row.bystanders.axis = now.axis(&row.bystanders.axis);
        }
        let rename_axes =
            |axes: &BTreeMap<String, usize>| axes.iter().map(|(old, count)| (now.axis(old), *count)).collect();
        self.totals = self.totals.iter().map(|(old, axes)| (now.label(old), rename_axes(axes))).collect();
    }

    /// An op and an axis that have lost a row since the record was written.
    pub fn lost_row(&self) -> Option<(&str, &str)> {
        let now = totals(&self.rows);
        let is_short =
            |op: &str, axis: &str, written: usize| now.get(op).and_then(|axes| axes.get(axis)) < Some(&written);
        self.totals.iter().find_map(|(op, axes)| {
            axes.iter().find(|(axis, written)| is_short(op, axis, **written)).map(|(axis, _)| (&op[..], &axis[..]))
        })
    }

    /// The records in a suite's folder.
    pub fn all_in(folder: &Path) -> Result<Vec<PathBuf>> {
        let mut paths = if super::exists(folder)? { super::entries(folder)? } else { Vec::new() };
        paths.retain(|path| is_record(path));
        Ok(paths)
    }

    /// The record of a candidate, in its suite's folder.
    pub fn path(folder: &Path, candidate: &str) -> PathBuf {
        let plain = |byte: u8| {
            if byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        };
        folder.join(candidate.bytes().map(plain).collect::<String>() + "." + EXTENSION)
    }

    pub fn read(path: &Path, suite: &Sampled) -> Result<Record> {
        let text = Loaded::open(path)?.text;
        if let Some(line) = text.lines().position(|line| line.starts_with(CONFLICT[0])) {
            return Err(flawed(path, (line + 1, "it holds the markers of a merge conflict".to_owned())));
        }
        Record::parse(path, &text, suite)
    }

    /// Like `read`, but of a merge conflict it takes our side.
    pub fn read_ours(path: &Path, suite: &Sampled) -> Result<Record> {
        let mut is_ours = true;
        let keep = |line: &&str| {
            let marker = CONFLICT.iter().position(|marker| line.starts_with(marker));
            is_ours = marker.map_or(is_ours, |marker| marker == 0 || marker == CONFLICT.len() - 1);
            is_ours && marker.is_none()
        };
        Record::parse(path, &Loaded::open(path)?.text.split_inclusive('\n').filter(keep).collect::<String>(), suite)
    }

    fn parse(path: &Path, text: &str, suite: &Sampled) -> Result<Record> {
        super::format::check_version(text, VERSION).map_err(|flaw| flawed(path, flaw))?;
        let read = ron_options().from_str::<Record>(text);
        let mut record = read.map_err(|error| flawed(path, (error.span.end.line, error.code.to_string())))?;
        if record.version == 1 {
            record.split_kinds(suite);
        }
        record.follow_renames(suite);
        Ok(record)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let [rows, repeats] = [&self.rows, &self.repeats]
            .map(|rows| rows.iter().map(|row| format!("        {},\n", one_line(row))).collect::<String>());
        let total = |(op, axes)| format!("        {}: {},\n", one_line(op), one_line(axes));
        let totals: String = self.totals.iter().map(total).collect();
        let search = self.search.iter().map(|Search { seed, build, trials, axes }| {
            let axes: String = axes.iter().map(|axis| format!("        {},\n", one_line(axis))).collect();
            format!(
                "    search: Some((seed: {seed}, build: {}, trials: {trials}, axes: [\n{axes}    ])),\n",
                one_line(build)
            )
        });
        let search: String = search.collect();
        let text = format!(
            "// Written by a survey. A run fails if an op gets a worse class than it has here, or costs far more.\n\
             (\n    version: {VERSION},\n    kinds: {},\n{search}    rows: [\n{rows}    ],\n    \
             repeats: [\n{repeats}    ],\n    totals: {{\n{totals}    }},\n)\n",
            one_line(&self.kinds)
        );
        write_atomically(path, &text).map_err(|error| Error::at(path, error))
    }
}
