//! What went wrong in a case, as plain data that a worker can send and a report can show.

use super::{Fault, Mismatch};
use super::{Growth, Outage, Place, Side};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The kind of a [`Finding`](crate::Finding).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The candidate's answer differs from the reference's.
    Mismatch,
    /// A subject or one of its threads panicked, or its loop returned early or with an error.
    Panic,
    /// A subject killed its process, or ran past the memory cap.
    Crash,
    /// An op ran past the hang limit.
    Hang,
    /// An op cost more than its budget, or counted less than it [must](crate::Cost::at_least).
    Budget,
    /// An op's cost grows faster than its class.
    Growth,
    /// A probe sees nothing, so the contracts could not fail.
    BlindProbe,
    /// A failure that does not repeat every time.
    Flaky,
    /// An [invariant](crate::Builder::invariant) does not hold.
    Invariant,
    /// After a [fault](crate::Fault), data is lost or torn, or the candidate no longer works.
    Recovery,
    /// A subject tried to change a file outside its folder, and was refused.
    Escape,
}

impl Kind {
    pub(crate) const ALL: [Kind; 11] = [
        Kind::Mismatch,
        Kind::Panic,
        Kind::Crash,
        Kind::Hang,
        Kind::Budget,
        Kind::Growth,
        Kind::BlindProbe,
        Kind::Flaky,
        Kind::Invariant,
        Kind::Recovery,
        Kind::Escape,
    ];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Cause {
    Mismatch(Box<Mismatch>),
    Panic {
        side: Side,
        message: String,
        location: Option<String>,
        /// On a thread that the subject started, and not in the op itself.
        on_thread: bool,
    },
    Invariant(super::Panic),
    Escape {
        side: Side,
        escape: super::Escape,
    },
    Crash {
        side: Side,
        how: String,
    },
    Hang {
        side: Side,
        limit: std::time::Duration,
    },
    Budget {
        counter: String,
        allowed: u64,
        spent: u64,
    },
    Shortfall {
        counter: String,
        least: u64,
        spent: u64,
    },
    Growth(Box<Growth>),
    Blind {
        probe: String,
        why: String,
    },
    /// The cost record has no row for this kind of op.
    Unrecorded,
    Recovery(Box<Recovery>),
}

impl Cause {
    pub fn kind(&self) -> Kind {
        match self {
            Cause::Mismatch(_) => Kind::Mismatch,
            Cause::Panic { .. } => Kind::Panic,
            Cause::Invariant(_) => Kind::Invariant,
            Cause::Escape { .. } => Kind::Escape,
            Cause::Crash { .. } => Kind::Crash,
            Cause::Hang { .. } => Kind::Hang,
            Cause::Budget { .. } | Cause::Shortfall { .. } => Kind::Budget,
            Cause::Growth(_) | Cause::Unrecorded => Kind::Growth,
            Cause::Blind { .. } => Kind::BlindProbe,
            Cause::Recovery(_) => Kind::Recovery,
        }
    }

    pub fn side(&self) -> Side {
        match self {
            Cause::Panic { side, .. }
            | Cause::Escape { side, .. }
            | Cause::Crash { side, .. }
            | Cause::Hang { side, .. } => *side,
            _ => Side::Candidate,
        }
    }

    pub fn counter(&self) -> Option<&str> {
        match self {
            Cause::Budget { counter, .. } | Cause::Shortfall { counter, .. } => Some(counter),
            Cause::Growth(growth) => Some(&growth.counter.name),
            _ => None,
        }
    }

    /// By how much a budget was passed.
    pub fn overrun(&self) -> Option<u64> {
        if let Cause::Budget { allowed, spent, .. } = self { Some(spent - allowed) } else { None }
    }

