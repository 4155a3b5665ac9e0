//! Takes a case with faults through the executor and the judge.
//!
//! The last fault of a case is tried at every place and in every form, and each time the rest of the case audits what is
//! left. An earlier fault takes one of its forms, and the case goes on from there.

mod errors;
mod inject;
mod states;
