//! The table against a list of rows.

use super::table::{Answer, Op, Row, Table, batch};
use twincheck::{Suite, ops};

#[derive(Default)]
struct Naive {
    rows: Vec<Row>,
    next_id: u64,
    snapshots: Vec<Vec<Row>>,
}

impl Naive {
    fn insert(&mut self, value: u8) {
        self.rows.push((self.next_id, value));
        self.next_id += 1;
    }

    fn find(&self, id: Option<u64>) -> Option<usize> {
        self.rows.iter().position(|row| Some(row.0) == id)
    }

    fn apply(&mut self, op: &Op) -> Answer {
        let (ids, snapshots) = (0..self.next_id, 0..self.snapshots.len());
        match *op {
            Op::Insert(value) => self.insert(value),
            Op::Append { first, more } => batch(first, more).for_each(|value| self.insert(value)),
            Op::Update(row, value) => {
                if let Some(at) = self.find(row.among(ids)) {
                    let (id, _) = self.rows.remove(at);
                    self.rows.push((id, value));
                }
            }
            Op::Delete(row) => _ = self.find(row.among(ids)).map(|at| self.rows.remove(at)),
            Op::DeleteBetween(low, high) => self.rows.retain(|row| !(low..=high).contains(&row.1)),
            Op::Snapshot => self.snapshots.push(self.rows.clone()),
            Op::Release(snapshot) => _ = snapshot.among(snapshots).map(|at| self.snapshots.remove(at)),
            Op::Restore(snapshot) => {
                if let Some(at) = snapshot.among(snapshots) {
                    self.rows = self.snapshots.split_off(at).remove(0);
                }
            }
            Op::Compact => {}
            Op::Get(row) => return Answer::Value(self.find(row.among(ids)).map(|at| self.rows[at].1)),
            Op::Scan(low, high) => {
                return Answer::Rows(self.rows.iter().copied().filter(|row| (low..=high).contains(&row.1)).collect());
            }
            Op::Count => return Answer::Count(self.rows.len()),
            Op::Max => return Answer::Value(self.rows.iter().map(|row| row.1).max()),
            Op::ReadAt(snapshot) => return Answer::Rows(snapshot.among(&self.snapshots).cloned().unwrap_or_default()),
        }
        Answer::Done
    }
}

pub fn suite() -> Suite {
    twincheck::suite("deep", ops::arbitrary::<Op>())
        .reference(|_| Naive::default(), Naive::apply)
        .candidate("grouped", |_| Table::default(), Table::apply)
        .build()
}
