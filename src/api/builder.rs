//! The typed edge of a suite. Each method erases what it is given.

use super::describe::viewer;
use super::options::Job;
use super::pending::Pending;
use super::rule::{ByEquality, ByRule, Comparison, InvariantResult};
use super::stream::LoopExit;
use super::stream::erase_loop;
use super::{Env, Step, Stream, Suite, Workload};
use crate::data::{Answer, Cost, Data, Datum, Equality, Side};
use crate::generate::derived::LARGEST;
use crate::probe::Probe;
use crate::subject::{Candidate, Contract, DeclaredAxis, Invariant, Reference, State, StateType, fragile};
use std::any::Any;
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

const OPS_FOR_A_REOPEN: u8 = 16;

/// A suite in the making. Add a candidate, then [`check`](Builder::check) it; the rest is optional.
#[must_use = "a suite does nothing until `.check()` or `.build()`"]
pub struct Builder<Op, Setup, Reference, Answer, Compared = ByEquality> {
    pub(super) pending: Pending,
    types: PhantomData<(Op, Setup, Reference, Answer, Compared)>,
}

impl<Op, Setup, R, A, C> Builder<Op, Setup, R, A, C> {
    pub(super) fn new(pending: Pending) -> Self {
        Builder { pending, types: PhantomData }
    }
}

impl<Op: Data, Setup: Data, R: 'static, A: Debug + 'static, C> Builder<Op, Setup, R, A, C> {
    /// An implementation under test. `open` runs once for each case.
    #[track_caller]
    pub fn candidate<State>(
        self,
        name: &str,
        open: impl Fn(&Env<Setup>) -> State + 'static,
        apply: impl Fn(&mut State, &Op) -> A + 'static,
    ) -> Self {
        self.stepped_candidate(name, open, apply, |state| state)
    }

    /// Invariants and counters are shown what `inner` gives.
    #[track_caller]
    pub(super) fn stepped_candidate<Outer, Inner>(
        self,
        name: &str,
        open: impl Fn(&Env<Setup>) -> Outer + 'static,
        apply: impl Fn(&mut Outer, &Op) -> A + 'static,
        inner: impl Fn(&Outer) -> &Inner + 'static,
    ) -> Self {
        let mut builder = self.candidate_loop(name, move |env, stream| {
            let mut state = open(env);
            stream.session.opened(State::of(inner(&state)));
            while let Some(op) = stream.next_op() {
                if !env.has_faults() && !fragile::is_in_use() {
                    stream.answer(apply(&mut state, op));
                } else {
                    fragile::set_in_op(true);
                    let answer = catch_unwind(AssertUnwindSafe(|| apply(&mut state, op)));
                    fragile::set_in_op(false);
                    match answer {
                        // The state is now anybody's guess, but must still be safe to use.
                        _ if fragile::has_panicked() => {
                            stream.pass();
                            stream.session.opened(State::of(inner(&state)));
                            continue;
                        }
                        Ok(answer) => stream.answer(answer),
                        // A suite may unwrap an error that a program would handle, and then close in the usual way.
                        Err(panic) => {
                            drop(state);
                            resume_unwind(panic)
                        }
                    }
                }
                stream.session.inspect(State::of(inner(&state)));
            }
        });
        builder.pending.parts.candidates.last_mut().expect("just added").state = Some(StateType::of::<Inner>());
        builder
    }

    /// A candidate that owns its loop, so that it can hold borrowed state, such as a transaction,
    /// across ops, and drop itself to reopen.
    ///
    /// It is a finding if `run` returns before the stream ends, or returns an `Err`, so it can use `?`.
    ///
    /// ```
    /// # use std::collections::BTreeSet;
    /// # twincheck::suite("set", twincheck::ops::arbitrary::<u8>())
    /// #     .reference(|_| BTreeSet::new(), |set, key| set.insert(*key))
    /// .candidate_loop("flags", |_env, stream| {
    ///     let mut present = [false; 256];
    ///     while let Some(&key) = stream.next_op() {
    ///         stream.answer(!std::mem::replace(&mut present[usize::from(key)], true));
    ///     }
    /// })
    /// # .ops(500).check();
    /// ```
    #[track_caller]
    pub fn candidate_loop<Exit: LoopExit>(
        mut self,
        name: &str,
        run: impl Fn(&Env<Setup>, &mut Stream<Op, A>) -> Exit + 'static,
    ) -> Self {
        run.type_id().hash(&mut self.pending.types);
        self.pending.parts.candidates.push(Candidate {
            name: name.to_owned(),
            subject: erase_loop(Side::Candidate, run),
            state: None,
            by_name_only: false,
            written_at: Location::caller(),
        });
        self
    }

