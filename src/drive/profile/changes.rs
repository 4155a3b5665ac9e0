//! Measures a profile beside an earlier one, and then only what it takes to confirm how they differ.

use super::Profiler;
use crate::cost::{self, Changes, Climb, Inquiry, Leeway, Role, Trial, Verdict};
use crate::data::Result;
use crate::drive::findings::Findings;
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::drive) enum Confirm {
    /// One of each sort that would fail the run.
    Failures,
    /// The same, and then the other changes.
    OneOfEachSort,
    /// An acceptance must cover them all.
    EveryDearerRow,
}

impl Profiler<'_> {
    /// Against what was `recorded` of each climb, or else against the first build.
    pub fn changes(
        &mut self,
        findings: &mut Findings<'_>,
        recorded: Option<&[Trial]>,
        terms: Leeway<'_>,
        confirm: Confirm,
    ) -> Result<Changes> {
        let first = |_, climb: &Climb| climb.usual_height().err();
        // Without some of its ops, a trial would not be the one that was recorded.
        if recorded.is_some() { self.measure(first) } else { self.measure_what_runs(findings, first) }?;
        let mut changes = Changes::default();
        let mut suspected = Vec::new();
        for (index, climb) in self.climbs.iter().enumerate().filter(|(_, climb)| climb.failure.is_none()) {
            let inquiry = Inquiry { climb, recorded: recorded.map(|trials| &trials[index]), terms, about: &[] };
            let Ok(trials) = inquiry.first_look() else { continue };
            suspected.extend(inquiry.changes(&trials).into_iter().map(|change| (index, change)));
            changes.trials.insert(index, trials);
        }
        if recorded.is_some() {
            suspected.retain(|(_, change)| change.is_a_rise() || !changes.still_scans(change));
        }
        while !suspected.is_empty() {
            // The user knows the declared axes, and a lead has been climbed already.
            let rank = |index: usize| (!self.climbs[index].case.is_derived(), self.climbs[index].role == Role::Lead);
            let mut chosen = cost::most_telling(&suspected, &changes.confirmed, rank);
            if confirm == Confirm::EveryDearerRow {
                chosen.extend(suspected.iter().filter(|(_, change)| change.verdict == Verdict::Dearer).cloned());
            }
            let about = Vec::from_iter(chosen.iter().map(|(_, change)| change.clone()));
            // What would fail the run comes first, in case the time runs out.
            if confirm == Confirm::Failures || chosen.iter().any(|(_, change)| change.verdict == Verdict::Dearer) {
                chosen.retain(|(_, change)| change.verdict == Verdict::Dearer);
            }
            let mut chosen = BTreeSet::from_iter(chosen.into_iter().map(|(index, _)| index));
            if chosen.is_empty() {
                break;
            }
            let mut done = BTreeSet::new();
            self.measure(|index, climb| {
                let inquiry = Inquiry { climb, recorded: recorded.map(|trials| &trials[index]), terms, about: &about };
                let (confirmed, trials) = match chosen.contains(&index).then(|| inquiry.confirmed())? {
                    Ok(outcome) => outcome,
                    Err(rung) => return Some(rung),
                };
                changes.confirmed.extend(confirmed.into_iter().map(|change| (index, change)));
                changes.trials.insert(index, trials);
                done.insert(index);
                None
            })?;
            if self.whole().is_err() {
                chosen = done;
            }
            suspected.retain(|(index, _)| !chosen.contains(index));
            if self.whole().is_err() {
                let open =
                    cost::most_telling(&suspected, &changes.confirmed, |_| ()).into_iter().map(|(_, change)| change);
                changes.unconfirmed.extend(open.filter(|change| change.verdict == Verdict::Dearer));
                break;
            }
        }
        // What failed on the way up is not confirmed, and must not pass for unchanged.
        changes.trials.retain(|&index, _| self.climbs[index].failure.is_none());
        if recorded.is_none() {
            self.measure_what_runs(findings, |_, _| None)?;
        }
        changes.confirmed.sort_by_key(|(index, change)| (*index, change.row));
        let old = Vec::from_iter(changes.trials.values().map(|[old, _]| old));
        Ok(Changes { confirmed: cost::net(changes.confirmed, &old, terms.counters), ..changes })
    }
}
