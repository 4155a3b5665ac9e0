//! Which blocks have run, and which functions have not.

use super::blame::frames;
use super::crates::CratePath;
use super::functions;
use super::runtime::{Runtime, SLOTS};

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use functions::Function;

/// Most guards are zero, and are passed over this many at a time.
const CHUNK: usize = 64;

/// The functions that have run since the last call, by the indexes of their first blocks.
pub(crate) fn take() -> BTreeSet<u32> {
    let mut reached = BTreeSet::new();
    let Some(runtime) = Runtime::get() else { return reached };
    let zeros = [0u32; CHUNK];
    for (start, guards) in (0..).step_by(CHUNK).zip(runtime.guards().chunks(CHUNK)) {
        // SAFETY: both have at least this many bytes. Unlike a loop, it is quick in a debug build.
        if unsafe { libc::memcmp(guards.as_ptr().cast(), zeros.as_ptr().cast(), size_of_val(guards)) } == 0 {
            continue;
        }
        for (block, guard) in (start..).zip(guards) {
            let state = guard.load(Relaxed);
            if state >= SLOTS as u32 {
                guard.store(state % SLOTS as u32, Relaxed);
                reached.extend(runtime.is_entry(block as usize).then_some(block));
            }
        }
    }
    reached
}

/// The functions in the `src` folders of the counted crates that have run at all: those that did not run, the public
/// ones first, and the number of all. The source is read since the linker drops what nothing calls. An optimized build
/// cannot tell, as most of its functions are inlined.
pub(crate) fn unreached(reached: &BTreeSet<u32>) -> (Vec<Function>, usize) {
    let Some(runtime) = Runtime::get().filter(|_| cfg!(debug_assertions)) else { return Default::default() };
    let counted = CratePath::counted();
    let mut lines = BTreeMap::<PathBuf, BTreeSet<u32>>::new();
    let mut folders = BTreeSet::new();
    for frame in reached.iter().flat_map(|&block| frames(runtime.address(block as usize) + 1)) {
        if counted.iter().any(|path| path.defines(&frame)) {
            folders.extend(frame.file.ancestors().find(|folder| folder.ends_with("src")).map(PathBuf::from));
        }
        lines.entry(frame.file).or_default().insert(frame.line);
    }
    let mut all: Vec<Function> = folders.iter().flat_map(|folder| functions::in_folder(folder)).collect();
    let count = all.len();
    all.retain(|function| {
        lines.get(&function.file).is_none_or(|lines| lines.range(function.line..=function.last_line).next().is_none())
    });
    all.sort_by_key(|function| !function.is_public);
    (all, count)
}
