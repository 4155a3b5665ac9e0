//! The SQLite probe, on queries whose cost each counter alone would misjudge.

use crate::toy::*;
use rusqlite::Connection;
use twincheck::{Cost, Suite, ops, probe};

/// An op of zero runs `query`; any other adds that many rows.
fn suite(query: &'static str, on_another_thread: bool) -> Suite {
    let open = |_: &twincheck::Env| {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch("CREATE TABLE t (id INTEGER PRIMARY KEY, padding)").unwrap();
        db
    };
    let work = move |db: &mut Connection, rows: u32| {
        if rows == 0 {
            db.prepare(query).unwrap().query_map([], |_| Ok(())).unwrap().for_each(Result::unwrap);
        } else {
            let fill = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) INSERT INTO t (padding) SELECT zeroblob(99) FROM n";
            db.execute(fill, [rows]).unwrap();
        }
    };
    twincheck::suite("sqlite", ops::just(0u32))
        .reference(|_| (), |(), _| ())
        .candidate("c", open, move |db, &rows| match on_another_thread {
            true => std::thread::scope(|scope| scope.spawn(|| work(db, rows)).join().unwrap()),
            false => work(db, rows),
        })
        .probe(probe::sqlite())
        .axis("rows", |n| [n as u32])
        .contract(|_| Cost::log())
        .ops(200)
        .build()
}

#[test]
fn a_lookup_passes_and_a_scan_is_named_by_its_statement() {
    passes(suite("SELECT * FROM t WHERE id = 5", false));
    for on_another_thread in [false, true] {
        let finding = finds(suite("SELECT *\n  FROM t WHERE id + 0 = 5", on_another_thread));
        assert_eq!(finding.counter(), Some("sqlite.steps"));
        assert_says(finding, "dearest statement: SELECT * FROM t WHERE id + 0 = 5");
    }
}

#[test]
fn count_star_shows_in_pages_alone() {
    assert_eq!(finds(suite("SELECT count(*) FROM t", false)).counter(), Some("sqlite.pages"));
}

#[test]
fn loading_everything_shows_in_rows() {
    assert_says(finds(suite("SELECT * FROM t", false)), "sqlite.rows");
}

#[test]
fn it_is_blind_on_a_subject_without_sqlite() {
    assert_eq!(finds(with_fault(|_, _| {}).probe(probe::sqlite()).build()).kind(), twincheck::Kind::BlindProbe);
}
