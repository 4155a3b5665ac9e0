//! The callbacks of instrumented code, and the stand-ins for libc's functions. This file is compiled alone, and
//! the wrapper links it in.
//!
//! It is not part of the library: a program that does not use twincheck may link an instrumented
//! crate, and libFuzzer defines the same names. It may call nothing, not even to panic.
#![no_std]
#![no_builtins]

use core::ffi::{c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// As in src/probe/event.rs.
#[derive(Clone, Copy)]
enum Event {
    LibraryBlock,
    Moved,
    Compared,
    Allocation,
    Allocated,
    Sync,
    Listed,
    Read,
    Written,
}

/// Sixteen of blocks, and then one for each event.
const TOTALS: usize = 32;
const FIRST_EVENT: usize = 16;

/// The totals of one thread. An atomic addition for each block would take most of a run's time, and these need none.
#[repr(align(128))]
struct Lane {
    /// A thread that takes over the stack of one that has ended takes over its lane too.
    thread: AtomicUsize,
    totals: [AtomicU64; TOTALS],
}

static LANES: [Lane; 64] =
    [const { Lane { thread: AtomicUsize::new(0), totals: [const { AtomicU64::new(0) }; TOTALS] } }; 64];
/// A bit for each lane that has a thread.
static TAKEN: AtomicU64 = AtomicU64::new(0);

/// It is never 0, and no other live thread has it.
#[inline(always)]
fn thread() -> usize {
    let id: usize;
    // SAFETY: each way only reads the thread's own pointer.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("mov {}, fs:0", out(reg) id, options(nostack, pure, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("mrs {}, tpidr_el0", out(reg) id, options(nostack, pure, nomem, preserves_flags));
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        {
            unsafe extern "C" {
                fn pthread_self() -> usize;
            }
            id = pthread_self();
        }
    }
    id
}

#[inline(always)]
fn add(total: usize, amount: u64) {
    let thread = thread();
    let lane = ((thread as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize;
    if LANES[lane].thread.load(Relaxed) != thread {
        return add_with_no_lane(total, amount, lane);
    }
    let total = &LANES[lane].totals[total % TOTALS];
    total.store(total.load(Relaxed).wrapping_add(amount), Relaxed);
}

#[cold]
#[inline(never)]
fn add_with_no_lane(total: usize, amount: u64, lane: usize) {
    let owner = &LANES[lane % 64].thread;
    if owner.load(Relaxed) == 0 && owner.compare_exchange(0, thread(), Relaxed, Relaxed).is_ok() {
        TAKEN.fetch_or(1 << (lane % 64), Relaxed);
    }
    RUNTIME.shared[total % TOTALS].fetch_add(amount, Relaxed);
}

extern "C" fn sum(first: usize, count: usize) -> u64 {
    let of = |totals: &[AtomicU64; TOTALS]| {
        totals.iter().skip(first).take(count).fold(0, |sum: u64, total| sum.wrapping_add(total.load(Relaxed)))
    };
    let (mut sum, mut taken) = (of(&RUNTIME.shared), TAKEN.load(Relaxed));
    while taken != 0 {
        sum = sum.wrapping_add(of(&LANES[taken.trailing_zeros() as usize % 64].totals));
        taken &= taken - 1;
    }
    sum
}

/// src/probe/runtime.rs has the same layout, and says what the fields are.
#[repr(C)]
pub struct Runtime {
    shared: [AtomicU64; TOTALS],
    sum: extern "C" fn(usize, usize) -> u64,
    guards: [AtomicPtr<AtomicU32>; 2],
    addresses: AtomicPtr<[usize; 2]>,
    hook: AtomicPtr<()>,
    sampler: AtomicPtr<()>,
    watching: AtomicBool,
}

#[unsafe(export_name = "twincheck_runtime_3")]
pub static RUNTIME: Runtime = Runtime {
    shared: [const { AtomicU64::new(0) }; TOTALS],
    sum,
    guards: [const { AtomicPtr::new(null_mut()) }; 2],
    addresses: AtomicPtr::new(null_mut()),
    hook: AtomicPtr::new(null_mut()),
    sampler: AtomicPtr::new(null_mut()),
    watching: AtomicBool::new(false),
};

#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut AtomicU32, end: *mut AtomicU32) {
    RUNTIME.guards[0].store(start, Relaxed);
    RUNTIME.guards[1].store(end, Relaxed);
}

#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_pcs_init(start: *mut [usize; 2], _end: *mut [usize; 2]) {
    RUNTIME.addresses.store(start, Relaxed);
}

#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_trace_pc_guard(guard: &AtomicU32) {
    let hook = RUNTIME.hook.load(Relaxed);
    if !hook.is_null() && (guard.load(Relaxed) % 16 == 0 || RUNTIME.watching.load(Relaxed)) {
        // SAFETY: the library stores only a function of this type.
        unsafe { core::mem::transmute::<*mut (), extern "C" fn(&AtomicU32)>(hook)(guard) };
    }
    // Its other bits count the block's own runs. One that is lost in a race does no harm.
    let state = guard.load(Relaxed);
    guard.store(state.wrapping_add(16), Relaxed);
    add(state as usize % 16, 1);
}

