//! The suite for the SQLite sync queue.

mod ops;
mod situations;
mod subject;

pub use ops::Op;
pub use subject::{Answer, Subject};

use twincheck::{Builder, Cost, Env, Pick, Step, Workload, probe};
use twincheck_optimized::queue::{IndexedQueue, Options};
use twincheck_reference::Fsync;
use twincheck_reference::queue::{Key, Lane, NaiveQueue};

type Reference = Subject<NaiveQueue>;
type QueueStep<'a> = Step<'a, Op, (), Reference, Answer>;

/// The suite, to which more candidates can be added. The program needs a [`probe::CountingAllocator`].
pub fn suite() -> Builder<Op, (), Reference, Answer> {
    let naive = |env: &Env| {
        let fsync = crate::fsync(env);
        Subject::open(env, move |path| NaiveQueue::open(path, fsync))
    };
    let indexed = |switch: fn(Options) -> Options| {
        move |env: &Env| {
            // The rival's timing would move the calls at which faults come.
            let (options, is_alone) = (switch(Options::default().fsync(crate::fsync(env))), env.has_faults());
            Subject::open(env, move |path| {
                let open = || IndexedQueue::open(path, options);
                if is_alone { open() } else { subject::beside_a_rival(path, open) }
            })
        }
    };
    let suite = twincheck::suite("queue", twincheck::ops::quickcheck::<Op>())
        .reference(naive, Subject::apply)
        .resolve(resolve)
        .candidate("optimized", indexed(|options| options), Subject::apply)
        .candidate("load-all", naive, Subject::apply)
        .by_name_only()
        .candidate("no-key-index", indexed(|options| options.key_index(false)), Subject::apply)
        .by_name_only()
        .candidate("no-pending-index", indexed(|options| options.pending_index(false)), Subject::apply)
        .by_name_only()
        .candidate("no-fsync", indexed(|options| options.fsync(Fsync::Off)), Subject::apply)
        .by_name_only()
        .probe(probe::sqlite())
        .probe(probe::allocations())
        .axis("pending", pending)
        .axis("finished", finished)
        .axis("fields", |n| {
            [Op::EnqueueMany { like: Key::Field(ops::BUSY_PAGE.into(), "other".into()), count: n as u32 }]
        })
        .workload("sync-cycle", sync_cycle)
        .size(size)
        .contract(contract);
    situations::SITUATIONS.into_iter().fold(suite, |suite, (name, reached)| suite.situation(name, reached))
}

fn contract(step: &QueueStep<'_>) -> Cost {
    match step.op() {
        Op::Purge(_) => Cost::linear(),
        // Closing moves to the file what a purge has left in the write-ahead log.
        Op::Reopen => {
            let in_memory = ["sqlite.rows", "sqlite.steps", "sqlite.pages", "alloc.calls", "alloc.bytes"];
            in_memory.into_iter().fold(Cost::log(), Cost::on).and(Cost::linear())
        }
        _ => Cost::log(),
    }
}

fn resolve(reference: &Reference, op: &mut Op) {
    let (lane, picks) = match op {
        Op::MarkIds { lane, ids } => (*lane, &mut ids[..]),
        Op::MarkMany { lane, last, .. } => (*lane, std::slice::from_mut(last)),
        _ => return,
    };
    let last = reference.queue().last_id(lane).unwrap_or_else(|error| panic!("{error}"));
    picks.iter_mut().for_each(|pick| pick.resolve(1..=last));
}

/// Marks 10,000 pending entries, one by one.
fn sync_cycle() -> Workload<Op> {
    let like = Key::Field("page".into(), String::new());
    let marks = (0..10_000).map(|number| Op::Mark(subject::numbered(&like, number)));
    Workload::new((), [Op::EnqueueMany { like: like.clone(), count: 10_000 }], marks)
}

/// `n` entries of other pages in each lane.
fn pending(n: usize) -> [Op; 2] {
    [Key::Field("other".into(), String::new()), Key::Page("other".into())]
        .map(|like| Op::EnqueueMany { like, count: n as u32 })
}

fn finished(n: usize) -> impl Iterator<Item = Op> {
    let marks =
        [Lane::Metadata, Lane::Deletions].map(|lane| Op::MarkMany { lane, last: Pick::new(0), count: n as u32 });
    pending(n).into_iter().chain(marks)
}

/// The rows that an op changed, or named by an id that was ever handed out.
fn size(step: &QueueStep<'_>) -> u64 {
    match (step.op(), step.answer()) {
        (Op::MarkMany { last, count, .. }, _) => last.get().map_or(0, |last| last.unsigned_abs().min((*count).into())),
        (_, Answer::Marked(rows) | Answer::Purged(rows)) => *rows as u64,
        _ => 0,
    }
}
