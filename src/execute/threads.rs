//! Waits for the threads that a subject has left running, so that their panic or abort falls on its case.

use super::Process;
use std::cell::Cell;
use std::fs::File;
use std::time::{Duration, Instant};

/// A thread that takes longer is taken for one that stays, as a pool's do.
const PATIENCE: Duration = Duration::from_millis(100);
/// In all, so that a subject that leaves a slow thread in every case does not slow the search.
const MOST_WAITING: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_micros(50);

pub(super) struct Threads {
    /// A folder with a link for each thread. `None` where threads cannot be told from those of other tests.
    tasks: Option<File>,
    at_start: Cell<u64>,
    staying: Cell<u64>,
    waited: Cell<Duration>,
}

impl Threads {
    pub fn new(process: Process) -> Threads {
        let can_count = process == Process::Own && cfg!(target_os = "linux") && !cfg!(miri);
        let tasks = can_count.then(|| File::open("/proc/self/task").ok()).flatten();
        let at_start = links(tasks.as_ref());
        Threads { tasks, at_start: at_start.into(), staying: at_start.into(), waited: <_>::default() }
    }

    /// The harness has started a thread that stays.
    pub fn add_own(&self) {
        [&self.at_start, &self.staying].iter().for_each(|count| count.update(|count| count + 1));
    }

    /// Whether no thread of any subject is left.
    pub fn await_end(&self) -> bool {
        let mut count = links(self.tasks.as_ref());
        if count > self.staying.get() {
            let started = Instant::now();
            let patience = PATIENCE.min(MOST_WAITING.saturating_sub(self.waited.get()));
            while count > self.staying.get() && started.elapsed() < patience {
                std::thread::sleep(PAUSE);
                count = links(self.tasks.as_ref());
            }
            self.waited.set(self.waited.get() + started.elapsed());
        }
        self.staying.set(count);
        count <= self.at_start.get()
    }
}

fn links(folder: Option<&File>) -> u64 {
    #[cfg(unix)]
    if let Some(Ok(metadata)) = folder.map(File::metadata) {
        return std::os::unix::fs::MetadataExt::nlink(&metadata);
    }
    _ = folder;
    0
}
