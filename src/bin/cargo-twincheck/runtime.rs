//! The callbacks of instrumented code. The wrapper compiles this file alone, and links it in.
//!
//! It is not part of the library: a program that does not use twincheck may link an instrumented
//! crate, and libFuzzer defines the same names. It may call nothing, not even to panic.
#![no_std]

use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering::Relaxed};

/// src/probe/blocks/runtime.rs has the same layout, and says what the fields are.
#[repr(C)]
pub struct Runtime {
    totals: [AtomicU64; 16],
    guards: [AtomicPtr<AtomicU32>; 2],
    addresses: AtomicPtr<[usize; 2]>,
    hook: AtomicPtr<()>,
    watching: AtomicBool,
}

#[unsafe(export_name = "twincheck_blocks_1")]
pub static RUNTIME: Runtime = Runtime {
    totals: [const { AtomicU64::new(0) }; 16],
    guards: [const { AtomicPtr::new(null_mut()) }; 2],
    addresses: AtomicPtr::new(null_mut()),
    hook: AtomicPtr::new(null_mut()),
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
    if !hook.is_null() && (guard.load(Relaxed) == 0 || RUNTIME.watching.load(Relaxed)) {
        // SAFETY: the library stores only a function of this type.
        unsafe { core::mem::transmute::<*mut (), extern "C" fn(&AtomicU32)>(hook)(guard) };
    }
    RUNTIME.totals[guard.load(Relaxed) as usize % 16].fetch_add(1, Relaxed);
}
