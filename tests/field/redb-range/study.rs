//! A redb table, with transactions and reopening, against a `BTreeMap`.

use redb::{Database, ReadableTable, ReadableTableMetadata, Table, TableDefinition};
use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};
use twincheck::{Env, Stream, ops};

/// Outside `Begin` and `Commit` or `Abort`, each op is a transaction. `Reopen` aborts.
#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Insert(u64, u64),
    Remove(u64),
    Get(u64),
    Range(Bound<u64>, Bound<u64>),
    Len,
    Begin,
    Commit,
    Abort,
    Reopen,
}

type Rows = BTreeMap<u64, u64>;

fn model((rows, before): &mut (Rows, Option<Rows>), op: &Op) -> Vec<u64> {
    match *op {
        Op::Insert(key, value) => return Vec::from_iter(rows.insert(key, value)),
        Op::Remove(key) => return Vec::from_iter(rows.remove(&key)),
        Op::Get(key) => return Vec::from_iter(rows.get(&key).copied()),
        Op::Range(from, to) => return rows.keys().copied().filter(|key| (from, to).contains(key)).collect(),
        Op::Len => return vec![rows.len() as u64],
        Op::Begin => _ = before.get_or_insert_with(|| rows.clone()),
        Op::Commit => *before = None,
        Op::Abort | Op::Reopen => *rows = before.take().unwrap_or(std::mem::take(rows)),
    }
    Vec::new()
}

fn apply(table: &mut Table<u64, u64>, op: &Op) -> redb::Result<Vec<u64>> {
    Ok(match *op {
        Op::Insert(key, value) => Vec::from_iter(table.insert(key, value)?.map(|old| old.value())),
        Op::Remove(key) => Vec::from_iter(table.remove(key)?.map(|old| old.value())),
        Op::Get(key) => Vec::from_iter(table.get(key)?.map(|value| value.value())),
        Op::Range(from, to) => table.range((from, to))?.map(|row| Ok(row?.0.value())).collect::<redb::Result<_>>()?,
        Op::Len => vec![table.len()?],
        Op::Begin | Op::Commit | Op::Abort | Op::Reopen => Vec::new(),
    })
}

fn database(env: &Env, stream: &mut Stream<Op, Vec<u64>>) -> Result<(), Box<dyn std::error::Error>> {
    let path = env.dir().join("db");
    let mut db = Database::create(&path)?;
    while let Some(mut op) = stream.next_op() {
        let transaction = db.begin_write()?;
        let mut table = transaction.open_table(TableDefinition::new("rows"))?;
        let begun = matches!(op, Op::Begin);
        while begun && !matches!(op, Op::Commit | Op::Abort | Op::Reopen) {
            stream.answer(apply(&mut table, op)?);
            op = stream.next_op().ok_or("the case ended")?;
        }
        let answer = apply(&mut table, op)?;
        drop(table);
        if matches!(op, Op::Abort | Op::Reopen) {
            transaction.abort()?
        } else {
            transaction.commit()?
        }
        if matches!(op, Op::Reopen) {
            drop(db);
            db = Database::open(&path)?;
        }
        stream.answer(answer);
    }
    Ok(())
}

#[test]
fn study() {
    twincheck::suite("redb-range", ops::arbitrary::<Op>())
        .reference(|_| Default::default(), model)
        .candidate_loop("redb", database)
        .axis("rows", |n| (0..n as u64).map(|key| Op::Insert(key, key)))
        .check();
}
