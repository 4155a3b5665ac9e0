//! Hands requests to workers that have shown which suite they hold, and gives their replies back in order.

use super::child::{News, Worker};
use super::launch::{self, Hello, Launch};
use crate::data::{Error, Result, Side, Stop, Tally};
use crate::execute::{Whereabouts, Who};
use crate::generate::Sampled;
use crate::worker::Pace;
use crate::worker::request::{Failed, Replied, Reply, Request, Terms, Trouble};
use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How often limits are looked at.
const TICK: Duration = Duration::from_millis(20);
/// A longer gap between two looks is time in which the run itself stood still.
const LONGEST_GAP: Duration = Duration::from_millis(500);
/// How far, in requests for each job, the others may run ahead of a slow one.
const LEAD: usize = 16;
/// The least time allowed for the test's own code, before and between the subjects.
const OWN_CODE_LIMIT: Duration = Duration::from_secs(120);
/// A test may come to its suites in a new order each time, as in a loop over a `HashMap`. A worker
/// that holds another one is replaced this often, and for no longer than this.
const MOST_STARTS: u32 = 32;
const MOST_STARTING: Duration = Duration::from_secs(3);

/// A request whose op has taken this long is awaited past the run's limit, since it may be a hang.
const MAY_HANG: Duration = Duration::from_secs(1);

/// Names a request while it is in the pool. None has 0.
type Turn = u64;

struct Busy {
    worker: Worker,
    turn: Turn,
    request: String,
    hang_limit: Duration,
    /// Workers started for it, and since when.
    starts: (u32, Instant),
}

/// How a request ended.
enum Ending {
    /// With the worker's output.
    Replied(Vec<u8>, String),
    Lost(Whereabouts, Stop, String),
    Failed(Trouble),
}

pub(crate) struct Pool {
    launch: Launch,
    /// Workers have shown that they capture other values than the run does, such as a port.
    captures_differ: bool,
    scratch_root: PathBuf,
    jobs: usize,
    memory_cap: u64,
    idle: Vec<Worker>,
    busy: Vec<Busy>,
    ended: HashMap<Turn, Ending>,
    turns: Turn,
    last_look: Instant,
}

impl Pool {
    pub fn new(launch: Launch, scratch_root: PathBuf, jobs: usize, memory_cap: u64) -> Pool {
        Pool {
            launch,
            captures_differ: false,
            scratch_root,
            jobs,
            memory_cap,
            idle: Vec::new(),
            busy: Vec::new(),
            ended: HashMap::new(),
            turns: 0,
            last_look: Instant::now(),
        }
    }

    pub fn restart(&mut self) {
        self.idle.clear();
    }

    #[cfg(feature = "cli")]
    pub fn stop_watching(&mut self) {
        self.launch.ticket.watcher = crate::execute::confine::Watcher::NotNeeded;
    }

    fn submit<R: Request>(&mut self, terms: Terms, request: &R) -> Turn {
        self.turns += 1;
        let turn = self.turns;
        let hang_limit = terms.hang_limit;
        let starts = (1, Instant::now());
        let busy = line(terms, request).map_err(Error::new).and_then(|request| {
            let idle = self.idle.pop().map(|mut worker| {
                worker.send(&request);
                Ok(worker)
            });
            Ok(Busy { worker: idle.unwrap_or_else(|| self.start())?, turn, request, hang_limit, starts })
        });
        match busy {
            Ok(busy) => self.busy.push(busy),
            Err(error) => _ = self.ended.insert(turn, Ending::Failed(Trouble::Workers(error))),
        }
        turn
    }

    fn start(&self) -> Result<Worker> {
        Worker::start(&self.launch, &self.scratch_root)
            .map_err(|error| Error::new(format_args!("cannot start a worker: {error}")))
    }

    /// A worker that is busy with a request that no longer matters is cheaper to replace than to await.
    fn cancel(&mut self, turn: Turn) {
        self.busy.retain(|busy| busy.turn != turn);
        self.ended.remove(&turn);
    }

    fn may_hang(&mut self, turn: Turn) -> bool {
        let is_stuck = |worker: &mut Worker| {
            worker.whereabouts().is_some_and(|at| at.is_inside) && worker.stalled(Duration::ZERO) >= MAY_HANG
        };
        self.busy.iter_mut().any(|busy| busy.turn == turn && is_stuck(&mut busy.worker))
    }

