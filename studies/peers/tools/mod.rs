//! Each tool, used as its documentation advises, and the bookkeeping that they share.

mod hegeltest;
mod proptest;
mod quickcheck;
mod twincheck;

use crate::stopwatch;
use crate::subjects::{Answer, Subject, VISITS};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::path::PathBuf;

pub const TOOLS: [&str; 4] = ["twincheck", "proptest-state-machine", "hegeltest", "quickcheck"];

/// The longest stream that a peer is asked for, which is quickcheck's default size.
const LONGEST: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Job {
    pub tool: String,
    pub subject: String,
    /// Empty for none.
    pub bug: String,
    pub with_cost: bool,
    pub seed: u64,
    pub budget: u64,
    /// twincheck's worker processes; 0 runs in process, where its executions can be counted.
    pub jobs: usize,
    /// The stopwatch's folder, if the job is timed to its first failure.
    pub stopwatch: Option<PathBuf>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Up to the first failure.
    pub ops: u64,
    /// Ops that loaded bystanders or ran on them. Without a cost to check, these are the compared ops of big states.
    pub more_ops: u64,
    /// Of streams, after the first failure.
    pub executions: u64,
    /// The failing stream that the tool ended with.
    pub shrunk: Option<Vec<String>>,
}

thread_local! {
    static STATE: RefCell<(Job, Outcome)> = RefCell::default();
}

pub fn run<S: Subject>(job: &Job) -> ! {
    STATE.set((job.clone(), Outcome::default()));
    std::panic::set_hook(Box::new(|_| {}));
    match job.tool.as_str() {
        "twincheck" => twincheck::run::<S>(job),
        "proptest-state-machine" => proptest::run::<S>(job),
        "hegeltest" => hegeltest::run::<S>(job),
        _ => quickcheck::run::<S>(job),
    }
    finish()
}

fn finish() -> ! {
    println!("\n{}", STATE.with_borrow(|(_, outcome)| serde_json::to_string(outcome).unwrap()));
    std::process::exit(0)
}

/// A model and a subject in step, for one stream.
struct Pair<S: Subject> {
    model: S::Model,
    subject: S,
    ops: Vec<S::Op>,
    with_cost: bool,
    is_timed: bool,
}

impl<S: Subject> Pair<S> {
    /// Peers count their budgets in cases, so the process ends once the budget in ops is spent.
    fn new() -> Self {
        let (spent, with_cost, is_timed) = STATE.with_borrow_mut(|(job, outcome)| {
            outcome.executions += u64::from(outcome.shrunk.is_some());
            (
                outcome.shrunk.is_none() && outcome.ops >= job.budget && job.tool != "twincheck",
                job.with_cost,
                job.stopwatch.is_some(),
            )
        });
        if spent {
            finish();
        }
        Pair { model: S::Model::default(), subject: S::default(), ops: Vec::new(), with_cost, is_timed }
    }

    /// The subject's answer, and whether it and its cost are right.
    fn step(&mut self, op: &S::Op) -> (Answer, bool) {
        let (before, answer) = (VISITS.get(), self.subject.apply(op));
        // The budget that a peer's user might write: a few seeks, and the rows returned.
        let budget = || 8 + 2 * u64::from((self.subject.size() + 1).ilog2()) + 2 * answer.len() as u64;
        let right = answer == S::model(&mut self.model, op)
            && (!self.with_cost || S::may_scan(op) || VISITS.get() - before <= budget());
        // A timed peer keeps no books, since a timed twincheck keeps none of these.
        if self.is_timed {
            if !right {
                STATE.with_borrow(|(job, _)| stopwatch::stop(job.stopwatch.as_ref().unwrap()));
            }
            return (answer, right);
        }
        self.ops.push(op.clone());
        STATE.with_borrow_mut(|(_, outcome)| {
            outcome.ops += u64::from(outcome.shrunk.is_none());
            if !right {
                outcome.shrunk = Some(self.ops.iter().map(|op| format!("{op:?}")).collect());
            }
        });
        (answer, right)
    }
}
