//! Async subjects, each on a tokio runtime of its own.

use super::stream::LoopExit;
use super::{Builder, Draft, Env, Stream};
use crate::data::Data;
use crate::probe::unsettled;
use std::cell::Cell;
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};
use tokio::runtime::Handle;

const PATIENCE: Duration = Duration::from_secs(1);
/// After so many ops have left a task that outlasts that, the wait is the short one.
const MOST_DISAPPOINTMENTS: u32 = 2;
const SHORT_PATIENCE: Duration = Duration::from_millis(2);
const WORKERS: usize = 2;
/// A blocking thread ends this long after its last task, which is the only stable sign that it has none.
const KEEP_ALIVE: Duration = Duration::from_micros(100);

/// An async subject's state, with the runtime that it lives on. It derefs to the state.
pub struct Async<State> {
    /// `None` only while it is dropped.
    state: Option<State>,
    runtime: OwnRuntime,
}

impl<State> Async<State> {
    fn open(open: impl Future<Output = State>, habits: &Rc<Habits>) -> Self {
        let runtime = OwnRuntime::new(habits);
        let state = Some(runtime.block_on(open));
        runtime.settle(After::Opening);
        Async { state, runtime }
    }

    fn apply<Op, A>(&mut self, apply: &impl AsyncFn(&mut State, &Op) -> A, op: &Op) -> A {
        let answer = self.runtime.block_on(apply(self.state.as_mut().expect("not dropped"), op));
        self.runtime.settle(After::Op);
        answer
    }
}

impl<State> std::ops::Deref for Async<State> {
    type Target = State;

    fn deref(&self) -> &State {
        self.state.as_ref().expect("not dropped")
    }
}

impl<State> std::ops::DerefMut for Async<State> {
    fn deref_mut(&mut self) -> &mut State {
        self.state.as_mut().expect("not dropped")
    }
}

impl<State> Drop for Async<State> {
    // Connection pools and the like spawn a task as they are dropped.
    fn drop(&mut self) {
        let _inside = self.runtime.get().enter();
        self.state = None;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum After {
    /// A blocking task that runs on from here is taken for a thread that serves the subject for as long as it is open.
    Opening,
    Op,
}

/// Tasks that a subject spawned end with its runtime, so they cannot be charged to the next case.
struct OwnRuntime {
    /// `None` only while it is dropped.
    tokio: Option<tokio::runtime::Runtime>,
    /// Its threads, and how many of them are taken to stay.
    threads: Arc<AtomicUsize>,
    staying: Cell<usize>,
    /// False once a task has shown that it never rests.
    settles: Cell<bool>,
    habits: Rc<Habits>,
}

/// What a subject has shown in earlier cases, which spares the later ones a wait.
#[derive(Default)]
struct Habits {
    /// The blocking tasks that it starts as it opens, and that stay.
    residents: Cell<usize>,
    /// How often an op's task has outlasted the wait.
    disappointments: Cell<u32>,
}

impl OwnRuntime {
    fn new(habits: &Rc<Habits>) -> OwnRuntime {
        let threads = Arc::new(AtomicUsize::new(0));
        let started = threads.clone();
        let stopped = threads.clone();
        let built = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(WORKERS)
            .thread_keep_alive(KEEP_ALIVE)
            // Unlike `on_thread_start`, this runs before `spawn_blocking` returns.
            .thread_name_fn(move || format!("tokio-{}", started.fetch_add(1, SeqCst)))
            .on_thread_stop(move || _ = stopped.fetch_sub(1, SeqCst))
            .enable_all()
            .build();
        let tokio = Some(built.unwrap_or_else(|error| panic!("twincheck cannot start a tokio runtime: {error}")));
        let staying = Cell::new(WORKERS + habits.residents.get());
        OwnRuntime { tokio, threads, staying, settles: true.into(), habits: habits.clone() }
    }

    fn get(&self) -> &tokio::runtime::Runtime {
        self.tokio.as_ref().expect("not dropped")
    }

    /// Waits until no task is running or ready to. A task that an op has cancelled runs on to its next `await`,
    /// and a blocking one to its end, and that work must not be charged to the next op. If it may be, that is noted.
    fn settle(&self, after: After) {
        let Habits { residents, disappointments } = &*self.habits;
        let is_impatient = after == After::Op && disappointments.get() >= MOST_DISAPPOINTMENTS;
        let patience = if is_impatient { SHORT_PATIENCE } else { PATIENCE };
        let started = Instant::now();
        // Either kind of task may start one of the other.
        let is_blocked = || self.threads.load(SeqCst) > self.staying.get();
        while is_blocked() || (self.settles.get() && !self.is_at_rest()) || is_blocked() {
            if is_blocked() && started.elapsed() > patience {
                self.staying.set(self.threads.load(SeqCst).max(WORKERS));
                if after == After::Op {
                    disappointments.update(|count| count + 1);
                    unsettled::note();
                }
            } else if started.elapsed() > PATIENCE {
                self.settles.set(false);
            }
            std::thread::sleep(Duration::from_micros(20));
        }
        let left = self.threads.load(SeqCst).clamp(WORKERS, self.staying.get());
        // One that was taken to stay may have ended after all.
        let has_ended = left < self.staying.replace(left) && after == After::Op;
        if has_ended || !self.settles.get() {
            unsettled::note();
        }
        if after == After::Opening {
            residents.set(left - WORKERS);
        } else if has_ended {
            residents.set(0);
        }
    }

    fn is_at_rest(&self) -> bool {
        let metrics = self.get().metrics();
        let parks = || (0..metrics.num_workers()).map(|worker| metrics.worker_park_unpark_count(worker));
        // The count is odd while a worker is parked. A task may be queued for a worker that is yet to
        // wake, or that woke and took it while the queue was read.
        let before: Vec<u64> = parks().collect();
        before.iter().all(|count| count % 2 == 1) && metrics.global_queue_depth() == 0 && parks().eq(before)
    }

    fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        if Handle::try_current().is_err() {
            return self.get().block_on(future);
        }
        // Under `#[tokio::test]` this thread may not block on a runtime, so it polls by hand.
        let _inside = self.get().enter();
        let waker = Waker::from(Arc::new(Unpark(std::thread::current())));
        let mut future = std::pin::pin!(tokio::task::unconstrained(future));
        loop {
            match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(result) => return result,
                // `yield_now` leaves its waker with the test's runtime, which is not running.
                Poll::Pending => std::thread::park_timeout(Duration::from_millis(1)),
            }
        }
    }
}

