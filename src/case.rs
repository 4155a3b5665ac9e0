//! A case: the plain data through which the stages meet.

use crate::datum::Datum;
use serde::{Deserialize, Serialize};

/// `T` is a [`Datum`], or its line of RON on the way to a worker or a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Case<T = Datum> {
    pub setup: T,
    pub bystanders: Option<Bystanders>,
    pub ops: Vec<T>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bystanders {
    pub axis: String,
    /// The stream runs once for each. Growth is judged when there are enough of them.
    pub sizes: Vec<usize>,
    /// How many of the first ops of each kind growth ignores, since they may pay once for the load.
    #[serde(default)]
    pub warm_up: usize,
}

impl<T> Case<T> {
    pub fn with_ops(&self, ops: Vec<T>) -> Case<T>
    where
        T: Clone,
    {
        Case { setup: self.setup.clone(), bystanders: self.bystanders.clone(), ops }
    }
}

impl Case {
    pub fn to_text(&self) -> Case<String> {
        Case {
            setup: self.setup.text(),
            bystanders: self.bystanders.clone(),
            ops: self.ops.iter().map(Datum::text).collect(),
        }
    }

    pub fn has_changed_op(&self) -> bool {
        self.ops.iter().any(|op| op.changed)
    }
}
