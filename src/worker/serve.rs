//! The worker's side: say which suite it holds, then answer requests until it is killed.

use super::examine::OtherBuild;
use super::process::guardian::{LINK, Link};
use super::process::launch::{Hello, POSITION, give_up, ticket};
use super::requests::all::reply_to;
use super::requests::files::StoreData;
use super::{Examiner, Pace, Request, Terms, Transcribe, Workers};
use crate::data::{Case, Result, Transcript};
use crate::execute::confine::{self, Bounds, Watcher};
use crate::execute::{Executor, Position, Process, faults};
use crate::generate::Sampled;
use crate::subject::{Identity, thread_panics};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

/// Workers of the other build, which this one has started.
struct Consulted<'a> {
    workers: &'a Workers<'a>,
    terms: Terms,
    work: Cell<Duration>,
}

impl Consulted<'_> {
    /// The default if its subject fails, which is for a run of that build to report.
    fn ask<R: Request<Output: Default>>(&self, request: R) -> Result<R::Output> {
        let reply = self.workers.one(Terms { consults_other_build: false, ..self.terms }, request)?;
        self.work.update(|work| work + reply.tally.work);
        Ok(reply.outcome.unwrap_or_default())
    }
}

impl OtherBuild for Consulted<'_> {
    fn work(&self) -> Duration {
        self.work.get()
    }

    fn transcribe(&self, case: &Case, size: Option<usize>, with_text: bool) -> Result<Transcript> {
        self.ask(Transcribe { case: case.to_text(), size, with_text })
    }

    fn store(&self, case: &Case, size: Option<usize>, folder: &Path) -> Result<bool> {
        self.ask(StoreData { case: case.to_text(), size, folder: folder.to_owned() })
    }
}

pub(crate) fn serve(identity: &Identity, suite: Result<&Sampled>) -> ! {
    let link = LINK.get().expect("only a worker serves");
    match suite.map_err(io::Error::other).and_then(|suite| answer_requests(identity, suite, link)) {
        Ok(()) => give_up("the run has ended"),
        Err(error) => give_up(error),
    }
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
    let pace = Rc::new(Pace::new(true, &|_, _| {}));
    let others = ticket.other.clone().map(|mut launch| {
        launch.ticket.watcher = Watcher::Inherited(confine::is_whole());
        Workers::pool(suite, pace.clone(), *launch, dir.clone(), 1)
    });
    for line in BufReader::new(socket).lines() {
        let line = line?;
        let [name, terms, request] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let terms: Terms = serde_json::from_str(terms)?;
        let other = others.as_ref().filter(|_| terms.consults_other_build).map(|workers| Consulted {
            workers,
            terms,
            work: Cell::default(),
        });
        let other = other.as_ref().map(|other| other as &dyn OtherBuild);
        let had_faults = faults::has_started();
        let reply = reply_to(name, request, Examiner { other, ..Examiner::new(suite, &executor, terms.candidate) })?;
        // Faults have a listener of their own, which does not hear a process that was started before it.
        if faults::has_started() != had_faults {
            others.iter().for_each(Workers::restart);
        }
        send(reply)?;
    }
    Ok(())
}
