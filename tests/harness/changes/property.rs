//! However a suite is changed, with the bug still in, its saved case is not green.

use crate::toy::{settings, the_finding};
use arbitrary::Arbitrary;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use twincheck::{Cost, Data, Suite, ops};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Name {
    #[default]
    Kept,
    Changed,
    ChangedAndDeclared,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Contract {
    #[default]
    Kept,
    Looser,
    Any,
    Gone,
}

#[derive(Clone, Copy, Debug, Default)]
struct Change {
    suite: Name,
    op: Name,
    argument: Name,
    axis: Name,
    loads_other_ops: bool,
    contract: Contract,
}

/// Each shows only in a read that has a lower bound.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    WrongAnswer,
    OverBudget,
    Scan,
    ScanAlongDerivedAxis,
}

enum Call {
    Write(u32),
    Read(Option<u32>),
}

trait AnyOp: Data + for<'a> Arbitrary<'a> {
    fn new(call: Call) -> Self;
    fn call(&self) -> Call;
}

macro_rules! ops {
    ($(($op:pat, $argument:pat) => $(#[$put:meta])? $write:ident, $(#[$get:meta])? $read:ident { $(#[$min:meta])? $bound:ident };)*) => {
        fn suite(change: Change, bug: Bug, is_fixed: bool) -> Suite {
            match (change.op, change.argument) {$(
                ($op, $argument) => {
                    #[derive(Clone, Arbitrary, Serialize, Deserialize)]
                    enum Op {
                        $(#[$put])? $write(u32),
                        $(#[$get])? $read { $(#[$min])? $bound: Option<u32> },
                    }
                    impl AnyOp for Op {
                        fn new(call: Call) -> Op {
                            match call {
                                Call::Write(key) => Op::$write(key),
                                Call::Read($bound) => Op::$read { $bound },
                            }
                        }
                        fn call(&self) -> Call {
                            match *self {
                                Op::$write(key) => Call::Write(key),
                                Op::$read { $bound } => Call::Read($bound),
                            }
                        }
                    }
                    suite_of::<Op>(change, bug, is_fixed)
                }
            )*}
        }
    };
}

ops! {
    (Name::Kept, Name::Kept) => Put, Get { min };
    (Name::Kept, Name::Changed) => Put, Get { lowest };
    (Name::Kept, Name::ChangedAndDeclared) => Put, Get { #[serde(alias = "min")] lowest };
    (Name::Changed, Name::Kept) => Insert, Fetch { min };
    (Name::Changed, Name::Changed | Name::ChangedAndDeclared) => Insert, Get { lowest };
    (Name::ChangedAndDeclared, Name::Kept) => #[serde(alias = "Put")] Insert, #[serde(alias = "Get")] Fetch { min };
    (Name::ChangedAndDeclared, Name::Changed) => #[serde(alias = "Put")] Insert, #[serde(alias = "Get")] Fetch { lowest };
    (Name::ChangedAndDeclared, Name::ChangedAndDeclared) =>
        #[serde(alias = "Put")] Insert, #[serde(alias = "Get")] Fetch { #[serde(alias = "min")] lowest };
}

#[derive(Default)]
struct Index {
    keys: BTreeSet<u32>,
    visits: usize,
}

impl Index {
    fn apply(&mut self, call: Call, bug: Option<Bug>) -> bool {
        self.visits += match (&call, bug) {
            (Call::Read(Some(_)), Some(Bug::Scan | Bug::ScanAlongDerivedAxis)) => self.keys.len(),
            (Call::Read(Some(_)), Some(Bug::OverBudget)) => 5,
            _ => 1,
        };
        match call {
            Call::Write(key) => self.keys.insert(key),
            Call::Read(Some(_)) if bug == Some(Bug::WrongAnswer) => false,
            Call::Read(lowest) => self.keys.range(lowest.unwrap_or(0)..).next().is_some(),
        }
    }
}

fn suite_of<Op: AnyOp>(change: Change, bug: Bug, is_fixed: bool) -> Suite {
    // As after a real rename, the old name is written nowhere.
    let old_name = "x".repeat(9);
    let suite = twincheck::suite(if change.suite == Name::Kept { &old_name } else { "index" }, ops::arbitrary::<Op>());
    let suite = suite.reference(|_| Index::default(), |index, op| index.apply(op.call(), None));
    let apply = move |index: &mut Index, op: &Op| index.apply(op.call(), (!is_fixed).then_some(bug));
    let mut suite = suite.candidate("c", |_| Index::default(), apply).counter("visits", |index: &Index| index.visits);
    if change.suite == Name::ChangedAndDeclared {
        suite = suite.formerly(&old_name);
    }
    if bug != Bug::ScanAlongDerivedAxis {
        let step = u32::from(!change.loads_other_ops);
        let load = move |n| (0..n as u32).map(move |index| Op::new(Call::Write(1_000 + step * index)));
        suite = suite.axis(if change.axis == Name::Kept { "keys" } else { "rows" }, load);
        if change.axis == Name::ChangedAndDeclared {
            suite = suite.axis_formerly("keys");
        }
    }
    let (tight, loose) = match bug {
        Bug::OverBudget => (Cost::at_most(2), Cost::at_most(5)),
        _ => (Cost::log(), Cost::linear()),
    };
    let of_reads = match change.contract {
        Contract::Kept => tight.clone(),
        Contract::Looser => loose,
        Contract::Any => Cost::any(),
        Contract::Gone => return suite.trials(0).build(),
    };
    let cost = move |op: &Op| if let Call::Read(_) = op.call() { of_reads.clone() } else { tight.clone() };
    suite.contract(move |step| cost(step.op())).trials(u64::from(change.is_none() && !is_fixed)).build()
}

impl Change {
    fn names(self) -> [Name; 4] {
        [self.suite, self.op, self.argument, self.axis]
    }

    fn is_only_declared_renames(self) -> bool {
        !self.names().contains(&Name::Changed) && !self.loads_other_ops && self.contract == Contract::Kept
    }

    fn is_none(self) -> bool {
        self.is_only_declared_renames() && self.names() == [Name::Kept; 4]
    }

    /// Each change alone, then every mix of declared renames, then mixes of anything.
    fn many() -> Vec<Change> {
        let none = Change::default();
        let mut all = vec![Change { loads_other_ops: true, ..none }];
        all.extend([Contract::Looser, Contract::Any, Contract::Gone].map(|contract| Change { contract, ..none }));
        let with = |[suite, op, argument, axis]: [Name; 4]| Change { suite, op, argument, axis, ..none };
        let marking =
            |bits: usize, name| std::array::from_fn(|bit| if bits >> bit & 1 == 1 { name } else { Name::Kept });
        all.extend([1, 2, 4, 8].map(|bit| with(marking(bit, Name::Changed))));
        all.extend((1..16).map(|bits| with(marking(bits, Name::ChangedAndDeclared))));
        let mut rng = fastrand::Rng::with_seed(1);
        all.extend((0..24).map(|_| Change {
            loads_other_ops: rng.bool(),
            contract: [Contract::Kept, Contract::Looser, Contract::Any, Contract::Gone][rng.usize(..4)],
            ..with([(); 4].map(|()| {
                [Name::Kept, Name::ChangedAndDeclared, Name::ChangedAndDeclared, Name::Changed][rng.usize(..4)]
            }))
        }));
        all
    }
}

fn is_never_green(bug: Bug) {
    let corpus = tempfile::tempdir().unwrap();
    let settings = settings(corpus.path()).in_process(true).first(true);
    let found = the_finding(&suite(Change::default(), bug, false).run(&settings.clone().ops(4_000)).unwrap());
    let file = found.file().unwrap();
    let folder = file.parent().unwrap().to_str().unwrap();
    for change in Change::many() {
        let run = |is_fixed| suite(change, bug, is_fixed).run(&settings.clone().ops(1).save(false));
        match run(false) {
            Ok(report) if report.findings().iter().any(|finding| finding.file() == Some(file)) => {}
            // The search may have found the bug again, but that is luck, and the file must be named all the same.
            Ok(report) if !report.passed() && report.to_string().contains(folder) => {}
            Err(error) if error.to_string().contains(folder) => {}
            outcome => panic!("{change:?}: {outcome:?}"),
        }
        if change.is_only_declared_renames() {
            assert_eq!(the_finding(&run(false).unwrap()).file(), Some(file), "{change:?}");
            assert!(run(true).is_ok_and(|report| report.passed()), "{change:?}: {:?}", run(true));
        }
    }
}

#[test]
fn with_a_wrong_answer() {
    is_never_green(Bug::WrongAnswer);
}

#[test]
fn with_an_op_over_its_budget() {
    is_never_green(Bug::OverBudget);
}

#[test]
fn with_a_scan() {
    is_never_green(Bug::Scan);
}

#[test]
fn with_a_scan_along_a_derived_axis() {
    is_never_green(Bug::ScanAlongDerivedAxis);
}
