//! The subjects, their planted bugs, and what every tool is told about their ops.

pub mod cache;
pub mod collision;
pub mod index;
pub mod lsm;
pub mod ring;
pub mod snapshots;
pub mod tree;

use std::cell::Cell;
use std::fmt::Debug;
use std::sync::OnceLock;

pub type Answer = Vec<u32>;

/// Ops whose kinds are equally likely, with each field uniform from 0 to its largest value.
pub trait Op: twincheck::Data + Debug + Send + for<'a> arbitrary::Arbitrary<'a> {
    /// The largest value of each field of each kind.
    const SHAPES: &'static [&'static [u32]];
    fn new(kind: usize, fields: &[u32]) -> Self;
    fn parts(&self) -> (usize, Vec<u32>);
    fn is_in_range(&self) -> bool;
}

pub trait Subject: Default + 'static {
    type Op: Op;
    type Model: Default + 'static;
    fn model(model: &mut Self::Model, op: &Self::Op) -> Answer;
    fn apply(&mut self, op: &Self::Op) -> Answer;

    /// For the cost bugs: how much it holds, its bystander number `index`, and whether an op may scan.
    fn size(&self) -> usize {
        0
    }
    fn bystander(_index: u32) -> Option<Self::Op> {
        None
    }
    fn may_scan(_op: &Self::Op) -> bool {
        false
    }
}

macro_rules! ops {
    ($name:ident { $($kind:ident $(($($field:ident <= $most:expr),*))?),* }) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($kind $(($(ops!(@type $field)),*))?),* }

        impl $crate::subjects::Op for $name {
            const SHAPES: &'static [&'static [u32]] = &[$(&[$($($most),*)?]),*];

            fn new(kind: usize, fields: &[u32]) -> Self {
                let (mut fields, mut kinds) = (fields.iter().copied(), 0..);
                $(if kinds.next() == Some(kind) {
                    return Self::$kind $(($({ let $field = fields.next().unwrap(); $field }),*))?;
                })*
                unreachable!()
            }

            fn parts(&self) -> (usize, Vec<u32>) {
                let mut kinds = 0..;
                $(if let (Some(kind), Self::$kind $(($($field),*))?) = (kinds.next(), self) {
                    return (kind, vec![$($(*$field),*)?]);
                })*
                unreachable!()
            }

            fn is_in_range(&self) -> bool {
                match self { $(Self::$kind $(($($field),*))? => true $($(&& *$field <= $most)*)?),* }
            }
        }

        impl arbitrary::Arbitrary<'_> for $name {
            fn arbitrary(noise: &mut arbitrary::Unstructured<'_>) -> arbitrary::Result<Self> {
                use $crate::subjects::Op;
                // Four bytes for each choice, so that the remainder is as good as uniform.
                let (kind, mut fields) = (noise.arbitrary::<u32>()? as usize % Self::SHAPES.len(), [0; 2]);
                for (field, most) in fields.iter_mut().zip(Self::SHAPES[kind]) {
                    *field = noise.arbitrary::<u32>()? % (most + 1);
                }
                Ok(Self::new(kind, &fields))
            }

            fn size_hint(_: usize) -> (usize, Option<usize>) {
                (4, Some(12))
            }
        }
    };
    (@type $field:ident) => { u32 };
}
pub(crate) use ops;

/// The one bug that is switched on in this process.
pub static PLANTED: OnceLock<String> = OnceLock::new();

pub fn bug(name: &str) -> bool {
    PLANTED.get().is_some_and(|planted| planted == name)
}

thread_local! {
    pub static VISITS: Cell<u64> = const { Cell::new(0) };
}

pub fn visit(entries: usize) {
    VISITS.set(VISITS.get() + entries as u64);
}

/// What finding one of so many entries in a tree costs.
pub fn seek(entries: usize) {
    visit(1 + entries.max(1).ilog2() as usize);
}

pub struct Bug {
    pub subject: &'static str,
    pub name: &'static str,
    /// The fewest ops that show it; for a cost bug, given bystanders.
    pub minimum: usize,
    pub is_cost: bool,
    /// The one smallest case, if a challenge names it.
    pub exact: Option<&'static str>,
}

const fn answer(subject: &'static str, name: &'static str, minimum: usize) -> Bug {
    Bug { subject, name, minimum, is_cost: false, exact: None }
}

const fn cost(subject: &'static str, name: &'static str, minimum: usize) -> Bug {
    Bug { is_cost: true, ..answer(subject, name, minimum) }
}

const fn challenge(subject: &'static str, minimum: usize, exact: &'static str) -> Bug {
    Bug { exact: Some(exact), ..answer(subject, subject, minimum) }
}

pub const BUGS: [Bug; 24] = [
    answer("lsm", "range-includes-end", 3),
    answer("lsm", "delete-hides-next", 3),
    answer("lsm", "flush-drops-tombstone", 5),
    answer("lsm", "compaction-keeps-oldest", 8),
    answer("lsm", "spill-loses-entry", 17),
    answer("ring", "triple-is-merged", 4),
    answer("ring", "exact-drain-leaves-one", 5),
    answer("ring", "grows-while-wrapped", 12),
    answer("ring", "length-wraps", 65),
    answer("index", "retag-keeps-old", 3),
    answer("index", "undo-in-wrong-order", 5),
    answer("index", "undo-marks-collide", 5),
    answer("index", "commit-after-aborts", 10),
    cost("lsm", "miss-scans", 1),
    cost("lsm", "range-walks-on", 1),
    cost("lsm", "delete-scans-past-500", 1),
    cost("ring", "pop-shifts", 1),
    cost("ring", "every-8th-peek-copies", 8),
    cost("ring", "length-counts-chunks", 1),
    cost("index", "lookup-ignores-index", 1),
    cost("index", "begin-copies-root", 1),
    challenge("snapshots", 6, "Put(0, 0) Snapshot Put(0, 0) Snapshot Compact Read(0, 0)"),
    challenge("collision-100", 2, "Put(0, 0) Put(100, 1)"),
    challenge("collision-1000", 2, "Put(0, 0) Put(1000, 1)"),
];

/// Wrong answers by subject, which a model wrote without reading twincheck's search, and before any tool ran on them.
/// The table gives them numbers, so that whoever works on the search need not learn what they are.
pub const UNSEEN: [(&str, [&str; 5]); 2] = [
    (
        "tree",
        [
            "floor-stays-in-leaf",
            "borrow-keeps-separator",
            "saturated-counter-falls",
            "subtree-moves-without-sum",
            "path-holds-two-levels",
        ],
    ),
    (
        "cache",
        [
            "copy-reads-disk",
            "same-value-cleans-frame",
            "bridged-gap-is-blank",
            "read-ahead-outlives-write-back",
            "checkpoint-resets-stamps",
        ],
    ),
];
