//! What all runs in one process share.

use super::memory::AnswerRoom;
use super::threads::Threads;
use super::{Position, Process, confine};
use crate::data::{History, Place, Stop};
use crate::subject::Parts;
use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

pub(crate) struct Executor<'a> {
    pub(super) suite: &'a Parts,
    pub position: Position,
    pub process: Process,
    pub(super) scratch_root: Rc<Path>,
    pub(super) room: AnswerRoom,
    pub(super) threads: Threads,
    /// The ops that were passed over, since nothing confines what their names may lead to.
    pub held_back: Cell<u64>,
}

#[inline]
pub(super) fn note_escape(history: &mut History, place: Place) {
    if let Some(escape) = confine::take_escape() {
        history.stop.get_or_insert((place, Stop::Escape(escape)));
    }
}
