//! The user's ops, subjects and contracts, behind erased types.

mod counter;
pub(crate) mod fragile;
mod generator;
mod identity;
mod invariant;
mod opaque;
mod panic;
mod parts;
mod reference;
mod reopen;
mod scratch;
mod state;
mod view;

pub(crate) use counter::OwnCounter;
pub(crate) use generator::{Draws, Feed, Generator};
pub(crate) use identity::Identity;
pub(crate) use invariant::Invariant;
pub(crate) use opaque::Opaques;
pub(crate) use panic::{catch, own_code, thread_panics};
pub(crate) use parts::{Candidate, Contract, ContractForCase, DeclaredAxis, Parts, Workload};
pub(crate) use reference::{Reference, Stepped, Subject};
pub(crate) use reopen::reopening;
pub(crate) use scratch::{ROOM_TO_FAIL, SCRATCH_PREFIX, Scratch, check_room, scratch_root};
pub(crate) use state::{Reader, State, StateType};
pub(crate) use view::{Trailing, View};

use crate::data::{Answer, Datum};

/// Where a running subject takes its ops and leaves its answers.
pub(crate) trait Session<'a> {
    #[track_caller]
    fn next(&mut self) -> Option<&'a Datum>;

    /// Ends the measurement of the op last taken.
    #[track_caller]
    fn stop(&mut self);

    fn record(&mut self, answer: Answer);

    /// Is shown the subject's state before its first op, and after one that it did not get through.
    fn opened(&mut self, _: State<'_>) {}

    /// Is shown the subject's state after each answer, unless the subject owns its loop.
    fn inspect(&mut self, _: State<'_>) {}

    /// Notes an error that its loop returned, and that may only have been a way out of it.
    fn excuse(&mut self, error: String);

    /// Whether it has answered every op that it was to get.
    fn is_done(&self) -> bool;
}
