//! A seccomp filter stops some system calls, and a thread of this process decides what becomes of each.
//!
//! That sees C code, raw system calls and child processes, and needs no privilege.

mod filter;
mod stopped;

pub(super) use filter::{Decision, Trap, unfiltered};
pub(super) use stopped::{Named, Room, Stopped};

use filter::Listener;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;

static THREAD: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);
static IS_REPLACED: AtomicBool = AtomicBool::new(false);

/// Installs a filter for good, and says whether the process now has one thread more.
///
/// The kernel allows one listener, so this takes the place of an earlier one, all of whose calls it must stop too.
pub(super) fn listen(
    traps: impl Iterator<Item = Trap>,
    decide: fn(&Stopped, &mut Room) -> Decision,
) -> io::Result<bool> {
    let mut thread = THREAD.lock().unwrap_or_else(PoisonError::into_inner);
    let is_first = thread.take().map(end).is_none();
    // The thread comes first, since nothing could even be printed without it.
    let (sender, receiver) = mpsc::channel::<Listener>();
    let started = std::thread::Builder::new().spawn(move || {
        let mut room = Room::default();
        let Ok(listener) = receiver.recv() else { return };
        while !IS_REPLACED.load(SeqCst) {
            listener.answer_one(|call| decide(call, &mut room));
        }
    })?;
    drop(sender.send(filter::install(traps)?));
    *thread = Some(started);
    Ok(is_first)
}

fn end(thread: JoinHandle<()>) {
    IS_REPLACED.store(true, SeqCst);
    // Only a call that is stopped wakes it. This one names no file.
    drop(std::fs::remove_file(""));
    drop(thread.join());
    IS_REPLACED.store(false, SeqCst);
}
