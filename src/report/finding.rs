//! A shrunk case and what went wrong.

use crate::data::Case;
use crate::data::text::shell_word;
use crate::data::{Blamed, Failure, Kind};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// How to run a saved case again, in words for a shell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Again {
    /// With the `replay` command of this program, and these flags.
    Cli {
        program: String,
        flags: String,
    },
    /// With a command that replays the corpus first.
    Rerun {
        command: String,
        accept: String,
    },
    Unknown,
}

impl Again {
    /// The command that writes a new cost record, or else an acceptance if the run has a base.
    pub fn accept(&self, suite: &str, candidate: &str) -> String {
        match self {
            Again::Cli { program, flags } => {
                format!("{program} survey {suite} --candidate {} --accept{flags}", shell_word(candidate))
            }
            Again::Rerun { accept, .. } => accept.clone(),
            Again::Unknown => "run it again with TWINCHECK_SURVEY=accept".to_owned(),
        }
    }
}

/// Which of two builds has a finding.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Age {
    New,
    Old,
    Fixed,
}

/// What says how much the op of a finding may cost.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum HeldTo {
    Contract,
    /// The cost record in this file.
    Record(PathBuf),
    Base,
}

/// Where the case of a finding is.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Kept {
    Nowhere,
    In(PathBuf),
    /// With what its file would have held.
    Unsaved {
        why: String,
        text: String,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Shrinking {
    /// How many ops the case had. `None` if it was not shrunk.
    pub from: Option<usize>,
    pub attempts: u64,
    /// Why it ended before it was done.
    pub cut_short: Option<String>,
    pub needs_a_changed_op: bool,
}

/// A finding that its case file puts off.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Known {
    pub file: PathBuf,
    pub why: String,
    pub candidate: String,
    pub kind: Kind,
    pub op_kind: Option<String>,
    /// The cases of this run that ran into it, beside its own.
    pub hits: u64,
}

/// A shrunk case and what went wrong. `Display` gives it on one screen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub(crate) suite: String,
    pub(crate) candidate: String,
    pub(crate) failure: Failure,
    pub(crate) blame: Vec<Blamed>,
    pub(crate) case: Case<String>,
    pub(crate) op_kinds: Vec<String>,
    /// For a flaky failure: how often it came back, in how many tries.
    pub(crate) recurred: Option<(usize, usize)>,
    pub(crate) output: String,
    /// The seed of the search that found it, and the ops that this took.
    pub(crate) search: Option<(u64, u64)>,
    /// The cases that ran into it.
    pub(crate) hits: u64,
    /// Other kinds of op whose wrong answers have the same cause.
    pub(crate) shown_by: Vec<String>,
    pub(crate) shows_whole_answers: bool,
    pub(crate) shrinking: Shrinking,
    /// The candidate is the baseline of a comparison.
    pub(crate) of_baseline: bool,
    pub(crate) kept: Kept,
    pub(crate) again: Again,
    pub(crate) held_to: HeldTo,
    pub(crate) age: Option<Age>,
}

impl Finding {
    pub(crate) fn new(suite: &str, candidate: &str, failure: Failure, again: Again) -> Finding {
        Finding {
            suite: suite.to_owned(),
            candidate: candidate.to_owned(),
            failure,
            blame: Vec::new(),
            case: Case { setup: "()".to_owned(), bystanders: None, ops: Vec::new() },
            op_kinds: Vec::new(),
            recurred: None,

            output: String::new(),
            search: None,
            hits: 0,
            shown_by: Vec::new(),
            shows_whole_answers: false,
            shrinking: Shrinking::default(),
            of_baseline: false,
            kept: Kept::Nowhere,
            held_to: HeldTo::Contract,
            age: None,
            again,
        }
    }

    pub(crate) fn of(self, case: &Case) -> Finding {
        Finding { case: case.to_text(), op_kinds: case.ops.iter().map(|op| op.kind.to_owned()).collect(), ..self }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> Kind {
        if self.recurred.is_some() { Kind::Flaky } else { self.failure.cause.kind() }
    }

    /// The candidate that was running.
    pub fn candidate(&self) -> &str {
        &self.candidate
    }

    /// The stream, one line of RON for each op.
    pub fn ops(&self) -> &[String] {
        &self.case.ops
    }

    /// The kind of op at fault, such as `Mark`; `None` if a subject failed while opening or closing.
    pub fn op_kind(&self) -> Option<&str> {
        self.failure.op_kind.as_deref()
    }

    /// The mildest fault that shows a [recovery](Kind::Recovery) finding.
    pub fn fault(&self) -> Option<crate::data::Fault> {
        self.failure.recovery().map(|recovery| recovery.outage.fault)
    }

    /// The counter at fault, in a cost finding.
    pub fn counter(&self) -> Option<&str> {
        self.failure.cause.counter()
    }

    /// The axis of the case's bystanders, if it has any.
    pub fn axis(&self) -> Option<&str> {
        self.case.bystanders.as_ref().map(|bystanders| bystanders.axis.as_str())
    }

    /// How many of the run's cases ran into it.
    pub fn hits(&self) -> u64 {
        self.hits.max(1)
    }

    /// The case file, if there is one.
    pub fn file(&self) -> Option<&Path> {
        if let Kept::In(path) = &self.kept { Some(path) } else { None }
    }

    /// The text of the case file, if that could not be saved or was not to be.
    pub(crate) fn unsaved(&self) -> Option<&str> {
        if let Kept::Unsaved { text, .. } = &self.kept { Some(text) } else { None }
    }

    /// For a finding that nobody is to keep the case of.
    pub(crate) fn without_unsaved_case(self) -> Finding {
        if self.unsaved().is_some() { Finding { kept: Kept::Nowhere, ..self } } else { self }
    }
}

impl std::fmt::Debug for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
