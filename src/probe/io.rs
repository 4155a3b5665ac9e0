//! Counts reads and writes, as the kernel has counted them for this process.

use super::Probe;
use super::uncounted::UNCOUNTED;
use super::wakeups::{self, Wakeups};
use crate::data::{Counter, Resource, Unit};
use std::fs::File;
use std::io::{Read, Seek};
use std::sync::atomic::Ordering::Relaxed;

const SOURCE: &str = "/proc/self/io";
/// In the order of the lines of that file.
const COUNTERS: [(&str, Resource, Unit); 4] = [
    ("io.read_bytes", Resource::Reads, Unit::Byte),
    ("io.written_bytes", Resource::Writes, Unit::Byte),
    ("io.read_calls", Resource::Reads, Unit::Call),
    ("io.write_calls", Resource::Writes, Unit::Call),
];

/// Counts `io.read_bytes`, `io.written_bytes`, `io.read_calls` and `io.write_calls`, on every thread and in C code
/// too, whether or not the kernel's cache served them. It needs Linux, and does not see `mmap` or io_uring. The writes that
/// wake an async runtime are left out.
pub fn io() -> impl Probe {
    Io::default()
}

#[derive(Default)]
struct Io {
    file: Option<File>,
    /// What reading that file has added to each counter.
    own: [u64; 4],
    wakeups: Wakeups,
    /// The bytes and the calls of all writes so far, and of those that were no wake-ups.
    writes: [u64; 2],
    to_files: [u64; 2],
}

impl Io {
    fn totals(&mut self) -> Option<[u64; 4]> {
        let file = self.file.as_mut()?;
        let mut bytes = [0; 256];
        let uncounted = [UNCOUNTED[0].load(Relaxed), 0, UNCOUNTED[1].load(Relaxed), 0];
        let length = file.rewind().and_then(|()| file.read(&mut bytes)).ok()?;
        let mut numbers = str::from_utf8(&bytes[..length]).ok()?.split_ascii_whitespace().skip(1).step_by(2);
        let mut totals = [0; 4];
        for ((total, own), uncounted) in totals.iter_mut().zip(self.own).zip(uncounted) {
            *total = numbers.next()?.parse::<u64>().ok()?.checked_sub(own + uncounted)?;
        }
        self.own = [self.own[0] + length as u64, 0, self.own[2] + 1, 0];
        let writes = [totals[1], totals[3]];
        if writes != self.writes {
            let woken = self.wakeups.take();
            for (index, each) in [wakeups::BYTES, 1].into_iter().enumerate() {
                self.to_files[index] += (writes[index] - self.writes[index]).saturating_sub(woken.saturating_mul(each));
            }
            self.writes = writes;
        }
        Some([totals[0], self.to_files[0], totals[2], self.to_files[1]])
    }
}

impl Probe for Io {
    fn name(&self) -> &str {
        "io"
    }

    fn counters(&self) -> Vec<String> {
        super::names(self)
    }

    fn typed_counters(&self) -> Vec<Counter> {
        COUNTERS.map(|(name, resource, unit)| Counter::of(resource, name, unit)).into()
    }

    fn start(&mut self) -> Result<(), String> {
        if cfg!(miri) {
            return Err("it cannot run under Miri".to_owned());
        }
        self.file = Some(File::open(SOURCE).map_err(|error| format!("it cannot open {SOURCE}: {error}"))?);
        // The second read fails unless the first was counted.
        self.totals().and(self.totals()).map(drop).ok_or_else(|| format!("this kernel does not count in {SOURCE}"))
    }

    fn read(&mut self, totals: &mut [u64]) {
        if let Some(now) = self.totals() {
            totals.copy_from_slice(&now);
        }
    }
}
