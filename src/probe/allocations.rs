//! Counts allocations, by wrapping the global allocator or else libc's.

use super::event::Event;
use super::runtime::Runtime;
use super::{Probe, blame};
use crate::data::{Counter, Resource, Unit};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

static COUNTING: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicU64 = AtomicU64::new(0);
static BYTES: AtomicU64 = AtomicU64::new(0);
static FREED: AtomicU64 = AtomicU64::new(0);

/// The global allocator that [`allocations`] reads. It wraps the one that you would use otherwise.
///
/// ```
/// use twincheck::probe::CountingAllocator;
///
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator::new(std::alloc::System);
/// ```
pub struct CountingAllocator<A = System>(A);

impl<A> CountingAllocator<A> {
    /// Counts what is asked of `inner`.
    pub const fn new(inner: A) -> Self {
        CountingAllocator(inner)
    }
}

fn count(bytes: usize) {
    // Until a probe starts, threads do not contend for the totals.
    if COUNTING.load(Relaxed) {
        CALLS.fetch_add(1, Relaxed);
        BYTES.fetch_add(bytes as u64, Relaxed);
        blame::note(Event::Allocation, 1);
        blame::note(Event::Allocated, bytes as u64);
    }
}

fn count_freed(bytes: usize) {
    if COUNTING.load(Relaxed) {
        FREED.fetch_add(bytes as u64, Relaxed);
    }
}

/// What a [`CountingAllocator`] has handed out and not got back, plus a constant.
pub(super) fn live_bytes() -> u64 {
    COUNTING.store(true, Relaxed);
    BYTES.load(Relaxed).wrapping_sub(FREED.load(Relaxed))
}

/// Whether the program's global allocator is a [`CountingAllocator`].
pub(super) fn is_declared() -> bool {
    COUNTING.store(true, Relaxed);
    sees_rust(|| BYTES.load(Relaxed))
}

fn sees_rust(bytes: impl Fn() -> u64) -> bool {
    // More than C code on another thread is likely to take meanwhile.
    const LARGE: usize = 1 << 20;
    let before = bytes();
    drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGE)));
    bytes() - before >= LARGE as u64
}

// SAFETY: every call goes to the inner allocator unchanged, and counting does not allocate.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        // SAFETY: as above.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.saturating_sub(layout.size()));
        count_freed(layout.size().saturating_sub(size));
        // SAFETY: as above.
        unsafe { self.0.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count_freed(layout.size());
        // SAFETY: as above.
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

/// Counts `alloc.calls` and `alloc.bytes` on every thread. A [`CountingAllocator`] shows it what Rust code
/// allocates. Without one it needs `cargo twincheck`, and counts the calls of `malloc`, from C code too.
pub fn allocations() -> impl Probe {
    Allocations { in_libc: None }
}

struct Allocations {
    in_libc: Option<&'static Runtime>,
}

impl Probe for Allocations {
    fn name(&self) -> &str {
        "alloc"
    }

    fn counters(&self) -> Vec<String> {
        super::names(self)
    }

    fn typed_counters(&self) -> Vec<Counter> {
        vec![
            Counter::of(Resource::Cpu, "alloc.calls", Unit::Call),
            Counter { takes_time: false, ..Counter::of(Resource::Cpu, "alloc.bytes", Unit::Byte) },
        ]
    }

    fn start(&mut self) -> Result<(), String> {
        if is_declared() {
            return Ok(());
        }
        self.in_libc = Runtime::get().filter(|runtime| sees_rust(|| runtime.total(Event::Allocated)));
        self.in_libc.map(drop).ok_or_else(|| {
            "the global allocator does not count. Add `#[global_allocator] static ALLOCATOR: CountingAllocator = \
             CountingAllocator::new(std::alloc::System);`"
                .to_owned()
        })
    }

    fn read(&mut self, totals: &mut [u64]) {
        totals.copy_from_slice(&match self.in_libc {
            Some(runtime) => [Event::Allocation, Event::Allocated].map(|event| runtime.total(event)),
            None => [CALLS.load(Relaxed), BYTES.load(Relaxed)],
        });
    }
}
