//! How the answers of a suite are shown.

use crate::data::{Answer, Describe};
use std::fmt::Debug;

/// Takes the place of the `Debug` and the `==` of a type of Arrow's own, which shorten long columns and go by batches.
#[derive(Clone, Copy)]
pub(super) struct Viewer {
    pub show: Describe,
    pub equal: fn(&Answer, &Answer) -> bool,
}

pub(super) fn viewer<A: 'static>() -> Option<Viewer> {
    #[cfg(any(feature = "arrow-59", feature = "arrow-60"))]
    return super::arrow::viewer::<A>();
    #[cfg(not(any(feature = "arrow-59", feature = "arrow-60")))]
    None
}

pub(super) fn describe<A: Debug + 'static>() -> Describe {
    viewer::<A>().map_or(|answer, f| answer.get::<A>().fmt(f), |viewer| viewer.show)
}
