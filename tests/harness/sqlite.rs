//! The SQLite probe, on queries whose cost each counter alone would misjudge.

use crate::toy::*;
use rusqlite::{Connection, ffi};
use twincheck::{Builder, Cost, Suite, ops, probe};

/// An op of zero runs `query`; any other adds that many rows.
fn suite(query: &'static str, on_another_thread: bool) -> Suite {
    unbounded(query, on_another_thread).axis("rows", |n| [n as u32]).contract(|_| Cost::log()).build()
}

fn unbounded(query: &'static str, on_another_thread: bool) -> Builder<u32, (), (), ()> {
    let open = |_: &twincheck::Env| {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch("CREATE TABLE t (id INTEGER PRIMARY KEY, padding, flag); CREATE INDEX narrow ON t (flag)")
            .unwrap();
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
        .ops(200)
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
    assert_eq!(finds(suite("SELECT count(*) FROM t NOT INDEXED", false)).counter(), Some("sqlite.pages"));
}

#[test]
fn a_survey_names_the_counter_on_which_count_star_is_linear() {
    let table = crate::survey::survey(
        &unbounded("SELECT count(*) FROM t NOT INDEXED", false).axis("rows", |n| [n as u32]).build(),
    );
    assert_says(&table, "rows sqlite.pages linear");
    assert_says(&table, "is linear in `rows`");
    assert_says(&table, "`sqlite.pages` for each unit");
}

#[test]
fn an_axis_that_ends_before_a_scan_is_plain_is_said_to_be_too_short() {
    // A page of this index holds hundreds of rows.
    const COUNT: &str = "SELECT count(*) FROM t INDEXED BY narrow";
    const SHORT: &str = "the axis `rows` is too short to tell whether";
    let up_to = |query, largest| unbounded(query, false).axis_up_to("rows", largest, |n| [n as u32]);
    let bounded = |query, largest| up_to(query, largest).contract(|_| Cost::log()).build();
    for largest in [65_536, 262_144] {
        assert_eq!(finds(bounded(COUNT, largest)).counter(), Some("sqlite.pages"));
    }
    assert_says(run_seed(&bounded(COUNT, 4_096), 1), SHORT);
    assert_says(crate::survey::survey(&up_to(COUNT, 4_096).build()), SHORT);
    let lookup = run_seed(&bounded("SELECT * FROM t WHERE id = 5", 4_096), 1);
    assert!(lookup.passed() && !lookup.to_string().contains(SHORT), "{lookup}");
}

#[test]
fn loading_everything_shows_in_rows() {
    assert_says(finds(suite("SELECT * FROM t", false)), "sqlite.rows");
}

#[test]
fn it_is_blind_on_a_subject_without_sqlite() {
    assert_eq!(finds(with_fault(|_, _| {}).probe(probe::sqlite()).build()).kind(), twincheck::Kind::BlindProbe);
}

#[test]
fn a_scan_is_blamed_on_the_line_that_ran_it() {
    assert_says(finds(suite("SELECT * FROM t WHERE id + 0 = 5", false)), "tests/harness/sqlite.rs:");
}

/// Op 1 does `work` on a file that `schema` has filled, and op 0 does nothing. Both may cost `most` on `counter`.
fn budgeted(schema: &'static str, work: fn(&Connection), counter: &'static str, most: [u64; 2]) -> Suite {
    let open = move |env: &twincheck::Env| {
        Connection::open(env.dir().join("db")).unwrap().execute_batch(schema).unwrap();
        Connection::open(env.dir().join("db")).unwrap()
    };
    twincheck::suite("sqlite", ops::arbitrary::<bool>())
        .reference(|_| (), |(), _| ())
        .candidate("c", open, move |db, &works| {
            if works {
                work(db);
            }
        })
        .probe(probe::sqlite())
        .contract(move |step| Cost::at_most(most[usize::from(*step.op())]).on(counter))
        .ops(40)
        .build()
}

#[test]
fn the_pages_of_a_blob_count_for_the_op_that_reads_them() {
    const BLOB: &str = "CREATE TABLE t (id INTEGER PRIMARY KEY, data); INSERT INTO t VALUES (1, zeroblob(409600))";
    let whole: fn(&Connection) =
        |db| drop(db.query_one("SELECT data FROM t", [], |row| row.get::<_, Vec<u8>>(0)).unwrap());
    let in_parts: fn(&Connection) =
        |db| db.blob_open("main", "t", "data", 1, true).unwrap().read_at_exact(&mut [0; 409_600], 0).unwrap();
    for read in [whole, in_parts] {
        passes(budgeted(BLOB, read, "sqlite.pages", [0, 250]));
        assert_eq!(finds(budgeted(BLOB, read, "sqlite.pages", [0, 95])).ops(), ["true"]);
    }
}

#[test]
fn only_rows_that_the_program_is_handed_count() {
    const TEXTS: &str = "CREATE VIRTUAL TABLE t USING fts5(text);
        WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) INSERT INTO t SELECT 'word ' || i FROM n";
    let first =
        |db: &Connection| db.query_one("SELECT text FROM t('word') ORDER BY rank LIMIT 1", [], |_| Ok(())).unwrap();
    passes(budgeted(TEXTS, first, "sqlite.rows", [0, 1]));
    assert_says(finds(budgeted(TEXTS, first, "sqlite.rows", [0, 0])), "cost 1");

    const BOXES: &str = "CREATE VIRTUAL TABLE t USING rtree(id, low, high); INSERT INTO t VALUES (1, 2, 3); ANALYZE";
    let any = |db: &Connection| db.query_one("SELECT id FROM t", [], |_| Ok(())).unwrap();
    passes(budgeted(BOXES, any, "sqlite.rows", [0, 1]));
}

