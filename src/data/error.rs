//! The one error type: twincheck could not run. What it finds is never an error.

use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::path::Path;

/// Why a run could not be made: a bad setting, an unreadable case file, a mistake in the suite.
#[derive(Clone, Serialize, Deserialize)]
pub struct Error {
    message: String,
    /// The time is up. Whoever has set that limit goes on with what there is.
    #[serde(skip)]
    is_late: bool,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Display) -> Error {
        Error { message: message.to_string(), is_late: false }
    }

    pub(crate) fn late(message: &str) -> Error {
        Error { is_late: true, ..Error::new(message) }
    }

    pub(crate) fn is_late(&self) -> bool {
        self.is_late
    }

    pub(crate) fn at(path: &Path, cause: impl Display) -> Error {
        Error::new(format_args!("{}: {cause}", path.display()))
    }
}

/// `None` if the time ran out first.
pub(crate) fn in_time<T>(outcome: Result<T>) -> Result<Option<T>> {
    outcome.map(Some).or_else(|error| if error.is_late { Ok(None) } else { Err(error) })
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// The same as `Display`, so that `unwrap` shows a message that can be read.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::data::Error::new(format_args!($($message)*))) };
}
pub(crate) use bail;
