//! The cost record: the classes that a survey found, each with the case that shows it.

use super::format::{check_bystanders, one_line};
use super::save::write_atomically;
use super::{Loaded, flawed};
use crate::case::{Bystanders, Case};
use crate::contract::Class;
use crate::error::{Error, Result};
use crate::suite::Parts;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    version: u64,
    /// Every kind of op that the generator made.
    pub kinds: BTreeSet<String>,
    pub rows: Vec<Witnessed>,
}

/// The rows of a survey that share a witness.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Witnessed {
    pub op: String,
    pub classes: BTreeMap<String, Class>,
    pub witness: Vec<String>,
    pub setup: String,
    pub bystanders: Bystanders,
}

impl Witnessed {
    pub fn case(&self) -> Case<String> {
        Case { setup: self.setup.clone(), bystanders: Some(self.bystanders.clone()), ops: self.witness.clone() }
    }

    /// Why the suite cannot run it, if it cannot.
    pub fn misfit(&self, suite: &Parts) -> Option<String> {
        let too_short = (self.bystanders.sizes.len() <= crate::judge::SCREEN).then(|| "it needs four sizes".to_owned());
        let unread = || suite.parse(&self.case()).err().map(|error| error.to_string());
        too_short.or_else(|| check_bystanders(suite, &self.bystanders).err()).or_else(unread)
    }
}

impl Record {
    pub fn new(kinds: BTreeSet<String>, mut rows: Vec<Witnessed>) -> Record {
        rows.sort_by_cached_key(|row| {
            (row.op.clone(), row.bystanders.axis.clone(), row.classes.keys().next().cloned())
        });
        Record { version: VERSION, kinds, rows }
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
        folder.join(candidate.bytes().map(plain).collect::<String>() + ".costs")
    }

    pub fn read(path: &Path) -> Result<Record> {
        let text = Loaded::open(path)?.text;
        super::format::check_version(&text, VERSION).map_err(|flaw| flawed(path, flaw))?;
        crate::datum::ron_options()
            .from_str(&text)
            .map_err(|error| flawed(path, (error.span.end.line, error.code.to_string())))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let rows: String = self.rows.iter().map(|row| format!("        {},\n", one_line(row))).collect();
        let text = format!(
            "// Written by a survey. A run fails if a witness gets a worse class than it has here.\n\
             (\n    version: {VERSION},\n    kinds: {},\n    rows: [\n{rows}    ],\n)\n",
            one_line(&self.kinds)
        );
        write_atomically(path, &text).map_err(|error| Error::at(path, error))
    }
}
