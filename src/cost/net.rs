//! Sets the changes of one op against each other.

use super::change::SAME;
use super::diff::{horizon, weight};
use super::{Change, Role, Row, Trial};
use crate::data::Counter;

/// A fixed rise is no change in an op that scans: a hash is dearer than a search of three items, and far cheaper on
/// the whole. So this drops those that are small beside a scan that has gone, or one that all forms of the op made.
pub(crate) fn net<T>(mut changes: Vec<(T, Change)>, old: &[&Trial], counters: &[Counter]) -> Vec<(T, Change)> {
    let savings = changes.iter().map(|(_, change)| change).filter(|change| !change.is_a_rise() && change.grows);
    let savings = Vec::from_iter(savings.cloned());
    changes.retain(|(_, rise)| {
        let saved = savings.iter().filter(|saving| (&saving.op, &saving.resource) == (&rise.op, &rise.resource));
        let mut scans = saved.map(Change::amount).chain(old.iter().filter_map(|trial| scan(trial, rise, counters)));
        !rise.is_a_rise() || rise.grows || !scans.any(|scan| rise.amount() < (SAME - 1.0) * scan)
    });
    changes
}

/// What the op of `change` costs at the horizon, if each of its rows at least doubles with both of the last two sizes.
fn scan(trial: &Trial, change: &Change, counters: &[Counter]) -> Option<f64> {
    let top = trial.sizes.len().checked_sub(1).filter(|top| *top >= 2 && trial.role == Role::Lead)?;
    let of_row = |row: &Row| {
        let own = counters.iter().filter(|counter| counter.resource == change.resource);
        let cost = |at: usize| {
            own.clone().filter_map(|counter| Some(weight(counter) * row.cells.get(&counter.name)?.costs.get(at)?)).sum()
        };
        let [first, second, last]: [f64; 3] = [top - 2, top - 1, top].map(cost);
        if second >= 2.0 * first && last >= 2.0 * second {
            last * horizon(trial.sizes[top]) / trial.sizes[top] as f64
        } else {
            0.0
        }
    };
    trial.rows.iter().filter(|row| row.op == change.op).map(of_row).reduce(f64::min)
}
