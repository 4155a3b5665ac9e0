//! Holds one op to its budget.

use crate::data::{Cause, Cost, Counter};

/// The first of `counts` that is outside what is `allowed`.
pub(crate) fn overrun(counters: &[Counter], allowed: &Cost, counts: &[u64]) -> Option<Cause> {
    counters.iter().zip(counts).find_map(|(counter, &spent)| {
        if let Some(least) = allowed.least(counter).filter(|&least| spent < least) {
            return Some(Cause::Shortfall { counter: counter.name.clone(), least, spent });
        }
        let allowed = allowed.budget(counter).filter(|&allowed| spent > allowed)?;
        Some(Cause::Budget { counter: counter.name.clone(), allowed, spent })
    })
}
