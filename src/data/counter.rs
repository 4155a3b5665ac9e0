//! What a counter measures. Nothing else may tell that from its name.

use serde::{Deserialize, Serialize};
use std::fmt;

/// What one count stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Unit {
    /// A row, a group, or whatever else its owner counts.
    Item,
    Block,
    /// Of the allocator or the kernel.
    Call,
    Byte,
}

/// The counters of one resource add up. No resource makes up for another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Resource {
    Cpu,
    Reads,
    Writes,
    Syncs,
    HeldMemory,
    HeldDisk,
    /// That of the counter with this name, alone.
    Counter(String),
}

/// A named count of work.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counter {
    pub(crate) name: String,
    pub(crate) unit: Unit,
    pub(crate) resource: Resource,
    /// Its counts change with the cargo profile.
    pub(crate) depends_on_build: bool,
    /// A bound that names no counter holds for it as written. Otherwise only a class does, and never below `log`.
    pub(crate) is_budgeted: bool,
    /// False for room that is asked for, and may never be touched.
    pub(crate) takes_time: bool,
}

impl Counter {
    /// One that is a resource of its own.
    pub(crate) fn own(name: impl Into<String>, unit: Unit) -> Counter {
        let name = name.into();
        Counter::of(Resource::Counter(name.clone()), &name, unit)
    }

    pub(crate) fn of(resource: Resource, name: &str, unit: Unit) -> Counter {
        let depends_on_build = unit == Unit::Block || matches!(resource, Resource::Cpu | Resource::HeldMemory);
        Counter { name: name.to_owned(), unit, resource, depends_on_build, is_budgeted: true, takes_time: true }
    }

    /// It is of what a subject holds, so no op has a count of it.
    pub(crate) fn is_level(&self) -> bool {
        self.resource.is_held()
    }

    /// Moving 64 bytes takes about as long as one step.
    pub(crate) fn in_steps(&self, count: u64) -> u64 {
        if self.unit == Unit::Byte { count / 64 } else { count }
    }
}

impl Resource {
    pub fn is_held(&self) -> bool {
        matches!(self, Resource::HeldMemory | Resource::HeldDisk)
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Resource::Cpu => f.write_str("CPU"),
            Resource::Reads => f.write_str("reads"),
            Resource::Writes => f.write_str("writes"),
            Resource::Syncs => f.write_str("syncs"),
            Resource::HeldMemory => f.write_str("memory held"),
            Resource::HeldDisk => f.write_str("disk held"),
            Resource::Counter(name) => write!(f, "`{name}`"),
        }
    }
}
