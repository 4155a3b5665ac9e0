//! Runs a script once, and shows the judge what happened.

use crate::data::{
    Bystanders, Case, Cause, Failure, Histories, History, Judged, Label, Measurement, Place, Result, Script, Side,
    Tally, Transcript, bail, leads_out,
};
use crate::execute::{Executor, Plan, Process, Watch, Who, confine};
use crate::generate::Sampled;
use crate::judge::{self, Brief, Lenience, Review, Sought, Standard};
use crate::subject::fragile;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Among other tests, a thread's panic counts only if it comes this many times in a row.
const THREAD_PANICS_TO_COUNT: usize = 3;

/// What the harness itself takes for each step of a subject or of the judge, and to open a subject.
const PRICES: [Duration; 2] = match cfg!(debug_assertions) {
    true => [Duration::from_nanos(2_500), Duration::from_micros(100)],
    false => [Duration::from_nanos(400), Duration::from_micros(20)],
};

/// One op at one size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StepCost {
    pub label: Label,
    pub counts: Vec<u64>,
    pub answer_hash: u64,
    pub answer_size: u64,
}

/// What can be asked of the base, or in the base of the working tree.
pub(crate) trait OtherBuild {
    /// What it has done for this request.
    fn work(&self) -> Duration;

    /// What its candidate answers, as far as it gets.
    fn transcribe(&self, case: &Case, size: Option<usize>, with_text: bool) -> Result<Transcript>;

    /// Runs the ops before the case's switch in `folder`, and says whether that has left data there.
    fn store(&self, case: &Case, size: Option<usize>, folder: &std::path::Path) -> Result<bool>;
}

#[derive(Clone, Copy)]
pub(crate) struct Examiner<'a> {
    pub suite: &'a Sampled,
    pub executor: &'a Executor<'a>,
    pub candidate: usize,
    pub lenience: &'a Lenience,
    /// If there is one, it is all that is judged.
    pub sought: Option<&'a Sought>,
    pub whole_answers: bool,
    pub asked: &'a [usize],
    /// Doubt takes a trial to no size that would be more work than this.
    pub dearest: Duration,
    /// What is being measured is the stream of a steady trial.
    pub(crate) is_steady: bool,
    /// No cost is judged, so the counters that are dear to read are left at zero.
    pub(crate) answers_only: bool,
    pub(crate) other: Option<&'a dyn OtherBuild>,
    /// The answers of the other build, where they stand in for a reference's.
    pub(crate) told: Option<&'a Transcript>,
}

/// Whether answers are compared. A naive reference may load in quadratic time, so large sizes go without it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answers {
    Compared,
    Unchecked,
}

impl<'a> Examiner<'a> {
    pub fn new(suite: &'a Sampled, executor: &'a Executor<'a>, candidate: usize) -> Self {
        Examiner {
            suite,
            executor,
            candidate,
            lenience: Lenience::NONE,
            sought: None,
            whole_answers: true,
            asked: &[],
            dearest: Duration::MAX,
            is_steady: false,
            answers_only: false,
            other: None,
            told: None,
        }
    }

    /// `case` on top of `size` of its bystanders, as far as it is safe to run here.
    pub(crate) fn script(&self, case: &Case, size: Option<usize>) -> Result<Script> {
        let mut script = self.suite.script(case, size)?;
        // The ops of an axis that the suite declares are its author's, and were not generated.
        let is_declared = case.bystanders.as_ref().is_some_and(|it| it.derived.is_none() && it.wear.is_none());
        let first = if is_declared { script.loaded } else { 0 };
        self.hold_back_names(&mut script, first).map(|()| script)
    }

    /// Unless this process is confined, no subject is shown a name that leads out of its folder.
    pub(crate) fn hold_back_names(&self, script: &mut Script, first: usize) -> Result<()> {
        if confine::is_whole() {
            return Ok(());
        }
        let mut count = script.hold_back_names(first);
        // A constant setup is its author's too.
        if !self.suite.setup_generator.is_constant && leads_out(&script.setup.tree()) {
            let mut setups = self.suite.setups.kinds.iter().flat_map(|kind| &kind.examples);
            let Some(safe) = setups.find(|setup| !leads_out(&setup.tree())) else {
                bail!("every setup has an absolute path or a `..`, and nothing confines the subjects here");
            };
            script.setup = safe.clone();
            count += 1;
        }
        self.executor.held_back.update(|earlier| earlier + count);
        Ok(())
    }

    /// What `run` gives, and the CPU time that the counts of its work stand for.
    pub(crate) fn weighing<T>(&self, run: impl FnOnce() -> T) -> (T, Duration) {
        let own = || {
            let parts = self.executor.position.so_far().into_iter().zip(PRICES);
            let own: u64 = parts.map(|(count, price)| count * price.as_nanos() as u64).sum();
            Duration::from_nanos(own) + self.other.map_or(Duration::ZERO, OtherBuild::work)
        };
        let before = own();
        let gains = self.suite.meter.borrow_mut().gains();
        let outcome = run();
        (outcome, own() - before + self.suite.meter.borrow_mut().work_since(&gains))
    }

    /// The ops of a case, at its first size.
    pub fn steps(&self, case: &Case, standard: Standard<'_>, tally: &mut Tally) -> Result<Judged<Vec<StepCost>>> {
        let cost = |op: crate::data::MeasuredOp| StepCost {
            label: op.label,
            counts: op.counts,
            answer_hash: op.answer_hash,
            answer_size: op.answer_size,
        };
        Ok(self.at_first_size(case, standard, tally)?.map(|at| at.ops.into_iter().map(cost).collect()))
    }