#[test]
fn a_library_may_configure_sqlite_before_it_opens_anything() {
    let open = |_: &twincheck::Env| {
        static CONFIGURED: std::sync::Once = std::sync::Once::new();
        CONFIGURED.call_once(|| {
            // SAFETY: this option takes no argument, and a worker runs one subject at a time.
            let status = unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_SERIALIZED) };
            assert_eq!(status, 0);
        });
        Connection::open_in_memory().unwrap()
    };
    let suite = twincheck::suite("sqlite", ops::just(0u8)).reference(|_| (), |(), _| ());
    passes(
        suite
            .candidate("c", open, |db, _| db.execute_batch("SELECT 1 WHERE 0").unwrap())
            .probe(probe::sqlite())
            .ops(40)
            .build(),
    );
}

#[test]
fn the_pages_of_a_blob_in_memory_count_though_no_connection_is_asked() {
    let open = |_: &twincheck::Env| {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch("CREATE TABLE t (data); INSERT INTO t VALUES (zeroblob(409600))").unwrap();
        db
    };
    // The connection has no mutex. Another thread has it whenever the probe is read, and the op takes it back.
    let lent = move |env: &twincheck::Env| {
        let db = open(env);
        std::thread::spawn(move || db)
    };
    let read = |holder: &mut std::thread::JoinHandle<Connection>, &reads: &bool| {
        let (back, gets_back) = std::sync::mpsc::channel();
        let db = std::mem::replace(holder, std::thread::spawn(move || gets_back.recv().unwrap())).join().unwrap();
        if reads {
            db.blob_open("main", "t", "data", 1, true).unwrap().read_at_exact(&mut [0; 409_600], 0).unwrap();
        }
        back.send(db).unwrap();
    };
    let suite = |most: u64| {
        let suite = twincheck::suite("sqlite", ops::arbitrary::<bool>()).reference(|_| (), |(), _| ());
        let budget = move |reads: bool| Cost::at_most(if reads { most } else { 0 }).on("sqlite.pages");
        suite.candidate("c", lent, read).probe(probe::sqlite()).contract(move |step| budget(*step.op())).ops(40).build()
    };
    passes(suite(250));
    assert_eq!(finds(suite(95)).ops(), ["true"]);
}

#[test]
fn a_connection_is_not_touched_between_its_statements() {
    // Another thread may be using it then. Reading its counters would reset them.
    let cache_hits = |db: &Connection| {
        let (mut now, mut most) = (0, 0);
        // SAFETY: the connection is open, and both pointers are to numbers.
        unsafe { ffi::sqlite3_db_status(db.handle(), ffi::SQLITE_DBSTATUS_CACHE_HIT, &raw mut now, &raw mut most, 0) };
        now
    };
    let open = |_: &twincheck::Env| {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch("CREATE TABLE t (data); INSERT INTO t VALUES (zeroblob(9))").unwrap();
        (db, 0)
    };
    let read = move |(db, hits): &mut (Connection, i32), _: &u8| {
        assert_eq!(cache_hits(db), *hits);
        drop(db.blob_open("main", "t", "data", 1, true).unwrap());
        *hits = cache_hits(db);
        assert!(*hits > 0);
    };
    passes(
        twincheck::suite("sqlite", ops::just(0u8)).candidate("c", open, read).probe(probe::sqlite()).ops(40).build(),
    );
}
