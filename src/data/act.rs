//! Ops that the harness carries out itself. They stand in a case among the suite's own.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Act {
    /// Drops the candidate, and opens it again on its folder.
    Reopen,
    /// The other build has run the ops before it, and this one opens what that has stored.
    SwitchTo(Build),
    /// The op before it meets this fault, or else the opening does. The ops after it audit what is left.
    InjectFault(super::Fault),
    /// Stands in for an op that no subject may be shown. It is never part of a case.
    #[serde(skip)]
    PassOver,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Build {
    Base,
    NewBuild,
}

/// The answer to an [`Act`], and to an op that the base did not get to. It agrees with any other.
pub(crate) struct Done;

impl std::fmt::Debug for Done {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("()")
    }
}
