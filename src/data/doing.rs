//! What a run's time goes to, and what may end it early.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doing {
    Replaying,
    Searching,
    Deriving,
    Measuring,
    Injecting,
    Reopening,
    Shrinking,
    Blaming,
    #[cfg(feature = "cli")]
    Timing,
    #[cfg(feature = "cli")]
    Fuzzing,
}

impl Doing {
    pub fn words(self) -> &'static str {
        match self {
            Doing::Replaying => "replaying",
            Doing::Searching => "searching",
            Doing::Deriving => "deriving axes",
            Doing::Measuring => "loading and measuring",
            Doing::Injecting => "injecting faults",
            Doing::Reopening => "reopening stored data",
            Doing::Shrinking => "shrinking",
            Doing::Blaming => "finding lines to blame",
            #[cfg(feature = "cli")]
            Doing::Timing => "timing",
            #[cfg(feature = "cli")]
            Doing::Fuzzing => "fuzzing",
        }
    }
}

/// Why a run was cut short.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Cut {
    Limit,
    /// The machine was too slow for the work that was counted.
    Backstop,
    Signal,
}