    pub(super) fn at_first_size(
        &self,
        case: &Case,
        standard: Standard<'_>,
        tally: &mut Tally,
    ) -> Result<Judged<Measurement>> {
        let size = case.first_size().unwrap_or(0);
        let answers = if let Standard::Contract(_) = standard { Answers::Compared } else { Answers::Unchecked };
        self.at_size(case, Some(size), standard, answers, tally)
    }

    pub(super) fn plan(&self, script: &Script, size: Option<usize>, answers: Answers) -> Plan<'static> {
        let leader =
            self.executor.reference().filter(|_| answers == Answers::Compared || self.executor.has_picks(script));
        Plan {
            candidate: self.candidate,
            leader,
            watch: if size.is_some() && !self.answers_only { Watch::Measured } else { Watch::Counted },
            checks_invariants: false,
            from: None,
        }
    }

    pub(super) fn at_size(
        &self,
        case: &Case,
        size: Option<usize>,
        standard: Standard<'_>,
        answers: Answers,
        tally: &mut Tally,
    ) -> Result<Judged<Measurement>> {
        let script = self.script(case, size)?;
        if let Some((bystanders, size)) = case.bystanders.as_ref().zip(size) {
            tally.reach(&bystanders.axis, if script.loaded > 0 { size } else { 0 });
        }
        // A check may warm a cache, and so hide a scan.
        let checks_invariants =
            answers == Answers::Compared && !case.bystanders.as_ref().is_some_and(Bystanders::show_growth);
        let plan = Plan { checks_invariants, ..self.plan(&script, size, answers) };
        let judge = |told: Option<&Transcript>, tally: &mut Tally| {
            let judged = Examiner { told, ..*self }.run(&script, plan, size, standard, tally, |_| ())?;
            Ok(judged.map(|(measurement, ())| measurement))
        };
        match answers {
            Answers::Compared => self.with_told_answers((case, size, &script), tally, judge),
            Answers::Unchecked => judge(None, tally),
        }
    }

    /// Shows the run whose answer the judge is handling.
    fn handling(&self, leader: Option<Who>, candidate: usize) -> impl Fn(Option<(Side, Place)>) {
        let position = &self.executor.position;
        move |answer| match answer {
            Some((Side::Reference, place)) => position.enter(leader.unwrap_or(Who::Reference), place),
            Some((Side::Candidate, place)) => position.enter(Who::Candidate(candidate), place),
            None => position.leave(),
        }
    }

    /// Judges the answers and the ends of two histories that are there already, and no cost.
    pub(crate) fn review(
        &self,
        script: &Script,
        expected: Option<History>,
        candidate: History,
    ) -> Result<Option<Failure>> {
        let standard = Standard::Survey(None);
        let lenience = Lenience::NONE;
        let whole_answers = self.whole_answers;
        let brief =
            Brief { standard, size: None, is_steady: false, is_shared: false, lenience, whole_answers, asked: &[] };
        let handling = self.handling(None, self.candidate);
        let review = Review::new(self.suite, script, brief, self.executor.scratch(), &handling);
        let judged = review.finish(expected, candidate, &mut Tally::default()).transpose()?;
        Ok(judged.and_then(|judged| judged.err()).map(|failure| *failure))
    }

    /// Runs a script once, and judges it. `keep` takes from the candidate's history what is not for the judge.
    pub(crate) fn run<T>(
        &self,
        script: &Script,
        plan: Plan<'_>,
        size: Option<usize>,
        standard: Standard<'_>,
        tally: &mut Tally,
        keep: impl Fn(&mut History) -> T,
    ) -> Result<Judged<(Measurement, T)>> {
        let executor = self.executor;
        let position = &self.executor.position;
        if let Some(Err(blind)) = (plan.watch != Watch::Timed).then(|| executor.start_probes()) {
            return Ok(Err(judge::blind(blind).into()));
        }
        position.set_size(size);
        let handling = self.handling(plan.leader, plan.candidate);
        let brief = Brief {
            standard,
            size,
            is_steady: self.is_steady,
            is_shared: executor.process == Process::Shared,
            lenience: self.lenience,
            whole_answers: self.whole_answers,
            asked: self.asked,
        };
        let mut doubts = if executor.process == Process::Shared { THREAD_PANICS_TO_COUNT - 1 } else { 0 };
        loop {
            let mut review = Review::new(self.suite, script, brief, executor.scratch(), &handling);
            let told = self.told.map(|told| told.history(script.len()));
            let (expected, mut candidate) = executor.run(script, plan, &mut |so_far| {
                review.read(Histories { expected: so_far.expected.or(told.as_ref()), ..so_far })
            })?;
            if let (Some(index), Watch::Measured) = (candidate.unsettled, plan.watch) {
                bail!("costs cannot be measured: {}", judge::left_running([script.op(index).kind]));
            }
            let kept = keep(&mut candidate);
            match review.finish(expected.or(told), candidate, tally).transpose()? {
                Some(Err(failure)) if doubts > 0 && matches!(failure.cause, Cause::Panic { on_thread: true, .. }) => {
                    doubts -= 1
                }
                Some(Ok(_)) if fragile::has_leaked() && !self.suite.keeps_history => {
                    return Ok(Err(Failure { size, ..judge::leaked() }.into()));
                }
                Some(verdict) => return Ok(verdict.map(|measurement| (measurement, kept))),
                None => {}
            }
        }
    }
}
