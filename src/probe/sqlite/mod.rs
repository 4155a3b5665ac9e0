//! Counts the work of every SQLite connection in the process.

mod ffi;
mod hooks;

use super::event::Event;
use super::{Probe, blame, unsettled};
use ffi::*;
use std::ffi::{CStr, c_int, c_uint};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// So many statements under way are kept track of.
const MOST_TRACKED: usize = 1024;
/// How long a read waits for a statement on another thread. It may be an open cursor, which does not end.
const PATIENCE: Duration = Duration::from_secs(1);

/// Counts `sqlite.rows` (rows handed to the program), `sqlite.steps` (virtual machine steps) and
/// `sqlite.pages` (page requests), and notes the dearest statement of each op.
///
/// It works with whichever SQLite the test links, through rusqlite, sqlx or anything else, and
/// needs no help from the code under test. It does not see connections that install a trace of
/// their own, nor pages read through `mmap`.
pub fn sqlite() -> impl Probe {
    Sqlite
}

struct Sqlite;

/// The callbacks never allocate, or an allocation probe would count them: buffers are reserved once.
struct SqliteWork {
    rows: u64,
    steps: u64,
    pages: u64,
    /// The pages that statements have said they asked for, since the last read.
    reported: u64,
    dearest: u64,
    dearest_sql: Vec<u8>,
    /// The program's own statements that are under way, by address, and whether on another thread than the one that reads.
    running: Vec<(usize, bool)>,
}

static WORK: Mutex<SqliteWork> = Mutex::new(SqliteWork {
    rows: 0,
    steps: 0,
    pages: 0,
    reported: 0,
    dearest: 0,
    dearest_sql: Vec::new(),
    running: Vec::new(),
});
static STATEMENT_ENDED: Condvar = Condvar::new();

thread_local! {
    static READS_HERE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

fn work() -> MutexGuard<'static, SqliteWork> {
    WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" fn attach(db: Handle, _: Handle, _: Handle) -> c_int {
    // SAFETY: SQLite passes the connection that it is opening.
    unsafe {
        hooks::count_reads(db);
        sqlite3_trace_v2(db, TRACE_STMT | TRACE_PROFILE | TRACE_ROW | TRACE_CLOSE, trace, db)
    }
}

/// The pages that a connection has asked for since the last call.
///
/// # Safety
/// `db` is open, and this thread is the one that is using it.
unsafe fn take_pages(db: Handle) -> u64 {
    let [hits, misses] = [DBSTATUS_CACHE_HIT, DBSTATUS_CACHE_MISS].map(|counter| {
        let mut now = 0;
        let mut most = 0;
        // SAFETY: as the caller promises.
        unsafe { sqlite3_db_status(db, counter, &raw mut now, &raw mut most, 1) };
        u64::from(now.cast_unsigned())
    });
    hits + misses
}

/// Whether the program ran this statement, and not SQLite for itself, as FTS5 does.
///
/// # Safety
/// `statement` is live, and `traced` is the text that SQLite traced it under.
unsafe fn is_the_program_s(statement: Handle, traced: Handle) -> bool {
    /// How FTS and R-tree read their settings while a statement is prepared: each start and end.
    const SETTINGS: [(&[u8], &[u8]); 4] = [
        (b"SELECT k, v FROM '", b"_config'"),
        (b"SELECT stat FROM '", b"_rowid'"),
        (b"SELECT length(data) FROM '", b"_node' WHERE nodeno = 1"),
        (b"PRAGMA '", b"'.page_size"),
    ];
    // SAFETY: as the caller promises.
    let own = unsafe { sqlite3_sql(statement) };
    // One that runs within another is traced under another text than its own.
    if own.is_null() || own != traced.cast() {
        return false;
    }
    // SAFETY: the text ends in NUL, and lives as long as the statement.
    let sql = unsafe { CStr::from_ptr(own) }.to_bytes();
    !SETTINGS.iter().any(|(start, end)| sql.starts_with(start) && sql.ends_with(end))
}

