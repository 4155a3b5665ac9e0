//! Where the executor is, in memory that outlives a worker's crash.

use super::Who;
use crate::data::Place;
use memmap2::{MmapOptions, MmapRaw};
use std::cell::Cell;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// All but `beat` and `is_inside` are of the subject that runs, or that ran last.
#[repr(C)]
struct Cells {
    /// Changes whenever there is progress.
    beat: AtomicU64,
    case: AtomicU64,
    /// The number of bystanders plus one; zero without any.
    size: AtomicU64,
    /// The candidate's index plus one; zero for the reference.
    who: AtomicU64,
    place: AtomicU64,
    is_inside: AtomicBool,
    threads_left: AtomicBool,
}

pub(crate) struct Position {
    memory: MmapRaw,
    /// The case and the size that the next subject will run.
    next: Cell<(usize, Option<usize>)>,
    opened: Cell<u64>,
}

/// A reading of a [`Position`].
#[cfg(unix)]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whereabouts {
    pub beat: u64,
    /// Counted within the request.
    pub case: usize,
    pub size: Option<usize>,
    pub who: Who,
    pub place: Place,
    /// False while the harness or the suite's own code runs.
    pub is_inside: bool,
    pub threads_left: bool,
}

impl Position {
    pub fn private() -> io::Result<Position> {
        Ok(Position {
            memory: MmapOptions::new().len(size_of::<Cells>()).map_anon()?.into(),
            next: Cell::default(),
            opened: Cell::new(0),
        })
    }

    #[cfg(unix)]
    pub fn shared(path: &std::path::Path) -> io::Result<Position> {
        let file = std::fs::OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
        file.set_len(size_of::<Cells>() as u64)?;
        Ok(Position { memory: MmapRaw::map_raw(&file)?, next: Cell::default(), opened: Cell::new(0) })
    }

    #[inline]
    fn cells(&self) -> &Cells {
        // SAFETY: the mapping is page-aligned, large enough and lives as long as `self`. It starts as
        // zeros, which are valid atomics, and both processes touch it only through them.
        unsafe { &*self.memory.as_ptr().cast() }
    }

    pub fn set_case(&self, index: usize) {
        self.next.set((index, None));
    }

    pub fn set_size(&self, size: Option<usize>) {
        self.next.set((self.next.get().0, size));
    }

    #[inline]
    pub fn enter(&self, who: Who, place: Place) {
        let cells = self.cells();
        let (case, size) = self.next.get();
        let code = match place {
            Place::Open => {
                self.opened.update(|opened| opened + 1);
                0
            }
            Place::Close => 1,
            Place::Load(index) => (index as u64) << 2 | 2,
            Place::Op(index) => (index as u64) << 2 | 3,
        };
        cells.case.store(case as u64, Relaxed);
        cells.size.store(size.map_or(0, |size| size as u64 + 1), Relaxed);
        cells.who.store(if let Who::Candidate(index) = who { index as u64 + 1 } else { 0 }, Relaxed);
        cells.place.store(code, Relaxed);
        self.step(true);
    }

    pub fn leave(&self) {
        self.step(false);
    }

    #[inline]
    fn step(&self, is_inside: bool) {
        let cells = self.cells();
        cells.is_inside.store(is_inside, Relaxed);
        // There is one writer, so this needs no locked instruction.
        cells.beat.store(cells.beat.load(Relaxed) + 1, Relaxed);
    }

    /// How often there was progress, and how many subjects were opened.
    pub fn so_far(&self) -> [u64; 2] {
        [self.cells().beat.load(Relaxed), self.opened.get()]
    }

    pub fn set_threads_left(&self, threads_left: bool) {
        self.cells().threads_left.store(threads_left, Relaxed);
    }

    #[cfg(unix)]
    pub fn read(&self) -> Whereabouts {
        let cells = self.cells();
        let code = cells.place.load(Relaxed);
        let index = (code >> 2) as usize;
        Whereabouts {
            beat: cells.beat.load(Relaxed),
            case: cells.case.load(Relaxed) as usize,
            size: (cells.size.load(Relaxed) as usize).checked_sub(1),
            who: (cells.who.load(Relaxed) as usize).checked_sub(1).map_or(Who::Reference, Who::Candidate),
            place: [Place::Open, Place::Close, Place::Load(index), Place::Op(index)][(code & 3) as usize],
            is_inside: cells.is_inside.load(Relaxed),
            threads_left: cells.threads_left.load(Relaxed),
        }
    }
}
