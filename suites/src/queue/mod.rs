//! The suite for the SQLite sync queue.

mod contract;
mod ops;
mod situations;
mod subject;

pub use ops::Op;
pub use subject::{Answer, Subject};

use crate::common::{fsync, witnessed};
use twincheck::{Builder, Env, Pick, Step, Workload};
use twincheck_optimized::queue::{IndexedQueue, Options};
use twincheck_reference::Fsync;
use twincheck_reference::queue::{Key, Lane, ModelQueue, NaiveQueue};

type Reference = Subject<ModelQueue>;
type QueueStep<'a> = Step<'a, Op, (), Reference, Answer>;

const LANES: [Lane; 2] = [Lane::Metadata, Lane::Deletions];

/// The suite, to which more candidates can be added.
pub fn suite() -> Builder<Op, (), Reference, Answer> {
    let naive = |env: &Env| {
        let fsync = fsync(env);
        Subject::open(env, move |path, _| NaiveQueue::open(path, fsync))
    };
    let indexed = |switch: fn(Options) -> Options| {
        move |env: &Env| {
            let fsync = fsync(env);
            // The rival's timing would move the calls at which faults come.
            let is_alone = env.has_faults();
            Subject::open(env, move |path, options| {
                let open = || IndexedQueue::open(path, switch(options.fsync(fsync)));
                if is_alone { open() } else { subject::beside_a_rival(path, open) }
            })
        }
    };
    let suite = twincheck::suite("queue", twincheck::ops::quickcheck::<Op>())
        .reference(|_| Subject::in_memory(ModelQueue::default()), Subject::apply)
        .resolve(resolve)
        .is_error(|answer| *answer == Answer::Failed)
        .candidate("optimized", indexed(|options| options), Subject::apply)
        .candidate("load-all", naive, Subject::apply)
        .by_name_only()
        .candidate("no-key-index", indexed(|options| options.key_index(false)), Subject::apply)
        .by_name_only()
        .candidate("no-pending-index", indexed(|options| options.pending_index(false)), Subject::apply)
        .by_name_only()
        .candidate("no-fsync", indexed(|options| options.fsync(Fsync::Off)), Subject::apply)
        .by_name_only()
        .axis("pending", pending)
        .axis("finished", finished)
        .axis("fields", |n| {
            [Op::EnqueueMany { like: Key::Field(ops::BUSY_PAGE.into(), "other".into()), count: n as u32 }]
        })
        .axis("in-flight", in_flight)
        .axis("resent", resent)
        .workload("sync-cycle", sync_cycle)
        .size(contract::size)
        .contract(contract::contract);
    situations::SITUATIONS.into_iter().fold(witnessed(suite), |suite, (name, reached)| suite.situation(name, reached))
}

fn resolve(reference: &Reference, op: &mut Op) {
    let (lane, picks) = match op {
        Op::MarkIds { lane, ids } => (*lane, &mut ids[..]),
        Op::MarkMany { lane, last, .. } => (*lane, std::slice::from_mut(last)),
        _ => return,
    };
    let last = reference.queue().last_id(lane);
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

fn mark_latest(n: usize) -> [Op; 2] {
    LANES.map(|lane| Op::MarkMany { lane, last: Pick::new(0), count: n as u32 })
}

fn finished(n: usize) -> impl Iterator<Item = Op> {
    pending(n).into_iter().chain(mark_latest(n))
}

/// Entries that were dequeued, and are not marked yet.
fn in_flight(n: usize) -> impl Iterator<Item = Op> {
    pending(n).into_iter().chain(LANES.map(|lane| Op::Dequeue { lane, limit: n as u64 }))
}

/// Finished entries of the very keys that streams use most.
fn resent(n: usize) -> impl Iterator<Item = Op> {
    let keys = vec![Key::Field(ops::BUSY_PAGE.into(), ops::BUSY_PAGE.into()), Key::Page(ops::BUSY_PAGE.into())];
    [Op::EnqueueBatch { keys, times: n as u32 }].into_iter().chain(mark_latest(n))
}
