//! One worker process, as the run sees it. Nothing here waits for the worker, so nothing it does can stop the run.

use super::launch::{Hello, POSITION};
use super::{guardian, launch};
use crate::execute::confine::TEMPORARY;
use crate::execute::{Position, Whereabouts, resident_bytes};
use crate::subject::SCRATCH_PREFIX;
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// The end of a worker's output that is kept.
const OUTPUT_BYTES: usize = 4096;
/// What a pipe holds. One read of this size takes all that was written before it.
const PIPE_BYTES: usize = 1 << 16;

/// What has come from a worker.
pub(super) enum News {
    Line(Vec<u8>),
    /// How it came to its end.
    Died(String),
}

pub(super) struct Worker {
    guardian: Child,
    socket: UnixStream,
    unsent: VecDeque<u8>,
    received: Vec<u8>,
    pipe: PipeReader,
    output: VecDeque<u8>,
    dir: PathBuf,
    /// Its position and process id, once it has reached a suite.
    serving: Option<(Position, u32)>,
    last_beat: (u64, Instant),
}

impl Worker {
    pub fn start(launch: &launch::Launch, scratch_root: &Path) -> io::Result<Worker> {
        let dir =
            scratch_root.join(format!("{SCRATCH_PREFIX}{:016x}", RandomState::new().hash_one(std::process::id())));
        let (socket, theirs) = UnixStream::pair()?;
        let (pipe, writer) = io::pipe()?;
        socket.set_nonblocking(true)?;
        rustix::io::ioctl_fionbio(&pipe, true)?;
        // On Linux this is the running program even after a rebuild has replaced its file.
        let program = std::env::current_exe()?;
        let running = Some("/proc/self/exe".into()).filter(|_| cfg!(target_os = "linux") && !program.exists());
        let guardian = Command::new(launch.program.clone().or(running).unwrap_or(program))
            .args(&launch.arguments)
            .envs(launch.variables.clone())
            .env(guardian::VARIABLE, &dir)
            .env(launch::VARIABLE, "1")
            // A worker ends by being killed, so whatever the test or a subject leaves must be in here.
            .env("TMPDIR", dir.join(TEMPORARY))
            .stdin(OwnedFd::from(theirs))
            .stdout(writer.try_clone()?)
            .stderr(writer)
            // Ctrl-C then reaches only the run, and is not taken for a crash.
            .process_group(0)
            .spawn()?;
        let last_beat = (0, Instant::now());
        let mut worker = Worker {
            guardian,
            socket,
            unsent: Default::default(),
            received: Default::default(),
            pipe,
            output: Default::default(),
            dir,
            serving: None,
            last_beat,
        };
        worker.send(&serde_json::to_string(&launch.ticket)?);
        Ok(worker)
    }

    pub fn admit(&mut self, hello: &Hello) -> io::Result<()> {
        self.serving = Some((Position::shared(&self.dir.join(POSITION))?, hello.process));
        Ok(())
    }

    /// Also forgets its output so far.
    pub fn send(&mut self, line: &str) {
        self.read_output();
        self.output.clear();
        self.last_beat.1 = Instant::now();
        self.unsent.extend(line.as_bytes().iter().chain(b"\n"));
        self.write();
    }

    /// What to wait on for news of it.
    pub fn events(&self) -> [libc::pollfd; 2] {
        let writes = if self.unsent.is_empty() { 0 } else { libc::POLLOUT };
        [(self.socket.as_raw_fd(), libc::POLLIN | writes), (self.pipe.as_raw_fd(), libc::POLLIN)]
            .map(|(fd, events)| libc::pollfd { fd, events, revents: 0 })
    }

    /// Its guardian holds the socket too, so that closes only when the worker is dead and cleared away.
    pub fn news(&mut self) -> Option<News> {
        self.write();
        let read = self.socket.read_to_end(&mut self.received);
        self.read_output();
        if self.received.ends_with(b"\n") {
            return Some(News::Line(std::mem::take(&mut self.received)));
        }
        (!read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)).then(|| News::Died(self.death()))
    }

    /// A failure to send shows as the socket closing.
    fn write(&mut self) {
        while let Some(Ok(count @ 1..)) =
            (!self.unsent.is_empty()).then(|| self.socket.write(self.unsent.as_slices().0))
        {
            self.unsent.drain(..count);
        }
    }

    fn read_output(&mut self) {
        let mut bytes = Vec::new();
        drop((&self.pipe).take(PIPE_BYTES as u64).read_to_end(&mut bytes));
        self.output.extend(&bytes[bytes.len().saturating_sub(OUTPUT_BYTES)..]);
        self.output.drain(..self.output.len().saturating_sub(OUTPUT_BYTES));
    }

    pub fn output(&mut self) -> String {
        String::from_utf8_lossy(self.output.make_contiguous()).into_owned()
    }

    /// `None` until it has reached a suite.
    pub fn whereabouts(&self) -> Option<Whereabouts> {
        self.serving.as_ref().map(|(position, _)| position.read())
    }

    /// How long it has been on one op. Only time that the run watched counts, so that a suspended
    /// machine or a stopped job is not a hang.
    pub fn stalled(&mut self, unwatched: Duration) -> Duration {
        let beat = self.whereabouts().map_or(0, |at| at.beat);
        let since = if beat == self.last_beat.0 { self.last_beat.1 + unwatched } else { Instant::now() };
        self.last_beat = (beat, since.min(Instant::now()));
        self.last_beat.1.elapsed()
    }

    pub fn memory(&self) -> u64 {
        self.serving.as_ref().map_or(0, |(_, process)| resident_bytes(process).0)
    }

    fn death(&mut self) -> String {
        drop(self.socket.shutdown(std::net::Shutdown::Both));
        let status = self.guardian.wait();
        if self.output().contains("has overflowed its stack") {
            return "overflowed its stack".to_owned();
        }
        match status.map(|status| (status.signal(), status.code())) {
            Ok((Some(libc::SIGABRT), _)) => "aborted".to_owned(),
            Ok((Some(libc::SIGSEGV), _)) => "had a segmentation fault".to_owned(),
            Ok((Some(signal), _)) => format!("was killed by signal {signal}"),
            Ok((_, Some(code))) => format!("exited with status {code}"),
            _ => "died".to_owned(),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.death();
    }
}
