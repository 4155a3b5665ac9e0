//! The queue suite passes the right queue, and catches wrong costs and wrong answers.

use crate::common::*;
use twincheck::{Env, Finding, Kind};
use twincheck_optimized::queue::{IndexedQueue, Options};
use twincheck_reference::queue::{Entry, Id, Key, Lane, NaiveQueue, SyncQueue};
use twincheck_reference::{Fsync, Result};
use twincheck_suites::queue::{self, Subject};

#[test]
fn optimized_passes_and_the_generator_reaches_every_known_input() {
    _ = passes_and_reaches_everything(&queue::suite().build());
}

#[test]
fn each_slow_candidate_fails_its_witness_and_is_found_again() {
    let suite = queue::suite().build();
    let expected: [(&str, &[&str], &[&str]); 3] = [
        (
            "load-all",
            &["Find", "Mark", "MarkIds", "MarkMany", "Dequeue"],
            &["pending", "finished", "fields", "in-flight", "resent"],
        ),
        ("no-key-index", &["Find", "Mark"], &["pending", "fields", "in-flight"]),
        ("no-pending-index", &["Dequeue"], &["finished", "resent"]),
    ];
    for (candidate, ops, axes) in expected {
        for finding in [witness(&suite, candidate), finding(&suite, search(2).ops(500).candidate(candidate))] {
            // With no index at all, a purge walks the pending entries too.
            if (candidate, finding.op_kind()) == ("load-all", Some("Purge")) {
                assert_eq!(finding.counter(), Some("sqlite.steps"), "{finding}");
                continue;
            }
            let on_target = ops.contains(&finding.op_kind().unwrap()) && axes.contains(&finding.axis().unwrap());
            assert!(finding.kind() == Kind::Growth && finding.ops().len() <= 3 && on_target, "{finding}");
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Bug {
    /// Marking by id also finishes later entries with the same key, and so loses a change.
    MarksReenqueued,
    /// Keys are cut at a NUL, as by a C string.
    CutsAtNul,
    /// The ids past SQLite's parameter limit are dropped.
    DropsIds,
}

struct Buggy(IndexedQueue, Bug);

impl SyncQueue for Buggy {
    fn enqueue(&mut self, keys: &[Key]) -> Result<Vec<Id>> {
        self.0.enqueue(keys)
    }
    fn dequeue(&mut self, lane: Lane, limit: usize) -> Result<Vec<Entry>> {
        self.0.dequeue(lane, limit)
    }
    fn mark_ids(&mut self, lane: Lane, ids: &[Id]) -> Result<usize> {
        let named: Vec<Entry> = self.0.dequeue(lane, 2)?.into_iter().filter(|entry| ids.contains(&entry.id)).collect();
        let marked = self.0.mark_ids(lane, if self.1 == Bug::DropsIds { &ids[..ids.len().min(32_766)] } else { ids });
        for entry in named.iter().filter(|_| self.1 == Bug::MarksReenqueued) {
            self.0.mark(&entry.key)?;
        }
        marked
    }
    fn find(&mut self, key: &Key) -> Result<Vec<Id>> {
        match key {
            Key::Page(page) if self.1 == Bug::CutsAtNul => {
                self.0.find(&Key::Page(page.split('\0').next().unwrap().into()))
            }
            _ => self.0.find(key),
        }
    }
    fn mark(&mut self, key: &Key) -> Result<usize> {
        self.0.mark(key)
    }
    fn purge(&mut self, lane: Lane) -> Result<usize> {
        self.0.purge(lane)
    }
}

fn planted(bug: Bug) -> Finding {
    let open = move |env: &Env| {
        Subject::open(env, move |path, options| Ok(Buggy(IndexedQueue::open(path, options.fsync(Fsync::Off))?, bug)))
    };
    let finding =
        finding(&queue::suite().candidate("buggy", open, Subject::apply).build(), search(1).candidate("buggy"));
    assert_eq!(finding.kind(), Kind::Mismatch, "{finding}");
    finding
}

#[test]
fn a_lost_reenqueued_entry_is_found() {
    assert!(planted(Bug::MarksReenqueued).ops().len() <= 4);
}

#[test]
fn a_key_cut_at_nul_is_found() {
    assert!(planted(Bug::CutsAtNul).ops().iter().any(|op| op.contains("\\0")));
}

#[test]
fn ids_dropped_past_the_parameter_limit_are_found() {
    let finding = planted(Bug::DropsIds);
    assert!(finding.to_string().contains("count: 32767"), "{finding}");
}

#[test]
fn ids_are_not_reused_and_the_optimized_queue_opens_the_reference_s_file() {
    let dir = tempfile::tempdir().unwrap();
    let (path, key) = (dir.path().join("it's?.db"), Key::Page("'; DROP TABLE x".into()));
    let mut naive = NaiveQueue::open(&path, Fsync::On).unwrap();
    assert_eq!(naive.enqueue(&[key.clone(), key.clone()]).unwrap(), [1, 2]);
    assert_eq!((naive.mark_ids(Lane::Deletions, &[2, 2, 9]).unwrap(), naive.purge(Lane::Deletions).unwrap()), (1, 1));
    drop(naive);
    let mut indexed = IndexedQueue::open(&path, Options::default()).unwrap();
    assert_eq!(indexed.enqueue(std::slice::from_ref(&key)).unwrap(), [3]);
    assert_eq!(indexed.find(&key).unwrap(), [1, 3]);
}

#[test]
fn a_foreign_file_is_an_error_that_names_it() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("notes.txt");
    std::fs::write(&path, "not a database, and long enough to be told from an empty one").unwrap();
    assert!(IndexedQueue::open(&path, Options::default()).err().unwrap().to_string().contains("notes.txt"));
    assert!(std::fs::read_to_string(&path).unwrap().starts_with("not a database"));
}

#[test]
fn many_that_open_a_new_file_at_once_wait_for_each_other() {
    for _ in 0..40 {
        let (dir, start) = (tempfile::tempdir().unwrap(), std::sync::Barrier::new(4));
        let (path, start) = (&dir.path().join("queue.db"), &start);
        std::thread::scope(|scope| {
            for is_naive in [false, false, true, true] {
                scope.spawn(move || match (start.wait(), is_naive) {
                    (_, true) => drop(NaiveQueue::open(path, Fsync::Off).unwrap()),
                    (_, false) => drop(IndexedQueue::open(path, Options::default().fsync(Fsync::Off)).unwrap()),
                });
            }
        });
    }
}

#[test]
fn a_file_that_is_cut_short_is_an_error_that_names_it() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("queue.db");
    let keys = Vec::from_iter((0..600).map(|number| Key::Page(format!("page-{number}"))));
    IndexedQueue::open(&path, Options::default()).unwrap().enqueue(&keys).unwrap();
    let whole = std::fs::read(&path).unwrap();
    for kept in [1, 100, 4096, whole.len() - 4096, whole.len() - 300, whole.len() - 1] {
        std::fs::write(&path, &whole[..kept]).unwrap();
        let error = IndexedQueue::open(&path, Options::default()).err().expect("it opened").to_string();
        assert!(error.contains("queue.db"), "{error}");
        assert!(std::fs::read(&path).unwrap() == whole[..kept], "a refused file was changed");
    }
}
