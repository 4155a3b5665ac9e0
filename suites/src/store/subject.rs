//! Applies ops to any implementation of the store.

use super::{Cursor, Op, Setup, Which};
use crate::common::failed;
use std::path::{Path, PathBuf};
use twincheck::Env;
use twincheck_reference::Result;
use twincheck_reference::store::{Address, BString, Conflict, Field, Fields, Name, Store};

/// What an op on the store returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// The op has nothing to say, or its pick had nothing to point at.
    Done,
    /// Whether the record or conflict was there.
    Found(bool),
    /// A record that was shown.
    Record(Vec<Field>),
    /// A page of records.
    Page(Vec<(Name, Fields)>),
    /// The sequence number of a new log entry.
    Appended(u64),
    /// Entries of a log.
    Log(Vec<BString>),
    /// Raw rows.
    Rows(Vec<(BString, BString)>),
    /// The op gave an error, and must have changed nothing.
    Failed,
}

/// Where a store is, and how it is opened.
struct File<S> {
    path: PathBuf,
    setup: Setup,
    open: Open<S>,
    /// Not where faults come: a commit whose sync has failed is gone, but may be in a copy as after a crash.
    is_copied: bool,
}

type Open<S> = Box<dyn Fn(&Path, &Setup) -> Result<S>>;

/// A store, with what picks can point at.
pub struct Subject<S> {
    /// `None` only while it reopens.
    store: Option<S>,
    /// `None` for a store in memory, which stays as it is.
    file: Option<File<S>>,
    written: Vec<Address>,
    raised: Vec<Conflict>,
    reads: Vec<Op>,
}

impl<S: Store> Subject<S> {
    /// Opens a store in a scratch folder with `open`, now and for each reopening.
    pub fn open(env: &Env<Setup>, open: impl Fn(&Path, &Setup) -> Result<S> + 'static) -> Self {
        let path = env.dir().join("store.db");
        let store = open(&path, env.setup()).unwrap_or_else(|error| panic!("{error}"));
        Subject {
            file: Some(File { path, setup: env.setup().clone(), open: Box::new(open), is_copied: !env.has_faults() }),
            ..Subject::in_memory(store)
        }
    }

    pub(super) fn in_memory(store: S) -> Self {
        Subject { store: Some(store), file: None, written: Vec::new(), raised: Vec::new(), reads: Vec::new() }
    }

    pub(super) fn resolve(&self, op: &mut Op) {
        match op {
            Op::Put { record: Which::Earlier(pick), .. }
            | Op::Delete(Which::Earlier(pick))
            | Op::Show(Which::Earlier(pick))
            | Op::List { from: Cursor::After(Which::Earlier(pick)), .. }
            | Op::Raise { record: Which::Earlier(pick), .. } => pick.resolve(self.written.iter().cloned()),
            Op::Resolve(pick) => pick.resolve(self.raised.iter().cloned()),
            Op::Again(pick) => pick.resolve(self.reads.iter().cloned().map(Box::new)),
            _ => {}
        }
    }

    /// Applies one op.
    ///
    /// # Panics
    /// If the store does not reopen, since no op can follow.
    pub fn apply(&mut self, op: &Op) -> Answer {
        self.reads.extend(op.is_read().then(|| op.clone()));
        self.try_apply(op.meant()).unwrap_or_else(failed(Answer::Failed))
    }

    /// With the setup of the case, unless there is an `other`.
    fn reopen(&mut self, other: Option<&Setup>) {
        if let Some(File { path, setup, open, .. }) = &self.file {
            self.store = None;
            self.store = Some(open(path, other.unwrap_or(setup)).unwrap_or_else(|error| panic!("{error}")));
        }
    }

    fn try_apply(&mut self, op: &Op) -> Result<Answer> {
        let store = self.store.as_mut().expect("the store is open");
        match op {
            Op::Put { record, fields, value, padding } => {
                if let Some(record @ Address(shelf, name)) = record.get() {
                    store.put(shelf, &[(name.clone(), values(value, *fields, *padding))])?;
                    self.written.push(record.clone());
                }
            }
            Op::PutMany { shelf, count, fields, last_padding } => {
                let padding = |number| if number + 1 == *count { *last_padding } else { 0 };
                let records: Vec<_> = (0..*count)
                    .map(|number| (name(number), values(b"some-field-", *fields, padding(number))))
                    .collect();
                store.put(shelf, &records)?;
                let ends = [0, count.saturating_sub(2), count / 2].into_iter().filter(|number| number < count);
                self.written.extend(ends.map(|number| Address(shelf.clone(), name(number))));
            }
            Op::Delete(record) => {
                if let Some(record) = record.get() {
                    return store.delete(record).map(Answer::Found);
                }
            }
            Op::Show(record) => {
                if let Some(record) = record.get() {
                    return Ok(store.show(record)?.map_or(Answer::Found(false), Answer::Record));
                }
            }
            Op::List { from, limit } => {
                if let Some((shelf, after)) = from.get() {
                    return store.list(shelf, after, *limit as usize).map(Answer::Page);
                }
            }
            Op::Append { molecule, entry, padding } => {
                return store.append(molecule, &padded(entry, *padding)).map(Answer::Appended);
            }
            Op::ReadLog { molecule, from, limit } => {
                return store.read_log(molecule, *from, *limit as usize).map(Answer::Log);
            }
            Op::Raise { record, field, origin, value, padding } => {
                if let Some(record) = record.get() {
                    let conflict = Conflict { record: record.clone(), field: *field, origin: *origin };
                    let found = store.raise(&conflict, &padded(value, *padding))?;
                    self.raised.push(conflict);
                    return Ok(Answer::Found(found));
                }
            }
            Op::Resolve(conflict) => {
                if let Some(conflict) = conflict.get() {
                    return store.resolve(conflict).map(Answer::Found);
                }
            }
            Op::Scan(prefix) => return store.scan(prefix).map(Answer::Rows),
            Op::Again(_) => {}
            Op::DropCache => store.drop_cache(),
            Op::ForgetConflictList(molecule) => store.forget_conflict_list(molecule)?,
            Op::SpoilMarker(molecule) => store.spoil_marker(molecule)?,
            Op::Reopen => self.reopen(None),
            Op::ReopenWith(setup) => self.reopen(Some(setup)),
            Op::ReadCopy(damage) => {
                let read = |store: &mut S| store.scan(b"a:");
                let rows = match &self.file {
                    Some(File { path, setup, open, is_copied: true }) => {
                        damage.read_copy(path, |copy| open(copy, setup), read)
                    }
                    _ => damage.leaves(read(store)?),
                };
                return rows.map(Answer::Rows);
            }
        }
        Ok(Answer::Done)
    }
}

/// The name that `PutMany` gives its record with this number.
pub(super) fn name(number: u32) -> Name {
    Name(2 + number / 2, format!("n{number}").into())
}

/// The first field has the padding.
fn values(value: &[u8], count: u8, padding: u32) -> Fields {
    let field =
        |number: u8| padded(&[value, number.to_string().as_bytes()].concat(), if number == 0 { padding } else { 0 });
    (0..count).map(field).collect()
}

/// The padding repeats at no round length, so that parts which change places show.
fn padded(value: &[u8], padding: u32) -> BString {
    const PATTERN: &[u8; 37] = b"abcdefghijklmnopqrstuvwxyz0123456789-";
    let padding = padding as usize;
    [value, &PATTERN.repeat(padding.div_ceil(PATTERN.len()))[..padding]].concat().into()
}
