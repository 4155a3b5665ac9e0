//! What a cost record holds, in any version.

use crate::cost::Profile;
use crate::data::Label;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const VERSION: u64 = 3;

/// How many rows there are for each op and axis.
pub(super) type Totals = BTreeMap<String, BTreeMap<String, usize>>;

pub(crate) struct Record {
    /// Every kind of op that the generator made.
    pub kinds: BTreeSet<String>,
    /// Of its trials.
    pub seed: Option<u64>,
    /// Those after the first are of other builds, for counters that the first one's lacked.
    pub profiles: Vec<Profile>,
    /// An op and an axis that have lost a row since it was written.
    pub lost_row: Option<(String, String)>,
    /// What it does not hold a run to, since it is of an earlier format.
    pub shortcoming: Option<&'static str>,
}

pub(super) fn totals<'a>(rows: impl Iterator<Item = (Label, &'a str)>) -> Totals {
    let mut totals = Totals::new();
    for (op, axis) in rows {
        *totals.entry(op.to_string()).or_default().entry(axis.to_owned()).or_default() += 1;
    }
    totals
}

pub(super) fn lost_row(written: &Totals, now: &Totals) -> Option<(String, String)> {
    let all = written.iter().flat_map(|(op, axes)| axes.iter().map(move |(axis, count)| (op, axis, count)));
    let mut short = all.filter(|(op, axis, count)| now.get(*op).and_then(|axes| axes.get(*axis)) < Some(count));
    short.next().map(|(op, axis, _)| (op.clone(), axis.clone()))
}

impl Record {
    pub fn new(kinds: BTreeSet<String>, seed: u64, profiles: Vec<Profile>) -> Record {
        Record { kinds, seed: Some(seed), profiles, lost_row: None, shortcoming: None }
    }
}
