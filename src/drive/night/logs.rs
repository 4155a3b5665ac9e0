//! Reads what the fuzzer's jobs have written.

use crate::data::{Error, Result};
use crate::drive::fuzz::{OPS_SO_FAR, WARNING};
use std::path::Path;

/// By all jobs so far.
#[derive(Default)]
pub(super) struct Told {
    pub executions: u64,
    /// Without those of each job's last second.
    pub ops: u64,
    pub warnings: Vec<String>,
}

impl Told {
    /// Of a job that has ended. One that could not run at all is an error.
    pub fn read(&mut self, log: &Path) -> Result<()> {
        let text = String::from_utf8_lossy(&std::fs::read(log).map_err(|error| Error::at(log, error))?).into_owned();
        // A fuzzer repeats a warning as its figures grow, and each job has its own. The latest of a kind stands.
        let kind = |warning: &str| warning.replace(|c: char| c.is_ascii_digit() || c == ',', "");
        for warning in text.lines().filter_map(|line| line.strip_prefix(WARNING)) {
            self.warnings.retain(|earlier| kind(earlier) != kind(warning));
            self.warnings.push(warning.to_owned());
        }
        if let Some(why) = text.lines().find(|line| line.starts_with("twincheck could not run")) {
            return Err(Error::at(log, why));
        }
        let highest = |start: &str| {
            text.lines()
                .filter_map(|line| line.strip_prefix(start)?.split_whitespace().next()?.parse::<u64>().ok())
                .max()
        };
        let executions = highest("stat::number_of_executed_units:").max(highest("#"));
        self.executions += executions.ok_or_else(|| Error::at(log, "the fuzzer did not start"))?;
        self.ops += highest(OPS_SO_FAR).unwrap_or(0);
        Ok(())
    }
}
