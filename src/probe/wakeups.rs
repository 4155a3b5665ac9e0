//! Counts the writes with which one thread wakes another's async runtime. The kernel counts them with those to files,
//! and how many there are depends on the scheduler.

use super::uncounted::read_uncounted;
use std::collections::BTreeMap;
use std::path::Path;

/// Each is a write of this many bytes to an eventfd, which adds one to its count.
pub(super) const BYTES: u64 = 8;

#[derive(Default)]
pub(super) struct Wakeups {
    /// The count of each eventfd, by its descriptor.
    seen: BTreeMap<String, u64>,
}

impl Wakeups {
    /// How many there have been since it was last asked.
    pub fn take(&mut self) -> u64 {
        let files = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
        let is_eventfd = |file: &std::fs::DirEntry| {
            std::fs::read_link(file.path()).is_ok_and(|target| target == Path::new("anon_inode:[eventfd]"))
        };
        let count = |file: std::fs::DirEntry| {
            let descriptor = file.file_name().display().to_string();
            let info = read_uncounted(&format!("/proc/self/fdinfo/{descriptor}"))?;
            let count = info.lines().find_map(|line| line.strip_prefix("eventfd-count:"))?;
            Some((descriptor, u64::from_str_radix(count.trim(), 16).ok()?))
        };
        let now = BTreeMap::from_iter(files.filter(is_eventfd).filter_map(count));
        let new = |(descriptor, &count): (&String, &u64)| {
            // A lower count is of a new eventfd with the same descriptor.
            count.checked_sub(self.seen.get(descriptor).copied().unwrap_or(0)).unwrap_or(count)
        };
        let total = now.iter().map(new).fold(0, u64::saturating_add);
        self.seen = now;
        total
    }
}
