//! What each op costs in the base and now, as the lines of a table.

use crate::cost::{Change, Changes, Role, Trial, Verdict};
use crate::data::text::{grouped, measured};
use crate::data::{Class, Counter, Label};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What the ops of one label cost on one counter. Of each pair, the base's comes first.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Work {
    pub candidate: String,
    pub op: String,
    pub counter: String,
    /// Empty if there is none.
    pub axis: String,
    pub size: usize,
    /// The mean for one op.
    pub costs: [f64; 2],
    /// If they are known.
    pub classes: Option<[Class; 2]>,
    /// On the line of the counter that has changed most, for each resource whose change is confirmed.
    pub verdict: Option<Verdict>,
}

impl Work {
    pub(super) fn cells(&self, names_candidate: bool) -> Vec<String> {
        let [was, is] = self.costs;
        let change = match self.verdict {
            None => String::new(),
            _ if was == 0.0 || is == 0.0 => if is > was { "from 0" } else { "to 0" }.to_owned(),
            _ if was >= 2.0 * is => format!("{}× less", measured(was / is)),
            _ if is >= 2.0 * was => format!("{}× more", measured(is / was)),
            _ => format!("{:+.0}%", 100.0 * (is / was - 1.0)),
        };
        let change = if self.verdict == Some(Verdict::Accepted) { change + ", accepted" } else { change };
        let growth = self.classes.map(|[was, is]| match was == is {
            true => is.adjective().to_owned(),
            false => format!("{} → {} in {}", was.adjective(), is.adjective(), self.axis),
        });
        let op = if names_candidate { format!("{}: {}", self.candidate, self.op) } else { self.op.clone() };
        let on = if self.size == 0 { String::new() } else { format!("{} {}", grouped(self.size as u64), self.axis) };
        vec![op, self.counter.clone(), measured(was), measured(is), change, on, growth.unwrap_or_default()]
    }
}

/// A line for each op and counter: from the row in which its resource has changed most, or else from its longest row.
pub(crate) fn work_lines(candidate: &str, counters: &[Counter], changes: &Changes) -> Vec<Work> {
    let mut longest = BTreeMap::<Label, (_, usize, usize)>::new();
    for (&trial, [_, new]) in changes.trials.iter().filter(|(_, [_, new])| !new.case.is_steady()) {
        for (index, row) in new.rows.iter().enumerate() {
            let rank = (new.role == Role::Lead, !row.explained, row.steps.len());
            longest
                .entry(row.op)
                .and_modify(|best| *best = (rank, trial, index).max(*best))
                .or_insert((rank, trial, index));
        }
    }
    let mut lines = Vec::new();
    for (op, (_, trial, row)) in longest {
        for counter in counters {
            let own = changes.confirmed.iter().filter(|(_, it)| it.op == op && it.resource == counter.resource);
            let plainest = own.max_by_key(|(_, it)| (it.verdict, it.changes_class(), it.amount() as u64));
            let (trial, row) = plainest.map_or((trial, row), |(trial, change)| (*trial, change.row));
            lines.extend(line(candidate, counter, &changes.trials[&trial], row, plainest.map(|(_, change)| change)));
        }
    }
    lines
}

fn line(candidate: &str, counter: &Counter, trials: &[Trial; 2], row: usize, change: Option<&Change>) -> Option<Work> {
    let [Some(old), Some(new)] = trials.each_ref().map(|trial| trial.rows[row].cells.get(&counter.name)) else {
        return None;
    };
    let change = change.filter(|change| change.counter == counter.name);
    let costs = [old, new].map(|cell| cell.costs[cell.costs.len() - 1]);
    let classes = match change {
        Some(change) if change.changes_class() => Some(change.classes),
        _ => (old.class == new.class && old.is_sure && new.is_sure).then_some([new.class; 2]),
    };
    (costs != [0.0; 2]).then(|| Work {
        candidate: candidate.to_owned(),
        op: trials[1].rows[row].op.to_string(),
        counter: counter.name.clone(),
        axis: trials[1].axis().to_owned(),
        size: trials[1].sizes[trials[1].sizes.len() - 1],
        costs,
        classes,
        verdict: change.map(|change| change.verdict),
    })
}
