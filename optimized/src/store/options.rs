//! How a store is opened.

use super::Meter;
use std::num::NonZeroU16;
use std::sync::Arc;
use twincheck_reference::Fsync;

pub(super) const LARGEST_VALUE: usize = 1_000_000_000;

/// By default: 1,024 groups, a 64 MiB cache, values of up to 1 GB, fsync, no tracer and every optimization.
///
/// Switching an optimization off changes reads only. Writes always keep derived data right.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(super) groups: NonZeroU16,
    pub(super) cache_bytes: usize,
    pub(super) largest_value: usize,
    pub(super) fsync: Fsync,
    pub(super) meter: Arc<Meter>,
    pub(super) anchored_scans: bool,
    pub(super) page_index: bool,
    pub(super) addressed_logs: bool,
    pub(super) conflict_lists: bool,
    pub(super) repair_budget: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            groups: NonZeroU16::new(1024).expect("not zero"),
            cache_bytes: 64 << 20,
            largest_value: LARGEST_VALUE,
            fsync: Fsync::On,
            meter: Arc::default(),
            anchored_scans: true,
            page_index: true,
            addressed_logs: true,
            conflict_lists: true,
            repair_budget: true,
        }
    }
}

impl Options {
    /// The number of groups in a new store. An existing store keeps its own.
    pub fn groups(self, groups: NonZeroU16) -> Options {
        Options { groups, ..self }
    }

    /// The cache's budget. A read of more than a quarter of it goes to the file each time.
    pub fn cache_bytes(self, cache_bytes: usize) -> Options {
        Options { cache_bytes, ..self }
    }

    /// Lowers the length of the longest record, log entry or conflict that may be written. A call with a longer one fails.
    pub fn largest_value(self, bytes: usize) -> Options {
        Options { largest_value: bytes.min(LARGEST_VALUE), ..self }
    }

    /// Whether a commit waits for the disk.
    pub fn fsync(self, fsync: Fsync) -> Options {
        Options { fsync, ..self }
    }

    /// Where the store counts its work.
    pub fn meter(self, meter: Arc<Meter>) -> Options {
        Options { meter, ..self }
    }

    /// Whether a page of records that share a partition is read from that partition alone.
    pub fn anchored_scans(self, anchored_scans: bool) -> Options {
        Options { anchored_scans, ..self }
    }

    /// Whether a page of hash-only records comes from the index, with point reads of that page only.
    pub fn page_index(self, page_index: bool) -> Options {
        Options { page_index, ..self }
    }

    /// Whether log entries are read by sequence number.
    pub fn addressed_logs(self, addressed_logs: bool) -> Options {
        Options { addressed_logs, ..self }
    }

    /// Whether conflict flags come from the molecule's list.
    pub fn conflict_lists(self, conflict_lists: bool) -> Options {
        Options { conflict_lists, ..self }
    }

    /// Whether the page index is repaired at most once for each header, and then trusted.
    pub fn repair_budget(self, repair_budget: bool) -> Options {
        Options { repair_budget, ..self }
    }
}
