//! Which subject, and where in a case.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Side {
    Reference,
    Candidate,
}

/// Where in a case a subject is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Place {
    Open,
    /// At this op of the bystanders.
    Load(usize),
    /// At this op of the stream.
    Op(usize),
    Close,
}

impl Place {
    /// The index of its op among all, of which the first `loaded` are bystanders.
    pub fn index(self, loaded: usize) -> Option<usize> {
        match self {
            Place::Load(index) => Some(index),
            Place::Op(index) => Some(loaded + index),
            Place::Open | Place::Close => None,
        }
    }

    /// The place of op `index` among all ops, of which the first `loaded` are bystanders.
    pub fn of(index: usize, loaded: usize) -> Place {
        index.checked_sub(loaded).map_or(Place::Load(index), Place::Op)
    }
}