    /// Waits a moment for news of the busy workers, and acts on it.
    fn wait(&mut self) {
        let mut events: Vec<libc::pollfd> = self.busy.iter().flat_map(|busy| busy.worker.events()).collect();
        // SAFETY: the pointer and the length are those of one list, whose files the workers keep open.
        unsafe { libc::poll(events.as_mut_ptr(), events.len() as _, TICK.as_millis() as _) };
        let gap = Some(self.last_look.elapsed()).filter(|gap| *gap >= TICK);
        self.last_look += gap.unwrap_or_default();
        for (mut busy, events) in std::mem::take(&mut self.busy).into_iter().zip(events.chunks(2)) {
            let news = events.iter().any(|event| event.revents != 0).then(|| busy.worker.news()).flatten();
            let stop = match news {
                Some(News::Line(line)) if busy.worker.whereabouts().is_none() => {
                    self.greet(busy, &line);
                    continue;
                }
                Some(News::Line(line)) => {
                    self.ended.insert(busy.turn, Ending::Replied(line, busy.worker.output()));
                    self.idle.push(busy.worker);
                    continue;
                }
                Some(News::Died(how)) => Some(Stop::Crash(how)),
                None => gap.and_then(|gap| self.past_a_limit(&mut busy, gap.saturating_sub(LONGEST_GAP))),
            };
            match stop {
                Some(stop) => self.lose(busy, stop),
                None => self.busy.push(busy),
            }
        }
    }

    fn past_a_limit(&self, Busy { worker, hang_limit, .. }: &mut Busy, unwatched: Duration) -> Option<Stop> {
        if worker.memory() > self.memory_cap {
            return Some(Stop::Crash(format!("ran past the memory cap of {} MiB", self.memory_cap >> 20)));
        }
        let is_inside = worker.whereabouts().is_some_and(|at| at.is_inside);
        let limit = if is_inside { *hang_limit } else { OWN_CODE_LIMIT.max(*hang_limit) };
        (worker.stalled(unwatched) > limit).then_some(Stop::Hang(limit))
    }

    /// Sends a new worker its request, if it holds the right suite.
    fn greet(&mut self, mut busy: Busy, line: &[u8]) {
        let hello: Hello = match serde_json::from_slice(line) {
            Ok(hello) => hello,
            Err(error) => return self.replace(busy, format!("could not be understood ({error})")),
        };
        if !hello.suite.has_outline_of(&self.launch.suite) {
            let which = if hello.suite.name == self.launch.suite.name { "another suite named" } else { "suite" };
            return self.replace(busy, format!("came to {which} `{}`", hello.suite.name));
        }
        if hello.likeness != self.launch.likeness {
            let error = Error::new(format_args!(
                "suite `{}` has other ops or counters when it is built against the base. Define its ops and their \
                 generator in the suite, and not in the code under test",
                hello.suite.name
            ));
            self.ended.insert(busy.turn, Ending::Failed(Trouble::Workers(error)));
            return;
        }
        if hello.suite != self.launch.suite && !self.captures_differ {
            if may_start_again(&busy) {
                return self.replace(busy, String::new());
            }
            self.captures_differ = true;
        }
        match busy.worker.admit(&hello) {
            Ok(()) => busy.worker.send(&busy.request),
            Err(error) => return self.replace(busy, format!("could not be watched ({error})")),
        }
        self.busy.push(busy);
    }

    /// Starts another worker for a request, or gives up and says `what` the last one did.
    fn replace(&mut self, mut busy: Busy, what: String) {
        let has_no_test = busy.worker.output().contains("running 0 tests");
        let next = if has_no_test && self.launch.program.is_some() {
            Err(Error::new(format_args!(
                "the base has no test `{}`. A suite in `src` is part of the code under test; move it to `tests`",
                self.launch.arguments[0].display()
            )))
        } else if has_no_test {
            let thread = launch::test_name().unwrap_or_default();
            let advice = launch::ON_ANOTHER_THREAD;
            Err(Error::new(format_args!(
                "a worker finds its test by the name of the thread, and `{thread}` is no test. {advice}"
            )))
        } else if what.is_empty() || may_start_again(&busy) {
            self.start()
        } else {
            Err(Error::new(format_args!(
                "a worker{} {what} before it reached suite `{}`. A worker runs the test again from its start, and must \
                 come to the same call; TWINCHECK_IN_PROCESS=1 runs without workers. Its output:\n{}",
                if self.launch.program.is_some() { " of the base" } else { "" },
                self.launch.suite.name,
                busy.worker.output()
            )))
        };
        match next {
            Ok(worker) => self.busy.push(Busy { worker, starts: (busy.starts.0 + 1, busy.starts.1), ..busy }),
            Err(error) => _ = self.ended.insert(busy.turn, Ending::Failed(Trouble::Workers(error))),
        }
    }

