//! What a run can be asked to do.

use std::path::PathBuf;

/// A command of the command line. Four of them are variables too, which a test obeys.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verb {
    List,
    Run,
    Replay,
    Shrink,
    Export,
    Survey,
    Fuzz,
    Compare,
}

impl Verb {
    pub const fn name(self) -> &'static str {
        self.name_and_help().0
    }

    pub const fn help(self) -> &'static str {
        self.name_and_help().1
    }

    const fn name_and_help(self) -> (&'static str, &'static str) {
        match self {
            Verb::List => ("list", "List suites with their candidates, axes, counters and workloads"),
            Verb::Run => ("run", "Replay the corpus, then search"),
            Verb::Replay => ("replay", "Replay case files, and do not search"),
            Verb::Shrink => {
                ("shrink", "Shrink a failing case, and save the result in the corpus; the file is left as it is")
            }
            Verb::Export => ("export", "Print a case as a Rust test, with the reference's answers as assertions"),
            Verb::Survey => ("survey", "Print the growth class of every op; this needs no contract and no axis"),
            Verb::Fuzz => {
                ("fuzz", "Search and fuzz in turn on every core, and shrink the findings; it needs cargo-fuzz")
            }
            Verb::Compare => ("compare", "Time two candidates on one stream, once their answers agree"),
        }
    }
}

/// What both a test and the command line can do with a suite.
pub(crate) enum Job {
    Run,
    /// These files or folders.
    Replay(Vec<PathBuf>),
    Survey,
    /// Writes the cost record, or an acceptance if there is a base.
    Accept,
    Export(PathBuf),
    Shrink(PathBuf),
}
