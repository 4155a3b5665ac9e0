//! Counts allocations, by wrapping the global allocator.

use super::Probe;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

static COUNTING: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicU64 = AtomicU64::new(0);
static BYTES: AtomicU64 = AtomicU64::new(0);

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
    }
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
        // SAFETY: as above.
        unsafe { self.0.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

/// Counts `alloc.calls` and `alloc.bytes` on every thread. It needs a [`CountingAllocator`], and
/// does not see what C code allocates.
pub fn allocations() -> impl Probe {
    Allocations
}

struct Allocations;

impl Probe for Allocations {
    fn name(&self) -> &str {
        "alloc"
    }

    fn counters(&self) -> Vec<String> {
        ["alloc.calls", "alloc.bytes"].map(String::from).into()
    }

    fn start(&mut self) -> Result<(), String> {
        COUNTING.store(true, Relaxed);
        let before = CALLS.load(Relaxed);
        drop(std::hint::black_box(Box::new(0u8)));
        (CALLS.load(Relaxed) > before).then_some(()).ok_or_else(|| {
            "the global allocator does not count. Add `#[global_allocator] static ALLOCATOR: CountingAllocator = \
             CountingAllocator::new(std::alloc::System);`"
                .to_owned()
        })
    }

    fn read(&mut self, totals: &mut [u64]) {
        totals.copy_from_slice(&[CALLS.load(Relaxed), BYTES.load(Relaxed)]);
    }
}
