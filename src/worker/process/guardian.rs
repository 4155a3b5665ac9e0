//! The process between a run and its worker, which leaves nothing behind however either of them ends.
//!
//! A program that is started as a worker forks before `main`, while it has one thread and has run none
//! of the user's code. The child goes on as the worker. The parent owns its folder, adopts whatever it
//! starts, and ends them all once the worker is dead or the run's socket has closed.

use crate::execute::confine::TEMPORARY;
use rustix::process::{self, Pid, Signal, WaitOptions, WaitStatus};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

/// Holds the folder to make. It is taken out of the environment, so what a worker starts is no worker.
pub(crate) const VARIABLE: &str =
    concat!("TWINCHECK__START_", env!("CARGO_PKG_VERSION_MAJOR"), "_", env!("CARGO_PKG_VERSION_MINOR"));
/// How often, a millisecond apart, to try to end what a worker has left.
const TRIES: usize = 1000;
/// On macOS, data that arrives uses up a wait for the socket to close, so the wait has to be begun again.
const LOOK_AGAIN_MS: i32 = 100;

/// What a worker has from its start.
pub(crate) struct Link {
    pub socket: UnixStream,
    pub dir: PathBuf,
}

pub(crate) static LINK: OnceLock<Link> = OnceLock::new();

#[used]
#[cfg(not(miri))]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    let Some(dir) = std::env::var_os(VARIABLE).map(PathBuf::from) else { return };
    // SAFETY: before `main` no other thread reads the environment.
    unsafe { std::env::remove_var(VARIABLE) };
    if let Err(error) = split(&dir) {
        eprintln!("cannot start a worker in {}: {error}", dir.display());
        drop(std::fs::remove_dir(dir.join(TEMPORARY)));
        drop(std::fs::remove_dir(&dir));
        exit(2);
    }
}

/// Returns in the worker only.
fn split(dir: &Path) -> io::Result<()> {
    // The socket arrives as standard input, which the code under test must not get to read.
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    // Shrinking a crash would otherwise leave a core file for every attempt.
    process::setrlimit(process::Resource::Core, process::Rlimit { current: Some(0), maximum: Some(0) })?;
    // A sandbox may refuse this. The worker's process group is then all that is ended.
    #[cfg(target_os = "linux")]
    let _ = process::set_child_subreaper(Some(process::getpid()));
    std::fs::DirBuilder::new().mode(0o700).create(dir)?;
    std::fs::create_dir(dir.join(TEMPORARY))?;
    // SAFETY: there is one thread, so the child inherits no lock that is held.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            process::setpgid(None, None)?;
            #[cfg(target_os = "linux")]
            let _ = process::set_parent_process_death_signal(Some(Signal::KILL));
            LINK.get_or_init(|| Link { socket, dir: dir.to_owned() });
            Ok(())
        }
        worker => guard(Pid::from_raw(worker).expect("not zero"), &socket, dir),
    }
}

fn guard(worker: Pid, socket: &UnixStream, dir: &Path) -> ! {
    let mut hang_up = libc::pollfd { fd: socket.as_raw_fd(), events: libc::POLLHUP, revents: 0 };
    let watcher = std::thread::Builder::new().spawn(move || {
        // SAFETY: the pointer is to one entry, whose socket stays open until this process ends.
        while unsafe { libc::poll(&raw mut hang_up, 1, LOOK_AGAIN_MS) } < 1 {}
        let _ = process::kill_process(worker, Signal::KILL);
    });
    if let Err(error) = watcher {
        eprintln!("cannot start a worker: {error}");
        let _ = process::kill_process(worker, Signal::KILL);
    }
    let status = loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((child, status))) if child == worker => break Some(status),
            Err(rustix::io::Errno::CHILD) => break None,
            _ => {}
        }
    };
    let _ = process::kill_process_group(worker, Signal::KILL);
    for _ in 0..TRIES {
        if end_children() && (std::fs::remove_dir_all(dir).is_ok() || !dir.exists()) {
            break;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    end_like(status)
}

/// Kills the children that it has adopted, and says whether none was left.
fn end_children() -> bool {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(_) => return true,
        }
    }
    let parent_of = |pid: i32| {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<u32>().ok()
    };
    let all = std::fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    for child in all.filter(|&pid| parent_of(pid) == Some(std::process::id())).filter_map(Pid::from_raw) {
        let _ = process::kill_process(child, Signal::KILL);
    }
    false
}

/// The run reads from the guardian's end how the worker ended.
fn end_like(status: Option<WaitStatus>) -> ! {
    if let Some(signal) = status.and_then(WaitStatus::terminating_signal) {
        // SAFETY: neither call takes a pointer.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    exit(status.and_then(WaitStatus::exit_status).unwrap_or(2))
}

fn exit(status: i32) -> ! {
    // SAFETY: it takes no pointer, and does not return.
    unsafe { libc::_exit(status) }
}