    /// What tells two causes of one kind apart.
    fn mark(&self) -> Option<&str> {
        match self {
            Cause::Panic { location, .. } | Cause::Invariant(super::Panic { location, .. }) => location.as_deref(),
            Cause::Crash { how, .. } | Cause::Blind { probe: how, .. } => Some(how),

            _ => self.counter(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub cause: Cause,
    pub place: Place,
    /// The kind of the op at that place. After a fault, it is that of the op in flight.
    pub op_kind: Option<String>,
    /// The number of bystanders it happened with.
    pub size: Option<usize>,
    /// The start of the answer to each op of the stream, as far as is known.
    pub answers: Vec<String>,
    pub notes: Vec<String>,
    /// What else went wrong further on in the same run. It may be no more than an effect of this.
    pub later: Vec<Failure>,
}

/// What was measured, or the failure that came first.
pub(crate) type Judged<T> = Result<T, Box<Failure>>;

impl Failure {
    /// This failure, as it would be in an op of another kind.
    pub fn in_op(&self, op_kind: Option<String>) -> Failure {
        Failure { op_kind, ..self.clone() }
    }

    /// This one, and those that came after it in the same run.
    pub fn with_later(&self) -> impl Iterator<Item = &Failure> {
        std::iter::once(self).chain(&self.later)
    }

    pub fn mismatch(&self) -> Option<&Mismatch> {
        if let Cause::Mismatch(mismatch) = &self.cause { Some(mismatch) } else { None }
    }

    pub fn recovery(&self) -> Option<&Recovery> {
        if let Cause::Recovery(recovery) = &self.cause { Some(recovery) } else { None }
    }

    /// The op of the stream at fault.
    pub fn step(&self) -> Option<usize> {
        if let Place::Op(step) = self.place { Some(step) } else { None }
    }

    /// Whether the subject got no further.
    pub fn is_stop(&self) -> bool {
        matches!(self.cause.kind(), Kind::Panic | Kind::Crash | Kind::Hang | Kind::Invariant | Kind::Escape)
    }

    pub fn growth(&self) -> Option<&Growth> {
        if let Cause::Growth(growth) = &self.cause { Some(growth) } else { None }
    }

    /// Whether it is about what the candidate holds.
    pub fn is_leak(&self) -> bool {
        self.growth().is_some_and(|growth| growth.counter.is_level())
    }

    /// Whether a shrunk case that fails like `other` still shows this failure.
    pub fn same_as(&self, other: &Failure) -> bool {
        let ours = &self.cause;
        let theirs = &other.cause;
        // A panic's location says more than the op that happened to reach it.
        let located = matches!(ours, Cause::Panic { location: Some(_), .. });
        // A missing sync shows in every op that comes after it.
        let unsynced = self.recovery().is_some_and(|it| matches!(it.outage.fault, Fault::Power | Fault::Names));
        (ours.kind(), ours.side(), ours.mark()) == (theirs.kind(), theirs.side(), theirs.mark())
            && self.recovery().zip(other.recovery()).is_none_or(|(ours, theirs)| ours.is_like(theirs))
            && (located || unsynced || self.op_kind == other.op_kind)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Damage {
    /// The answers are those from before this op.
    Lost(String),
    /// They are those of no point of the case.
    Torn,
    /// The op in flight gave an answer that is neither right nor an error.
    Misreported,
    Unopenable,
    /// The candidate opened, and stopped later on.
    Stops,
}

/// What went wrong after a fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recovery {
    pub outage: Outage,
    /// The index in the stream of the op that stands for the fault.
    pub step: usize,
    pub is_in_first_open: bool,
    pub damage: Damage,
    /// How that showed.
    pub shown: Cause,
}

impl Recovery {
    /// Whether wrong data looks lost or torn, and where a broken file is noticed, is chance.
    pub fn is_like(&self, other: &Recovery) -> bool {
        let stops = |recovery: &Recovery| matches!(recovery.damage, Damage::Unopenable | Damage::Stops);
        self.outage.fault == other.outage.fault
            && stops(self) == stops(other)
            && self.is_in_first_open == other.is_in_first_open
    }
}
