//! The counters that the runtime keeps, in a program that `cargo twincheck` has built.

use super::Probe;
use super::event::Event;
use super::runtime::Runtime;
use crate::data::{Counter, Resource, Unit};

static COUNTERS: [(&str, Resource, Unit, Event); 5] = [
    ("library.blocks", Resource::Cpu, Unit::Block, Event::LibraryBlock),
    ("mem.moved_bytes", Resource::Cpu, Unit::Byte, Event::Moved),
    ("mem.compared_bytes", Resource::Cpu, Unit::Byte, Event::Compared),
    ("io.syncs", Resource::Syncs, Unit::Call, Event::Sync),
    ("io.listed", Resource::Cpu, Unit::Call, Event::Listed),
];

pub(super) fn counters() -> Vec<Counter> {
    COUNTERS.iter().map(|(name, resource, unit, _)| Counter::of(resource.clone(), name, *unit)).collect()
}

pub(super) struct Linked(pub &'static Runtime);

impl Probe for Linked {
    fn name(&self) -> &str {
        "linked"
    }

    fn counters(&self) -> Vec<String> {
        super::names(self)
    }

    fn typed_counters(&self) -> Vec<Counter> {
        counters()
    }

    fn read(&mut self, totals: &mut [u64]) {
        // By reference, since what this copies counts as the op's.
        for (index, (.., event)) in COUNTERS.iter().enumerate() {
            totals[index] = self.0.total(*event);
        }
    }
}
