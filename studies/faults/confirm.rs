//! Shows each finding without twincheck. It makes what a fault leaves by cutting or mixing files, by a limit on their
//! size, or by standing in for libc's `pwrite64` and syncs. It fails if an engine gets over that.

use persy::{ByteVec, Persy};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// It is given an empty folder, and says what went wrong in the engine, if anything did.
type Check = fn(&Path) -> Result<Option<String>>;
/// It runs before each `pwrite64`, and says how many of the bytes fit. With none, the disk is full.
type Hook = Box<dyn FnMut(usize) -> usize + Send>;

static HOOK: Mutex<Option<Hook>> = Mutex::new(None);
/// The inodes that have been synced.
static SYNCED: Mutex<Vec<u64>> = Mutex::new(Vec::new());

#[unsafe(no_mangle)]
unsafe extern "C" fn pwrite64(file: i32, bytes: *const u8, length: usize, offset: i64) -> isize {
    let fit = HOOK.lock().unwrap().as_mut().map_or(length, |hook| hook(length));
    // SAFETY: the caller vouches for `length` bytes, and no hook gives more.
    unsafe {
        if fit == 0 && length > 0 {
            *libc::__errno_location() = libc::ENOSPC;
            return -1;
        }
        libc::syscall(libc::SYS_pwrite64, file, bytes, fit, offset) as isize
    }
}

#[unsafe(no_mangle)]
extern "C" fn fsync(file: i32) -> i32 {
    SYNCED.lock().unwrap().extend(fs::metadata(format!("/proc/self/fd/{file}")).map(|file| file.ino()));
    // SAFETY: it takes no pointer.
    unsafe { libc::syscall(libc::SYS_fsync, file) as i32 }
}

#[unsafe(no_mangle)]
extern "C" fn fdatasync(file: i32) -> i32 {
    fsync(file)
}

fn syncs<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<bool> {
    SYNCED.lock().unwrap().clear();
    work()?;
    Ok(SYNCED.lock().unwrap().contains(&fs::metadata(path)?.ino()))
}

fn with_hook<T>(hook: impl FnMut(usize) -> usize + Send + 'static, work: impl FnOnce() -> T) -> T {
    *HOOK.lock().unwrap() = Some(Box::new(hook));
    let outcome = work();
    *HOOK.lock().unwrap() = None;
    outcome
}

/// No file can be written past `limit` meanwhile.
fn with_limit<T>(limit: u64, work: impl FnOnce() -> T) -> T {
    // SAFETY: each pointer is to a value that outlives the call.
    let set = |limit| unsafe {
        let mut limits = std::mem::zeroed();
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        assert_eq!(libc::getrlimit(libc::RLIMIT_FSIZE, &mut limits), 0);
        let old = std::mem::replace(&mut limits.rlim_cur, limit);
        assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &limits), 0);
        old
    };
    let old = set(limit);
    let outcome = work();
    set(old);
    outcome
}

/// The error or the panic.
fn trouble<T>(work: impl FnOnce() -> Result<T>) -> Option<String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.err().map(|error| error.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Some(format!("a panic: {}", text.unwrap_or_default().lines().next().unwrap_or_default()))
        }
    }
}

/// The file as it is before each `pwrite64` of `work`, which is what a kill there would leave.
fn before_each_write<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<Vec<Vec<u8>>> {
    let (path, (sender, images)) = (path.to_owned(), std::sync::mpsc::channel());
    with_hook(move |length| sender.send(fs::read(&path).unwrap()).map_or(length, |()| length), work)?;
    Ok(images.into_iter().collect())
}

/// `new`, but for one sector that still has what `old` had, for each sector in which they differ.
fn torn(old: &[u8], new: &[u8], size: usize) -> Vec<Vec<u8>> {
    let without = |start: usize| {
        let byte = |at: usize| if (start..start + size).contains(&at) { *old.get(at).unwrap_or(&0) } else { new[at] };
        (0..new.len()).map(byte).collect()
    };
    (0..new.len()).step_by(size).map(without).filter(|image| *image != new).collect()
}

/// The first trouble that `read` has with one of the images. It must have none with the file as it is.
fn on_images<T>(path: &Path, images: Vec<Vec<u8>>, read: impl Fn() -> Result<T>) -> Result<Option<String>> {
    read()?;
    let mut troubles = Vec::new();
    for image in &images {
        fs::write(path, image)?;
        troubles.extend(trouble(&read));
    }
    Ok(troubles.first().map(|first| format!("{} of {} images: {first}", troubles.len(), images.len())))
}