    fn lose(&mut self, mut busy: Busy, stop: Stop) {
        let (how, is_crash) =
            if let Stop::Crash(how) = &stop { (how.clone(), true) } else { ("hung".to_owned(), false) };
        let output = busy.worker.output();
        let ending = match busy.worker.whereabouts() {
            None => return self.replace(busy, how),
            Some(at) if at.is_inside || (at.threads_left && is_crash) => Ending::Lost(at, stop, output),
            Some(_) => Ending::Failed(Trouble::Suite(Error::new(format_args!(
                "a worker {how} in the suite's generator, axes or contract. Its output:\n{output}"
            )))),
        };
        self.ended.insert(busy.turn, ending);
    }
}

/// Its name, the terms and the request, with tabs between them. JSON has none of its own.
fn line<R: Request>(terms: Terms, request: &R) -> serde_json::Result<String> {
    Ok(format!("{}\t{}\t{}", R::NAME, serde_json::to_string(&terms)?, serde_json::to_string(request)?))
}

fn may_start_again(Busy { starts: (count, since), .. }: &Busy) -> bool {
    *count < MOST_STARTS && since.elapsed() < MOST_STARTING
}

/// Keeps the pool busy with some requests, and gives their replies in order.
pub(crate) struct Replies<'a, 'p, R, I> {
    pace: &'a Pace<'p>,
    pool: &'a RefCell<Pool>,
    suite: &'a Sampled,
    terms: Terms,
    requests: std::iter::Fuse<I>,
    sent: VecDeque<(Turn, R)>,
}

impl<'a, 'p, R: Request, I: Iterator<Item = R>> Replies<'a, 'p, R, I> {
    pub fn new(pool: &'a RefCell<Pool>, suite: &'a Sampled, pace: &'a Pace<'p>, terms: Terms, requests: I) -> Self {
        Replies { pace, pool, suite, terms, requests: requests.fuse(), sent: VecDeque::new() }
    }

    /// Gives the idle workers requests, and says whether there are none left.
    pub fn send(&mut self) -> bool {
        let pool = &mut *self.pool.borrow_mut();
        while pool.busy.len() < pool.jobs && self.sent.len() < LEAD * pool.jobs {
            let Some(request) = self.requests.next() else { return true };
            // It would only cost a worker, which would have to be replaced.
            let is_late = self.pace.is_past(self.terms.until);
            self.sent.push_back((if is_late { 0 } else { pool.submit(self.terms, &request) }, request));
        }
        false
    }

    fn reply(&self, request: &R, ending: Ending) -> Replied<R::Output> {
        let (mut reply, output) = match ending {
            Ending::Failed(trouble) => return Err(trouble),
            Ending::Replied(line, output) => {
                let reply = serde_json::from_slice::<Result<Reply<R::Output>>>(&line);
                (reply.map_err(|error| Trouble::Workers(Error::new(error)))?.map_err(Trouble::Suite)?, output)
            }
            Ending::Lost(at, stop, output) => {
                let (side, candidate) = match at.who {
                    Who::Reference => (Side::Reference, self.terms.candidate),
                    Who::Candidate(candidate) => (Side::Candidate, candidate),
                };
                let case = request.case(self.suite, at.case).map_err(Trouble::Suite)?;
                let failure = crate::judge::ended(&case, at.size, side, at.place, stop);
                (Reply { tally: Tally::default(), outcome: Err(Failed::new(failure, at.case, candidate)) }, output)
            }
        };
        if let Err(failed) = &mut reply.outcome {
            failed.output = output;
        }
        Ok(reply)
    }
}

impl<R: Request, I: Iterator<Item = R>> Iterator for Replies<'_, '_, R, I> {
    type Item = (R, Replied<R::Output>);

    fn next(&mut self) -> Option<Self::Item> {
        let mut may_hang = false;
        loop {
            let is_drained = self.send();
            let pool = &mut *self.pool.borrow_mut();
            if let Some(&(turn, _)) = self.sent.front() {
                let is_lost = matches!(pool.ended.get(&turn), Some(Ending::Lost(..)));
                may_hang = !self.pace.goes_by_work && (pool.may_hang(turn) || (may_hang && is_lost));
                if let Err(late) = self.pace.check(self.terms.until.filter(|_| !may_hang)) {
                    pool.cancel(turn);
                    return Some((self.sent.pop_front()?.1, Err(Trouble::Workers(late))));
                }
            }
            self.pace.tick();
            match self.sent.front().map(|(turn, _)| pool.ended.remove(turn)) {
                Some(Some(ending)) => {
                    let (_, request) = self.sent.pop_front()?;
                    let reply = self.reply(&request, ending);
                    return Some((request, reply));
                }
                None if is_drained => return None,
                _ => pool.wait(),
            }
        }
    }
}

impl<R, I> Drop for Replies<'_, '_, R, I> {
    fn drop(&mut self) {
        self.sent.iter().for_each(|(turn, _)| self.pool.borrow_mut().cancel(*turn));
    }
}
