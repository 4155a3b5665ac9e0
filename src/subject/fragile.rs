//! A key that panics on cue, and notices when it is misused.

use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A key for a generic collection. Now and then its `Drop`, `Clone`, `Hash` or comparison panics in an op of the
/// candidate. The answers are not compared from then on, but it is a finding if a key is dropped twice, or used
/// once it has been dropped. In a case with no such panic, so is a key that is never dropped.
///
/// ```
/// use twincheck::Fragile;
///
/// twincheck::calls! {
///     suite set { candidate: std::collections::BTreeSet::<Fragile>::new() }
///
///     fn insert(key: Fragile);
///     fn remove(key: &Fragile);
///     fn clear();
/// }
///
/// set().ops(2_000).check();
/// ```
#[derive(Serialize, Deserialize)]
pub struct Fragile<T: Copy = u8> {
    key: T,
    panics: Cue,
    #[serde(skip, default = "register")]
    id: u64,
}

/// What panics, after how many such calls on keys with this cue.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Cue {
    Never,
    InDrop(u8),
    InClone(u8),
    InHash(u8),
    InComparison(u8),
}

/// One run of a candidate.
#[derive(Clone, Copy, Default)]
struct Watching {
    /// It is below the id of every key that the run makes. Those on its own thread are its to drop.
    number: u64,
    is_under_way: bool,
    may_panic: bool,
    is_in_op: bool,
    has_panicked: bool,
    calls: [u8; 4],
    misuse: Option<&'static str>,
}

static NEXT_ID: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static RUN: Cell<Watching> = Cell::default();
}

/// The keys that have not been dropped, each with the number of its run.
fn live() -> MutexGuard<'static, BTreeMap<u64, Option<u64>>> {
    static LIVE: Mutex<BTreeMap<u64, Option<u64>>> = Mutex::new(BTreeMap::new());
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn register() -> u64 {
    let id = NEXT_ID.fetch_add(1, Relaxed);
    let run = RUN.get();
    live().insert(id, run.is_under_way.then_some(run.number));
    id
}

fn change(edit: impl FnOnce(&mut Watching)) {
    let mut run = RUN.get();
    edit(&mut run);
    RUN.set(run);
}

/// A suite with no such key pays nothing for them.
pub(crate) fn is_in_use() -> bool {
    NEXT_ID.load(Relaxed) > 1
}

/// Runs a candidate.
pub(crate) fn watching<T>(may_panic: bool, candidate: impl FnOnce() -> T) -> T {
    if !is_in_use() {
        return candidate();
    }
    RUN.set(Watching { number: NEXT_ID.fetch_add(1, Relaxed), is_under_way: true, may_panic, ..Watching::default() });
    let outcome = candidate();
    change(|run| run.is_under_way = false);
    outcome
}

pub(crate) fn set_in_op(is_in_op: bool) {
    change(|run| run.is_in_op = is_in_op);
}

pub(crate) fn has_panicked() -> bool {
    let run = RUN.get();
    run.is_under_way && run.has_panicked
}

#[inline]
pub(crate) fn take_misuse() -> Option<&'static str> {
    let misuse = is_in_use().then(|| RUN.get().misuse)??;
    change(|run| run.misuse = None);
    Some(misuse)
}

/// Whether a key of the last run is still there. After a panic, that is allowed.
pub(crate) fn has_leaked() -> bool {
    if !is_in_use() {
        return false;
    }
    let run = RUN.take();
    let mut live = live();
    let leaked =
        live.range_mut(run.number..).filter(|(_, of)| **of == Some(run.number)).map(|(_, of)| of.take()).count();
    leaked > 0 && !run.has_panicked
}

impl<T: Copy> Fragile<T> {
    /// A key that never panics.
    pub fn new(key: T) -> Self {
        Fragile { key, panics: Cue::Never, id: register() }
    }

    /// The value that it is compared by.
    pub fn get(&self) -> T {
        if !live().contains_key(&self.id) {
            change(|run| run.misuse = run.misuse.or(Some("a key was used after it had been dropped")));
        }
        self.key
    }

    /// Panics if `patience`, which its cue gives for this kind of call, has run out.
    fn called(&self, index: usize, patience: impl Fn(Cue) -> Option<u8>) {
        let mut run = RUN.get();
        let Some(patience) = patience(self.panics).filter(|_| run.may_panic && run.is_in_op) else { return };
        let is_due = run.calls[index] >= patience && !std::thread::panicking();
        run.calls[index] = if is_due { 0 } else { run.calls[index].saturating_add(1) };
        RUN.set(Watching { has_panicked: run.has_panicked || is_due, ..run });
        if is_due {
            std::panic::resume_unwind(Box::new("a fragile key's cue"));
        }
    }

    fn compared(&self, other: &Self) -> (T, T) {
        let keys = (self.get(), other.get());
        [self, other]
            .iter()
            .for_each(|key| key.called(3, |cue| if let Cue::InComparison(calls) = cue { Some(calls) } else { None }));
        keys
    }
}

impl<T: Copy> Drop for Fragile<T> {
    fn drop(&mut self) {
        if live().remove(&self.id).is_none() {
            return change(|run| run.misuse = run.misuse.or(Some("a key was dropped twice")));
        }
        self.called(0, |cue| if let Cue::InDrop(calls) = cue { Some(calls) } else { None });
    }
}

impl<T: Copy> Clone for Fragile<T> {
    fn clone(&self) -> Self {
        let key = self.get();
        self.called(1, |cue| if let Cue::InClone(calls) = cue { Some(calls) } else { None });
        Fragile { key, panics: self.panics, id: register() }
    }
}

impl<T: Copy + Hash> Hash for Fragile<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.get().hash(hasher);
        self.called(2, |cue| if let Cue::InHash(calls) = cue { Some(calls) } else { None });
    }
}

impl<T: Copy + PartialEq> PartialEq for Fragile<T> {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = self.compared(other);
        ours == theirs
    }
}

impl<T: Copy + Eq> Eq for Fragile<T> {}

impl<T: Copy + Ord> PartialOrd for Fragile<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Copy + Ord> Ord for Fragile<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        let (ours, theirs) = self.compared(other);
        ours.cmp(&theirs)
    }
}

impl<T: Copy + std::fmt::Debug> std::fmt::Debug for Fragile<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.key.fmt(f)
    }
}

/// About one key in twenty has a cue, so that many short cases have their answers compared to the end.
#[cfg(feature = "arbitrary-1")]
impl<'a, T: Copy + arbitrary::Arbitrary<'a>> arbitrary::Arbitrary<'a> for Fragile<T> {
    fn arbitrary(noise: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        let (key, lot, calls): (T, u8, u8) = noise.arbitrary()?;
        // A key is cloned, hashed or compared on its way in, and must get past that.
        let calls = [0, 1, 1, 2, 2, 3, 5, 8][usize::from(calls % 8)];
        let cues = [
            Cue::InDrop(0),
            Cue::InDrop(0),
            Cue::InDrop(calls),
            Cue::InClone(calls),
            Cue::InHash(calls),
            Cue::InComparison(calls),
        ];
        let cue = cues.get(usize::from(!lot / 2)).copied();
        Ok(Fragile { key, panics: cue.unwrap_or(Cue::Never), id: register() })
    }

    fn size_hint(depth: usize) -> (usize, Option<usize>) {
        <(T, u8, u8)>::size_hint(depth)
    }
}
