//! One worker process, as its parent sees it.

use super::launch::{self, Ticket};
use super::protocol::Request;
use crate::error::{Error, Result};
use crate::execute::{Position, Whereabouts, scratch_root};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// A worker's id and its reply, or `None` when its socket closes.
pub(super) type Event = (u64, Option<String>);

/// The end of a worker's output that is kept.
const OUTPUT_BYTES: u64 = 4096;

pub(super) struct Worker {
    pub id: u64,
    child: Child,
    socket: UnixStream,
    position: Position,
    output: File,
    last_beat: (u64, Instant),
    /// Holds the worker's scratch folders, and outlives a crash.
    _dir: TempDir,
}

impl Worker {
    pub fn start(id: u64, suite: &str, events: Sender<Event>) -> Result<Worker> {
        let arguments = launch::arguments()?;
        let start = || -> io::Result<Worker> {
            let dir = tempfile::Builder::new().prefix("twincheck-").tempdir_in(scratch_root())?;
            let position = Position::shared(&dir.path().join("position"))?;
            let output = File::options().read(true).append(true).create(true).open(dir.path().join("output"))?;
            let (socket, theirs) = UnixStream::pair()?;
            let replies = BufReader::new(socket.try_clone()?);
            // On Linux this is the running program even after a rebuild has replaced its file.
            let program = std::env::current_exe()?;
            let running = Some("/proc/self/exe".into()).filter(|_| cfg!(target_os = "linux") && !program.exists());
            let child = Command::new(running.unwrap_or(program))
                .args(arguments)
                .env(launch::VARIABLE, Ticket::write(suite, dir.path())?)
                // A worker ends by being killed, so whatever the test or a subject leaves must be in here.
                .env("TMPDIR", dir.path())
                .stdin(OwnedFd::from(theirs))
                .stdout(output.try_clone()?)
                .stderr(output.try_clone()?)
                // Ctrl-C then reaches only the parent, and is not taken for a crash.
                .process_group(0)
                .spawn()?;
            std::thread::spawn(move || {
                replies.lines().map_while(io::Result::ok).for_each(|line| drop(events.send((id, Some(line)))));
                drop(events.send((id, None)));
            });
            Ok(Worker { id, child, socket, position, output, last_beat: (0, Instant::now()), _dir: dir })
        };
        start().map_err(|error| Error::new(format_args!("cannot start a worker: {error}")))
    }

    /// A failure to send shows as the socket closing.
    pub fn send(&mut self, request: &Request) {
        if self.has_begun() {
            drop(self.output.set_len(0));
        }
        self.last_beat.1 = Instant::now();
        let json = serde_json::to_string(request).expect("requests are plain data") + "\n";
        drop(self.socket.write_all(json.as_bytes()));
    }

    pub fn has_begun(&self) -> bool {
        self.position.beat() > 0
    }

    pub fn whereabouts(&self) -> Whereabouts {
        self.position.read()
    }

    /// How long it has been on one op. Only time that the parent watched counts, so that a
    /// suspended machine or a stopped job is not a hang.
    pub fn stalled(&mut self, unwatched: Duration) -> Duration {
        let beat = self.position.beat();
        let since = if beat == self.last_beat.0 { self.last_beat.1 + unwatched } else { Instant::now() };
        self.last_beat = (beat, since.min(Instant::now()));
        self.last_beat.1.elapsed()
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().is_ok_and(|status| status.is_some())
    }

    /// Resident bytes; zero where the system does not say.
    pub fn memory(&self) -> u64 {
        let statm = std::fs::read_to_string(format!("/proc/{}/statm", self.child.id())).unwrap_or_default();
        let pages: u64 = statm.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0);
        pages * rustix::param::page_size() as u64
    }

    pub fn output(&mut self) -> String {
        let mut bytes = Vec::new();
        let length = self.output.metadata().map_or(0, |metadata| metadata.len());
        drop(self.output.seek(SeekFrom::Start(length.saturating_sub(OUTPUT_BYTES))));
        drop((&self.output).take(OUTPUT_BYTES).read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        // What libtest prints before the test starts is not the subject's.
        let banner = launch::test_name().map(|test| format!("\nrunning 1 test\ntest {test} ... "));
        banner.and_then(|banner| text.strip_prefix(&banner)).unwrap_or(&text).to_owned()
    }

    /// How a worker whose socket has closed came to its end.
    pub fn death(&mut self) -> String {
        let status = self.child.wait();
        if self.output().contains("has overflowed its stack") {
            return "overflowed its stack".to_owned();
        }
        use rustix::process::Signal;
        match status.map(|status| (status.signal(), status.code())) {
            Ok((Some(signal), _)) if signal == Signal::ABORT.as_raw() => "aborted".to_owned(),
            Ok((Some(signal), _)) if signal == Signal::SEGV.as_raw() => "had a segmentation fault".to_owned(),
            Ok((Some(signal), _)) => format!("was killed by signal {signal}"),
            Ok((_, Some(code))) => format!("exited with status {code}"),
            _ => "died".to_owned(),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let group = rustix::process::Pid::from_child(&self.child);
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        drop(self.child.wait());
    }
}
