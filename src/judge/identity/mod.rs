//! Which failures are one: by how they look, by a known mark, and by small experiments that the caller runs.

mod alike;
mod example;
mod lab;
mod mark;

pub(crate) use alike::{fails_the_same, is_alike, is_as_marked, is_same_sign, may_be_known, shows, sign};
pub(crate) use example::Example;
pub(crate) use lab::Lab;
pub(crate) use mark::Mark;
