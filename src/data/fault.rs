//! Crashes and I/O errors that the harness makes up, and what they turned out to cost.

use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// A kind of trouble that the harness can make for a candidate's files. Each crash includes the milder ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fault {
    /// The process dies. All that it has written is kept.
    Kill,
    /// The power fails. Of what was not synced, any sectors may be gone.
    Power,
    /// The power fails, and a file's name is gone too unless its folder was synced. POSIX allows that; ext4 is kinder.
    Names,
    /// One call fails with `EIO` or `ENOSPC`, or a write is cut short.
    Errors,
}

/// The faults of a run, as they are typed.
#[derive(Clone, Debug)]
pub(crate) struct Faults(pub Vec<Fault>);

impl FromStr for Faults {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Faults, &'static str> {
        let fault = |name: &str| match name.trim() {
            "kill" => Ok(Fault::Kill),
            "power" => Ok(Fault::Power),
            "names" => Ok(Fault::Names),
            "errors" => Ok(Fault::Errors),
            _ => Err("expected `none`, or some of `kill`, `power`, `names` and `errors` with commas between them"),
        };
        text.split(',').filter(|_| text != "none").map(fault).collect::<Result<_, _>>().map(Faults)
    }
}

/// One fault as it was carried out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Outage {
    /// The mildest that allows it.
    pub fault: Fault,
    /// The calls of the op in flight.
    pub calls: Vec<String>,
    /// The call that failed, or that the crash came before. It is past them all if the op had returned.
    pub at: usize,
    /// What was done to the files or to the call.
    pub detail: String,
    /// The op said that it had succeeded.
    pub is_acknowledged: bool,
}

/// What a run with faults has covered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Injected {
    pub cases: u64,
    pub images: u64,
    pub errors: u64,
    /// Calls of long ops at which nothing was injected.
    pub passed_over: u64,
    /// The calls seen that wrote to a file.
    pub writes: u64,
    /// The kinds of op that made any call.
    pub writers: std::collections::BTreeSet<String>,
    /// Files that changed with no call, and so through a mapping.
    pub mapped: std::collections::BTreeSet<String>,
    /// Ways of writing data that cannot be followed.
    pub unfollowed: std::collections::BTreeSet<String>,
}

impl Injected {
    pub fn merge(&mut self, other: Injected) {
        self.cases += other.cases;
        self.images += other.images;
        self.errors += other.errors;
        self.passed_over += other.passed_over;
        self.writes += other.writes;
        self.writers.extend(other.writers);
        self.mapped.extend(other.mapped);
        self.unfollowed.extend(other.unfollowed);
    }
}
