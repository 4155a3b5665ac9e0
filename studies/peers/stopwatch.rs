//! The CPU time that a job takes to see a failure, read from outside. It needs Linux.
//!
//! Whichever process of the job first sees a wrong answer makes a file and sleeps. So no tool shrinks, none pays for
//! reading a clock, and all are stopped by the same rule.

use crate::tools::Job;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// The CPU time that each run gets.
pub const LIMIT: Duration = Duration::from_secs(1);
const SEEN: &str = "seen";

/// For the job to call.
pub fn stop(folder: &Path) -> ! {
    std::fs::write(folder.join(SEEN), "").unwrap();
    // The job is killed long before, unless the table was.
    std::thread::sleep(Duration::from_secs(10));
    std::process::exit(1)
}

/// CPU seconds from the job's start to its first failure, if that comes within the limit.
pub fn first_failure(job: Job) -> Option<f64> {
    let folder = std::env::temp_dir().join(format!("twincheck-peers-{}", std::process::id()));
    std::fs::create_dir(&folder).unwrap();
    let job =
        serde_json::to_string(&Job { budget: u64::MAX, jobs: 1, stopwatch: Some(folder.clone()), ..job }).unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap()).arg(&job).stdout(Stdio::null()).spawn().unwrap();
    let seconds = loop {
        std::thread::sleep(Duration::from_millis(5));
        let (is_seen, seconds) = (folder.join(SEEN).exists(), cpu(child.id() as libc::pid_t));
        if seconds >= LIMIT.as_secs_f64() {
            break None;
        } else if is_seen {
            break Some(seconds);
        }
        assert!(child.try_wait().unwrap().is_none(), "{job} ended with time left and no wrong answer");
    };
    let workers = descendants(child.id() as libc::pid_t);
    child.kill().unwrap();
    child.wait().unwrap();
    // They end with the job. Until then one could still make the file, which the next job would take for its own.
    while workers.iter().any(|&worker| stat(worker).first().is_some_and(|state| state != "Z")) {
        std::thread::sleep(Duration::from_millis(1));
    }
    std::fs::remove_dir_all(folder).unwrap();
    seconds
}

/// The fields of `/proc/PID/stat` from the third on; none if the process is gone.
fn stat(process: libc::pid_t) -> Vec<String> {
    let text = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    text.rsplit_once(") ").map_or(Vec::new(), |(_, fields)| fields.split(' ').map(String::from).collect())
}

/// With the process itself.
fn descendants(process: libc::pid_t) -> Vec<libc::pid_t> {
    let all = std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let parents: Vec<(libc::pid_t, libc::pid_t)> =
        all.filter_map(|child| Some((child, stat(child).get(1)?.parse().ok()?))).collect();
    let (mut found, mut next) = (vec![process], 0);
    while let Some(&parent) = found.get(next) {
        found.extend(parents.iter().filter(|pair| pair.1 == parent).map(|pair| pair.0));
        next += 1;
    }
    found
}

/// User and system seconds of a process and all under it. Those that have ended are known only to a clock tick.
fn cpu(process: libc::pid_t) -> f64 {
    let of_one = |process| {
        let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
        // SAFETY: the calls only write to the two variables. For a process that is gone, the time stays zero.
        let ticks_a_second = unsafe {
            if libc::clock_getcpuclockid(process, &raw mut clock) == 0 {
                libc::clock_gettime(clock, &raw mut time);
            }
            libc::sysconf(libc::_SC_CLK_TCK)
        };
        // `cutime` and `cstime`.
        let ended: f64 = stat(process).iter().skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum();
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9 + ended / ticks_a_second as f64
    };
    descendants(process).into_iter().map(of_one).sum()
}
