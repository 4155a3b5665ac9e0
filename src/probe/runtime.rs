//! The library's side of the runtime that `cargo twincheck` links into instrumented programs.
//!
//! It is looked up by name, so that a program without it still links.

use super::event::Event;
use std::ffi::{CStr, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering::Relaxed};

pub(super) const SLOTS: usize = 16;

/// Laid out as in cargo-twincheck/src/runtime.rs. Its name changes if the layout does.
#[repr(C)]
pub(super) struct Runtime {
    /// Each block adds to the total whose index is in the lowest four bits of its guard. The others count its runs.
    /// After those comes the total of each [`Event`]. Most threads add to copies of their own.
    shared: [AtomicU64; 2 * SLOTS],
    /// Of so many totals from this one on, in all copies.
    sum: extern "C" fn(usize, usize) -> u64,
    guards: [AtomicPtr<AtomicU32>; 2],
    /// An address and flags for each guard.
    addresses: AtomicPtr<[usize; 2]>,
    /// Called for a block whose index is 0, or for every block while `watching`.
    hook: AtomicPtr<()>,
    /// Called for every event, if there is one.
    sampler: AtomicPtr<()>,
    pub watching: AtomicBool,
}

impl Runtime {
    /// `None` if this program is not instrumented.
    pub fn get() -> Option<&'static Runtime> {
        static FOUND: OnceLock<Option<&'static Runtime>> = OnceLock::new();
        *FOUND.get_or_init(|| find().filter(|runtime| !runtime.guards[0].load(Relaxed).is_null()))
    }

    pub fn blocks(&self) -> usize {
        self.index(self.guards[1].load(Relaxed))
    }

    pub fn guards(&self) -> &'static [AtomicU32] {
        // SAFETY: the compiler has made this many, in a row, for the life of the program.
        unsafe { std::slice::from_raw_parts(self.guards[0].load(Relaxed), self.blocks()) }
    }

    /// Whether the block with this index is the first of its function.
    pub fn is_entry(&self, index: usize) -> bool {
        // SAFETY: as in `address`.
        index < self.blocks() && unsafe { (*self.addresses.load(Relaxed).add(index))[1] } & 1 == 1
    }

    pub fn index(&self, guard: *const AtomicU32) -> usize {
        (guard.addr() - self.guards[0].load(Relaxed).addr()) / size_of::<u32>()
    }

    /// An address within the block with this index.
    pub fn address(&self, index: usize) -> usize {
        assert!(index < self.blocks());
        // SAFETY: the compiler's table has an entry for each guard, and never changes.
        unsafe { (*self.addresses.load(Relaxed).add(index))[0] }
    }

    pub fn set_hook(&self, hook: extern "C" fn(&AtomicU32)) {
        self.hook.store(hook as *mut (), Relaxed);
    }

    pub fn set_sampler(&self, sampler: Option<extern "C" fn(usize, u64)>) {
        self.sampler.store(sampler.map_or(std::ptr::null_mut(), |sampler| sampler as *mut ()), Relaxed);
    }

    pub fn total(&self, event: Event) -> u64 {
        (self.sum)(SLOTS + event as usize, 1)
    }

    /// The blocks that have run in so many `slots`, from the `first` on.
    pub fn blocks_run(&self, first: usize, slots: usize) -> u64 {
        (self.sum)(first, slots)
    }

    /// Runs code of the harness's own in the middle of an op, and takes back the events that it caused.
    pub fn uncounted<T>(&self, code: impl FnOnce() -> T) -> T {
        let before: [u64; SLOTS] = std::array::from_fn(|event| (self.sum)(SLOTS + event, 1));
        let result = code();
        for (total, before) in (SLOTS..).zip(&before) {
            self.shared[total].fetch_sub((self.sum)(total, 1).wrapping_sub(*before), Relaxed);
        }
        result
    }
}

fn find() -> Option<&'static Runtime> {
    // SAFETY: only the runtime defines this name, as a static of this layout, all of whose fields are atomic or never change.
    unsafe { symbol(c"twincheck_runtime_3").cast::<Runtime>().as_ref() }
}

pub(crate) fn instrumented() -> bool {
    Runtime::get().is_some()
}

/// The packages whose blocks `cargo twincheck` tells apart.
pub(super) fn counted_crates() -> impl Iterator<Item = &'static str> {
    text(c"twincheck_counted_3").split_terminator(',')
}

/// What decides the counts of the automatic counters: the profile, and the flags of `cargo twincheck`.
pub(crate) fn build() -> &'static str {
    match instrumented() {
        true => text(c"twincheck_build_3"),
        false if cfg!(debug_assertions) => "plain dev",
        false => "plain release",
    }
}

fn text(name: &CStr) -> &'static str {
    let names = symbol(name);
    if names.is_null() {
        return "";
    }
    // SAFETY: only the runtime defines this name, as static bytes that end in NUL.
    unsafe { CStr::from_ptr(names.cast()) }.to_str().unwrap_or_default()
}

#[cfg(all(target_os = "linux", not(miri)))]
pub(super) fn symbol(name: &CStr) -> *const c_void {
    // SAFETY: the name ends in NUL.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

#[cfg(not(all(target_os = "linux", not(miri))))]
pub(super) fn symbol(_: &CStr) -> *const c_void {
    std::ptr::null()
}
