//! Turns a failure into a finding: save it, see that it repeats, shrink it, and read it back.

mod attempts;
mod flaky;
mod growth;
mod oracle;

pub(super) use attempts::Effort;

use super::{Target, ceilings};
use crate::corpus::{self, CaseFile, FoundCost, Loads, Saver};
use crate::data::{Act, Case, Doing, Error, Failure, Kind, Result};
use crate::judge::{Lenience, Sought, identity};
use crate::report::{Finding, Kept, Shrinking};
use crate::shrink::{Oracle, Shrinker};
use crate::worker::{Check, Failed};
use attempts::Attempts;
use std::time::Duration;

/// How often a failure must come back before it is shrunk as one that always does.
const CONFIRMATIONS: usize = 2;

const FEW_BYSTANDERS: usize = 16;

const OUT_OF_TIME: &str = "its share of the time ran out. TWINCHECK_TIME gives more.";
/// One finding gets this share of the time that is left, and no more than this share of all.
const SHARE_OF_TIME: u32 = 5;
const SHARE_OF_A_RUN: u32 = 10;

/// Says whether a case, with its failure, is still the finding that it was shrunk from, and not an earlier one.
type Fence<'a> = &'a dyn Fn(&(Case, Failure), &Case, &Failure) -> bool;

/// What the run's earlier findings mean for this one.
#[derive(Clone, Copy, Default)]
pub(super) struct Limits<'a> {
    pub spent: Effort,
    /// What the trial that failed was let off, for as long as it holds those ops.
    pub lenience: Option<&'a Lenience>,
    pub fence: Option<Fence<'a>>,
    /// What the case is held to in place of the contract. It is not saved, since a replay would pass.
    pub sought: Option<&'a Sought>,
}

pub(super) struct Settled {
    pub finding: Finding,
    pub case: Case,
    pub saver: Saver,
    /// Of the run so far.
    pub effort: Effort,
}

/// One failure on its way to a finding.
struct Settling<'a> {
    target: Target<'a>,
    limits: Limits<'a>,
    original: Failure,
    /// What is being shrunk.
    whole: (Case, Failure),
    /// The smallest case so far that fails.
    best: (Case, Failure),
    saver: Saver,
    attempts: Attempts,
    /// Shrinking ends here, which leaves time for other findings.
    until: Option<Duration>,
}

/// If that cannot be done to the end, the finding is the best so far, and says why. It has no lines to blame yet.
pub(super) fn settle<'a>(target: Target<'a>, case: Case, failure: Failure, limits: Limits<'a>) -> Settled {
    target.doing(Doing::Shrinking, || settled(target, case, failure, limits))
}

fn settled<'a>(target: Target<'a>, case: Case, failure: Failure, limits: Limits<'a>) -> Settled {
    let (mut case, failure) = by_an_earlier_fault(target, &case, &failure).unwrap_or((case, failure));
    let saver = Saver::new(target.folder());
    if failure.cause.kind() == Kind::BlindProbe {
        return Settled { finding: target.caseless(failure), case, saver, effort: limits.spent };
    }
    if let Some((bystanders, size)) = case.bystanders.as_mut().zip(failure.size) {
        bystanders.sizes = vec![size];
        bystanders.warm_up = 0;
    }
    if let Some((bystanders, growth)) = case.bystanders.as_mut().zip(failure.growth()) {
        *bystanders = bystanders.starting_at(growth.sizes[0]);
    }
    // The case then names the mildest fault that shows it.
    if let Some(recovery) = failure.recovery() {
        case.ops.truncate(failure.step().map_or(usize::MAX, |step| step + 1));
        // Only the last fault is tried in every form, and this one has failed without those after it.
        let later = case.ops[recovery.step..].iter_mut().filter(|op| op.fault().is_some());
        later.for_each(|op| *op = Act::Reopen.into());
        case.ops[recovery.step] = Act::InjectFault(recovery.outage.fault).into();
    }
    let best = (case.clone(), failure.clone());
    let now = target.pace.now();
    let until = target.terms.until.map(|end| now + (end.saturating_sub(now) / SHARE_OF_TIME).min(end / SHARE_OF_A_RUN));
    let mut settling = Settling {
        target,
        limits,
        original: failure,
        whole: best.clone(),
        best,
        saver,
        attempts: Attempts::default(),
        until,
    };
    // What is sought has been announced, by what it is held to.
    if limits.sought.is_none() {
        target.announce(&settling.as_it_stands().announcement());
    }
    let finding = settling.finding(&case).unwrap_or_else(|error| {
        let shrinking = Shrinking { cut_short: Some(error.to_string()), ..Shrinking::default() };
        Finding { shrinking, ..settling.as_it_stands() }
    });
    let finding = settling.with_own_disagreement(finding);
    let mut finding = settling.with_what_it_needs(finding);
    finding.shrinking.attempts = settling.attempts.effort.attempts;

    Settled { finding, effort: settling.run_effort(), case: settling.best.0, saver: settling.saver }
}

