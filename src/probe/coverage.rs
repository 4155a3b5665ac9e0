//! Which blocks have run, and which functions have not.

use super::blame::frames;
use super::crates::CratePath;
use super::functions;
use super::runtime::{Runtime, SLOTS};
use crate::data::Reach;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use functions::Function;

/// Most guards are zero, and are passed over this many at a time.
const CHUNK: usize = 64;

/// For each block, the most that one case has run it.
#[derive(Default)]
pub(crate) struct Reached(Vec<u8>);

impl Reached {
    pub fn has(&self, block: u32) -> bool {
        self.0.get(block as usize).is_some_and(|level| *level > 0)
    }

    /// Whether it is more than before.
    pub fn add(&mut self, (block, level): Reach) -> bool {
        self.0.resize(self.0.len().max(block as usize + 1), 0);
        let most = &mut self.0[block as usize];
        std::mem::replace(most, level.max(*most)) < level
    }
}

/// The blocks that have run since the last call, in their order.
pub(crate) fn take() -> Vec<Reach> {
    let mut reached = Vec::new();
    let zeros = [0u32; CHUNK];
    for (start, guards) in (0..).step_by(CHUNK).zip(Runtime::get().map_or(&[][..], Runtime::guards).chunks(CHUNK)) {
        // SAFETY: both have at least this many bytes. Unlike a loop, it is quick in a debug build.
        if unsafe { libc::memcmp(guards.as_ptr().cast(), zeros.as_ptr().cast(), size_of_val(guards)) } == 0 {
            continue;
        }
        for (block, guard) in (start..).zip(guards) {
            let state = guard.load(Relaxed);
            if state >= SLOTS as u32 {
                guard.store(state % SLOTS as u32, Relaxed);
                reached.push((block, (state / SLOTS as u32).ilog2() as u8 + 1));
            }
        }
    }
    reached
}

/// The functions in the `src` folders of the counted crates that have run at all: those that did not run, the public
/// ones first, and the number of all. The source is read since the linker drops what nothing calls. An optimized build
/// cannot tell, as most of its functions are inlined.
pub(crate) fn unreached(reached: &Reached) -> (Vec<Function>, usize) {
    let Some(runtime) = Runtime::get().filter(|_| cfg!(debug_assertions)) else { return Default::default() };
    let entries = (0..reached.0.len()).filter(|&block| reached.0[block] > 0 && runtime.is_entry(block));
    let counted = CratePath::counted();
    let mut lines = BTreeMap::<PathBuf, BTreeSet<u32>>::new();
    let mut folders = BTreeSet::new();
    for frame in entries.flat_map(|block| frames(runtime.address(block) + 1)) {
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
