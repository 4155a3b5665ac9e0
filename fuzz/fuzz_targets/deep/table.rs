//! A table in row groups, with deletes, stable row ids, pruning by bounds, snapshots and compaction.
//!
//! Each use of `PLANTED` is a bug. A model wrote them without reading twincheck's search, and before any tool ran
//! on them.

use std::sync::LazyLock;
use twincheck::Pick;

static PLANTED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("DEEP_IS_SOUND").is_none());

const GROUP: usize = 8;
/// The most deletes that a group keeps as a list.
const SPARSE: usize = 3;
/// The fewest groups that are worth a binary search.
const MANY: usize = 4;
const NEVER: u64 = u64::MAX;

/// A row is picked among all ids ever given, and a snapshot among the live ones.
#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
pub enum Op {
    Insert(u8),
    Append {
        first: u8,
        more: u8,
    },
    /// The row keeps its id, and moves to the end.
    Update(Pick, u8),
    Delete(Pick),
    DeleteBetween(u8, u8),
    Snapshot,
    Release(Pick),
    /// It releases that snapshot and the later ones.
    Restore(Pick),
    Compact,
    Get(Pick),
    Scan(u8, u8),
    Count,
    Max,
    ReadAt(Pick),
}

/// An id and a value.
pub type Row = (u64, u8);

#[derive(Debug, PartialEq)]
pub enum Answer {
    Done,
    Value(Option<u8>),
    Count(usize),
    Rows(Vec<Row>),
}

/// The one to eight values of an `Append`.
pub fn batch(first: u8, more: u8) -> impl Iterator<Item = u8> {
    (0..=more % 8).map(move |step| first.wrapping_add(step))
}

/// A row, from one version of the table until another.
struct Stored {
    id: u64,
    value: u8,
    born: u64,
    died: u64,
}

fn live<'a>(rows: impl IntoIterator<Item = &'a Stored>) -> impl Iterator<Item = Row> {
    rows.into_iter().filter(|row| row.died == NEVER).map(|row| (row.id, row.value))
}

/// The largest value of some live rows, and how many have it.
type Top = Option<(u8, usize)>;

fn higher(one: Top, other: Top) -> Top {
    match (one, other) {
        (Some((value, ties)), Some((same, more))) if value == same => Some((value, ties + more)),
        _ => one.max(other),
    }
}

fn top_of(rows: impl Iterator<Item = Row>) -> Top {
    rows.map(|row| Some((row.1, 1))).fold(None, higher)
}

#[derive(Default)]
struct Group {
    rows: Vec<Stored>,
    /// No live row is outside them. Deletes leave them wide.
    min: u8,
    max: u8,
    top: Top,
    /// The places of dead rows are in the list while they are few, and then in the bitmap.
    list: Vec<usize>,
    bitmap: u8,
}

impl Group {
    fn new(rows: Vec<Stored>) -> Group {
        let (min, max) = live(&rows).fold((u8::MAX, 0), |(min, max), row| (row.1.min(min), row.1.max(max)));
        let mut group = Group { rows, min, max, ..Group::default() };
        group.recount();
        group
    }

    fn recount(&mut self) {
        self.top = top_of(live(&self.rows));
        self.list = (0..self.rows.len()).filter(|&at| self.rows[at].died != NEVER).collect();
        if self.list.len() > SPARSE {
            self.bitmap = self.list.iter().map(|at| 1 << at).sum();
        } else if !*PLANTED {
            self.bitmap = 0;
        }
    }

    fn mark(&mut self, at: usize) {
        self.top = top_of(live(&self.rows));
        if self.list.len() > SPARSE {
            self.bitmap |= 1 << at;
        } else {
            self.list.push(at);
            if self.list.len() > SPARSE {
                self.list.iter().for_each(|at| self.bitmap |= 1 << at);
            }
        }
    }

    fn count(&self) -> usize {
        let dead = if self.list.len() > SPARSE { self.bitmap.count_ones() as usize } else { self.list.len() };
        self.rows.len() - dead
    }

    fn may_hold(&self, low: u8, high: u8) -> bool {
        self.min <= high && low <= self.max
    }
}