unsafe extern "C" fn trace(event: c_uint, db: Handle, statement: Handle, text: Handle) -> c_int {
    let address = statement as usize;
    match event {
        TRACE_ROW => {
            let mut work = work();
            if work.running.iter().any(|(running, _)| *running == address) {
                work.rows += 1;
                blame::note(Event::SqliteRows, 1);
            }
        }
        // SAFETY: for this event SQLite passes a live statement and a text.
        TRACE_STMT if unsafe { is_the_program_s(statement, text) } => work().start_statement(address),
        TRACE_PROFILE => {
            // SAFETY: for this event SQLite passes a live statement, and `db` is the context given
            // in `attach`. The text belongs to the statement and is copied before this returns.
            let (steps, pages, sql) = unsafe {
                let sql = sqlite3_sql(statement);
                let sql = if sql.is_null() { c"" } else { CStr::from_ptr(sql) };
                (u64::from(sqlite3_stmt_status(statement, STMTSTATUS_VM_STEP, 1).cast_unsigned()), take_pages(db), sql)
            };
            blame::note(Event::SqliteSteps, steps);
            blame::note(Event::SqlitePages, pages);
            work().end_statement(address, steps, pages, sql.to_bytes());
        }
        TRACE_CLOSE => {
            // SAFETY: the connection is still open.
            let pages = unsafe { take_pages(db) };
            work().reported += pages;
        }
        _ => {}
    }
    0
}

impl SqliteWork {
    fn start_statement(&mut self, address: usize) {
        self.running.retain(|(running, _)| *running != address);
        if self.running.len() == MOST_TRACKED {
            self.running.remove(0);
        }
        self.running.push((address, !READS_HERE.get()));
    }

    fn end_statement(&mut self, address: usize, steps: u64, pages: u64, sql: &[u8]) {
        self.steps += steps;
        self.reported += pages;
        if steps + pages > self.dearest {
            self.dearest = steps + pages;
            self.dearest_sql.clear();
            self.dearest_sql.extend(sql.iter().take(self.dearest_sql.capacity()));
        }
        let index = self.running.iter().position(|(running, _)| *running == address);
        if index.is_some_and(|index| self.running.remove(index).1) {
            STATEMENT_ENDED.notify_all();
        }
    }
}

impl Probe for Sqlite {
    fn name(&self) -> &str {
        "sqlite"
    }

    fn counters(&self) -> Vec<String> {
        ["sqlite.rows", "sqlite.steps", "sqlite.pages"].map(String::from).into()
    }

    fn start(&mut self) -> Result<(), String> {
        READS_HERE.set(true);
        let before = {
            let mut work = work();
            work.dearest_sql.reserve(2048);
            work.running.reserve(MOST_TRACKED);
            (work.rows, work.steps)
        };
        // A test would start SQLite. If the probe cannot see, it then shows by counting nothing.
        if !hooks::on_every_connection(attach) {
            return Ok(());
        }
        let mut db = null_mut();
        // SAFETY: the strings end in NUL, and SQLite accepts a connection that failed to open in both later calls.
        unsafe {
            sqlite3_open(c":memory:".as_ptr(), &raw mut db);
            sqlite3_exec(db, c"SELECT 1".as_ptr(), null_mut(), null_mut(), null_mut());
            sqlite3_close(db);
        }
        let work = work();
        if work.rows > before.0 && work.steps > before.1 {
            return Ok(());
        }
        Err("it did not see its own test statement; was SQLite built with SQLITE_OMIT_TRACE?".to_owned())
    }

    fn read(&mut self, totals: &mut [u64]) {
        // sqlx hands over a row before its thread resets the statement, which is when steps are
        // reported. Without the wait they would be charged to the next op.
        let waited = STATEMENT_ENDED
            .wait_timeout_while(work(), PATIENCE, |work| work.running.iter().any(|(_, elsewhere)| *elsewhere));
        let (mut work, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() {
            unsettled::note();
        }
        work.running.iter_mut().for_each(|(_, elsewhere)| *elsewhere = false);
        // A blob is read with no statement, and an open cursor has not reported yet. A connection cannot be asked from
        // here, since it may have no mutex and be in use on another thread.
        let asked = hooks::take_fetched().unwrap_or(work.reported);
        work.pages += asked.max(hooks::PAGES_READ.swap(0, Relaxed));
        work.reported = 0;
        totals.copy_from_slice(&[work.rows, work.steps, work.pages]);
    }

    fn before_op(&mut self) {
        work().dearest = 0;
    }

    fn notes(&mut self) -> Vec<String> {
        let work = work();
        if work.dearest == 0 {
            return Vec::new();
        }
        let sql = String::from_utf8_lossy(&work.dearest_sql);
        vec![format!("dearest statement: {}", sql.split_whitespace().collect::<Vec<_>>().join(" "))]
    }
}
