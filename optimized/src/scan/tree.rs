//! The files of one snapshot, in a tree by their ids.
//!
//! Each node sums up the files below it, so a query descends only where it may find a row. A new snapshot shares all
//! that it does not change with the one before.

use super::bounds::Bounds;
use super::catalog::DataFile;
use super::prune::Demand;
use std::borrow::Cow;
use std::sync::Arc;

/// Each has a live row.
#[derive(Clone, Debug, Default)]
pub(super) struct Files(Option<Arc<Node>>);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub files: usize,
    pub bytes: u64,
    pub rows: u64,
    pub deleted_rows: u64,
    pub long_text: u64,
}

#[derive(Debug)]
struct Node {
    first_id: i64,
    last_id: i64,
    totals: Totals,
    content: Content,
}

#[derive(Debug)]
enum Content {
    File(Arc<DataFile>),
    /// They part at the highest bit in which their ids differ.
    Halves([Files; 2], Vec<Bounds>),
}

impl Node {
    fn bounds(&self) -> &[Bounds] {
        match &self.content {
            Content::File(file) => &file.bounds,
            Content::Halves(_, bounds) => bounds,
        }
    }
}

impl Files {
    pub fn totals(&self) -> Totals {
        self.0.as_ref().map(|node| node.totals).unwrap_or_default()
    }

    pub fn last_id(&self) -> Option<i64> {
        self.0.as_ref().map(|node| node.last_id)
    }

    pub fn get(&self, id: i64) -> Option<&Arc<DataFile>> {
        match &self.0.as_ref()?.content {
            Content::File(file) => Some(file).filter(|file| file.id == id),
            Content::Halves([low, high], _) => if low.last_id() >= Some(id) { low } else { high }.get(id),
        }
    }

    /// The file that has this row, if those of all files are counted in order, and the row's position there.
    pub fn holding(&self, row: u64) -> Option<(&Arc<DataFile>, u32)> {
        match &self.0.as_ref().filter(|node| row < node.totals.rows)?.content {
            Content::File(file) => Some((file, row as u32)),
            Content::Halves([low, high], _) => low.holding(row).or_else(|| high.holding(row - low.totals().rows)),
        }
    }

    /// Those in which a row may meet `demand`.
    pub fn meeting(&self, demand: &Demand) -> Files {
        let may_meet = |node: &&Arc<Node>| demand.may_be_met(&|column| node.bounds().get(column).map(Cow::Borrowed));
        match self.0.as_ref().filter(may_meet).map(|node| &node.content) {
            None => Files::default(),
            Some(Content::Halves(halves, _)) if !matches!(demand, Demand::Nothing) => {
                let kept = halves.each_ref().map(|half| half.meeting(demand));
                let count = kept[0].totals().files + kept[1].totals().files;
                if count == self.totals().files { self.clone() } else { Files::join(kept) }
            }
            Some(_) => self.clone(),
        }
    }

    /// With these added or replaced. They are in order of id.
    pub fn with(&self, changed: &[Arc<DataFile>]) -> Files {
        let (Some(first), Some(last)) = (changed.first(), changed.last()) else { return self.clone() };
        let ends = |node: &Arc<Node>| (node.first_id.min(first.id), node.last_id.max(last.id));
        let (first_id, last_id) = self.0.as_ref().map_or((first.id, last.id), ends);
        let Some(bit) = (first_id ^ last_id).checked_ilog2() else { return Files::only(first) };
        let middle = last_id >> bit << bit;
        let [low, high] = match self.0.as_deref() {
            Some(node) if node.first_id >= middle => [Files::default(), self.clone()],
            Some(Node { last_id, content: Content::Halves(halves, _), .. }) if *last_id >= middle => halves.clone(),
            _ => [self.clone(), Files::default()],
        };
        let (below, above) = changed.split_at(changed.partition_point(|file| file.id < middle));
        Files::join([low.with(below), high.with(above)])
    }

    fn only(file: &Arc<DataFile>) -> Files {
        let (rows, deleted_rows) = (file.rows.into(), file.deleted_rows.into());
        let totals = Totals { files: 1, bytes: file.bytes, rows, deleted_rows, long_text: file.long_text };
        let node = Node { first_id: file.id, last_id: file.id, totals, content: Content::File(file.clone()) };
        Files((deleted_rows < rows).then(|| node.into()))
    }

    fn join(halves: [Files; 2]) -> Files {
        let [Files(Some(low)), Files(Some(high))] = &halves else {
            return Files(halves.into_iter().find_map(|half| half.0));
        };
        let totals = Totals {
            files: low.totals.files + high.totals.files,
            bytes: low.totals.bytes + high.totals.bytes,
            rows: low.totals.rows + high.totals.rows,
            deleted_rows: low.totals.deleted_rows + high.totals.deleted_rows,
            long_text: low.totals.long_text + high.totals.long_text,
        };
        let bounds = low.bounds().iter().zip(high.bounds()).map(|(low, high)| low.union(high)).collect();
        let (first_id, last_id) = (low.first_id, high.last_id);
        Files(Some(Node { first_id, last_id, totals, content: Content::Halves(halves, bounds) }.into()))
    }
}
