//! Puts off Ctrl-C, or a request to end, until each run has said what it has. A second one is not put off.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

static SIGNAL: AtomicI32 = AtomicI32::new(0);
/// How many runs are under way, and the signals that are caught for them.
static RUNS: Mutex<(usize, Vec<libc::c_int>)> = Mutex::new((0, Vec::new()));

pub(crate) fn is_interrupted() -> bool {
    SIGNAL.load(Relaxed) != 0
}

/// When the last of these is dropped, a signal that has come takes its course.
pub(crate) struct Patience(());

impl Patience {
    pub fn new() -> Patience {
        let (count, caught) = &mut *RUNS.lock().unwrap_or_else(PoisonError::into_inner);
        if *count == 0 && !cfg!(miri) {
            *caught = [libc::SIGINT, libc::SIGTERM].into_iter().filter(|&signal| catch(signal)).collect();
        }
        *count += 1;
        Patience(())
    }
}

impl Drop for Patience {
    fn drop(&mut self) {
        let (count, caught) = &mut *RUNS.lock().unwrap_or_else(PoisonError::into_inner);
        *count -= 1;
        if *count == 0 {
            // SAFETY: neither call takes a pointer, and each of these signals had its default action before.
            unsafe {
                caught.iter().for_each(|&signal| _ = libc::signal(signal, libc::SIG_DFL));
                if is_interrupted() {
                    libc::raise(SIGNAL.load(Relaxed));
                }
            }
        }
    }
}

/// Unless the program has made its own arrangement.
#[cfg(unix)]
fn catch(signal: libc::c_int) -> bool {
    extern "C" fn note(signal: libc::c_int) {
        SIGNAL.store(signal, Relaxed);
    }
    // SAFETY: an action is plain numbers, and the handler only stores one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(signal, std::ptr::null(), &raw mut action) != 0 || action.sa_sigaction != libc::SIG_DFL {
            return false;
        }
        action.sa_sigaction = note as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART | libc::SA_RESETHAND;
        libc::sigaction(signal, &raw const action, std::ptr::null_mut()) == 0
    }
}

#[cfg(not(unix))]
fn catch(_: libc::c_int) -> bool {
    false
}
