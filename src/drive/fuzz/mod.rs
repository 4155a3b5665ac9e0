//! Runs and mutates the inputs of libFuzzer, in its own process.

mod artifact;
mod champions;
mod confine;
mod feedback;
mod known;

pub(super) use artifact::WARNING;
#[cfg(feature = "cli")]
pub(crate) use artifact::{KEEP_GOING, OPS_SO_FAR};
pub(crate) use confine::confine;
pub use feedback::Marks;

use super::{Run, replay};
use crate::corpus::{self, CaseFile};
use crate::data::text::{grouped, listed};
use crate::data::{Case, Error, Failure, Fault, Injected, Judged, Label, Purpose, Result, Side, Tally};
use crate::execute::{self, Executor, Position, Process};
use crate::generate::{self, Sampled};
use crate::judge::{Standard, coverage};
use crate::report::{Again, Finding, Kept};
use crate::worker::{Examiner, Home, StepCost};
use fastrand::Rng;
use std::collections::VecDeque;
use std::time::Instant;

/// A growth check costs as much as a hundred inputs or so, and gets its turn that often.
const INPUTS_PER_TRIAL: u64 = 100;
/// How many ops before a dear one go into its trial.
const LEAD_UP: usize = 16;
/// One mutation in so many starts from a champion, and one in so many from nothing.
const FROM_CHAMPION: u8 = 3;
const FROM_NOTHING: u8 = 32;
/// With faults, one mutation in so many gets one. It costs as much as dozens of inputs.
const WITH_FAULT: u8 = 16;
/// After this many of those, it is an error if they could not be followed.
const CASES_TO_TELL: u64 = 64;
/// How many known failures one input is taken past.
const MOST_RERUNS: usize = 8;

/// One candidate of a suite, in this process.
pub struct Fuzzer {
    examiner: Examiner<'static>,
    known: known::KnownFindings,
    marks: Option<&'static Marks>,
    at_random: bool,
    feedback: feedback::Feedback,
    champions: champions::Champions,
    artifacts: artifact::Artifacts,
    /// Cases to hand to libFuzzer before any mutation: the regression corpus.
    seeds: Vec<Case>,
    /// The latest record-breaking stream of each label, and an axis that it has yet to be tried along.
    promising: VecDeque<(Label, usize, Case)>,
    faults: Vec<Fault>,
    injected: Injected,
    inputs: u64,
    ops: u64,
    /// When a night run was last told of them.
    told: Option<Instant>,
    dropped: u64,
    /// How many of the inputs that libFuzzer starts with cannot be read; `None` once it mutates.
    unread: Option<u64>,
    warned_of_growth: bool,
    warned_of_names: bool,
    next_trial: u64,
}

pub(crate) fn or_exit<T>(outcome: Result<T>) -> T {
    outcome.unwrap_or_else(|error| {
        eprintln!("twincheck could not run: {error}");
        artifact::exit()
    })
}

impl Fuzzer {
    /// `run` is in process.
    pub(crate) fn start(run: &'static Run<'static>, marks: &'static Marks) -> Result<Fuzzer> {
        let suite = run.suite;
        let settings = run.settings;
        let candidates = suite.select(&settings.candidates)?;
        let (&candidate, others) =
            candidates.split_first().ok_or_else(|| Error::new("name a candidate in TWINCHECK_CANDIDATE"))?;
        if !others.is_empty() {
            let others = listed(others.iter().map(|&other| &suite.candidates[other].name));
            eprintln!("{WARNING}not fuzzed, unless named in TWINCHECK_CANDIDATE: {others}");
        }
        let position = Position::private().map_err(Error::new)?;
        let executor =
            Box::leak(Box::new(Executor::new(suite, position, &execute::confine::scratch_root()?, Process::Own)));
        let mut files = replay::saved(run)?;
        let mut seeds = Vec::new();
        let known = known::KnownFindings::take_from(&mut files, run.target(candidate))?;
        for case in files.into_iter().map(|(_, file)| file.case) {
            if case.bystanders.is_some() {
                seeds.push(Case { bystanders: None, ..case.clone() });
            }
            seeds.push(case);
        }
        // The benchmark of cost feedback needs ways to go without it: `coverage`, or `random`.
        let without = std::env::var("TWINCHECK__FEEDBACK").ok();
        let marks = without.is_none().then_some(marks);
        let at_random = without.is_some_and(|mode| mode == "random");
        Ok(Fuzzer {
            examiner: Examiner::new(suite, executor, candidate),
            known,
            marks,
            at_random,
            feedback: Default::default(),
            champions: Default::default(),
            artifacts: Default::default(),
            seeds,
            promising: Default::default(),
            faults: run.faults(),
            injected: Injected::default(),
            inputs: 0,
            ops: 0,
            told: std::env::var_os(artifact::KEEP_GOING).map(|_| Instant::now()),
            dropped: 0,
            unread: Some(0),
            warned_of_growth: false,
            warned_of_names: false,
            next_trial: INPUTS_PER_TRIAL,
        })
    }