#[derive(Default)]
pub struct Table {
    /// Rows are in the order of their birth, through the groups and then the tail.
    groups: Vec<Group>,
    tail: Vec<Stored>,
    next_id: u64,
    version: u64,
    snapshots: Vec<u64>,
    /// Whether there are many groups, and their bounds ascend with no overlap.
    is_clustered: bool,
    /// `None` if it is not known.
    top: Top,
    /// It goes up whenever rows of a group move or go.
    layout: u64,
    /// The last id that was found in a group, the layout then, and its place.
    hint: Option<(u64, u64, (usize, usize))>,
    last_read: Option<u64>,
    /// The version and the rows of a snapshot that was read twice in a row.
    hot: Option<(u64, Vec<Row>)>,
}

impl Table {
    fn stored(&self) -> impl Iterator<Item = &Stored> {
        self.groups.iter().flat_map(|group| &group.rows).chain(&self.tail)
    }

    fn gain(&mut self, value: u8) {
        self.top = self.top.and(higher(self.top, Some((value, 1))));
    }

    fn lose(&mut self, lost: Top) {
        if let (Some((value, ties)), Some((same, fewer))) = (self.top, lost)
            && value == same
        {
            self.top = (ties > fewer).then(|| (value, ties - fewer));
        }
    }

    fn push(&mut self, id: u64, value: u8) {
        self.next_id = self.next_id.max(id + 1);
        self.gain(value);
        self.tail.push(Stored { id, value, born: self.version, died: NEVER });
        if self.tail.len() == GROUP {
            self.groups.push(Group::new(std::mem::take(&mut self.tail)));
            self.is_clustered = false;
        }
    }

    /// The group of a live row, with the tail as the last, and its place there.
    fn find(&self, id: u64) -> Option<(usize, usize)> {
        let mut parts = self.groups.iter().map(|group| &group.rows).chain([&self.tail]).enumerate();
        parts.find_map(|(group, rows)| Some((group, rows.iter().position(|row| row.id == id && row.died == NEVER)?)))
    }

    fn delete(&mut self, id: u64) -> Option<u64> {
        let (group, at) = self.find(id)?;
        let row = &mut self.groups.get_mut(group).map_or(&mut self.tail, |group| &mut group.rows)[at];
        row.died = self.version;
        let value = row.value;
        if let Some(group) = self.groups.get_mut(group) {
            group.mark(at);
        }
        self.lose(Some((value, 1)));
        Some(id)
    }

    fn delete_between(&mut self, low: u8, high: u8) {
        let mut lost = None;
        let mut sweep = |rows: &mut [Stored]| {
            let hits = rows.iter_mut().filter(|row| row.died == NEVER && (low..=high).contains(&row.value));
            for row in hits {
                (row.died, lost) = (self.version, higher(lost, Some((row.value, 1))));
            }
        };
        sweep(&mut self.tail);
        for group in self.groups.iter_mut().filter(|group| group.may_hold(low, high)) {
            sweep(&mut group.rows);
            group.recount();
        }
        self.lose(lost);
    }

    fn restore(&mut self, at: usize) {
        let (version, newest) = (self.snapshots[at], self.snapshots[self.snapshots.len() - 1]);
        self.hot.take_if(|hot| if *PLANTED { hot.0 == newest } else { hot.0 > version });
        self.snapshots.truncate(at);
        self.version = version;

        let young = |rows: &mut Vec<Stored>| rows.split_off(rows.partition_point(|row| row.born <= version));
        let (mut lost, before) = (top_of(live(&young(&mut self.tail))), self.stored().count());
        while let Some(group) = self.groups.pop_if(|group| group.rows[0].born > version) {
            lost = higher(lost, group.top);
        }
        if let Some(group) = self.groups.last_mut() {
            lost = higher(lost, top_of(live(&young(&mut group.rows))));
        }
        self.layout += u64::from(self.stored().count() < before);
        self.lose(lost);

        let revive = |row: &mut Stored| {
            (version < row.died && row.died != NEVER).then(|| {
                row.died = NEVER;
                row.value
            })
        };
        let mut revived: Vec<u8> = self.tail.iter_mut().filter_map(revive).collect();
        for group in &mut self.groups {
            for value in group.rows.iter_mut().filter_map(revive) {
                (group.min, group.max) = (group.min.min(value), group.max.max(value));
                self.is_clustered &= *PLANTED;
                revived.push(value);
            }
            group.recount();
        }
        revived.into_iter().for_each(|value| self.gain(value));
    }