impl Drop for OwnRuntime {
    // A drop waits for the runtime's threads, which tokio forbids inside `#[tokio::test]`.
    fn drop(&mut self) {
        let runtime = self.tokio.take();
        if Handle::try_current().is_ok() {
            drop(std::thread::spawn(move || drop(runtime)).join());
        }
    }
}

struct Unpark(std::thread::Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl<Op: Data, Setup: Data> Draft<Op, Setup> {
    /// An async [`reference`](Draft::reference), on a tokio runtime that twincheck provides.
    pub fn reference_async<State: 'static, A: Debug + 'static>(
        self,
        open: impl AsyncFn(&Env<Setup>) -> State + 'static,
        apply: impl AsyncFn(&mut State, &Op) -> A + 'static,
    ) -> Builder<Op, Setup, Async<State>, A> {
        let habits = Rc::default();
        self.reference(move |env| Async::open(open(env), &habits), move |state, op| state.apply(&apply, op))
    }
}

impl<Op: Data, Setup: Data, R: 'static, A: Debug + 'static, C> Builder<Op, Setup, R, A, C> {
    /// An async [`candidate`](Builder::candidate), on a tokio runtime that twincheck provides.
    #[track_caller]
    pub fn candidate_async<State>(
        self,
        name: &str,
        open: impl AsyncFn(&Env<Setup>) -> State + 'static,
        apply: impl AsyncFn(&mut State, &Op) -> A + 'static,
    ) -> Self {
        let apply = move |state: &mut Async<State>, op: &Op| state.apply(&apply, op);
        let habits = Rc::default();
        self.stepped_candidate(name, move |env| Async::open(open(env), &habits), apply, |state| &**state)
    }

    /// An async [`candidate_loop`](Builder::candidate_loop), on a tokio runtime that twincheck provides.
    #[track_caller]
    pub fn candidate_async_loop<Exit: LoopExit>(
        self,
        name: &str,
        run: impl AsyncFn(&Env<Setup>, &mut Stream<Op, A>) -> Exit + 'static,
    ) -> Self {
        let habits = Rc::default();
        let run = move |env: &Env<Setup>, stream: &mut Stream<Op, A>| {
            let runtime = Rc::new(OwnRuntime::new(&habits));
            let settling = Rc::downgrade(&runtime);
            let after = Cell::new(After::Opening);
            stream.settle = Some(Box::new(move || {
                settling.upgrade().iter().for_each(|runtime| runtime.settle(after.replace(After::Op)));
            }));
            runtime.block_on(run(env, stream))
        };
        self.candidate_loop(name, run)
    }
}
