//! Where the executor is, in memory that outlives a worker's crash.

use crate::failure::{Place, Side};
use memmap2::{MmapOptions, MmapRaw};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[repr(C)]
struct Cells {
    /// Changes whenever there is progress.
    beat: AtomicU64,
    case: AtomicU64,
    /// The bystander size plus one; zero without bystanders.
    size: AtomicU64,
    side: AtomicU64,
    place: AtomicU64,
}

pub(crate) struct Position(MmapRaw);

/// A reading of a [`Position`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whereabouts {
    pub case: u64,
    pub size: Option<usize>,
    /// `None` while neither subject runs.
    pub side: Option<Side>,
    pub place: Place,
}

impl Position {
    pub fn private() -> io::Result<Position> {
        Ok(Position(MmapOptions::new().len(size_of::<Cells>()).map_anon()?.into()))
    }

    pub fn shared(path: &Path) -> io::Result<Position> {
        let file = std::fs::OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
        file.set_len(size_of::<Cells>() as u64)?;
        MmapRaw::map_raw(&file).map(Position)
    }

    fn cells(&self) -> &Cells {
        // SAFETY: the mapping is page-aligned, large enough and lives as long as `self`. Any bits
        // are valid atomics, and both processes touch it only through them.
        unsafe { &*self.0.as_ptr().cast() }
    }

    pub fn set_case(&self, index: u64) {
        self.cells().case.store(index, Relaxed);
    }

    pub fn set_size(&self, size: Option<usize>) {
        self.cells().size.store(size.map_or(0, |size| size as u64 + 1), Relaxed);
    }

    pub fn set_side(&self, side: Option<Side>) {
        self.cells().side.store(side.map_or(0, |side| side as u64 + 1), Relaxed);
        self.set_place(Place::Open);
    }

    pub fn set_place(&self, place: Place) {
        let cells = self.cells();
        let code = match place {
            Place::Open => 0,
            Place::Close => 1,
            Place::Load(index) => (index as u64) << 2 | 2,
            Place::Op(index) => (index as u64) << 2 | 3,
        };
        cells.place.store(code, Relaxed);
        // There is one writer, so this needs no locked instruction.
        cells.beat.store(cells.beat.load(Relaxed) + 1, Relaxed);
    }

    pub fn beat(&self) -> u64 {
        self.cells().beat.load(Relaxed)
    }

    pub fn read(&self) -> Whereabouts {
        let cells = self.cells();
        let code = cells.place.load(Relaxed);
        let index = (code >> 2) as usize;
        Whereabouts {
            case: cells.case.load(Relaxed),
            size: (cells.size.load(Relaxed) as usize).checked_sub(1),
            side: [None, Some(Side::Reference), Some(Side::Candidate)][cells.side.load(Relaxed) as usize % 3],
            place: [Place::Open, Place::Close, Place::Load(index), Place::Op(index)][(code & 3) as usize],
        }
    }
}
