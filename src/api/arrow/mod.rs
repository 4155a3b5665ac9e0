//! Arrow answers. One source is compiled once for each major version of Arrow.
#![allow(clippy::duplicate_mod, reason = "each copy is built against another version")]

/// Answers made of Arrow 59 record batches.
#[cfg(feature = "arrow-59")]
#[path = "."]
pub mod arrow_59 {
    use ::arrow_59 as arrow;
    pub(super) mod forms;
    mod keys;
    mod rows;
    mod schema;
    pub use crate::data::table::Order;
    pub use rows::Rows;
}

/// Answers made of Arrow 60 record batches.
#[cfg(feature = "arrow-60")]
#[path = "."]
pub mod arrow_60 {
    use ::arrow_60 as arrow;
    pub(super) mod forms;
    mod keys;
    mod rows;
    mod schema;
    pub use crate::data::table::Order;
    pub use rows::Rows;
}

pub mod gather;

use super::describe::Viewer;

/// How answers of the type `A` are seen as rows, if they are bare batches.
pub(super) fn viewer<A: 'static>() -> Option<Viewer> {
    let viewers = [
        #[cfg(feature = "arrow-59")]
        arrow_59::forms::viewer::<A>(),
        #[cfg(feature = "arrow-60")]
        arrow_60::forms::viewer::<A>(),
    ];
    viewers.into_iter().flatten().next()
}
