//! A table with a secondary index, and transactions with an undo log.

use super::{Answer, Subject, bug, ops, seek, visit};
use std::collections::{BTreeMap, BTreeSet};

ops!(Op { Set(id <= 999, tag <= 7), Unset(id <= 999), Tag(id <= 999), ByTag(tag <= 7), Begin, Commit, Abort });

type Rows = BTreeMap<u32, u32>;

#[derive(Default)]
pub struct Indexed {
    rows: Rows,
    by_tag: BTreeSet<(u32, u32)>,
    /// `None` outside a transaction.
    undo: Option<Vec<(u32, Option<u32>)>>,
    aborts_in_a_row: usize,
}

impl Indexed {
    fn write(&mut self, id: u32, tag: Option<u32>) {
        let old = if let Some(tag) = tag { self.rows.insert(id, tag) } else { self.rows.remove(&id) };
        if let Some(old) = old.filter(|_| !(bug("retag-keeps-old") && tag.is_some())) {
            self.by_tag.remove(&(old, id));
        }
        self.by_tag.extend(tag.map(|tag| (tag, id)));
        if let Some(undo) = &mut self.undo
            && !(bug("undo-marks-collide") && undo.iter().any(|(saved, _)| saved % 256 == id % 256))
        {
            undo.push((id, old));
        }
    }

    fn roll_back(&mut self) {
        let mut undo = self.undo.take().unwrap_or_default();
        if !bug("undo-in-wrong-order") {
            undo.reverse();
        }
        undo.into_iter().for_each(|(id, tag)| self.write(id, tag));
    }
}

impl Subject for Indexed {
    type Op = Op;
    type Model = (Rows, Option<Rows>);

    fn model((rows, before): &mut Self::Model, op: &Op) -> Answer {
        match *op {
            Op::Set(id, tag) => _ = rows.insert(id, tag),
            Op::Unset(id) => _ = rows.remove(&id),
            Op::Tag(id) => return Vec::from_iter(rows.get(&id).copied()),
            Op::ByTag(tag) => return rows.iter().filter(|row| *row.1 == tag).map(|row| *row.0).collect(),
            Op::Begin => _ = before.get_or_insert_with(|| rows.clone()),
            Op::Commit => *before = None,
            Op::Abort => before.take().into_iter().for_each(|before| *rows = before),
        }
        Vec::new()
    }

    fn apply(&mut self, op: &Op) -> Answer {
        seek(self.size());
        match *op {
            Op::Set(id, tag) => self.write(id, Some(tag)),
            Op::Unset(id) => self.write(id, None),
            Op::Tag(id) => return Vec::from_iter(self.rows.get(&id).copied()),
            Op::ByTag(tag) => {
                visit(if bug("lookup-ignores-index") { self.size() } else { 0 });
                return self.by_tag.range((tag, 0)..(tag + 1, 0)).map(|entry| entry.1).collect();
            }
            Op::Begin => {
                visit(if bug("begin-copies-root") { self.size().isqrt() } else { 0 });
                self.undo.get_or_insert_default();
            }
            Op::Commit | Op::Abort if self.undo.is_none() => {}
            Op::Commit => {
                if bug("commit-after-aborts") && self.aborts_in_a_row >= 3 {
                    self.roll_back();
                }
                (self.undo, self.aborts_in_a_row) = (None, 0);
            }
            Op::Abort => {
                self.roll_back();
                self.aborts_in_a_row += 1;
            }
        }
        Vec::new()
    }

    fn size(&self) -> usize {
        self.rows.len()
    }

    fn bystander(index: u32) -> Option<Op> {
        Some(Op::Set(1000 + index, 100))
    }
}
