//! Counts the work of every SQLite connection in the process.
//!
//! The functions are declared here, not taken from `libsqlite3-sys`: only one version of that crate
//! can be in a build, and the choice belongs to the user.

use super::Probe;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

type Handle = *mut c_void;
type Tracer = unsafe extern "C" fn(c_uint, Handle, Handle, Handle) -> c_int;

unsafe extern "C" {
    fn sqlite3_auto_extension(entry: unsafe extern "C" fn(Handle, Handle, Handle) -> c_int) -> c_int;
    fn sqlite3_trace_v2(db: Handle, events: c_uint, tracer: Tracer, context: Handle) -> c_int;
    fn sqlite3_stmt_status(statement: Handle, counter: c_int, reset: c_int) -> c_int;
    fn sqlite3_db_status(db: Handle, counter: c_int, now: *mut c_int, most: *mut c_int, reset: c_int) -> c_int;
    fn sqlite3_sql(statement: Handle) -> *const c_char;
    fn sqlite3_open(path: *const c_char, db: *mut Handle) -> c_int;
    fn sqlite3_exec(db: Handle, sql: *const c_char, each_row: Handle, context: Handle, error: Handle) -> c_int;
    fn sqlite3_close(db: Handle) -> c_int;
}

const TRACE_STMT: c_uint = 1;
const TRACE_PROFILE: c_uint = 2;
const TRACE_ROW: c_uint = 4;
const STMTSTATUS_VM_STEP: c_int = 4;
const DBSTATUS_CACHE_HIT: c_int = 7;
const DBSTATUS_CACHE_MISS: c_int = 8;

/// How long a read waits for a statement on another thread before taking it for an open cursor.
const PATIENCE: Duration = Duration::from_millis(200);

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
struct Work {
    rows: u64,
    steps: u64,
    pages: u64,
    dearest: u64,
    dearest_sql: Vec<u8>,
    /// Statements under way on threads other than the one that reads, by address.
    elsewhere: Vec<usize>,
}

static WORK: Mutex<Work> =
    Mutex::new(Work { rows: 0, steps: 0, pages: 0, dearest: 0, dearest_sql: Vec::new(), elsewhere: Vec::new() });
static STATEMENT_ENDED: Condvar = Condvar::new();

thread_local! {
    static READS_HERE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

fn work() -> MutexGuard<'static, Work> {
    WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" fn attach(db: Handle, _: Handle, _: Handle) -> c_int {
    // SAFETY: SQLite passes the connection that it is opening.
    unsafe { sqlite3_trace_v2(db, TRACE_STMT | TRACE_PROFILE | TRACE_ROW, trace, db) }
}

unsafe extern "C" fn trace(event: c_uint, db: Handle, statement: Handle, _: Handle) -> c_int {
    let address = statement as usize;
    match event {
        TRACE_ROW => work().rows += 1,
        TRACE_STMT if !READS_HERE.get() => {
            let elsewhere = &mut work().elsewhere;
            if elsewhere.len() < elsewhere.capacity() && !elsewhere.contains(&address) {
                elsewhere.push(address);
            }
        }
        TRACE_PROFILE => {
            // SAFETY: for this event SQLite passes a live statement, and `db` is the context given
            // in `attach`. The text belongs to the statement and is copied before this returns.
            let (steps, pages, sql) = unsafe {
                let pages = [DBSTATUS_CACHE_HIT, DBSTATUS_CACHE_MISS].map(|counter| {
                    let (mut now, mut most) = (0, 0);
                    sqlite3_db_status(db, counter, &raw mut now, &raw mut most, 1);
                    u64::from(now.cast_unsigned())
                });
                let sql = sqlite3_sql(statement);
                let sql = if sql.is_null() { c"" } else { CStr::from_ptr(sql) };
                (
                    u64::from(sqlite3_stmt_status(statement, STMTSTATUS_VM_STEP, 1).cast_unsigned()),
                    pages[0] + pages[1],
                    sql,
                )
            };
            work().end_statement(address, steps, pages, sql.to_bytes());
        }
        _ => {}
    }
    0
}

impl Work {
    fn end_statement(&mut self, address: usize, steps: u64, pages: u64, sql: &[u8]) {
        self.steps += steps;
        self.pages += pages;
        if steps + pages > self.dearest {
            self.dearest = steps + pages;
            self.dearest_sql.clear();
            self.dearest_sql.extend(sql.iter().take(self.dearest_sql.capacity()));
        }
        if let Some(index) = self.elsewhere.iter().position(|&other| other == address) {
            self.elsewhere.swap_remove(index);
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
            work.elsewhere.reserve(64);
            (work.rows, work.steps)
        };
        let mut db = null_mut();
        // SAFETY: `attach` has the signature of an extension's entry point, the strings end in NUL,
        // and SQLite accepts a connection that failed to open in both later calls.
        unsafe {
            sqlite3_auto_extension(attach);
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
        let waited = STATEMENT_ENDED.wait_timeout_while(work(), PATIENCE, |work| !work.elsewhere.is_empty());
        let (mut work, _) = waited.unwrap_or_else(PoisonError::into_inner);
        work.elsewhere.clear();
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
