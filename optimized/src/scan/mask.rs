//! Says which rows of a batch are not deleted.

use datafusion::arrow::array::{BooleanArray, BooleanBufferBuilder, Int64Array};
use roaring::RoaringBitmap;
use std::collections::HashSet;
use std::ops::Range;

/// Where in their file the rows of a batch are, in rising order. There is at least one.
pub(super) enum Positions {
    Run(Range<u32>),
    /// As the reader gave them, after a pushed filter.
    Listed(Int64Array),
}

impl Positions {
    pub fn len(&self) -> usize {
        match self {
            Positions::Run(run) => run.len(),
            Positions::Listed(list) => list.len(),
        }
    }

    /// Each position with `offset` added.
    pub fn plus(&self, offset: i64) -> Int64Array {
        match self {
            Positions::Run(run) => Vec::from_iter(offset + i64::from(run.start)..offset + i64::from(run.end)).into(),
            Positions::Listed(list) => list.unary(|position| offset + position),
        }
    }

    fn span(&self) -> Range<u32> {
        match self {
            Positions::Run(run) => run.clone(),
            Positions::Listed(list) => list.value(0) as u32..list.value(list.len() - 1) as u32 + 1,
        }
    }

    /// How many come before `position`, which is within the span or at its end.
    fn before(&self, position: u32) -> usize {
        match self {
            Positions::Run(run) => (position - run.start) as usize,
            Positions::Listed(list) => list.values().partition_point(|&listed| listed < position.into()),
        }
    }
}

/// The deleted positions of one file.
#[derive(Debug)]
pub(super) enum Deleted {
    Bitmap(RoaringBitmap),
    Set(HashSet<i64>),
}

impl Deleted {
    pub fn new(positions: RoaringBitmap, by_run: bool) -> Deleted {
        if by_run { Deleted::Bitmap(positions) } else { Deleted::Set(positions.iter().map(i64::from).collect()) }
    }

    pub fn covers(&self, positions: &Range<u32>) -> bool {
        matches!(self, Deleted::Bitmap(deleted) if deleted.contains_range(positions.clone()))
    }

    /// The rows to keep; `None` if that is known to be all of them.
    pub fn mask(&self, positions: &Positions) -> Option<BooleanArray> {
        match self {
            Deleted::Bitmap(deleted) => mask_by_run(deleted, positions),
            Deleted::Set(deleted) => Some(mask_by_row(deleted, positions)),
        }
    }
}

fn mask_by_run(deleted: &RoaringBitmap, positions: &Positions) -> Option<BooleanArray> {
    let mut within = deleted.range(positions.span());
    let mut runs = std::iter::from_fn(|| within.next_range()).peekable();
    runs.peek()?;
    let mut keep = BooleanBufferBuilder::new(positions.len());
    for run in runs {
        keep.append_n(positions.before(*run.start()) - keep.len(), true);
        keep.append_n(positions.before(run.end() + 1) - keep.len(), false);
    }
    keep.append_n(positions.len() - keep.len(), true);
    Some(keep.finish().into())
}

fn mask_by_row(deleted: &HashSet<i64>, positions: &Positions) -> BooleanArray {
    let mut keep = Vec::with_capacity(positions.len());
    for position in positions.plus(0).values() {
        keep.push(!deleted.contains(position));
    }
    keep.into()
}
