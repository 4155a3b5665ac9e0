//! Counts each block apart during one op, and notes how the hot ones were reached.

use super::{Hot, Profile, Resolver};
use crate::probe::crates::CratePath;
use crate::probe::crates::{FIRST_NAMED, NAMED};
use crate::probe::runtime::Runtime;
use crate::probe::runtime::SLOTS;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// A block that runs less often than this in one op is not worth a stack.
const HOT: u64 = 8;

static COUNTS: OnceLock<Vec<AtomicU64>> = OnceLock::new();
static STACKS: Mutex<BTreeMap<usize, Vec<usize>>> = Mutex::new(BTreeMap::new());

pub(super) fn set(watching: bool) {
    if let Some(runtime) = Runtime::get() {
        COUNTS.get_or_init(|| (0..runtime.blocks()).map(|_| AtomicU64::new(0)).collect());
        runtime.set_hook(hook);
        runtime.watching.store(watching, Relaxed);
    }
}

pub(in crate::probe) fn hit(block: usize) {
    let Some(count) = COUNTS.get().and_then(|counts| counts.get(block)) else { return };
    let count = count.fetch_add(1, Relaxed) + 1;
    if count >= HOT && count.is_power_of_two() {
        let mut stack = Vec::new();
        backtrace::trace(|frame| {
            stack.push(frame.ip().addr());
            stack.len() < 512
        });
        STACKS.lock().unwrap_or_else(PoisonError::into_inner).insert(block, stack);
    }
}

/// The hot blocks since the last call, by index: all of them, or those of the crate that `counter` is about.
pub(super) fn take(counter: &str) -> Profile {
    let counts: Vec<u64> = COUNTS.get().into_iter().flatten().map(|count| count.swap(0, Relaxed)).collect();
    let mut stacks = std::mem::take(&mut *STACKS.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((path, runtime)) = CratePath::of_counter(counter).zip(Runtime::get()) {
        stacks.retain(|&block, _| path.holds(runtime.address(block)));
    }
    let mut resolver = Resolver::default();
    let hot = |(block, stack): (usize, Vec<usize>)| {
        (block as u64, Hot { count: counts[block], frames: resolver.frames(&stack) })
    };
    stacks.into_iter().map(hot).collect()
}

/// Sorts a block into its crate the first time it runs, since looking up all of them takes seconds.
pub(crate) extern "C" fn hook(guard: &AtomicU32) {
    thread_local! {
        // What the hook calls may be instrumented too.
        static INSIDE: Cell<bool> = const { Cell::new(false) };
    }
    let Some(runtime) = Runtime::get().filter(|_| !INSIDE.replace(true)) else { return };
    let block = runtime.index(guard);
    if (guard.load(Relaxed) as usize).is_multiple_of(SLOTS) {
        let named = NAMED.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || named.iter().position(|path| path.holds(runtime.address(block)));
        let slot = runtime.uncounted(find).map_or(1, |index| FIRST_NAMED + index);
        guard.store(guard.load(Relaxed) / SLOTS as u32 * SLOTS as u32 + slot as u32, Relaxed);
    }
    if runtime.watching.load(Relaxed) {
        hit(block);
    }
    INSIDE.set(false);
}
