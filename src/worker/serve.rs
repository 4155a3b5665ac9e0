//! The worker's side: answer requests until the parent goes away.

use super::launch::Ticket;
use super::protocol::{Reply, Request};
use crate::error::{Error, Result};
use crate::execute::{Executor, Position};
use crate::suite::Suite;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc;

pub(crate) fn serve(suite: &Suite, ticket: &Ticket) -> ! {
    if let Err(error) = answer_requests(suite, ticket) {
        eprintln!("{error}");
    }
    std::process::exit(2)
}

fn answer_requests(suite: &Suite, ticket: &Ticket) -> Result<()> {
    if suite.name() != ticket.suite {
        return Err(Error::new(format_args!("it came to suite `{}`, not `{}`", suite.name(), ticket.suite)));
    }
    // The socket arrives as standard input, which the code under test must not get to read.
    let mut socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned().map_err(Error::new)?);
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null").map_err(Error::new)?).map_err(Error::new)?;
    // Shrinking a crash would otherwise leave a core file for every attempt.
    let no_core = rustix::process::Rlimit { current: Some(0), maximum: Some(0) };
    rustix::process::setrlimit(rustix::process::Resource::Core, no_core).map_err(Error::new)?;

    let (sender, requests) = mpsc::channel();
    let (incoming, dir) = (BufReader::new(socket.try_clone().map_err(Error::new)?), ticket.dir.clone());
    std::thread::spawn(move || {
        incoming.lines().map_while(std::io::Result::ok).for_each(|line| drop(sender.send(line)));
        orphaned(&dir)
    });

    let position = Position::shared(&ticket.dir.join("position")).map_err(Error::new)?;
    let executor = Executor::new(suite.parts()?, position, &ticket.dir);
    for line in requests {
        let request: Request = serde_json::from_str(&line).map_err(Error::new)?;
        let reply: Result<Reply> = request.carry_out(&executor);
        drop(std::io::stdout().flush());
        let json = serde_json::to_string(&reply).map_err(Error::new)? + "\n";
        if socket.write_all(json.as_bytes()).is_err() {
            orphaned(&ticket.dir);
        }
    }
    Ok(())
}

/// The socket closed, so the parent is dead, however it died. Leave nothing behind, even in a hang.
fn orphaned(dir: &Path) -> ! {
    // The subject may still be making files in it.
    for _ in 0..100 {
        if std::fs::remove_dir_all(dir).is_ok() || !dir.exists() {
            break;
        }
    }
    // The worker leads a process group of its own, with whatever the subject started.
    let _ = rustix::process::kill_process_group(rustix::process::getpid(), rustix::process::Signal::KILL);
    std::process::abort()
}
