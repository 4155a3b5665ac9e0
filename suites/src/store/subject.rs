//! Applies ops to any implementation of the store.

use super::{Cursor, Op, Which};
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
}

type Open<S> = Box<dyn Fn() -> Result<S>>;

/// A store, with what picks can point at.
pub struct Subject<S> {
    /// `None` only while it reopens.
    store: Option<S>,
    /// `None` for a store in memory, which stays as it is.
    reopen: Option<Open<S>>,
    written: Vec<Address>,
    raised: Vec<Conflict>,
}

impl<S: Store> Subject<S> {
    /// Opens a store with `open`, now and for each `Reopen`.
    pub fn open(open: impl Fn() -> Result<S> + 'static) -> Self {
        let store = open().unwrap_or_else(|error| panic!("{error}"));
        Subject { reopen: Some(Box::new(open)), ..Subject::in_memory(store) }
    }

    pub(super) fn in_memory(store: S) -> Self {
        Subject { store: Some(store), reopen: None, written: Vec::new(), raised: Vec::new() }
    }

    pub(super) fn resolve(&self, op: &mut Op) {
        match op {
            Op::Put { record: Which::Earlier(pick), .. }
            | Op::Delete(Which::Earlier(pick))
            | Op::Show(Which::Earlier(pick))
            | Op::List { from: Cursor::After(Which::Earlier(pick)), .. }
            | Op::Raise { record: Which::Earlier(pick), .. } => pick.resolve(self.written.iter().cloned()),
            Op::Resolve(pick) => pick.resolve(self.raised.iter().cloned()),
            _ => {}
        }
    }

    /// Applies one op.
    ///
    /// # Panics
    /// On an error. No op has a right to fail, and two sides that both did must not pass.
    pub fn apply(&mut self, op: &Op) -> Answer {
        self.try_apply(op).unwrap_or_else(|error| panic!("{error}"))
    }

    fn try_apply(&mut self, op: &Op) -> Result<Answer> {
        let store = self.store.as_mut().expect("the store is open");
        match op {
            Op::Put { record, fields, value } => {
                if let Some(record @ Address(shelf, name)) = record.get() {
                    store.put(shelf, &[(name.clone(), values(value, *fields))])?;
                    self.written.push(record.clone());
                }
            }
            Op::PutMany { shelf, count, fields } => {
                let records: Vec<_> =
                    (0..*count).map(|number| (name(number), values(b"some-field-", *fields))).collect();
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
            Op::Append { molecule, entry } => return store.append(molecule, entry).map(Answer::Appended),
            Op::ReadLog { molecule, from, limit } => {
                return store.read_log(molecule, *from, *limit as usize).map(Answer::Log);
            }
            Op::Raise { record, field, origin, value } => {
                if let Some(record) = record.get() {
                    let conflict = Conflict { record: record.clone(), field: *field, origin: *origin };
                    self.raised.push(conflict.clone());
                    return store.raise(&conflict, value).map(Answer::Found);
                }
            }
            Op::Resolve(conflict) => {
                if let Some(conflict) = conflict.get() {
                    return store.resolve(conflict).map(Answer::Found);
                }
            }
            Op::Scan(prefix) => return store.scan(prefix).map(Answer::Rows),
            Op::DropCache => store.drop_cache(),
            Op::ForgetConflictList(molecule) => store.forget_conflict_list(molecule)?,
            Op::SpoilMarker(molecule) => store.spoil_marker(molecule)?,
            Op::Reopen => {
                if let Some(reopen) = &self.reopen {
                    self.store = None;
                    self.store = Some(reopen()?);
                }
            }
        }
        Ok(Answer::Done)
    }
}

/// The name that `PutMany` gives its record with this number.
pub(super) fn name(number: u32) -> Name {
    Name(2 + number / 2, format!("n{number}").into())
}

fn values(value: &[u8], count: u8) -> Fields {
    (0..count).map(|number| [value, number.to_string().as_bytes()].concat().into()).collect()
}