/// What one fault has lost may show only after the next, which is then not to blame.
fn by_an_earlier_fault(target: Target<'_>, case: &Case, failure: &Failure) -> Option<(Case, Failure)> {
    let (last, shown_at) = (failure.recovery()?.step, failure.step()?);
    let looks = case.ops.get(last + 1..=shown_at)?;
    (0..last).filter(|&step| case.ops[step].fault().is_some()).find_map(|step| {
        let shorter = case.with_ops([&case.ops[..=step], looks].concat());
        let failure = target.ask(Check::briefly(&shorter)).ok()?.outcome.err()?.failure;
        failure.recovery().is_some().then_some((shorter, failure))
    })
}

impl Settling<'_> {
    /// The best case so far, saved.
    fn as_it_stands(&mut self) -> Finding {
        let (case, failure) = self.best.clone();
        Finding { kept: self.save(&case, failure.cause.kind()), ..self.target.finding(&case, failure) }
    }

    /// Says so if a side of a mismatch answers otherwise on a second run.
    fn with_own_disagreement(&self, mut finding: Finding) -> Finding {
        let whole = |failure: &Failure| failure.mismatch()?.whole.clone();
        let Some(first) = whole(&finding.failure) else { return finding };
        let again =
            self.rerun(&self.best.0).ok().flatten().filter(|again| again.failure.place == finding.failure.place);
        let Some(second) = again.and_then(|again| whole(&again.failure)) else { return finding };
        let sides = ["reference", "candidate"].into_iter().zip(first.iter().zip(&second));
        finding
            .failure
            .notes
            .extend(sides.filter(|(_, (first, second))| first.plain != second.plain).map(|(side, _)| {
            format!(
                "The {side} disagrees with itself on a second run. If the answer holds an id or a time, wrap that in \
                 `twincheck::opaque(…)`. If it has no order, sort it."
            )
        }));
        finding
    }

    /// Saves it again, with all that a mark on it would go by, and what it is saved for.
    fn with_what_it_needs(&mut self, finding: Finding) -> Finding {
        // Such a case is not saved.
        if self.limits.sought.is_some() || !self.target.is_blamed {
            return finding;
        }
        let (case, earlier) = self.best.clone();
        let is_steady = finding.kind() != Kind::Flaky;
        let sign = identity::sign(&finding.failure).filter(|_| is_steady || finding.failure.is_stop());
        // Two workers have given it, so it holds no address or time.
        let shows =
            sign.filter(|sign| identity::sign(&earlier).is_some_and(|other| identity::is_same_sign(sign, &other)));
        let ceilings = (is_steady && finding.shrinking.cut_short.is_none())
            .then(|| ceilings::find(self.target, &case, &finding.failure));
        // The finding is worth more than an error, which the next request will meet again.
        let ceilings = ceilings.and_then(Result::ok).unwrap_or_default();
        let cost = FoundCost::of(&finding.failure).filter(|_| is_steady);
        let loads = Loads::of(self.target.suite, &case);
        let file = CaseFile {
            shows,
            ceilings,
            cost,
            loads,
            ..CaseFile::new(Some(self.target.name()), Some(finding.kind()), &case)
        };
        Finding { kept: self.save_file(&file), ..finding }
    }

    fn finding(&mut self, case: &Case) -> Result<Finding> {
        // Growth has repeated already, and a hang is dear to repeat; reading back checks both.
        let is_confirmed = matches!(self.original.cause.kind(), Kind::Growth | Kind::Hang);
        for _ in (0..CONFIRMATIONS).filter(|_| !is_confirmed) {
            let Some(again) = self.rerun(case)? else { return self.unreliable(case) };
            if again.failure.cause.overrun() != self.original.cause.overrun() {
                self.keep_margin();
            }
        }
        // Such a case is as short as it can be: without its other ops it might fail on code that is right.
        if case.bystanders.as_ref().is_some_and(|bystanders| bystanders.are_steady() && bystanders.show_growth()) {
            return self.read_back(case)?.map_or_else(|| self.unreliable(case), Ok);
        }
        self.choose_screen(case);
        loop {
            let (shrunk, shrinking) = self.reduce(case.clone(), self.original.clone())?;
            // A failure that comes now and then may have got through each attempt by luck.
            if let Some(finding) = self.read_back(&shrunk)?
                && (is_confirmed || self.rerun(&shrunk)?.is_some())
            {
                return Ok(Finding { shrinking, ..finding });
            }
            if self.target.pace.is_past(self.until) {
                self.best = (case.clone(), self.original.clone());
                return Err(Error::late(OUT_OF_TIME));
            }
            if !self.tighten() {
                return self.unreliable(case);
            }
        }
    }

    /// The smallest case found.
    fn reduce(&mut self, case: Case, failure: Failure) -> Result<(Case, Shrinking)> {
        let from = Some(case.ops.len());
        let suite = self.target.run.suite;
        self.best = (case.clone(), failure.clone());
        self.whole = self.best.clone();
        let mut shrinker = Shrinker::new(&suite.ops, &suite.setups, self, case, failure);
        shrinker.delete_ops();
        let mut case = shrinker.case;
        let mut failure = shrinker.failure;
        if let Some(colder) = self.without_warm_up(&case, &failure) {
            (case, failure) = colder;
        }
        if let Some(plainer) = self.with_plain_bystanders(&case, &failure) {
            (case, failure) = plainer;
        }
        if let Some(shorter) = self.limits.sought.is_none().then(|| self.along_another_axis(&case, &failure)).flatten()
        {
            (case, failure) = shorter;
        }
        let mut shrinker = Shrinker::new(&suite.ops, &suite.setups, self, case, failure);
        shrinker.delete_ops();
        let needs_a_changed_op = shrinker.case.has_changed_op();
        shrinker.finish();
        self.best = (shrinker.case, shrinker.failure);
        if let Some((case, failure)) = self.with_bystanders_as_ops() {
            let mut shrinker = Shrinker::new(&suite.ops, &suite.setups, self, case, failure);
            shrinker.delete_ops();
            shrinker.finish();
            self.best = (shrinker.case, shrinker.failure);
        }
        Ok((self.best.0.clone(), Shrinking { from, needs_a_changed_op, cut_short: self.why_exhausted()?, attempts: 0 }))
    }

    /// The best case with its few bystanders in the stream, where they can be shrunk too.
    fn with_bystanders_as_ops(&mut self) -> Option<(Case, Failure)> {
        let (case, failure) = self.best.clone();
        let suite = self.target.run.suite;
        let bystanders = case.bystanders.as_ref().filter(|_| !case.has_fault() && case.switch().is_none())?;
        let (&[size @ ..=FEW_BYSTANDERS], None) = (&bystanders.sizes[..], failure.cause.counter()) else { return None };
        let load =
            suite.load(bystanders, size).ok().filter(|load| load.iter().all(|op| suite.ops.generator.allows(op)))?;
        let plain =
            Case { setup: suite.setup(&case, Some(size)).ok()?, bystanders: None, ops: [load, case.ops].concat() };
        let failure = self.fails(&plain, &failure)?;
        self.whole = (plain.clone(), failure.clone());
        Some((plain, failure))
    }

    /// Saves `case`, and reports it if what was saved fails the same way in a fresh worker.
    fn read_back(&mut self, case: &Case) -> Result<Option<Finding>> {
        let kept = self.save(case, self.original.cause.kind());
        let text = CaseFile::new(None, None, case).render(&self.target.suite.name);
        let read = corpus::parse(self.target.suite, text.as_bytes()).map_or_else(|_| case.clone(), |file| file.case);
        self.target.workers.restart();
        let finding =
            |failed: Box<Failed>| Finding { output: failed.output, kept, ..self.target.finding(&read, failed.failure) };
        Ok(self.rerun(&read)?.map(finding))
    }

    /// How `case` fails under the whole rule, if it does so as the original did.
    fn rerun(&self, case: &Case) -> Result<Option<Box<Failed>>> {
        // Which of several counters or kinds that all grow is named may differ from case to case.
        let is_alike = |failure: &Failure| {
            self.original.in_op(self.best.1.op_kind.clone()).same_as(failure)
                || self.original.growth().and(failure.growth()).is_some()
        };
        Ok(self.target.ask(self.check(case))?.outcome.err().filter(|failed| is_alike(&failed.failure)))
    }

    fn check(&self, case: &Case) -> Check {
        let Limits { lenience, sought, .. } = self.limits;
        // A case that is saved must fail with no such limit.
        let dearest = sought.and(self.target.times).map(|_| self.target.settings.dearest());
        Check { lenience: lenience.cloned().unwrap_or_default(), sought: sought.cloned(), dearest, ..Check::of(case) }
    }

    /// An interrupt then leaves the best case so far. A failure to save is reported at the end.
    fn keep_best(&mut self) {
        if self.target.settings.save {
            drop(self.save(&self.best.0.clone(), self.attempts.kind(&self.original)));
        }
    }

    fn save(&mut self, case: &Case, kind: Kind) -> Kept {
        self.save_file(&CaseFile::new(Some(self.target.name()), Some(kind), case))
    }

    fn save_file(&mut self, file: &CaseFile) -> Kept {
        let target = self.target;
        let text = file.render(&target.suite.name);
        let kind = file.kind.unwrap_or(self.original.cause.kind());
        let stem = self.best.1.op_kind.as_ref().map_or(kind.to_string(), |op| format!("{kind}-{op}"));
        let saved = match corpus::parse(target.suite, text.as_bytes()) {
            // Such a file would fail every later run.
            Err(error) => Err(format!("not saved, since it could not be read back ({error})")),
            Ok(_) if !target.settings.save || self.limits.sought.is_some() => Err("not saved".to_owned()),
            Ok(_) => self
                .saver
                .save(&stem, &text)
                .map_err(|error| format!("not saved in {}: {error}", target.folder().display())),
        };
        saved.map_or_else(|why| Kept::Unsaved { why, text }, Kept::In)
    }
}
