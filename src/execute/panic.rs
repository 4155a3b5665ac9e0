//! Catches a panic together with its place, and keeps it off the terminal.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once, PoisonError};

#[derive(Debug)]
pub(crate) struct Panic {
    pub message: String,
    pub location: Option<String>,
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "panicked at {}: {}", self.location.as_deref().unwrap_or("an unknown place"), self.message)
    }
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The latest panic of any other thread: `resume_unwind` carries one over without calling the hook.
static ELSEWHERE: Mutex<Option<String>> = Mutex::new(None);

pub(crate) fn catch<T>(run: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let location = info.location().map(ToString::to_string);
            if !CATCHING.get() {
                *ELSEWHERE.lock().unwrap_or_else(PoisonError::into_inner) = location;
                earlier(info);
            } else if LOCATION.replace(location).is_some() || cfg!(panic = "abort") {
                // A second panic may be one in a destructor, which aborts: leave a trace.
                eprintln!("{info}");
            }
        }));
    });
    let nested = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    CATCHING.set(nested);
    let location = LOCATION.take();
    result.map_err(|payload| {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Panic {
            message: text.unwrap_or("a payload that is not text").to_owned(),
            location: location.or_else(|| ELSEWHERE.lock().unwrap_or_else(PoisonError::into_inner).take()),
        }
    })
}
