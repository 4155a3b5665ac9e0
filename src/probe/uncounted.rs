//! The harness's own reads, which are no op's cost.

use std::fs::File;
use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The bytes and the calls of [`read_uncounted`].
pub(super) static UNCOUNTED: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

/// Reads a small file for the harness itself. If that counted, a probe that sees nothing of the subject would move.
pub(crate) fn read_uncounted(path: &str) -> Option<String> {
    let mut bytes = [0; 256];
    let length = File::open(path).ok()?.read(&mut bytes).ok()?;
    UNCOUNTED[0].fetch_add(length as u64, Relaxed);
    UNCOUNTED[1].fetch_add(1, Relaxed);
    String::from_utf8(bytes[..length].to_vec()).ok()
}