    /// Drops the dead rows that no snapshot sees, tightens the bounds, and merges neighbours that fit in one group.
    fn compact(&mut self) {
        let before = (self.groups.len(), self.stored().count());
        for Group { mut rows, .. } in std::mem::take(&mut self.groups) {
            rows.retain(|row| row.died == NEVER || self.snapshots.iter().any(|at| (row.born..row.died).contains(at)));
            if rows.is_empty() {
                continue;
            }
            let mut group = Group::new(rows);
            if let Some(left) = self.groups.pop_if(|left| left.rows.len() + group.rows.len() <= GROUP) {
                let top = if *PLANTED { left.top.max(group.top) } else { higher(left.top, group.top) };
                group = Group { top, ..Group::new(left.rows.into_iter().chain(group.rows).collect()) };
            }
            self.groups.push(group);
        }
        self.layout += u64::from((self.groups.len(), self.stored().count()) != before);
        self.is_clustered = self.groups.len() >= MANY
            && self.groups.iter().all(|group| group.min <= group.max)
            && self.groups.is_sorted_by(|left, right| left.max <= right.min);
    }

    fn get(&mut self, id: u64) -> Option<u8> {
        let layout = if *PLANTED { self.layout % 8 } else { self.layout };
        if let Some((.., (group, at))) = self.hint.filter(|hint| (hint.0, hint.1) == (id, layout))
            && self.groups[group].rows[at].died == NEVER
        {
            return Some(self.groups[group].rows[at].value);
        }
        let (group, at) = self.find(id)?;
        self.hint = (group < self.groups.len()).then_some((id, layout, (group, at)));
        Some(self.groups.get(group).map_or(&self.tail, |group| &group.rows)[at].value)
    }

    fn scan(&self, low: u8, high: u8) -> Vec<Row> {
        let mut groups = &self.groups[..];
        if self.is_clustered {
            groups = &groups[groups.partition_point(|group| group.max < low)..];
            groups = &groups[..groups.partition_point(|group| group.min <= high)];
        }
        let rows = groups.iter().filter(|group| group.may_hold(low, high)).flat_map(|group| &group.rows);
        live(rows.chain(&self.tail)).filter(|row| (low..=high).contains(&row.1)).collect()
    }

    fn read_at(&mut self, version: u64) -> Vec<Row> {
        if let Some((_, rows)) = self.hot.as_ref().filter(|hot| hot.0 == version) {
            return rows.clone();
        }
        let seen = self.stored().filter(|row| (row.born..row.died).contains(&version));
        let rows: Vec<Row> = seen.map(|row| (row.id, row.value)).collect();
        if self.last_read.replace(version) == Some(version) {
            self.hot = Some((version, rows.clone()));
        }
        rows
    }

    pub fn apply(&mut self, op: &Op) -> Answer {
        let (ids, snapshots) = (0..self.next_id, 0..self.snapshots.len());
        if matches!(op, Op::Insert(_) | Op::Append { .. } | Op::Update(..) | Op::Delete(_) | Op::DeleteBetween(..)) {
            self.version += 1;
        }
        match *op {
            Op::Insert(value) => self.push(self.next_id, value),
            Op::Append { first, more } => batch(first, more).for_each(|value| self.push(self.next_id, value)),
            Op::Update(row, value) => {
                if let Some(id) = row.among(ids).and_then(|id| self.delete(id)) {
                    self.push(id, value);
                }
            }
            Op::Delete(row) => _ = row.among(ids).and_then(|id| self.delete(id)),
            Op::DeleteBetween(low, high) => self.delete_between(low, high),
            Op::Snapshot => self.snapshots.push(self.version),
            Op::Release(snapshot) => {
                let released = snapshot.among(snapshots).map(|at| self.snapshots.remove(at));
                self.hot.take_if(|hot| Some(hot.0) == released);
            }
            Op::Restore(snapshot) => snapshot.among(snapshots).into_iter().for_each(|at| self.restore(at)),
            Op::Compact => self.compact(),
            Op::Get(row) => return Answer::Value(row.among(ids).and_then(|id| self.get(id))),
            Op::Scan(low, high) => return Answer::Rows(self.scan(low, high)),
            Op::Count => {
                return Answer::Count(self.groups.iter().map(Group::count).sum::<usize>() + live(&self.tail).count());
            }
            Op::Max => {
                self.top = self.top.or_else(|| top_of(live(self.stored())));
                return Answer::Value(self.top.map(|top| top.0));
            }
            Op::ReadAt(snapshot) => {
                let rows = snapshot.among(snapshots).map(|at| self.read_at(self.snapshots[at]));
                return Answer::Rows(rows.unwrap_or_default());
            }
        }
        Answer::Done
    }
}
