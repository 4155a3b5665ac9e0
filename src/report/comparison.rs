//! What a comparison measured.

use super::Finding;
use crate::cost::timing::{Metric, TimingVerdict};
use serde::Serialize;
use std::collections::BTreeMap;

/// Of the JSON that `compare` prints.
pub(crate) const VERSION: u64 = 1;

#[derive(Default)]
pub(crate) struct Comparison {
    pub suite: String,
    pub workload: String,
    /// The baseline, then the candidate.
    pub subjects: [String; 2],
    /// If there is one, nothing was timed.
    pub finding: Option<Finding>,
    /// CPU time first.
    pub times: Vec<Metric>,
    pub counters: Vec<Metric>,
    pub calls: Vec<CallTimes>,
    /// The share of CPU that the candidate must save.
    pub required: Option<f64>,
    /// Counters that are worse than in an earlier build.
    pub worse: Vec<String>,
    /// Kinds of op that cost more than on the baseline, whatever the total does.
    pub dearer_ops: Vec<String>,
    pub remarks: Vec<String>,
}

/// One subject's calls of one kind. The first in a run is cold, and the rest are warm.
#[derive(Serialize)]
pub(crate) struct CallTimes {
    pub op: &'static str,
    pub cold: bool,
    pub subject: String,
    /// In one run. The times are over all runs.
    pub calls: usize,
    pub mean_ns: f64,
    pub p95_ns: f64,
    pub max_ns: f64,
    pub per_call: BTreeMap<String, f64>,
}

impl Comparison {
    pub fn verdict(&self) -> Option<TimingVerdict> {
        Some(self.times.first()?.verdict(self.required?))
    }

    pub fn passed(&self) -> bool {
        self.finding.is_none()
            && self.worse.is_empty()
            && self.verdict().is_none_or(|verdict| verdict == TimingVerdict::Verified)
    }
}
