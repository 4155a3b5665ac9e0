//! Gets the probe into SQLite without changing what a program can do with it.

use super::ffi::*;
use std::ffi::{CStr, c_int, c_uint};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// A smaller read is of the file's header.
const SMALLEST_PAGE: c_int = 512;

/// The pages read from main database files. The pages of a large value go past the cache and its counters.
pub static PAGES_READ: AtomicU64 = AtomicU64::new(0);

static PAGES_FETCHED: AtomicU64 = AtomicU64::new(0);
static IS_CACHE_OURS: AtomicBool = AtomicBool::new(false);

/// The page cache's own methods, and what is to be called for each connection.
static DEFERRED: OnceLock<(Option<Create>, Option<Fetch>, Entry)> = OnceLock::new();

/// The pages asked of any cache since the last call, unless SQLite was running before it could be told to count them.
pub fn take_fetched() -> Option<u64> {
    IS_CACHE_OURS.load(Relaxed).then(|| PAGES_FETCHED.swap(0, Relaxed))
}

unsafe extern "C" fn fetch(cache: Handle, page: c_uint, may_create: c_int) -> Handle {
    // Without leave to create it, SQLite only looks whether the page is there.
    PAGES_FETCHED.fetch_add(u64::from(may_create != 0), Relaxed);
    let (_, fetch, _) = DEFERRED.get().expect("set before this was installed");
    // SAFETY: this stands in for the cache's own `fetch`.
    unsafe { fetch.map_or(null_mut(), |fetch| fetch(cache, page, may_create)) }
}

/// Has `attach` called for every new connection, and says whether SQLite was running already. If it was not, this
/// does not start it, since a library may yet want to configure it.
pub fn on_every_connection(attach: Entry) -> bool {
    let mut methods = CacheMethods::default();
    // SAFETY: both options take a pointer to this struct, and are refused once SQLite runs.
    unsafe {
        if sqlite3_config(CONFIG_GETPCACHE2, &raw mut methods) != OK {
            sqlite3_auto_extension(attach);
            return true;
        }
        if DEFERRED.set((methods.create.replace(as_a_connection_opens), methods.fetch.replace(fetch), attach)).is_ok() {
            sqlite3_config(CONFIG_PCACHE2, &raw const methods);
        }
    }
    false
}

/// A connection makes its page cache before it loads extensions. The cache's `init` is too early: adding an extension
/// from there deadlocks.
unsafe extern "C" fn as_a_connection_opens(page: c_int, extra: c_int, may_purge: c_int) -> Handle {
    let (create, _, attach) = DEFERRED.get().expect("set before this was installed");
    IS_CACHE_OURS.store(true, Relaxed);
    // SAFETY: this stands in for the cache's own `create`. Adding an extension twice does nothing.
    unsafe {
        sqlite3_auto_extension(*attach);
        create.map_or(null_mut(), |create| create(page, extra, may_purge))
    }
}

/// A file's methods with `read` replaced, and the real ones.
#[repr(C)]
struct Counting {
    methods: FileMethods,
    real: &'static FileMethods,
}

/// # Safety
/// `db` is a connection that is being opened.
pub unsafe fn count_reads(db: Handle) {
    static MADE: Mutex<[Option<Counting>; 4]> = Mutex::new([const { None }; 4]);
    let mut file = null_mut::<File>();
    let mut vfs = null::<Vfs>();
    // SAFETY: each call writes one pointer. The methods of SQLite's own file systems are static and, unlike
    // others, are not told apart by their address. Ours are static too, and never change once made.
    unsafe {
        sqlite3_file_control(db, null(), FCNTL_FILE_POINTER, (&raw mut file).cast());
        sqlite3_file_control(db, null(), FCNTL_VFS_POINTER, (&raw mut vfs).cast());
        let is_native = |vfs: &Vfs| {
            [&b"unix"[..], b"win32"].iter().any(|name| CStr::from_ptr(vfs.name).to_bytes().starts_with(name))
        };
        let Some(file) = file.as_mut().filter(|_| vfs.as_ref().is_some_and(is_native)) else { return };
        let Some(real) = file.methods.as_ref().filter(|real| real.version == 3) else { return };
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        // Connections that share a cache share the file.
        if made.iter().flatten().any(|made| std::ptr::eq(&made.methods, real)) {
            return;
        }
        if let Some(slot) = made.iter_mut().find(|made| made.as_ref().is_none_or(|made| std::ptr::eq(made.real, real)))
        {
            let mut methods = *real;
            methods.read = read;
            file.methods = std::ptr::from_ref(slot.get_or_insert(Counting { methods, real })).cast();
        }
    }
}

unsafe extern "C" fn read(file: *mut File, to: Handle, length: c_int, at: i64) -> c_int {
    PAGES_READ.fetch_add(u64::from(length >= SMALLEST_PAGE), Relaxed);
    // SAFETY: only `count_reads` makes this a file's method, as part of a `Counting`.
    unsafe { ((*(*file).methods.cast::<Counting>()).real.read)(file, to, length, at) }
}