/// The first open fails for lack of space, and the second has all that it wants.
fn after_a_failed_creation<T>(open: impl Fn() -> Result<T>) -> Result<Option<String>> {
    with_limit(16, || trouble(&open)).ok_or("the first open did not fail")?;
    Ok(trouble(open))
}

fn jammdb_commit(dir: &Path) -> Result<Option<String>> {
    let path = dir.join("db");
    let db = jammdb::DB::open(&path)?;
    let (old, change) = (fs::read(&path)?, db.tx(true)?);
    change.create_bucket("rows")?.put("key", "value")?;
    change.commit()?;
    drop(db);
    on_images(&path, torn(&old, &fs::read(&path)?, 4_096), || Ok(jammdb::DB::open(&path)?))
}

fn redb_creation(dir: &Path) -> Result<Option<String>> {
    let path = dir.join("db");
    let open = || Ok(redb5::Database::create(&path)?);
    on_images(&path, before_each_write(&path, open)?, open)
}

/// If the first open does not sync the file, a loss of power may leave it with no bytes, or with zeros.
fn unsynced_creation<T>(path: &Path, open: impl Fn() -> Result<T>) -> Result<Option<String>> {
    if syncs(path, &open)? {
        return Ok(None);
    }
    on_images(path, vec![Vec::new(), vec![0; fs::read(path)?.len()]], open)
}

fn queue_header(dir: &Path) -> Result<Option<String>> {
    let open = || queue_file::QueueFile::open(dir.join("queue"));
    let mut queue = open()?;
    queue.add_n([&b"first"[..], b"second"])?;
    with_limit(16, || queue.remove()).err().ok_or("the removal did not fail")?;
    drop(queue);
    let items: Vec<String> = open()?.iter().map(|item| String::from_utf8_lossy(&item).into()).collect();
    Ok((items.last().is_none_or(|last| last != "second")).then(|| format!("the queue holds {items:?}")))
}

fn queue_emptied(dir: &Path) -> Result<Option<String>> {
    let open = || Ok(queue_file2::QueueFile::open(dir.join("queue"))?);
    let mut queue: queue_file2::QueueFile = open()?;
    queue.add(b"item")?;
    queue.remove()?;
    drop(queue);
    Ok(trouble(open))
}

fn fjall_open(dir: &Path) -> Result<(fjall::Keyspace, fjall::Database)> {
    let db = fjall::Database::builder(dir).open()?;
    Ok((db.keyspace("rows", fjall::KeyspaceCreateOptions::default)?, db))
}

fn fjall_journal(dir: &Path) -> Result<Option<String>> {
    let (path, (rows, db)) = (dir.join("0.jnl"), fjall_open(dir)?);
    // The rest of its 64 MiB is a hole.
    let start = || {
        let mut bytes = [0; 4_096];
        File::open(&path)?.read_exact(&mut bytes).map(|()| bytes)
    };
    rows.insert("synced", "value")?;
    db.persist(fjall::PersistMode::SyncAll)?;
    let old = start()?;
    rows.insert("in flight", [1; 1_500])?;
    drop((rows, db));
    let read = || Ok(fjall_open(dir)?.0.get("synced")?.ok_or("the synced row is gone")?);
    on_images(&path, torn(&old, &start()?, 512), read)
}

fn persy_open(path: &Path) -> Result<Persy> {
    Ok(Persy::open_or_create_with(path, persy::Config::new(), |db| {
        let mut change = db.begin()?;
        change.create_index::<ByteVec, ByteVec>("rows", persy::ValueMode::Replace)?;
        Ok(change.prepare()?.commit()?)
    })?)
}

fn persy_put(db: &Persy, key: u8) -> Result<persy::TransactionFinalize> {
    let mut change = db.begin()?;
    change.put::<ByteVec, ByteVec>("rows", vec![key].into(), Vec::new().into())?;
    Ok(change.prepare()?)
}

/// Opens the file, reads, writes and reads again.
fn persy_use(path: &Path) -> Result<()> {
    let db = persy_open(path)?;
    db.one::<ByteVec, ByteVec>("rows", &vec![0].into())?;
    persy_put(&db, 1)?.commit()?;
    db.one::<ByteVec, ByteVec>("rows", &vec![1].into())?.map(drop).ok_or("a new row is not there".into())
}

