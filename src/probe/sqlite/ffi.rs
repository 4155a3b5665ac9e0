//! The part of SQLite's interface that the probe uses.
//!
//! It is declared here, not taken from `libsqlite3-sys`: only one version of that crate can be in a
//! build, and the choice belongs to the user.

use std::ffi::{c_char, c_int, c_uint, c_void};

pub type Handle = *mut c_void;
pub type Entry = unsafe extern "C" fn(Handle, Handle, Handle) -> c_int;
type Tracer = unsafe extern "C" fn(c_uint, Handle, Handle, Handle) -> c_int;

unsafe extern "C" {
    pub fn sqlite3_auto_extension(entry: Entry) -> c_int;
    pub fn sqlite3_config(option: c_int, ...) -> c_int;
    pub fn sqlite3_trace_v2(db: Handle, events: c_uint, tracer: Tracer, context: Handle) -> c_int;
    pub fn sqlite3_stmt_status(statement: Handle, counter: c_int, reset: c_int) -> c_int;
    pub fn sqlite3_db_status(db: Handle, counter: c_int, now: *mut c_int, most: *mut c_int, reset: c_int) -> c_int;
    pub fn sqlite3_file_control(db: Handle, schema: *const c_char, what: c_int, result: Handle) -> c_int;
    pub fn sqlite3_sql(statement: Handle) -> *const c_char;
    pub fn sqlite3_open(path: *const c_char, db: *mut Handle) -> c_int;
    pub fn sqlite3_exec(db: Handle, sql: *const c_char, each_row: Handle, context: Handle, error: Handle) -> c_int;
    pub fn sqlite3_close(db: Handle) -> c_int;
}

pub const OK: c_int = 0;
pub const TRACE_STMT: c_uint = 1;
pub const TRACE_PROFILE: c_uint = 2;
pub const TRACE_ROW: c_uint = 4;
pub const TRACE_CLOSE: c_uint = 8;
pub const STMTSTATUS_VM_STEP: c_int = 4;
pub const DBSTATUS_CACHE_HIT: c_int = 7;
pub const DBSTATUS_CACHE_MISS: c_int = 8;
pub const FCNTL_FILE_POINTER: c_int = 7;
pub const FCNTL_VFS_POINTER: c_int = 27;
pub const CONFIG_PCACHE2: c_int = 18;
pub const CONFIG_GETPCACHE2: c_int = 19;

pub type Create = unsafe extern "C" fn(c_int, c_int, c_int) -> Handle;
pub type Fetch = unsafe extern "C" fn(Handle, c_uint, c_int) -> Handle;

/// `sqlite3_pcache_methods2`.
#[repr(C)]
#[derive(Default)]
pub struct CacheMethods {
    version: c_int,
    earlier: [usize; 3],
    pub create: Option<Create>,
    sizes: [usize; 2],
    pub fetch: Option<Fetch>,
    later: [usize; 5],
}

/// Version 3 of `sqlite3_io_methods`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FileMethods {
    pub version: c_int,
    close: usize,
    pub read: unsafe extern "C" fn(*mut File, Handle, c_int, i64) -> c_int,
    others: [usize; 16],
}

/// The start of `sqlite3_file`.
#[repr(C)]
pub struct File {
    pub methods: *const FileMethods,
}

/// The start of `sqlite3_vfs`.
#[repr(C)]
pub struct Vfs {
    numbers: [c_int; 3],
    next: usize,
    pub name: *const c_char,
}
