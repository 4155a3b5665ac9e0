//! A check of a subject's own state.

use super::{Reader, State, catch};
use crate::data::Panic;
use std::panic::Location;

pub(crate) struct Invariant {
    pub check: Reader<Result<(), String>>,
    written_at: &'static Location<'static>,
}

impl Invariant {
    #[track_caller]
    pub fn new<S: 'static>(check: impl Fn(&S) -> Result<(), String> + 'static) -> Invariant {
        Invariant { check: Reader::new(check), written_at: Location::caller() }
    }

    /// What is wrong with `state`, if it is of the right type.
    pub fn broken(&self, state: State<'_>) -> Option<Panic> {
        let message =
            catch(|| self.check.read(state)).unwrap_or_else(|panic| Some(Err(format!("It {panic}"))))?.err()?;
        Some(Panic { message, location: Some(self.written_at.to_string()) })
    }
}
