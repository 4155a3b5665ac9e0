//! A partitioned store. Each key lives in one of many groups, chosen by the part before its first `/`.
//!
//! A read whose prefix has no `/` names no partition, and has to visit every group.
//!
//! # Rows
//!
//! [`Store::scan`] shows these rows and no others. Numbers are big-endian. `{x}` is `x` with `%`,
//! `/` and `:` written as `%25`, `%2F` and `%3A`. A name is its 4-byte sort key and then its key.
//!
//! | Key | Value |
//! |---|---|
//! | `{molecule}:h/` | The header: how often a record was put or deleted, in 8 bytes |
//! | `{molecule}:p:{partition}/name` | A record that shares a partition: each field after its 4-byte length |
//! | `{molecule}:r:{name}/` | A hash-only record, likewise |
//! | `{molecule}:n/` | The length of the order log, in 8 bytes |
//! | `{molecule}:l:{8-byte sequence number}/` | An entry of the log |
//! | `{molecule}:c:{the record's key}:{field}:{origin}/` | A conflicting value; field and origin are a byte each |

mod naive;

pub use bstr::BString;
pub use naive::NaiveStore;

use crate::Result;
use serde::{Deserialize, Serialize};

/// The records that one listing goes through.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shelf {
    /// A collection with a header, an order log and conflicts of its own.
    pub molecule: BString,
    /// The partition that the records share; `None` for hash-only records, which share none.
    pub partition: Option<BString>,
}

/// A record's sort key and key. Pages are in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(pub u32, pub BString);

/// Where a record is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address(pub Shelf, pub Name);

/// The values of a record's fields, by number.
pub type Fields = Vec<BString>;

/// Names a conflict. It outlives its record, and shows whenever the record has that field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    /// The record.
    pub record: Address,
    /// The number of the field.
    pub field: u8,
    /// The replica that disagrees.
    pub origin: u8,
}

/// One field of a record, with its conflict flags.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// What the record holds.
    pub value: BString,
    /// Each origin that disagrees and its value, in order of origin.
    pub conflicts: Vec<(u8, BString)>,
}

/// The calls of the store. Each is atomic.
pub trait Store {
    /// Adds or replaces records.
    fn put(&mut self, shelf: &Shelf, records: &[(Name, Fields)]) -> Result<()>;

    /// Removes a record, and says whether it was there.
    fn delete(&mut self, record: &Address) -> Result<bool>;

    /// A record with its conflict flags.
    fn show(&mut self, record: &Address) -> Result<Option<Vec<Field>>>;

    /// The first `limit` records whose names are past the cursor `after`, which need not exist.
    fn list(&mut self, shelf: &Shelf, after: Option<&Name>, limit: usize) -> Result<Vec<(Name, Fields)>>;

    /// Adds an entry to a molecule's order log, and returns its sequence number. The first is 0.
    fn append(&mut self, molecule: &[u8], entry: &[u8]) -> Result<u64>;

    /// At most `limit` entries of the log, starting with number `from`.
    fn read_log(&mut self, molecule: &[u8], from: u64, limit: usize) -> Result<Vec<BString>>;

    /// Adds or replaces a conflict, if its record exists, and says whether it does.
    fn raise(&mut self, conflict: &Conflict, value: &[u8]) -> Result<bool>;

    /// Removes a conflict, and says whether it was there.
    fn resolve(&mut self, conflict: &Conflict) -> Result<bool>;

    /// The rows whose keys start with `prefix`, in order of key.
    fn scan(&mut self, prefix: &[u8]) -> Result<Vec<(BString, BString)>>;

    /// Empties any cache. Like the two calls below, it changes no answer.
    fn drop_cache(&mut self) {}

    /// Ages the data: the molecule is as if written before conflict lists were kept.
    fn forget_conflict_list(&mut self, _molecule: &[u8]) -> Result<()> {
        Ok(())
    }

    /// Ages the data: the marker of the molecule's page index goes wrong. So does the index, unless it was repaired
    /// since the last write.
    fn spoil_marker(&mut self, _molecule: &[u8]) -> Result<()> {
        Ok(())
    }
}
