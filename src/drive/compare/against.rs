//! Holds a comparison's counters to those that an earlier build saved.

use crate::corpus::Loaded;
use crate::cost::timing::Metric;
use crate::cost::{self, Leeway, Verdict};
use crate::data::text::measured;
use crate::data::{Error, Result};
use crate::report::comparison::{Comparison, VERSION};
use crate::subject::Parts;
use serde::Deserialize;
use std::path::Path;

/// What is read of that JSON.
#[derive(Deserialize)]
pub(crate) struct SavedComparison {
    suite: String,
    workload: String,
    counters: Vec<Metric>,
}

impl SavedComparison {
    pub fn read(path: &Path, suite: &str, workload: &str) -> Result<SavedComparison> {
        let not_one = |error| Error::at(path, format_args!("not the JSON of a comparison: {error}"));
        let json: serde_json::Value = serde_json::from_str(Loaded::open(path)?.text()).map_err(not_one)?;
        if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION) {
            return Err(Error::at(
                path,
                format_args!(
                    "format version {version} is newer than this twincheck reads ({VERSION}); upgrade twincheck"
                ),
            ));
        }
        let earlier: SavedComparison = serde_json::from_value(json).map_err(not_one)?;
        if (earlier.suite.as_str(), earlier.workload.as_str()) != (suite, workload) {
            return Err(Error::at(
                path,
                format_args!("it is of `{}` on `{}`, not `{suite}` on `{workload}`", earlier.suite, earlier.workload),
            ));
        }
        if earlier.counters.is_empty() || earlier.counters.iter().any(|counter| counter.candidate.is_empty()) {
            return Err(Error::at(path, "it holds no counts to compare with"));
        }
        Ok(earlier)
    }

    pub fn judge(&self, suite: &Parts, comparison: &mut Comparison) -> Result<()> {
        let is_counted = |then: &&Metric| comparison.counters.iter().any(|now| now.name == then.name);
        let absent = Vec::from_iter(self.counters.iter().filter(|then| !is_counted(then)));
        if absent.len() == self.counters.len() {
            return Err(Error::new("this build has none of the earlier comparison's counters"));
        }
        let not_checked = |then: &&Metric| format!("Not checked, since this build does not count it: `{}`.", then.name);
        comparison.remarks.extend(absent.iter().map(not_checked));
        let ops = comparison.calls.iter().map(|calls| calls.calls).sum::<usize>() / comparison.subjects.len();
        let terms = Leeway { counters: &suite.counters, tolerance: suite.defaults.tolerance, accepted: &[] };
        let changes = cost::changed_totals(&self.counters, &comparison.counters, ops, terms);
        for (change, totals) in changes.iter().filter(|(change, _)| change.is_a_rise()) {
            let [was, is] = totals.map(measured);
            let (lines, what) = match change.verdict {
                Verdict::Dearer => (&mut comparison.worse, "got worse"),
                _ => (&mut comparison.remarks, "rose within the tolerance"),
            };
            lines.push(format!("`{}` {what}: {is}, from {was}.", change.counter));
        }
        if comparison.worse.is_empty() {
            comparison.remarks.push("No counter is worse than the earlier build allows.".to_owned());
        }
        Ok(())
    }
}
