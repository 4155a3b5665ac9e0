//! All that is confirmed to differ between two profiles.

use super::{Accepted, Change, Trial, Verdict};
use crate::data::Class;
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Changes {
    /// The old trial and the new, by the index of their climb. One in which a subject failed has none.
    pub trials: BTreeMap<usize, [Trial; 2]>,
    /// Each with the index of its climb.
    pub confirmed: Vec<(usize, Change)>,
    /// What looked dearer when the time ran out.
    pub unconfirmed: Vec<Change>,
}

impl Changes {
    /// Whether the op of `change` is worse than logarithmic in some new trial along its axis.
    pub fn still_scans(&self, change: &Change) -> bool {
        let along = self.trials.values().map(|[_, new]| new).filter(|trial| trial.axis() == change.axis);
        let mut rows = along.flat_map(|trial| &trial.rows).filter(|row| row.op == change.op);
        rows.any(|row| row.cells.get(&change.counter).is_some_and(|cell| cell.class > Class::Log))
    }

    /// For trials of small sizes alone. A fixed rise in an op that looked like a scan is not confirmed until that scan
    /// has been measured, since it may be small beside it.
    pub fn put_off_rises_beside_scans(&mut self) {
        let scanned = |change: &Change| {
            let mut rows = self.trials.values().flat_map(|[old, _]| &old.rows).filter(|row| row.op == change.op);
            rows.any(|row| row.cells.get(&change.counter).is_some_and(|cell| cell.class > Class::Log))
        };
        let is_open =
            |(_, change): &mut (usize, Change)| change.verdict == Verdict::Dearer && !change.grows && scanned(change);
        self.unconfirmed.extend(self.confirmed.extract_if(.., is_open).map(|(_, change)| change));
    }

    /// The fewest entries that allow every dearer row.
    pub fn accept(&mut self) -> Vec<Accepted> {
        let all = self.confirmed.iter_mut().map(|(_, change)| change);
        let mut dearer = Vec::from_iter(all.filter(|change| change.verdict == Verdict::Dearer));
        dearer.sort_by(|ours, theirs| ours.grows.cmp(&theirs.grows).then(theirs.amount().total_cmp(&ours.amount())));
        let mut entries = Vec::<Accepted>::new();
        for change in dearer {
            if !entries.iter().any(|entry| entry.allows(change)) {
                entries.push(change.accepted());
            }
            change.verdict = Verdict::Accepted;
        }
        entries.sort_by(|ours, theirs| (&ours.op, &ours.resource).cmp(&(&theirs.op, &theirs.resource)));
        entries
    }
}
