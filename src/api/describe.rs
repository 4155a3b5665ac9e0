//! How the answers of a suite are shown.

use crate::data::{Answer, Describe};
use std::fmt::Debug;

/// Takes the place of the `Debug` and the `==` of a type of Arrow's own, which shorten long columns and go by batches.
#[derive(Clone, Copy)]
pub(super) struct Viewer {
    pub show: Describe,
    pub equal: fn(&Answer, &Answer) -> bool,
}

#[cfg(any(feature = "arrow-59", feature = "arrow-60"))]
pub(super) use super::arrow::viewer;

#[cfg(not(any(feature = "arrow-59", feature = "arrow-60")))]
#[expect(clippy::extra_unused_type_parameters, reason = "only Arrow has such types")]
pub(super) fn viewer<A>() -> Option<Viewer> {
    None
}

pub(super) fn describe<A: Debug + 'static>() -> Describe {
    viewer::<A>().map_or(|answer, f| answer.get::<A>().fmt(f), |viewer| viewer.show)
}
