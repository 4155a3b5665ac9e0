//! The process between the one that the user started and the one that does the work. However either of those ends, it
//! leaves no folder and no child behind.

use crate::process::Result;
use rustix::process::{self, Pid, Signal, WaitOptions};
use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::time::{Duration, Instant};

/// How long a child has to end by itself, before it is killed.
const GRACE: Duration = Duration::from_secs(2);

/// Runs `job` with a scratch folder. If it is stopped, `salvage` sees that folder before it goes.
///
/// This returns in three processes, each of which must then exit with that status. No thread may have been started.
pub fn guarded(job: impl FnOnce(&Path) -> Result<u8>, salvage: impl FnOnce(&Path)) -> Result<u8> {
    let failed = |error: io::Error| format!("cannot start a process: {error}");
    let (lifeline, held) = io::pipe().map_err(failed)?;
    if let Some(guardian) = fork().map_err(failed)? {
        return Ok(wait_for(guardian).unwrap_or(2));
    }
    drop(held);
    // A sandbox may refuse this. Cargo's children are then out of reach.
    let _ = process::set_child_subreaper(Some(process::getpid()));
    let scratch = tempfile::Builder::new().prefix("cargo-twincheck-").tempdir();
    let scratch = scratch.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let group = parent_and_group(process::getpid()).map(|(_, group)| group);
    let Some(runner) = fork().map_err(failed)? else { return job(&scratch.keep()) };

    // Out of reach of Ctrl-C, and of whatever else is sent to the whole group.
    let _ = process::setpgid(None, None);
    std::thread::spawn(move || end_with(lifeline, runner));
    Ok(wait_for(runner).unwrap_or_else(|| {
        end_children(group);
        salvage(scratch.path());
        2
    }))
}

/// The child's id, or `None` in the child.
fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: there is one thread, so the child inherits no lock that is held.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        child => Ok(Pid::from_raw(child)),
    }
}

/// The pipe closes when the process that the user started is dead.
fn end_with(mut lifeline: PipeReader, runner: Pid) {
    let _ = lifeline.read_to_end(&mut Vec::new());
    let _ = process::kill_process(runner, Signal::KILL);
}

/// Its exit status, or `None` if a signal has ended it.
fn wait_for(wanted: Pid) -> Option<u8> {
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((child, status))) if child == wanted => return status.exit_status().map(|status| status as u8),
            Err(rustix::io::Errno::CHILD) => return None,
            _ => {}
        }
    }
}

/// Ends the adopted children in the run's process group, and so adopts theirs. Those that have left the group are
/// servers, such as sccache's, and the guardians of workers, which have their own folders to remove.
fn end_children(group: Option<i32>) {
    let start = Instant::now();
    let mut asked = Vec::new();
    // A process that the kernel holds up must not keep this one for ever.
    while start.elapsed() < 2 * GRACE {
        while let Ok(Some(_)) = process::wait(WaitOptions::NOHANG) {}
        let ours = group.map(|group| (process::getpid().as_raw_pid(), group));
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let all = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
        let children: Vec<Pid> = all.filter(|&pid| ours.is_some() && parent_and_group(pid) == ours).collect();
        if children.is_empty() {
            return;
        }
        for child in children {
            if start.elapsed() > GRACE {
                let _ = process::kill_process(child, Signal::KILL);
            } else if !asked.contains(&child) {
                let _ = process::kill_process(child, Signal::TERM);
                asked.push(child);
            }
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn parent_and_group(pid: Pid) -> Option<(i32, i32)> {
    let stat = std::fs::read(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ').skip(1);
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
}