fn persy_power(dir: &Path, has_returned: bool) -> Result<Option<String>> {
    let path = dir.join("db");
    let db = persy_open(&path)?;
    let old = fs::read(&path)?;
    // Preparing ends with the transaction's one sync, and the commit then writes more.
    let prepared = persy_put(&db, 0)?;
    let synced = fs::read(&path)?;
    prepared.commit()?;
    let committed = fs::read(&path)?;
    drop(db);
    let images = if has_returned { torn(&synced, &committed, 4_096) } else { torn(&old, &synced, 4_096) };
    on_images(&path, images, || persy_use(&path))
}

fn persy_full_disk(dir: &Path) -> Result<Option<String>> {
    let mut troubles = Vec::new();
    for cut in 1.. {
        let (path, mut count) = (dir.join(cut.to_string()), 0);
        let db = persy_open(&path)?;
        let hook = move |length| {
            count += 1;
            [(cut, length / 2), (cut + 1, 0)].iter().find(|(at, _)| *at == count).map_or(length, |(_, fit)| *fit)
        };
        if with_hook(hook, || trouble(|| Ok(persy_put(&db, 0)?.commit()?))).is_none() {
            return Ok(troubles.first().map(|first| format!("{} of {} writes: {first}", troubles.len(), cut - 1)));
        }
        drop(db);
        troubles.extend(trouble(|| persy_use(&path)));
    }
    unreachable!()
}

fn sled_open(dir: &Path) -> Result<sled::Db> {
    // Its threads may hold its lock for a moment after it is dropped.
    if let Ok(file) = File::open(dir.join("db")) {
        file.lock()?;
    }
    Ok(sled::Config::new().path(dir).flush_every_ms(None).open()?)
}

fn sled_flush(dir: &Path) -> Result<Option<String>> {
    let db = sled_open(dir)?;
    let length = || fs::metadata(dir.join("db")).map(|file| file.len());
    let old = length()?;
    let is_synced = syncs(&dir.join("db"), || Ok(db.insert("key", "value").and_then(|_| db.flush())?))?;
    let new = length()?;
    Ok((new > old && !is_synced).then(|| format!("`db` grew from {old} to {new} bytes with no sync")))
}

const CHECKS: &[(&str, Check)] = &[
    ("fjall, creation", |dir| after_a_failed_creation(|| fjall_open(dir))),
    ("fjall, a torn journal", fjall_journal),
    ("jammdb, creation", |dir| after_a_failed_creation(|| Ok(jammdb::DB::open(dir.join("db"))?))),
    ("jammdb, a torn commit", jammdb_commit),
    ("okaywal, creation", |dir| {
        after_a_failed_creation(|| Ok(okaywal::WriteAheadLog::recover(dir, okaywal::LogVoid)?))
    }),
    ("persy, creation", |dir| after_a_failed_creation(|| persy_open(&dir.join("db")))),
    ("persy, a torn commit", |dir| persy_power(dir, false)),
    ("persy, after a commit", |dir| persy_power(dir, true)),
    ("persy, a full disk in a commit", |_| {
        // Which write does harm, if any, varies from run to run.
        (0..20).find_map(|_| persy_full_disk(tempfile::tempdir().ok()?.path()).transpose()).transpose()
    }),
    ("queue-file 1, creation", |dir| {
        unsynced_creation(&dir.join("queue"), || Ok(queue_file::QueueFile::open(dir.join("queue"))?))
    }),
    ("queue-file 1, a torn header", queue_header),
    ("queue-file 2, creation", |dir| {
        unsynced_creation(&dir.join("queue"), || Ok(queue_file2::QueueFile::open(dir.join("queue"))?))
    }),
    ("queue-file 2, emptied", queue_emptied),
    ("redb 5, creation", redb_creation),
    ("sled, creation", |dir| after_a_failed_creation(|| sled_open(dir))),
    ("sled, its settings", |dir| unsynced_creation(&dir.join("conf"), || sled_open(dir))),
    ("sled, a flush", sled_flush),
];

fn main() -> Result<ExitCode> {
    std::panic::set_hook(Box::new(|_| {}));
    let mut status = ExitCode::SUCCESS;
    for (name, check) in CHECKS {
        match check(tempfile::tempdir()?.path()) {
            Ok(Some(trouble)) => println!("{name}: {trouble}"),
            other => {
                println!("{name}: NOT CONFIRMED: {other:?}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
