//! Says how many answers may be kept at once. Their size cannot be asked, so it watches the process.

use crate::data::History;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// Each time that the process grows by this share of its cap, fewer answers are kept.
const SHARE_OF_CAP: u64 = 16;
/// Not the answers but a subject's state may have grown, so the number falls by no more than this at once.
const STEEPEST_FALL: usize = 16;
/// The clock is read every few ops, and the memory no more often than this.
const OPS_BETWEEN_LOOKS: usize = 8;
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(1);

/// The resident memory of a process, and the part of it that is files. Zero where the system does not say.
pub(crate) fn resident_bytes(process: impl std::fmt::Display) -> (u64, u64) {
    #[cfg(all(target_os = "linux", not(miri)))]
    if let Some(statm) = crate::probe::read_uncounted(&format!("/proc/{process}/statm")) {
        let pages = |field: usize| statm.split(' ').nth(field).and_then(|pages| pages.parse::<u64>().ok()).unwrap_or(0);
        // SAFETY: it takes no pointer. Rustix's own way to the page size crashes under Valgrind.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
        return (pages(1) * page, pages(2) * page);
    }
    _ = process;
    (0, 0)
}

fn heap_bytes() -> u64 {
    let (resident, files) = resident_bytes("self");
    resident.saturating_sub(files)
}

/// A candidate runs alone on the large states, and what those take must not shorten a pair's stretches.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Pair,
    Lone,
}

pub(super) struct AnswerRoom {
    step: u64,
    ceiling: Cell<u64>,
    last_look: Cell<Instant>,
    /// For each holder: the most answers that it may keep, and the most that it has kept.
    most: [Cell<usize>; 2],
    longest: [Cell<usize>; 2],
}

impl AnswerRoom {
    pub fn new(memory_cap: u64) -> AnswerRoom {
        let step = memory_cap / SHARE_OF_CAP;
        let ceiling = heap_bytes().saturating_add(step).into();
        let last_look = Instant::now().into();
        AnswerRoom { step, ceiling, last_look, most: [usize::MAX; 2].map(Cell::new), longest: <_>::default() }
    }

    #[inline]
    pub fn is_full(&self, holder: Holder, history: &History) -> bool {
        let held = history.answers.len();
        let most = &self.most[holder as usize];
        let longest = &self.longest[holder as usize];
        if history.len() % OPS_BETWEEN_LOOKS == 1 {
            longest.set(longest.get().max(held));
            if self.has_grown() {
                let so_far = most.get().min(longest.get());
                most.set((held.min(so_far) / 2).max(so_far / STEEPEST_FALL).max(1));
            }
        }
        held >= most.get()
    }

    fn has_grown(&self) -> bool {
        let now = Instant::now();
        if now - self.last_look.get() < TIME_BETWEEN_LOOKS {
            return false;
        }
        self.last_look.set(now);
        let heap = heap_bytes();
        let has_grown = heap > self.ceiling.get();
        if has_grown {
            self.ceiling.set(heap.saturating_add(self.step));
        }
        has_grown
    }
}
