//! The worker's side: say which suite it holds, then answer requests until it is killed.

use super::examiner::Examiner;
use super::guardian::{LINK, Link};
use super::launch::Ticket;
use super::other_build::OtherBuild;
use super::request::Any;
use super::{Terms, Workers};
use crate::data::Result;
use crate::execute::confine::{self, Bounds, Watcher};
use crate::execute::{Executor, Position, Process, faults};
use crate::generate::Sampled;
use crate::subject::{Identity, thread_panics};
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, Write};
use std::sync::OnceLock;

/// The file, in a worker's folder, of its [`Position`].
pub(super) const POSITION: &str = "position";

/// A worker's first line. It gets no request before that, so nothing is read past its ticket.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub suite: Identity,
    pub process: u32,
    pub likeness: Option<u64>,
}

pub(super) fn ticket() -> Option<&'static Ticket> {
    static TICKET: OnceLock<Ticket> = OnceLock::new();
    let link = LINK.get()?;
    Some(TICKET.get_or_init(|| {
        let mut line = String::new();
        let read = BufReader::new(&link.socket).read_line(&mut line).and_then(|_| Ok(serde_json::from_str(&line)?));
        read.unwrap_or_else(|error| give_up(error))
    }))
}

pub(crate) fn serve(identity: &Identity, suite: Result<&Sampled>) -> ! {
    let link = LINK.get().expect("only a worker serves");
    match suite.map_err(io::Error::other).and_then(|suite| answer_requests(identity, suite, link)) {
        Ok(()) => give_up("the run has ended"),
        Err(error) => give_up(error),
    }
}

fn give_up(why: impl std::fmt::Display) -> ! {
    drop(writeln!(io::stderr(), "{why}"));
    std::process::exit(2)
}

fn answer_requests(identity: &Identity, suite: &Sampled, Link { socket, dir }: &Link) -> io::Result<()> {
    let ticket = ticket().expect("only a worker serves");
    let position = Position::shared(&dir.join(POSITION))?;
    // One that another worker has started also leaves data in that one's folder.
    let is_nested = matches!(ticket.watcher, Watcher::Inherited(_));
    Bounds::new(dir.parent().filter(|_| is_nested).unwrap_or(dir), &suite.writes_to).impose(ticket.watcher);
    let executor = Executor::new(suite, position, dir, Process::Own);
    // That was the test's own code.
    thread_panics::take();
    let send = |line: String| {
        drop(io::stdout().flush());
        Write::write_all(&mut &*socket, (line + "\n").as_bytes())
    };
    let likeness = ticket.is_across_builds.then(|| suite.likeness());
    send(serde_json::to_string(&Hello { suite: ticket.identity(identity), process: std::process::id(), likeness })?)?;
    let others = ticket.other.clone().map(|mut launch| {
        launch.ticket.watcher = Watcher::Inherited(confine::is_whole());
        Workers::pool(suite, *launch, dir.clone(), 1)
    });
    for line in BufReader::new(socket).lines() {
        let (terms, request): (Terms, Any) = serde_json::from_str(&line?)?;
        let other =
            others.as_ref().filter(|_| terms.consults_other_build).map(|workers| OtherBuild::new(workers, terms));
        let had_faults = faults::has_started();
        let reply = request.reply(Examiner { other, ..Examiner::new(suite, &executor, terms.candidate) })?;
        // Faults have a listener of their own, which does not hear a process that was started before it.
        if faults::has_started() != had_faults {
            others.iter().for_each(Workers::restart);
        }
        send(reply)?;
    }
    Ok(())
}
