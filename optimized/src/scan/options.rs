//! How a table is written and read.

use twincheck_reference::Fsync;

/// By default: row groups of 131,072 rows, up to 10 positions inline, fsync and every optimization.
///
/// Batch size, partitions and filter pushdown come from the DataFusion session.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    pub(super) row_group_rows: usize,
    pub(super) inline_deletes: u64,
    pub(super) fsync: Fsync,
    pub(super) masks_by_run: bool,
    pub(super) lazy_deletes: bool,
    pub(super) pruning: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            row_group_rows: 131_072,
            inline_deletes: 10,
            fsync: Fsync::On,
            masks_by_run: true,
            lazy_deletes: true,
            pruning: true,
        }
    }
}

impl Options {
    /// The most rows in a row group of a new file; at least 1.
    pub fn row_group_rows(self, rows: usize) -> Options {
        Options { row_group_rows: rows.max(1), ..self }
    }

    /// A delete of at most so many rows of one file is kept in the catalog, not in a delete file.
    pub fn inline_deletes(self, inline_deletes: u64) -> Options {
        Options { inline_deletes, ..self }
    }

    /// Whether the catalog's commits wait for the disk. Data files are up to the object store.
    pub fn fsync(self, fsync: Fsync) -> Options {
        Options { fsync, ..self }
    }

    /// Whether only batches with deletes get a mask, built by run. If not, every row is looked up in a set.
    pub fn masks_by_run(self, masks_by_run: bool) -> Options {
        Options { masks_by_run, ..self }
    }

    /// Whether a file's deletes are read when the scan reaches it. If not, all are read at planning.
    pub fn lazy_deletes(self, lazy_deletes: bool) -> Options {
        Options { lazy_deletes, ..self }
    }

    /// Whether files and row groups are skipped by their statistics and row ids.
    pub fn pruning(self, pruning: bool) -> Options {
        Options { pruning, ..self }
    }
}
