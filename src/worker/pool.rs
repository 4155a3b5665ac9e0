//! Hands requests to workers and their replies back in order, and turns a death into a failure.

use super::Limits;
use super::process::{Event, Worker};
use super::protocol::{Reply, Request, Task, excused};
use crate::error::{Error, Result, bail};
use crate::failure::{Cause, Failure, Place, Side};
use crate::suite::Parts;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(20);
/// How far, in requests for each job, the others may run ahead of a slow one.
const LEAD: usize = 16;
/// The least time allowed for the test's own code, before and between the subjects.
const OWN_CODE_LIMIT: Duration = Duration::from_secs(120);

struct Busy {
    worker: Worker,
    turn: usize,
    request: Request,
}

/// Why a worker gave no reply.
enum Loss {
    Died(String),
    Hung,
}

pub(super) struct Pool<'a> {
    suite: &'a Parts,
    jobs: usize,
    idle: Vec<Worker>,
    busy: Vec<Busy>,
    started: u64,
    events: (Sender<Event>, Receiver<Event>),
    last_watch: Instant,
}

impl<'a> Pool<'a> {
    pub fn new(suite: &'a Parts, jobs: usize) -> Self {
        let (idle, busy) = (Vec::new(), Vec::new());
        Pool { suite, jobs, idle, busy, started: 0, events: mpsc::channel(), last_watch: Instant::now() }
    }

    pub fn restart(&mut self) {
        self.idle.clear();
    }

    pub fn each<T>(
        &mut self,
        limits: Limits,
        requests: &mut dyn Iterator<Item = Request>,
        on_reply: &mut dyn FnMut(Request, Reply) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        // Workers still busy with requests that no longer matter are cheaper to replace than to await.
        self.busy.clear();
        self.last_watch = Instant::now();
        let mut finished = BTreeMap::<usize, (Request, Result<Reply>)>::new();
        let (mut sent, mut delivered) = (0, 0);
        loop {
            while self.busy.len() < self.jobs && sent - delivered < LEAD * self.jobs {
                let Some(request) = requests.next() else { break };
                self.dispatch(sent, request)?;
                sent += 1;
            }
            while let Some((request, reply)) = finished.remove(&delivered) {
                delivered += 1;
                if let ControlFlow::Break(outcome) = on_reply(request, reply?) {
                    self.busy.clear();
                    return Ok(Some(outcome));
                }
            }
            if self.busy.is_empty() {
                match requests.next() {
                    Some(request) => self.dispatch(sent, request)?,
                    None => return Ok(None),
                }
                sent += 1;
            }
            if let Some((turn, request, reply)) = self.wait(limits)? {
                finished.insert(turn, (request, reply));
            }
        }
    }

    fn dispatch(&mut self, turn: usize, request: Request) -> Result<()> {
        self.idle.retain_mut(|worker| !worker.has_exited());
        let mut worker = match self.idle.pop() {
            Some(worker) => worker,
            None => {
                self.started += 1;
                Worker::start(self.started, &self.suite.name, self.events.0.clone())?
            }
        };
        worker.send(&request);
        self.busy.push(Busy { worker, turn, request });
        Ok(())
    }

    /// Waits a moment for a request to end, one way or another.
    fn wait(&mut self, limits: Limits) -> Result<Option<(usize, Request, Result<Reply>)>> {
        let event = self.events.1.recv_timeout(TICK).ok();
        let event = event.and_then(|(id, line)| Some((self.busy.iter().position(|busy| busy.worker.id == id)?, line)));
        let (index, loss) = match event {
            Some((index, Some(line))) => {
                let Busy { mut worker, turn, request } = self.busy.swap_remove(index);
                let mut reply: Result<Reply> = serde_json::from_str(&line).map_err(Error::new)?;
                if let Ok(reply @ Reply { failure: Some(_), .. }) = &mut reply {
                    reply.output = worker.output();
                }
                self.idle.push(worker);
                return Ok(Some((turn, request, reply)));
            }
            Some((index, None)) => (index, Loss::Died(self.busy[index].worker.death())),
            None => match self.watch(limits) {
                Some(lost) => lost,
                None => return Ok(None),
            },
        };
        let Busy { mut worker, turn, mut request } = self.busy.swap_remove(index);
        let reply = self.autopsy(&mut worker, &request, loss, limits);
        if let (Ok(Reply { failure: None, index, .. }), Task::Search { indexes, .. }) = (&reply, &mut request.task) {
            // The case is excused, and the rest of its batch still has to run.
            indexes.retain(|other| other != index);
            return self.dispatch(turn, request).map(|()| None);
        }
        Ok(Some((turn, request, reply)))
    }

    /// Finds a worker that is past a limit.
    fn watch(&mut self, limits: Limits) -> Option<(usize, Loss)> {
        let unwatched = std::mem::replace(&mut self.last_watch, Instant::now()).elapsed().saturating_sub(25 * TICK);
        self.busy.iter_mut().enumerate().find_map(|(index, Busy { worker, .. })| {
            let limit = if worker.whereabouts().side.is_some() { limits.hang } else { limits.hang.max(OWN_CODE_LIMIT) };
            let loss = if worker.memory() > limits.memory {
                Loss::Died(format!("ran past the memory cap of {} MiB", limits.memory >> 20))
            } else if worker.stalled(unwatched) > limit {
                Loss::Hung
            } else if worker.has_exited() {
                // Its socket stays open if the subject has forked.
                Loss::Died(worker.death())
            } else {
                return None;
            };
            Some((index, loss))
        })
    }

    /// The reply that a lost worker could not give.
    fn autopsy(&self, worker: &mut Worker, request: &Request, loss: Loss, limits: Limits) -> Result<Reply> {
        let (at, output) = (worker.whereabouts(), worker.output());
        let Some(side) = at.side else {
            let how = if let Loss::Died(how) = &loss { how } else { "hung" };
            if worker.has_begun() {
                bail!("a worker {how} in the suite's generator, axes or contract. Its output:\n{output}");
            }
            bail!(
                "a worker {how} before it reached suite `{}`. A worker runs the test again from its start, and \
                 must come to the same call; TWINCHECK_IN_PROCESS=1 runs without workers. Its output:\n{output}",
                self.suite.name
            );
        };
        let failure = |side: Side| match loss {
            Loss::Died(how) => Cause::Crash { side, how },
            Loss::Hung => Cause::Hang { side, limit: limits.hang },
        };
        let case = request.task.case(self.suite, at.case)?;
        let mut failure = Failure { size: at.size, ..Failure::new(failure(side), at.place) };
        if let Place::Op(index) = at.place {
            failure.op_kind = case.ops.get(index).map(|op| op.kind.to_owned());
        }
        Ok(Reply {
            failure: Some(failure).filter(|failure| !excused(&case, failure)),
            index: at.case,
            output,
            ..Reply::default()
        })
    }
}
