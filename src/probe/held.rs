//! What a subject holds. These are levels, not totals: they are read once, after many ops.

use super::runtime::symbol;
use super::{Probe, allocations};
use crate::data::{Counter, Resource, Unit};
use std::path::Path;
use std::sync::OnceLock;

/// Adds `held.memory_bytes` and `held.disk_bytes`, which must not grow with ops that leave the data the same size.
/// That finds a leak, and a file in [`Env::dir`](crate::Env::dir) that never stops growing.
pub fn held() -> impl Probe {
    Held
}

struct Held;

impl Probe for Held {
    fn name(&self) -> &str {
        "held"
    }

    fn counters(&self) -> Vec<String> {
        super::names(self)
    }

    fn typed_counters(&self) -> Vec<Counter> {
        vec![
            Counter::of(Resource::HeldMemory, "held.memory_bytes", Unit::Byte),
            Counter::of(Resource::HeldDisk, "held.disk_bytes", Unit::Byte),
        ]
    }

    fn read(&mut self, _: &mut [u64]) {}
}

/// glibc's `struct mallinfo2`.
#[repr(C)]
struct Heap([usize; 10]);

fn in_malloc() -> u64 {
    const MAPPED: usize = 4;
    const IN_USE: usize = 7;
    // It is looked up by name, since only glibc from 2.33 on has it.
    let function = symbol(c"mallinfo2");
    if function.is_null() {
        return 0;
    }
    // SAFETY: this is its signature.
    let Heap(heap) = unsafe { std::mem::transmute::<*const std::ffi::c_void, extern "C" fn() -> Heap>(function) }();
    (heap[MAPPED] + heap[IN_USE]) as u64
}

fn in_both() -> u64 {
    in_malloc().wrapping_add(allocations::live_bytes())
}

/// The bytes that the process has allocated, plus a constant. `None` if the global allocator cannot be asked.
pub(crate) fn memory_in_use() -> Option<u64> {
    static SOURCE: OnceLock<Option<fn() -> u64>> = OnceLock::new();
    let sees_rust = |source: &fn() -> u64| {
        const LARGE: usize = 1 << 24;
        let before = source();
        let _block = std::hint::black_box(Vec::<u8>::with_capacity(LARGE));
        source().wrapping_sub(before).cast_signed() > LARGE as i64 / 2
    };
    SOURCE.get_or_init(|| [in_malloc, in_both].into_iter().find(sees_rust)).map(|source| source())
}

/// The lengths of the files in and below a folder, and of their names, so that empty files count too.
pub(crate) fn bytes_in(folder: &Path) -> u64 {
    // A subject's threads may be removing files meanwhile.
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let size = |entry: std::fs::DirEntry| match entry.metadata() {
        Ok(kind) if kind.is_dir() => entry.file_name().len() as u64 + bytes_in(&entry.path()),
        file => entry.file_name().len() as u64 + file.map_or(0, |file| file.len()),
    };
    entries.map(size).sum()
}
