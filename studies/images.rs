//! Crash images checked in a second of CPU, on SQLite, and the scratch space that a long run takes.
//!
//!     cargo bench -p twincheck --bench images

#[cfg(target_os = "linux")]
mod linux {
    use rusqlite::{Connection, OptionalExtension};
    use std::collections::BTreeMap;
    use std::path::Path;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use twincheck::{Fault, Settings};

    fn open(folder: &Path, journal: &str) -> rusqlite::Result<Connection> {
        let db = Connection::open(folder.join("rows.db"))?;
        let table = "CREATE TABLE IF NOT EXISTS rows (key INTEGER PRIMARY KEY, value)";
        db.execute_batch(&format!("PRAGMA synchronous = extra; PRAGMA journal_mode = {journal}; {table}")).map(|()| db)
    }

    twincheck::calls! {
        suite rows {
            reference: BTreeMap::<u16, u32>::new(),
            candidate "wal": open(env.dir(), "wal")?,
            candidate "rollback": open(env.dir(), "delete")?,
        }

        fn insert(key: u16, value: u32) -> () { candidate => it.execute("REPLACE INTO rows VALUES (?, ?)", (key, value))? }
        fn remove(key: &u16) -> () { candidate => it.execute("DELETE FROM rows WHERE key = ?", [key])? }
        fn get(key: &u16) {
            candidate => it.query_row("SELECT value FROM rows WHERE key = ?", [key], |row| row.get::<_, u32>(0)).optional()?
        }
    }

    /// Of this process, and of the workers that have ended.
    fn cpu_seconds() -> f64 {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        let ticks = stat.rsplit(')').next().unwrap().split(' ').skip(12).take(4);
        // SAFETY: it takes no pointer.
        ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
            / unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as f64
    }

    fn bytes_in(path: &Path) -> u64 {
        let within = path.read_dir().map(|entries| entries.flatten().map(|entry| bytes_in(&entry.path())).sum());
        within.unwrap_or_else(|_| path.metadata().map_or(0, |metadata| metadata.len()))
    }

    pub fn main() {
        let is_worker = std::env::var_os("TWINCHECK_WORKER").is_some();
        let scratch = (!is_worker).then(|| tempfile::tempdir_in("/dev/shm").unwrap());
        // SAFETY: there is no other thread yet.
        scratch.iter().for_each(|scratch| unsafe { std::env::set_var("TMPDIR", scratch.path()) });
        for (candidate, cases) in [("wal", 100), ("wal", 1_000), ("rollback", 100), ("rollback", 1_000)] {
            // A budget of one op of the usual 50,000 leaves nothing but the faults to time.
            let suite = rows().faults([Fault::Power]).fault_cases(cases * 50_000).build();
            let settings = Settings::default().seed(1).ops(1).jobs(1).candidate(candidate).corpus("none").save(false);
            let (is_running, start) = (AtomicBool::new(true), cpu_seconds());
            let (report, most) = std::thread::scope(|scope| {
                let watcher = scope.spawn(|| {
                    let sizes = scratch
                        .iter()
                        .cycle()
                        .map(|scratch| bytes_in(scratch.path()))
                        .take_while(|_| is_running.load(Relaxed));
                    sizes.inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20))).max()
                });
                let report = suite.run(&settings);
                is_running.store(false, Relaxed);
                (report.unwrap(), watcher.join().unwrap().unwrap_or(0))
            });
            assert!(report.passed(), "{report}");
            let (images, kib) = (report.images(), most >> 10);
            let rate = images as f64 / (cpu_seconds() - start);
            println!(
                "{candidate}, {cases} cases: {images} images, {rate:.0} in a CPU-second, at most {kib} KiB of scratch"
            );
        }
    }
}

fn main() {
    #[cfg(target_os = "linux")]
    linux::main();
}