    fn suite(&self) -> &'static Sampled {
        self.examiner.suite
    }

    fn render(&self, case: &Case, failure: Option<&Failure>) -> String {
        let candidate = &self.suite().candidates[self.examiner.candidate].name;
        CaseFile::new(Some(candidate), failure.map(|failure| failure.cause.kind()), case).render(&self.suite().name)
    }

    fn verdict(&self, case: &Case, tally: &mut Tally) -> Judged<Vec<StepCost>> {
        let _home = Home::keep();
        or_exit(match case.purpose() {
            Purpose::Scaled(..) | Purpose::Faulted | Purpose::Switched => self
                .examiner
                .check(case, tally)
                .map(|failure| failure.map_or(Ok(Vec::new()), |failure| Err(failure.into()))),
            Purpose::Plain => self.examiner.steps(case, Standard::Contract(None), tally),
        })
    }

    fn finding(&self, case: &Case, failure: Failure) -> Finding {
        Finding::new(
            &self.suite().name,
            &self.suite().candidates[self.examiner.candidate].name,
            failure,
            Again::Unknown,
        )
        .of(case)
    }

    /// Runs one input, and says whether libFuzzer may keep it.
    pub fn run(&mut self, input: &[u8]) -> bool {
        self.note_if_unread(input);
        let Ok(mut case) = parse(self.suite(), input) else { return false };
        if self.known.remove_fatal_ops(&mut case) {
            return false;
        }
        self.inputs += 1;
        let mut tally = Tally::default();
        let suite = self.suite();
        let verdict = self.verdict(&case, &mut tally);
        self.count_ops(&tally);
        if self.examiner.executor.held_back.get() > 0 && !std::mem::replace(&mut self.warned_of_names, true) {
            eprintln!("{WARNING}some ops are not run, {}", coverage::UNCONFINED);
        }
        match verdict {
            Ok(steps) => {
                self.injected.merge(std::mem::take(&mut tally.injected));
                if let Some(why) =
                    coverage::why_faults_show_nothing(&self.injected).filter(|_| self.injected.cases >= CASES_TO_TELL)
                {
                    or_exit::<()>(Err(Error::new(why)));
                }
                if !tally.claims.is_empty()
                    && suite.axes.is_empty()
                    && !std::mem::replace(&mut self.warned_of_growth, true)
                {
                    eprintln!("{WARNING}growth is not fuzzed, since the suite declares no axis");
                }
                for step in self.feedback.show(&steps, self.marks) {
                    self.promise(steps[step].label, &case, step);
                }
                if self.marks.is_some() {
                    self.champions.challenge(&case, &steps);
                }
                // Bystanders would make every descendant slow.
                return case.bystanders.is_none() && !self.at_random;
            }
            // The text does not say which ops were changed, and any of them may have been.
            Err(failure) if failure.cause.side() == Side::Reference && suite.ops.may_stray() => self.drop_input(),
            Err(failure) => self.report_unless_known(case, *failure),
        }
        false
    }

    fn count_ops(&mut self, tally: &Tally) {
        self.ops += tally.ops + tally.growth_ops;
        if let Some(told) = self.told.as_mut().filter(|told| told.elapsed().as_secs() > 0) {
            *told = Instant::now();
            eprintln!("{}{}", artifact::OPS_SO_FAR, self.ops);
        }
    }

    /// Inputs of earlier runs may be of a suite that has changed since. A run that only trims never mutates, so the first
    /// is told at once.
    fn note_if_unread(&mut self, input: &[u8]) {
        let suite = self.suite();
        let Some(count) = &mut self.unread else { return };
        let Some(loaded) = corpus::Loaded::unnamed(input).ok().filter(|loaded| loaded.suite().is_ok()) else { return };
        let Some(cause) = loaded.why_unread(suite) else { return };
        *count += 1;
        if *count == 1 {
            eprintln!("{WARNING}an earlier input cannot be read whole, and trimming may delete it: {cause}");
        }
    }

    /// An input that fails in a known way runs again without the ops at fault, since it may hold more.
    fn report_unless_known(&mut self, mut case: Case, mut failure: Failure) {
        for _ in 0..MOST_RERUNS {
            match or_exit(self.known.past(&case, &failure)) {
                None => return self.report(&case, failure),
                Some(rest) if rest.ops.len() < case.ops.len() => case = rest,
                Some(_) => return,
            }
            match self.verdict(&case, &mut Tally::default()) {
                Err(next) if next.cause.side() == Side::Candidate => failure = *next,
                _ => return,
            }
        }
    }

    fn drop_input(&mut self) {
        self.dropped += 1;
        let warning = or_exit(coverage::dropped_inputs(self.dropped, self.inputs));
        if self.dropped.is_power_of_two() {
            eprintln!("{WARNING}{warning}");
        }
    }

    fn promise(&mut self, label: Label, case: &Case, step: usize) {
        // Two copies first are the warm-up of its kind.
        let ops = [&case.ops[step], &case.ops[step]].into_iter().chain(&case.ops[step.saturating_sub(LEAD_UP)..=step]);
        let stream = case.with_ops(ops.cloned().collect());
        for axis in 0..self.suite().axes.len() {
            match self.promising.iter_mut().find(|(known, index, _)| (*known, *index) == (label, axis)) {
                Some((.., older)) => *older = stream.clone(),
                None => self.promising.push_back((label, axis, stream.clone())),
            }
        }
    }

    fn report(&mut self, case: &Case, failure: Failure) {
        let text = self.render(case, Some(&failure));
        let Some(saved) = self.artifacts.save(&failure, &text) else { return };
        let finding = self.finding(case, failure);
        let (file, finding) = match saved {
            Ok(file) => (Some(file), finding),
            Err(error) => {
                (None, Finding { kept: Kept::Unsaved { why: format!("not saved: {error}"), text }, ..finding })
            }
        };
        eprintln!("\nfound by input {}\n{}", self.inputs, artifact::describe(&finding, file.as_deref()));
        if std::env::var_os(artifact::KEEP_GOING).is_none() || file.is_none() {
            artifact::exit();
        }
    }

    /// The finding of an input, if it has one.
    pub fn describe(&self, input: &[u8]) -> String {
        let found = parse(self.suite(), input).ok().and_then(|mut case| {
            self.known.remove_fatal_ops(&mut case);
            Some(self.finding(&case, *self.verdict(&case, &mut Tally::default()).err()?))
        });
        let file = std::env::args_os()
            .map(std::path::PathBuf::from)
            .rfind(|path| std::fs::read(path).is_ok_and(|bytes| bytes == input));
        found.map_or_else(
            || String::from_utf8_lossy(input).into_owned(),
            |finding| artifact::describe(&finding, file.as_deref()),
        )
    }

    /// Replaces the input in `data[..size]` by one of at most `most` bytes, and returns its length.
    pub fn mutate(&mut self, data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
        if let Some(count @ 2..) = self.unread.take() {
            eprintln!("{WARNING}{} earlier inputs cannot be read whole", grouped(count));
        }
        let suite = self.suite();
        let mut rng = Rng::with_seed(seed.into());
        // A trial goes through libFuzzer as an input, so that a crash in it leaves the right file.
        let case = self.seeds.pop().or_else(|| self.trial(&mut rng)).unwrap_or_else(|| {
            let champion = self.champions.choose(&mut rng).filter(|_| rng.u8(..FROM_CHAMPION) == 0).cloned();
            let parent = champion.or_else(|| parse(suite, &data[..size]).ok());
            let Some(mut case) = parent.filter(|_| !self.at_random && rng.u8(..FROM_NOTHING) != 0) else {
                return generate::case(suite, seed.into(), 0);
            };
            case.bystanders = None;
            case.ops.retain(|op| op.fault().is_none());
            generate::mutate(suite, &mut case, &mut rng);
            if let Some(&fault) = rng.choice(&self.faults).filter(|_| rng.u8(..WITH_FAULT) == 0) {
                case.ops.truncate(rng.usize(..=case.ops.len()));
                generate::inject(suite, &mut case, fault, &self.injected.writers, &mut rng);
            }
            case
        });
        let room = most.min(data.len());
        self.write(case, &mut data[..room])
    }

    fn trial(&mut self, rng: &mut Rng) -> Option<Case> {
        if self.inputs < self.next_trial {
            return None;
        }
        let (_, axis, case) = self.promising.pop_front()?;
        self.next_trial = self.inputs + INPUTS_PER_TRIAL;
        let axis = self.suite().declared_axes().swap_remove(axis);
        Some(Case { bystanders: Some(axis.at(generate::sizes(&axis, rng), generate::WARM_UP)), ..case })
    }

    /// Writes a mix of two inputs to `out`, and returns its length.
    pub fn cross(&self, first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
        let (Ok(mut case), Ok(other)) = (parse(self.suite(), first), parse(self.suite(), second)) else { return 0 };
        case.bystanders = None;
        generate::cross(&mut case, &other, &mut Rng::with_seed(seed.into()));
        case.ops.retain(|op| op.fault().is_none());
        self.write(case, out)
    }

    /// Drops ops from the end until the case fits.
    fn write(&self, mut case: Case, out: &mut [u8]) -> usize {
        self.known.remove_fatal_ops(&mut case);
        loop {
            let text = self.render(&case, None);
            if let Some(out) = out.get_mut(..text.len()) {
                out.copy_from_slice(text.as_bytes());
                return text.len();
            }
            if case.ops.is_empty() {
                return 0;
            }
            case.ops.truncate((case.ops.len() * out.len() / text.len()).min(case.ops.len() - 1));
        }
    }
}

fn parse(suite: &Sampled, input: &[u8]) -> Result<Case> {
    corpus::parse(suite, input).map(|file| file.case)
}

/// Any bytes are an error or a case, and a case comes back from its own text.
pub(crate) fn check_parser(suite: &Sampled, input: &[u8]) {
    if let Ok(case) = parse(suite, input) {
        let text = CaseFile::new(None, None, &case).render(&suite.name);
        assert_eq!(parse(suite, text.as_bytes()).map(|again| again.to_text()).ok(), Some(case.to_text()), "{text}");
    }
}
