//! Applies ops to any implementation of the queue.

use super::{LANES, Op};
use crate::common::failed;
use std::path::{Path, PathBuf};
use twincheck::Env;
use twincheck_optimized::queue::Options;
use twincheck_reference::Result;
use twincheck_reference::queue::{Entry, Id, Key, LONGEST_TEXT, SyncQueue};

/// What an op on the queue returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// The ids enqueued or found.
    Ids(Vec<Id>),
    /// The entries dequeued.
    Entries(Vec<Entry>),
    /// How many entries were marked.
    Marked(usize),
    /// How many entries were purged.
    Purged(usize),
    /// The file is open again.
    Reopened,
    /// The op gave an error, and must have changed nothing.
    Failed,
}

/// Where a queue is, and how it is opened.
struct File<Q> {
    path: PathBuf,
    open: Open<Q>,
    /// Not where faults come: a commit whose sync has failed is gone, but may be in a copy as after a crash.
    is_copied: bool,
}

type Open<Q> = Box<dyn Fn(&Path, Options) -> Result<Q>>;

/// A queue that can close and open itself.
pub struct Subject<Q> {
    /// The one in use is the last. There is none only while it reopens.
    connections: Vec<Q>,
    /// `None` for a queue in memory, which stays as it is.
    file: Option<File<Q>>,
}

impl<Q: SyncQueue> Subject<Q> {
    /// Opens a queue in a scratch folder with `open`, now and for each reopening.
    pub fn open(env: &Env, open: impl Fn(&Path, Options) -> Result<Q> + 'static) -> Self {
        let file = File { path: env.dir().join("queue.db"), open: Box::new(open), is_copied: !env.has_faults() };
        let mut subject = Subject { connections: Vec::new(), file: Some(file) };
        subject.reopen(Options::default());
        subject
    }

    pub(super) fn in_memory(queue: Q) -> Self {
        Subject { connections: vec![queue], file: None }
    }

    pub(super) fn queue(&self) -> &Q {
        self.connections.last().expect("the queue is open")
    }

    /// Applies one op.
    ///
    /// # Panics
    /// If the queue does not reopen, since no op can follow.
    pub fn apply(&mut self, op: &Op) -> Answer {
        self.try_apply(op).unwrap_or_else(failed(Answer::Failed))
    }

    fn reopen(&mut self, options: Options) -> Answer {
        if let Some(File { path, open, .. }) = &self.file {
            self.connections.clear();
            self.connections.push(open(path, options).unwrap_or_else(|error| panic!("{error}")));
        }
        Answer::Reopened
    }

    fn take_turns(&mut self) -> Result<Answer> {
        match &self.file {
            Some(File { path, open, .. }) if self.connections.len() == 1 => {
                self.connections.push(open(path, Options::default())?)
            }
            _ => self.connections.reverse(),
        }
        Ok(Answer::Reopened)
    }

    fn try_apply(&mut self, op: &Op) -> Result<Answer> {
        let queue = self.connections.last_mut().expect("the queue is open");
        Ok(match op {
            Op::Enqueue(key) => Answer::Ids(queue.enqueue(std::slice::from_ref(key))?),
            Op::Find(key) => Answer::Ids(queue.find(key)?),
            Op::Mark(key) => Answer::Marked(queue.mark(key)?),
            Op::Dequeue { lane, limit } => {
                Answer::Entries(queue.dequeue(*lane, usize::try_from(*limit).unwrap_or(usize::MAX))?)
            }
            Op::MarkIds { lane, ids } => {
                let ids: Vec<Id> = ids.iter().filter_map(|pick| pick.get().copied()).collect();
                Answer::Marked(queue.mark_ids(*lane, &ids)?)
            }
            Op::EnqueueMany { like, count } => {
                Answer::Ids(queue.enqueue(&(0..*count).map(|number| numbered(like, number)).collect::<Vec<_>>())?)
            }
            Op::EnqueueTooLong { like, count } => {
                // SAFETY: zeros are UTF-8. Checking that would touch a gigabyte that is otherwise only reserved.
                let last = Key::Page(unsafe { String::from_utf8_unchecked(vec![0; LONGEST_TEXT + 1]) });
                Answer::Ids(
                    queue.enqueue(&Vec::from_iter((0..*count).map(|number| numbered(like, number)).chain([last])))?,
                )
            }
            Op::MarkMany { lane, last, count } => {
                let last = last.get().copied().unwrap_or(0);
                Answer::Marked(queue.mark_ids(*lane, &(last - Id::from(*count) + 1..=last).collect::<Vec<_>>())?)
            }
            Op::Purge(lane) => Answer::Purged(queue.purge(*lane)?),
            Op::EnqueueBatch { keys, times } => {
                Answer::Ids(queue.enqueue(&Vec::from_iter((0..*times).flat_map(|_| keys.iter().cloned())))?)
            }
            Op::Reopen => self.reopen(Options::default()),
            Op::ReopenWith { key_index, pending_index } => {
                self.reopen(Options::default().key_index(*key_index).pending_index(*pending_index))
            }
            Op::TakeTurns => self.take_turns()?,
            Op::ReadCopy(damage) => Answer::Entries(match &self.file {
                Some(File { path, open, is_copied: true }) => {
                    damage.read_copy(path, |copy| open(copy, Options::default()), oldest)?
                }
                _ => damage.leaves(oldest(queue)?)?,
            }),
        })
    }
}

fn oldest(queue: &mut impl SyncQueue) -> Result<Vec<Entry>> {
    let [metadata, deletions] = LANES.map(|lane| queue.dequeue(lane, 10));
    Ok([metadata?, deletions?].concat())
}

/// Calls `open`. If `path` is new, another connection holds its write lock for a moment, as a second process would
/// that is making the same file.
pub(super) fn beside_a_rival<T>(path: &Path, open: impl FnOnce() -> T) -> T {
    if path.exists() {
        return open();
    }
    let rival = rusqlite::Connection::open(path).and_then(|db| db.execute_batch("BEGIN IMMEDIATE").map(|()| db));
    let rival = rival.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    std::thread::scope(|scope| {
        scope.spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(1));
            drop(rival);
        });
        open()
    })
}

/// The page of a deletion is numbered, and the field of a change; or its page, if it has no field.
pub(super) fn numbered(like: &Key, number: u32) -> Key {
    match like {
        Key::Field(page, field) if field.is_empty() => Key::Field(format!("{page}-{number}"), String::new()),
        Key::Field(page, field) => Key::Field(page.clone(), format!("{field}-{number}")),
        Key::Page(page) => Key::Page(format!("{page}-{number}")),
    }
}