    /// Makes the candidate added last run only when it is asked for by name.
    pub fn by_name_only(mut self) -> Self {
        match self.pending.parts.candidates.last_mut() {
            Some(candidate) => candidate.by_name_only = true,
            None => self.pending.mistakes.push("`.by_name_only()` must follow a candidate".to_owned()),
        }
        self
    }

    /// Checks the state of each candidate that is an `S`, after each op. It returns `bool` or a `Result`, or asserts.
    /// Its work is no op's cost.
    ///
    /// ```
    /// # twincheck::suite("sorted", twincheck::ops::arbitrary::<u8>())
    /// .candidate("list", |_| Vec::new(), |list, key| list.insert(list.partition_point(|other| other < key), *key))
    /// .invariant(|list: &Vec<u8>| list.is_sorted())
    /// # .ops(500).check();
    /// ```
    #[track_caller]
    pub fn invariant<S: 'static, V: InvariantResult>(mut self, check: impl Fn(&S) -> V + 'static) -> Self {
        self.pending.parts.invariants.push(Invariant::new(move |state| check(state).into_result()));
        self
    }

    /// Adds the op `Reopen`, which drops the candidate and opens it again on the same [folder](Env::dir).
    /// The reference stays as it is, unless [`on_reopen`](Builder::on_reopen) changes it.
    pub fn reopen(mut self) -> Self {
        let generator = Rc::get_mut(&mut self.pending.parts.op_generator).expect("not shared until the suite is built");
        generator.mix_in_reopen(OPS_FOR_A_REOPEN);
        self
    }

    /// What the reference forgets when the candidate is reopened or crashes, such as an open transaction.
    pub fn on_reopen(mut self, forget: impl Fn(&mut R) + 'static) -> Self {
        match &mut self.pending.parts.reference {
            Reference::Stepped(stepped) => {
                stepped.on_reopen =
                    Some(Box::new(move |state| forget(state.downcast_mut().expect("made by the reference"))));
            }
            _ => self.pending.mistakes.push("`.on_reopen(…)` needs a `.reference(open, apply)`".to_owned()),
        }
        self
    }

    /// For a function or a macro that builds suites: the expression that gives this builder, such as `inbox()`.
    /// Exported tests then [play](Builder::play) that, instead of copying the candidate's source.
    pub fn written_as(mut self, expression: &str) -> Self {
        self.pending.parts.written_as = Some(expression.to_owned());
        self
    }

    /// For a function that builds suites on types of its own: a path that exported tests `use`, such as `kit::{Op, Key}`.
    pub fn written_using(mut self, path: &str) -> Self {
        self.pending.parts.imports.push(path.to_owned());
        self
    }

    /// Compares answers by `rule(op, reference's, candidate's)` instead of `==`.
    /// Its error says how they differ.
    pub fn compare_by(
        mut self,
        rule: impl Fn(&Op, &A, &A) -> Result<(), String> + 'static,
    ) -> Builder<Op, Setup, R, A, ByRule> {
        self.pending.parts.agree = Box::new(move |op, expected, actual| rule(op.get(), expected.get(), actual.get()));
        self.pending.parts.has_rule = true;
        Builder::new(self.pending)
    }

    #[doc(hidden)]
    pub fn __equality(mut self, equality: impl Fn(&A, &A) -> Equality + 'static) -> Self {
        self.pending.parts.equality = Box::new(move |ours, theirs| equality(ours.get(), theirs.get()));
        self
    }

    /// Resolves the [`Pick`](crate::Pick)s of each op against the reference, before either side runs it.
    pub fn resolve(mut self, resolve: impl Fn(&R, &mut Op) + 'static) -> Self {
        self.pending.parts.resolve = Some(Box::new(move |state, op| {
            op.map(|op| resolve(state.downcast_ref().expect("made by the reference"), op))
        }));
        self
    }

    /// Reads a probe's counters around each op of the candidate.
    pub fn probe(mut self, probe: impl Probe) -> Self {
        self.pending.probes.push(Box::new(probe));
        self
    }

    /// Allows a probe, or a counter of your own, to stay zero through a whole run.
    /// Otherwise that is a `blind-probe` finding.
    pub fn may_stay_zero(mut self, probe: &str) -> Self {
        self.pending.may_stay_zero.push(probe.to_owned());
        self
    }

    /// A way to add `n` units of bystander data, which the stream's ops should not have to touch.
    ///
    /// Streams run on top of about 256, 1,000 and 4,000 units, and a suspicious cost is followed
    /// up to 262,144.
    #[track_caller]
    pub fn axis<I: IntoIterator<Item = Op>>(self, name: &str, load: impl Fn(usize) -> I + 'static) -> Self {
        self.axis_up_to(name, LARGEST, load)
    }

    /// An axis with dear units, such as files or commits, that never gets more than `largest`,
    /// which is at least 64.
    #[track_caller]
    pub fn axis_up_to<I: IntoIterator<Item = Op>>(
        mut self,
        name: &str,
        largest: usize,
        load: impl Fn(usize) -> I + 'static,
    ) -> Self {
        let ops = Box::new(move |n| load(n).into_iter().map(Datum::new).collect());
        self.pending.parts.axes.push(DeclaredAxis {
            name: name.to_owned(),
            former_names: Vec::new(),
            largest,
            written_at: Location::caller(),
            ops,
            setup: None,
        });
        self
    }

    /// Lets the axis added last change the setup for each size `n`, as a cache of capacity `n` needs.
    pub fn with_setup(mut self, choose: impl Fn(&mut Setup, usize) + 'static) -> Self {
        match self.pending.parts.axes.last_mut() {
            Some(axis) => axis.setup = Some(Box::new(move |setup, n| setup.map(|setup| choose(setup, n)))),
            None => self.pending.mistakes.push("`.with_setup(…)` must follow an axis".to_owned()),
        }
        self
    }

    /// A name that the axis added last had, so that saved cases and the cost record still find it.
    pub fn axis_formerly(mut self, name: &str) -> Self {
        match self.pending.parts.axes.last_mut() {
            Some(axis) => axis.former_names.push(name.to_owned()),
            None => self.pending.mistakes.push("`.axis_formerly(…)` must follow an axis".to_owned()),
        }
        self
    }

    /// A name that the suite had. Its folder of cases, its cost record and its fuzzer's inputs stay in use.
    pub fn formerly(mut self, name: &str) -> Self {
        self.pending.parts.former_names.push(name.to_owned());
        self
    }

    /// Says what each op may cost. It replaces any earlier contract; [`Cost::and`] joins bounds.
    pub fn contract(self, contract: impl Fn(&Step<Op, Setup, R, A>) -> Cost + 'static) -> Self {
        self.add_contract(false, move |(): &mut (), step| contract(step))
    }

    /// A contract with state of its own, which starts as its default in each case and sees every op
    /// in order, bystanders first. It can allow one healing sweep, or an amortised total.
    pub fn contract_with_state<State: Default + 'static>(
        self,
        contract: impl Fn(&mut State, &Step<Op, Setup, R, A>) -> Cost + 'static,
    ) -> Self {
        self.add_contract(true, contract)
    }

    fn add_contract<State: Default + 'static>(
        mut self,
        stateful: bool,
        contract: impl Fn(&mut State, &Step<Op, Setup, R, A>) -> Cost + 'static,
    ) -> Self {
        let contract = Rc::new(contract);
        self.pending.parts.contract = Some(Contract {
            stateful,
            start: Box::new(move || {
                let contract = contract.clone();
                let mut state = State::default();
                Box::new(move |view| contract(&mut state, &Step::new(view)))
            }),
        });
        self
    }

    /// The rows that an op changed or counted, which its answer does not spell out: 500 for `Marked(500)`.
    /// Cost that they explain is allowed, like cost that a longer answer explains.
    pub fn size(mut self, size: impl Fn(&Step<Op, Setup, R, A>) -> u64 + 'static) -> Self {
        self.pending.parts.size = Some(Box::new(move |view| size(&Step::new(view))));
        self
    }

    /// Names the shape of an op, such as "anchored"; `""` for none. Each shape of a kind is judged
    /// apart, and gets its own rows in a survey.
    pub fn shape(mut self, shape: impl Fn(&Op) -> &'static str + 'static) -> Self {
        self.pending.parts.shape = Some(Box::new(move |op| shape(op.get())));
        self
    }

    /// Names a situation that a run should reach. The report counts the ops that did, and says if none did.
    pub fn situation(mut self, name: &str, reached: impl Fn(&Step<Op, Setup, R, A>) -> bool + 'static) -> Self {
        self.pending.parts.situations.push((name.to_owned(), Box::new(move |view| reached(&Step::new(view)))));
        self
    }

    /// Makes it an error if no op of a search reaches the [situation](Builder::situation) of this name.
    pub fn must_reach(mut self, situation: &str) -> Self {
        self.pending.parts.required.push(situation.to_owned());
        self
    }

    /// Lets the threads and tasks that a subject starts panic, as they may under a supervisor. Otherwise
    /// that is a finding, even if the op goes on to give the right answer.
    pub fn allow_thread_panics(mut self) -> Self {
        self.pending.parts.allows_thread_panics = true;
        self
    }

    /// Lets subjects change this file, or all that is in this folder. It must exist. Otherwise they can change only what is
    /// in [`Env::dir`] and in the temporary folder, and an op that tries more is an `escape` finding.
    pub fn writes_to(mut self, path: impl AsRef<Path>) -> Self {
        match path.as_ref().canonicalize() {
            Ok(path) => self.pending.parts.writes_to.push(path),
            Err(error) => self.pending.mistakes.push(format!(
                "`.writes_to({:?})` needs a file or a folder that exists; make it first: {error}",
                path.as_ref()
            )),
        }
        self
    }

    /// Says that the candidate is meant to hold more after more ops, though its data stays the same size: it keeps
    /// old versions, say, or frees them only much later. What it [holds](crate::probe::held) is then not judged,
    /// nor whether it drops every [`Fragile`](crate::Fragile) key.
    pub fn keeps_history(mut self) -> Self {
        self.pending.parts.keeps_history = true;
        self
    }

    /// How many times as much an op may cost as in the cost record, the base or a saved comparison: 2 unless set.
    /// With `f64::INFINITY`, only a worse class fails.
    pub fn cost_tolerance(mut self, factor: f64) -> Self {
        self.pending.parts.defaults.tolerance = Some(factor);
        self
    }

    /// A named stream for `twincheck compare` to time.
    pub fn workload(mut self, name: &str, make: impl Fn() -> Workload<Op, Setup> + 'static) -> Self {
        self.pending.parts.workloads.push((name.to_owned(), Box::new(move || make().erase())));
        self
    }

    /// Makes a run search this many ops, however long that takes, so that it repeats exactly. They are one
    /// [round](Builder::round_of).
    pub fn ops(mut self, ops: u64) -> Self {
        self = self.round_of(ops);
        self.pending.parts.defaults.is_one_round = true;
        self
    }

    /// The ops of a round, in which each kind of check reaches its usual depth: 50,000 unless set. Fewer suit slow ops,
    /// since below 16,000 cases and trials get shorter too.
    pub fn round_of(mut self, ops: u64) -> Self {
        self.pending.parts.defaults.ops = ops;
        self.pending.parts.defaults.is_one_round = false;
        self
    }

    /// The growth checks' own budget: streams tried along each axis, 4 unless set.
    pub fn trials(mut self, trials: u64) -> Self {
        self.pending.parts.defaults.trials = trials;
        self
    }

    /// How long one op may take before it is a `hang`: 20 seconds unless set.
    pub fn hang_limit(mut self, limit: Duration) -> Self {
        self.pending.parts.defaults.hang_limit = limit;
        self
    }

    /// The resident memory, in bytes, past which a worker is a `crash`: 4 GiB unless set. Linux only.
    pub fn memory_cap(mut self, bytes: u64) -> Self {
        self.pending.parts.defaults.memory_cap = bytes;
        self
    }

    /// Makes a run fail if it has a warning.
    pub fn deny_warnings(mut self) -> Self {
        self.pending.parts.defaults.denies_warnings = true;
        self
    }

    /// Finishes the suite, for the command line or for a run with explicit settings.
    pub fn build(mut self) -> Suite
    where
        C: Comparison<A>,
    {
        if !self.pending.parts.has_rule {
            let by_type: fn(&Answer, &Answer) -> bool = |expected, actual| C::equal(expected.get(), actual.get());
            let equal = viewer::<A>().map_or(by_type, |viewer| viewer.equal);
            self.pending.parts.agree =
                Box::new(move |_, expected, actual| equal(expected, actual).then_some(()).ok_or_else(String::new));
        }
        self.pending.finish()
    }

    /// Replays the corpus, then searches. Settings come from the `TWINCHECK_*` variables.
    ///
    /// Subjects run in workers, which start this test again: code before this call runs in each.
    ///
    /// # Panics
    /// On a finding, or if the run cannot be made.
    #[track_caller]
    pub fn check(self)
    where
        C: Comparison<A>,
    {
        self.build().check();
    }

    /// Prints the growth class of every kind of op, which needs no contract and no axis.
    /// With `TWINCHECK_SURVEY=accept` it also writes the cost record.
    ///
    /// # Panics
    /// If the survey cannot be made.
    #[track_caller]
    pub fn survey(self)
    where
        C: Comparison<A>,
    {
        self.build().as_test(Job::Survey);
    }
}
