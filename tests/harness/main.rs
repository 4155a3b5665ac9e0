//! The harness through its public API. One binary, to link once.

mod answers;
mod arrow;
#[cfg(feature = "tokio-1")]
mod asynchronous;
mod budgets;
mod corpus;
mod faults;
mod growth;
mod mistakes;
mod readme;
mod search;
mod shrinking;
mod sources;
#[cfg(feature = "sqlite")]
mod sqlite;
mod toy;
mod under_test;
