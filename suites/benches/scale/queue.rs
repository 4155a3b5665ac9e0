//! The queue, which usually has 10,000 pending entries.

use crate::measure::{State, in_turns, scattered, seconds, table};
use rusqlite::Connection;
use twincheck_optimized::queue::{IndexedQueue, Options};
use twincheck_reference::Fsync;
use twincheck_reference::queue::{Key, Lane, SyncQueue};

const USUAL: u32 = 10_000;

struct Subject {
    queue: IndexedQueue,
    entries: u32,
    dir: tempfile::TempDir,
}

fn page(number: u32) -> String {
    format!("page-{number}")
}

fn key(number: u32) -> Key {
    Key::Field(page(number), "title".into())
}

fn open(dir: &tempfile::TempDir, fsync: Fsync) -> IndexedQueue {
    IndexedQueue::open(&dir.path().join("queue"), Options::default().fsync(fsync)).unwrap()
}

impl Subject {
    fn new(state: State) -> Subject {
        let (dir, entries) = (tempfile::tempdir().unwrap(), USUAL * state.times());
        let mut queue = open(&dir, Fsync::Off);
        queue.enqueue(&Vec::from_iter((0..entries).map(key))).unwrap();
        for turn in (0..100_000).filter(|_| state == State::LongLife) {
            queue.mark(&key(turn % entries)).unwrap();
            queue.enqueue(&[key(turn % entries)]).unwrap();
        }
        if state == State::LargeValues {
            queue
                .enqueue(&Vec::from_iter((0..12).map(|number| Key::Field(page(number), "x".repeat(1 << 20)))))
                .unwrap();
        }
        Subject { queue, entries, dir }
    }

    fn key(&self, turn: u32) -> Key {
        key(scattered(turn, self.entries))
    }

    /// Times `mark` on a pending entry, and puts the entry back.
    fn marking(&mut self, turn: u32, mark: impl FnOnce(&mut IndexedQueue, &Key, &[i64]) -> f64) -> f64 {
        let key = self.key(turn);
        let ids = self.queue.find(&key).unwrap();
        let time = mark(&mut self.queue, &key, &ids);
        self.queue.enqueue(&[key]).unwrap();
        time
    }
}

pub fn run() {
    table(
        Subject::new,
        100,
        &[
            ("`dequeue` of 50", |it, _| seconds(|| it.queue.dequeue(Lane::Metadata, 50).unwrap())),
            ("`find`", |it, turn| seconds(|| it.queue.find(&it.key(turn)).unwrap())),
            ("`mark`", |it, turn| it.marking(turn, |queue, key, _| seconds(|| queue.mark(key).unwrap()))),
            ("`mark_ids`", |it, turn| {
                it.marking(turn, |queue, _, ids| seconds(|| queue.mark_ids(Lane::Metadata, ids).unwrap()))
            }),
            ("`purge` of one", |it, turn| {
                it.marking(turn, |queue, key, _| {
                    queue.mark(key).unwrap();
                    seconds(|| queue.purge(Lane::Metadata).unwrap())
                })
            }),
            ("`enqueue`", |it, turn| seconds(|| it.queue.enqueue(&[it.key(turn)]).unwrap())),
            ("`open`", |it, _| seconds(|| open(&it.dir, Fsync::Off))),
        ],
    );
    for (fsync, calls) in [(Fsync::On, 50), (Fsync::Off, 2_000)] {
        println!("A mark, with fsync {fsync:?}: {:.2}× a bare indexed UPDATE", against_bare(fsync, calls));
    }
}

/// The bare table has only the index by which pending entries are found.
fn against_bare(fsync: Fsync, calls: u32) -> f64 {
    let Subject { dir, entries, .. } = Subject::new(State::Times(10));
    let (mut queue, mut bare) = (open(&dir, fsync), Connection::open(dir.path().join("bare")).unwrap());
    bare.execute_batch(&format!(
        "PRAGMA journal_mode = wal; PRAGMA synchronous = {};
         CREATE TABLE queue (id INTEGER PRIMARY KEY, page_id TEXT, field TEXT, synced_at INTEGER);
         CREATE INDEX by_key ON queue (page_id, field) WHERE synced_at IS NULL",
        if fsync == Fsync::On { "extra" } else { "off" }
    ))
    .unwrap();
    let load = bare.transaction().unwrap();
    for number in 0..entries {
        load.execute("INSERT INTO queue (page_id, field) VALUES (?1, 'title')", [page(number)]).unwrap();
    }
    load.commit().unwrap();
    let update = "UPDATE queue SET synced_at = unixepoch() WHERE page_id = ?1 AND field = ?2 AND synced_at IS NULL";
    let mut update = bare.prepare(update).unwrap();
    let times = in_turns(&mut [false, true], calls, |is_bare, turn| {
        let number = scattered(turn, entries);
        seconds(|| {
            let marked = if *is_bare {
                update.execute((page(number), "title")).unwrap()
            } else {
                queue.mark(&key(number)).unwrap()
            };
            assert_eq!(marked, 1);
        })
    });
    times[0] / times[1]
}
