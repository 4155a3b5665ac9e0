//! Takes a case through the executor, the judge and the growth rule, in this process. Each purpose of a case has a file.

mod check;
mod examiner;
mod faulted;
mod other_build;
mod scaled;
mod switched;

#[cfg(unix)]
pub(crate) use examiner::OtherBuild;
pub(crate) use examiner::{Examiner, StepCost};
