//! Small changes to a small store, each labelled by what it does to the time or the disk work at 100,000 rows.

mod harmless;
mod regressions;
mod store;

pub use store::{Design, Store};
use store::{HASH, TREE};

pub struct Change {
    pub name: &'static str,
    pub before: Design,
    pub after: Design,
}

/// Each with its label. A `missed` one is a regression that is known to pass.
pub fn changes() -> impl Iterator<Item = (&'static str, Change)> {
    let regressions = regressions::all().into_iter().map(|change| ("regression", change));
    // It takes six times as long, mostly in waiting for memory, which no counter sees.
    let missed = change("hash-to-tree", HASH, |it| Design { page: it.page, ..TREE });
    regressions.chain(harmless::all().into_iter().map(|change| ("harmless", change))).chain([("missed", missed)])
}

fn change(name: &'static str, before: Design, after: impl FnOnce(Design) -> Design) -> Change {
    Change { name, before, after: after(before) }
}