#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_trace_pc() {
    count(Event::LibraryBlock, 1);
}

#[inline(always)]
fn count(event: Event, amount: usize) {
    let sampler = RUNTIME.sampler.load(Relaxed);
    if !sampler.is_null() {
        // SAFETY: the library stores only a function of this type.
        unsafe { core::mem::transmute::<*mut (), extern "C" fn(usize, u64)>(sampler)(event as usize, amount as u64) };
    }
    add(FIRST_EVENT + event as usize, amount as u64);
}

#[inline(always)]
fn allocated(bytes: usize) {
    count(Event::Allocation, 1);
    count(Event::Allocated, bytes);
}

/// A comparison ends at the first difference.
#[inline(always)]
unsafe fn compared(ours: *const u8, theirs: *const u8, length: usize, order: c_int) {
    let mut same = if order == 0 { length } else { 0 };
    // SAFETY: the caller of `memcmp` vouches for `length` bytes of each.
    while same < length && unsafe { ours.add(same).read_volatile() == theirs.add(same).read_volatile() } {
        same += 1;
    }
    count(Event::Compared, same);
}

#[inline(always)]
fn transferred(event: Event, result: isize) {
    count(event, if result > 0 { result as usize } else { 0 });
}

unsafe extern "C" {
    fn malloc_usable_size(pointer: *mut c_void) -> usize;
}

/// The linker sends each call of NAME to `__wrap_NAME`. The wrapper reads the names from the lines below.
macro_rules! wrap {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty, |$call:ident| $body:expr) => {
        const _: () = {
            unsafe extern "C" {
                #[link_name = concat!("__real_", stringify!($name))]
                fn real($($argument: $type),*) -> $result;
            }

            #[unsafe(export_name = concat!("__wrap_", stringify!($name)))]
            pub unsafe extern "C" fn wrapped($($argument: $type),*) -> $result {
                // SAFETY: the caller's promises are passed on.
                unsafe {
                    let $call = || real($($argument),*);
                    $body
                }
            }
        };
    };
}

macro_rules! then {
    ($call:ident, |$result:pat_param| $count:expr) => {{
        let result = $call();
        let $result = result;
        $count;
        result
    }};
}

type Any = *mut c_void;
type Bytes = *const u8;

wrap! { memmove(to: Any, from: Any, length: usize) -> Any, |call| then!(call, |_| count(Event::Moved, length)) }
wrap! { memcpy(to: Any, from: Any, length: usize) -> Any, |call| then!(call, |_| count(Event::Moved, length)) }
wrap! { memset(to: Any, byte: c_int, length: usize) -> Any, |call| then!(call, |_| count(Event::Moved, length)) }
wrap! { memcmp(a: Bytes, b: Bytes, length: usize) -> c_int, |call| then!(call, |order| compared(a, b, length, order)) }
wrap! { bcmp(a: Bytes, b: Bytes, length: usize) -> c_int, |call| then!(call, |order| compared(a, b, length, order)) }
wrap! { malloc(size: usize) -> Any, |call| then!(call, |_| allocated(size)) }
wrap! { calloc(items: usize, size: usize) -> Any, |call| then!(call, |_| allocated(items.wrapping_mul(size))) }
wrap! { posix_memalign(to: Any, align: usize, size: usize) -> c_int, |call| then!(call, |_| allocated(size)) }
wrap! { realloc(old: Any, size: usize) -> Any, |call| (allocated(size.saturating_sub(malloc_usable_size(old))), call()).1 }
wrap! { fsync(file: c_int) -> c_int, |call| then!(call, |_| count(Event::Sync, 1)) }
wrap! { fdatasync(file: c_int) -> c_int, |call| then!(call, |_| count(Event::Sync, 1)) }
wrap! { msync(at: Any, length: usize, flags: c_int) -> c_int, |call| then!(call, |_| count(Event::Sync, 1)) }
wrap! { readdir(folder: Any) -> Any, |call| then!(call, |_| count(Event::Listed, 1)) }
wrap! { readdir64(folder: Any) -> Any, |call| then!(call, |_| count(Event::Listed, 1)) }
wrap! { read(file: c_int, to: Any, length: usize) -> isize, |call| then!(call, |n| transferred(Event::Read, n)) }
wrap! { readv(file: c_int, to: Any, parts: c_int) -> isize, |call| then!(call, |n| transferred(Event::Read, n)) }
wrap! { pread64(file: c_int, to: Any, length: usize, at: i64) -> isize, |call| then!(call, |n| transferred(Event::Read, n)) }
wrap! { write(file: c_int, from: Any, length: usize) -> isize, |call| then!(call, |n| transferred(Event::Written, n)) }
wrap! { writev(file: c_int, from: Any, parts: c_int) -> isize, |call| then!(call, |n| transferred(Event::Written, n)) }
wrap! { pwrite64(file: c_int, from: Any, length: usize, at: i64) -> isize, |call| then!(call, |n| transferred(Event::Written, n)) }
